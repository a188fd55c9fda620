/* The table of interned strings, for String.intern and string constants. It has its own lock. The
 * caller may touch the heap; nothing here allocates on it or collects. */
#pragma once

#include "heap/host.h"
#include "runtime/objects/strings.h"

/* Returns the interned string with this text, or NULL. */
Object *string_table_find(StringBytes text);
/* Returns the interned string with this text, which is `string` if there was none. */
Object *string_table_add(StringBytes text, Object *string);

/* The table holds its strings weakly, unless the collection keeps them. */
void string_table_trace_roots(Collection *collection);
/* Drops those that a collection has found dead. */
void string_table_sweep(Collection *collection);
/* Goes on with that after a marking. False if nothing was left. */
bool string_table_sweep_step(void);
