/* The interned strings. The caller is running; nothing here allocates on the heap or collects. */
#pragma once

#include "runtime/objects/strings.h"

/* NULL if there is no such string. */
Object *string_table_find(StringBytes text);
/* The string with this text, which is `string` if there was none. */
Object *string_table_add(StringBytes text, Object *string);
