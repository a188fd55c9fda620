/* The VM's side of java.lang.management. The JDK's libmanagement asks JVM_GetManagement for a table
 * of functions, whose positions and structures it fixes. The functions are entered as JNI's are.
 * Each file of this folder fills in its own part of the table, on first use. */
#pragma once

#include "jdk/entry.h"
#include "jdk/management/numbers.h"

void management_add_memory(const void **table);
void management_add_threads(const void **table);
void management_add_flags(const void **table);
void management_add_commands(const void **table);

/* `collector` and `pool` are beans that memory.c has made. */
int64_t management_collection_count(const Object *collector);
int64_t management_collection_ms(const Object *collector);
void management_reset_pool_peak(const Object *pool);
