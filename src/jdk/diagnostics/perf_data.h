/* The counters that jps, jstat and VisualVM read without attaching, under the stock JVM's names.
 * Nothing in the VM updates them as it goes. They are copies, which are refreshed now and then. */
#pragma once

#include "base/base.h"

/* The JDK's numbers for what a counter measures, and for how it changes. */
typedef enum PerfUnit {
  UNIT_NONE = 1,
  UNIT_BYTES,
  UNIT_TICKS,
  UNIT_EVENTS,
  UNIT_STRING,
  UNIT_HERTZ,
} PerfUnit;

typedef enum PerfVariability { PERF_CONSTANT = 1, PERF_MONOTONIC, PERF_VARIABLE } PerfVariability;

/* Refreshes the counters, and returns their memory, of PERF_FILE_BYTES. The first call makes it.
 * It may wait for the disk, so the caller is safe. */
void *perf_data_sample(void);

/* Makes a counter for Java code, and returns its zeroed value: `length` bytes, or a long if that
 * is 0. The caller has made sure of the room. */
void *perf_data_add_counter(const char *name, PerfUnit unit, PerfVariability variability,
                            int32_t length);
