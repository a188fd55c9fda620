/* A gate is a limit of `tally diff --fail-above` on the growth of a total or a counter. This parses
 * one, and decides in exact arithmetic whether the growth exceeds it. */
#include "report/diff/gate.h"

#include "report/text/message.h"
#include "report/text/text.h"

enum { DECIMAL_PLACES = 6, WHOLE_DIGITS = 9, MICROPERCENT_IN_ONE = 100000000 };

/* Parses to an integer, so that growth by exactly the limit passes whatever the limit is. */
static bool parse_percentage(const char *text, uint64_t *micropercent) {
  size_t whole_digits = strspn(text, G_CSET_DIGITS);
  const char *decimals = text + whole_digits + (text[whole_digits] == '.');
  size_t places = strspn(decimals, G_CSET_DIGITS);
  if (whole_digits + places == 0 || whole_digits > WHOLE_DIGITS || places > DECIMAL_PLACES ||
      strcmp(decimals + places, "%") != 0)
    return false;
  *micropercent = 0;
  for (size_t i = 0; i < whole_digits; i++) *micropercent = *micropercent * 10 + (text[i] - '0');
  for (size_t i = 0; i < DECIMAL_PLACES; i++)
    *micropercent = *micropercent * 10 + (i < places ? decimals[i] - '0' : 0);
  return true;
}

Gate gate_parse(const char *argument) {
  const char *equals = strrchr(argument, '=');
  Gate gate = {.limit = equals ? equals + 1 : argument};
  if (equals == argument || !parse_percentage(gate.limit, &gate.limit_micropercent))
    message_fail_usage("--fail-above takes [METRIC=]P%% with at most %d decimals, such as 0.5%% or "
                       "allocated_bytes=2%%, not '%s'",
                       DECIMAL_PLACES, argument);
  if (!equals) return gate;
  g_autofree char *name = g_strndup(argument, equals - argument);
  g_autofree char *printable = text_printable(name);
  gate.name = g_intern_string(printable);
  gate.metric = text_find_word(gate.name, profile_metric_names, PROFILE_METRIC_COUNT);
  return gate;
}

/* A counter's group may be left out when no other group has the name. */
static const char *resolve_counter(const char *name, const Profile *old, const Profile *new) {
  const Profile *profiles[] = {old, new};
  const char *match = NULL, *other_match = NULL;
  for (size_t i = 0; i < G_N_ELEMENTS(profiles); i++) {
    FOR_EACH(Counter, counter, profiles[i]->counters) {
      if (counter->name == name) return name;
      if (strcmp(counter->name + strlen(counter->group) + 1, name) != 0) continue;
      if (!match)
        match = counter->name;
      else if (counter->name != match)
        other_match = counter->name;
    }
  }
  if (!match) message_fail("--fail-above: neither profile has a total or counter named '%s'", name);
  if (other_match)
    message_fail("--fail-above: '%s' could be '%s' or '%s'", name, match, other_match);
  return match;
}

static uint64_t value_in(const Profile *profile, const Gate *gate) {
  if (profile->overflows->len > 0)
    message_fail("%s: cannot gate on a profile in which a counter overflowed", profile->path);
  if (gate->metric < 0) return profile_counter_value(profile, gate->name); /* not a total */
  if (gate->metric >= PROFILE_METRIC_INSTRUCTIONS && gate->metric <= PROFILE_METRIC_NOPS &&
      profile->totals.of[PROFILE_METRIC_INSTRUCTIONS] == 0)
    message_fail("%s: cannot gate on %s: it was not counted with --instructions", profile->path,
                 gate->name);
  return profile->totals.of[gate->metric];
}

static bool is_above_limit(const Gate *gate, Delta growth) {
  return growth * MICROPERCENT_IN_ONE > (Delta)gate->old * gate->limit_micropercent;
}

/* A counter that was renamed would seem to have fallen to 0. The VM's own are absent at 0. */
static void check_counter_remains(const Gate *gate, const Profile *new) {
  if (!profile_has_counter(new, gate->name) && !counter_is_built_in(gate->name))
    message_fail("%s: cannot gate on '%s': the program no longer has that counter", new->path,
                 gate->name);
}

/* The VM's work is left out, yet it runs some of the program's own code. With --only, that cannot
 * be told from what the user chose to leave out. */
static void check_own_vm_work(const Gate *gate, const Profile *old, const Profile *new) {
  if (gate->failed || new->includes_vm || *new->stamps[PROFILE_STAMP_ONLY]) return;
  Delta unseen = (Delta) new->own_vm_totals.of[gate->metric] - old->own_vm_totals.of[gate->metric];
  if (is_above_limit(gate, (Delta)gate->new - gate->old + unseen))
    message_fail("cannot gate on %s: the program's code that runs as the VM's work (class loaders, "
                 "bootstrap methods, finalizers) changed by %s, which is above the limit; see it "
                 "with --include-vm",
                 gate->name, text_delta(unseen).text);
}

void gate_evaluate(Gate *gate, const Profile *old, const Profile *new) {
  if (!gate->name) {
    gate->metric = profile_leading_metric(new);
    gate->name = profile_metric_names[gate->metric];
  }
  if (gate->metric < 0) gate->name = resolve_counter(gate->name, old, new);
  gate->old = value_in(old, gate);
  gate->new = value_in(new, gate);
  gate->failed = is_above_limit(gate, (Delta)gate->new - gate->old);
  if (gate->metric < 0)
    check_counter_remains(gate, new);
  else
    check_own_vm_work(gate, old, new);
}
