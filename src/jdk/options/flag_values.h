/* Reporting the values of -XX flags, as HotSpot does, to the libraries and start-up scripts that
 * size their objects, buffers and heaps by them. hotspot_flags.c lists the flags. These may be
 * called only once the heap has been set up. */
#pragma once

#include "jdk/options/hotspot_flags.h"

typedef struct FlagValue {
  const char *name;
  bool is_switch;
  bool was_given;
  uint64_t number; /* 0 or 1 for a switch; a negative number wraps */
} FlagValue;

/* `index` is below hotspot_reported_flag_count. */
FlagValue flag_values_get(uint32_t index);

/* Serves -XX:+PrintVMOptions, +PrintCommandLineFlags and +PrintFlagsFinal, in HotSpot's forms. */
void flag_values_print_as_asked(void);
