/* Turns the summed counts of a run into the records of a profile: methods, lines, branches,
 * allocations, contexts, threads and named counters. It touches no Java object, so collections may
 * run meanwhile. */
#pragma once

#include "counters/profile/profile_writer.h"
#include "counters/thread/live_counts.h"

/* Flattens the tree of `live`, which can then only be freed. Returns the number of places where the
 * program did something that can vary between runs. */
uint32_t dump_live_counts(ProfileWriter *writer, LiveCounts *live);
