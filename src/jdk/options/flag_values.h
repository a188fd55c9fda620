/* The -XX flags whose values mean something on Tally: those that libraries and start-up scripts ask
 * about to size their objects, buffers and heaps, or to learn which collector runs. */
#pragma once

#include "base/base.h"

typedef struct FlagValue {
  const char *name;
  bool is_switch;
  bool was_given;
  uint64_t number; /* 0 or 1 for a switch; a negative number wraps */
} FlagValue;

uint32_t flag_values_count(void);
/* Once the heap exists. */
FlagValue flag_values_get(uint32_t index);

/* Serves -XX:+PrintVMOptions, +PrintCommandLineFlags and +PrintFlagsFinal, in the forms that
 * scripts read. */
void flag_values_print_as_asked(void);
