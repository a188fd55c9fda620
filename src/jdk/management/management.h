/* What libmanagement calls for java.lang.management: a table of functions, whose positions and
 * structures the JDK fixes. Each management_*.c file fills in its own. */
#pragma once

#include "jdk/entry.h"
#include "jdk/management/numbers.h"

void management_add_memory(const void **table);
void management_add_threads(const void **table);
void management_add_flags(const void **table);

/* Of the collector that the bean stands for. */
int64_t management_collection_count(const Object *collector);
int64_t management_collection_ms(const Object *collector);
void management_reset_pool_peak(const Object *pool);
int64_t management_flag_count(void);
