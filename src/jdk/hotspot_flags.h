/* HotSpot's -XX flags. A few have their effect here; the rest are accepted and do nothing. */
#pragma once

#include "base/base.h"

typedef enum OptionVerdict {
  OPTION_ACCEPTED,
  OPTION_UNKNOWN,
  OPTION_REFUSED, /* and the reason has been printed */
} OptionVerdict;

/* `text` is what follows "-XX:". */
OptionVerdict hotspot_flag_apply(const char *text);
/* The heap limit for when none was given. */
uint64_t hotspot_default_heap_bytes(void);

/* The names of HotSpot's flags, each between two spaces: those set with + or -, and the others. */
extern const char hotspot_switch_names[];
extern const char hotspot_value_names[];
