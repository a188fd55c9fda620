/* Writing a census as the records of a profile. Touches no object, so the thread may be safe. */
#pragma once

#include "counters/profile/profile_writer.h"
#include "counters/thread/live_counts.h"

/* Spoils the census. Returns at how many places something was done that varies between runs. */
uint32_t dump_live_counts(ProfileWriter *writer, LiveCounts *live);
