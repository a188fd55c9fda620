/* What libmanagement calls for java.lang.management: a table of functions, whose positions and
 * structures the JDK fixes. Each management_*.c file fills in its own. */
#pragma once

#include "jdk/entry.h"

typedef enum ManagementSlot {
  SLOT_VERSION = 2,
  SLOT_OPTIONAL_SUPPORT,
  SLOT_THREAD_INFO,
  SLOT_MEMORY_POOLS,
  SLOT_MEMORY_MANAGERS,
  SLOT_POOL_USAGE,
  SLOT_PEAK_POOL_USAGE,
  SLOT_ONE_THREAD_ALLOCATED,
  SLOT_THREADS_ALLOCATED,
  SLOT_MEMORY_USAGE,
  SLOT_LONG_ATTRIBUTE,
  SLOT_BOOLEAN_ATTRIBUTE,
  SLOT_SET_BOOLEAN_ATTRIBUTE,
  SLOT_MONITOR_DEADLOCKS = 16,
  SLOT_FLAG_NAMES = 18,
  SLOT_FLAGS,
  SLOT_INTERNAL_THREAD_TIMES,
  SLOT_RESET_STATISTIC,
  SLOT_SET_POOL_SENSOR,
  SLOT_SET_POOL_THRESHOLD,
  SLOT_POOL_COLLECTION_USAGE,
  SLOT_COLLECTOR_ATTRIBUTES,
  SLOT_LAST_COLLECTION,
  SLOT_THREAD_CPU_TIME,
  SLOT_THREAD_CPU_TIMES,
  SLOT_DUMP_HEAP,
  SLOT_DEADLOCKS,
  SLOT_SET_FLAG,
  SLOT_TOTAL_ALLOCATED,
  SLOT_DUMP_THREADS,
  SLOT_SET_COLLECTOR_NOTIFICATION,
  SLOT_COUNT = 40,
} ManagementSlot;

void management_add_memory(const void **table);
void management_add_threads(const void **table);
void management_add_flags(const void **table);

/* Of the collector that the bean stands for. */
int64_t management_collection_count(const Object *collector);
int64_t management_collection_ms(const Object *collector);
void management_reset_pool_peak(const Object *pool);
int64_t management_flag_count(void);
