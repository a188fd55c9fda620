/* HotSpot's -XX flags. All are accepted, and some have their effect here. Of the rest,
 * idle_options.h warns of those that ask for more than tuning. */
#pragma once

#include "base/base.h"

typedef enum OptionVerdict {
  OPTION_ACCEPTED,
  OPTION_UNKNOWN,
  OPTION_REFUSED, /* and the reason has been printed */
} OptionVerdict;

/* -XX:+Name, -XX:-Name, -XX:Name=value or -XX:Name:=value, taken apart. */
typedef struct HotspotFlag {
  const char *name;
  char sign;         /* '+', '-', or 0 */
  const char *value; /* NULL if there is none */
  bool replaces;     /* the values before it, where they would otherwise add up */
} HotspotFlag;

/* `text` is what follows "-XX:". The name is the flag's current one. */
HotspotFlag hotspot_flag_split(const char *text);
OptionVerdict hotspot_flag_apply(const char *text);
/* Whether the switch sets one of the VM's own. */
bool hotspot_switch_is_honoured(const char *name);
/* The heap limit for when none was given. */
uint64_t hotspot_default_heap_bytes(void);

/* The names of HotSpot's flags, each between two spaces, by the kind of value that they take. */
extern const char hotspot_switch_names[], hotspot_integer_names[], hotspot_fraction_names[],
    hotspot_text_names[];
