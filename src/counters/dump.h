/* Writing a census as the records of a profile. Touches no object, so the thread may be safe. */
#pragma once

#include "counters/census.h"
#include "counters/profile_writer.h"

/* Spoils the census. Returns at how many places something was done that varies between runs. */
uint32_t dump_census(ProfileWriter *writer, Census *census);
