/* The interned strings. The caller is running; nothing here allocates on the heap or collects. */
#pragma once

#include "heap/host.h"
#include "runtime/objects/strings.h"

/* NULL if there is no such string. */
Object *string_table_find(StringBytes text);
/* The string with this text, which is `string` if there was none. */
Object *string_table_add(StringBytes text, Object *string);

/* The table holds its strings weakly. This drops those that a collection has found dead. */
void string_table_sweep(Collection *collection);
