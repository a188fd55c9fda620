/* HotSpot's -XX flags. All that the JDKs know are accepted, and some have an effect, on
 * vm_arguments or on the settings of another module. Of the rest, ignored_options.h warns of those
 * that ask for more than tuning. Flags are applied before any other thread starts. */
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
/* Gives a known flag a sign, or a value that lasts. Returns NULL, or what the value should be. */
const char *hotspot_flag_set(HotspotFlag flag);
bool hotspot_flag_has_effect(const char *name);
/* The flags whose values are reported, once the heap exists: see flag_values.h. The value of a
 * text is its address. */
extern const uint32_t hotspot_reported_flag_count;
uint64_t hotspot_reported_flag(uint32_t index, const char **name);
/* The heap limit for when none was given. */
uint64_t hotspot_default_heap_bytes(void);

/* The names of HotSpot's flags, each between two spaces, by the kind of value that they take. */
extern const char hotspot_switch_names[], hotspot_integer_names[], hotspot_fraction_names[],
    hotspot_text_names[];
