/* Applies a profile's charges, and finds the call behind a line's change. */
#include "report/profile/charges.h"

#include "report/text/message.h"

#include <string.h>

bool charges_are_known(const Profile *profile) {
  return *profile->stamps[PROFILE_STAMP_USER_CODE] != '\0';
}

/* Both lists are sorted, and the charged lines are among the others. */
static void take_charged_lines(Method *method) {
  Line *line = (Line *)method->lines->data;
  FOR_EACH(Line, charged, method->charged_lines) {
    while (line->number != charged->number) line++;
    for (int metric = 0; metric < PROFILE_METRIC_COUNT; metric++)
      line->counts.of[metric] -= charged->counts.of[metric];
  }
}

static void add_charges(Method *method) {
  FOR_EACH(Charge, charge, method->charges) {
    g_array_append_vals(method->lines, &(Line){charge->line, .counts = charge->counts}, 1);
  }
  if (method->charges->len > 0) lines_merge(method->lines);
}

void charges_apply(Profile *profile) {
  ProfileCounts totals = {0};
  FOR_EACH_POINTER(Method, method, profile->methods) {
    take_charged_lines(method);
    add_charges(method);
    method->counts = (ProfileCounts){0};
    FOR_EACH(Line, line, method->lines) { counts_add(&method->counts, &line->counts); }
    counts_add(&totals, &method->counts);
    profile->is_charged |= method->charges->len > 0;
  }
  if (profile->overflows->len == 0 && memcmp(&totals, &profile->totals, sizeof totals) != 0)
    message_fail("%s: damaged profile: its charges are not the sum of the charged lines",
                 profile->path);
}

const char *charges_explain(const Profile *profile) {
  if (profile->is_charged)
    return "Your lines include the libraries that they call; --library-lines shows those apart.";
  bool has_application = false;
  FOR_EACH_POINTER(Method, method, profile->methods) {
    if (method->is_users) return NULL;
    has_application |= method->origin == PROFILE_ORIGIN_APPLICATION;
  }
  return has_application && charges_are_known(profile)
             ? "No class that ran was taken for yours. Name them with tally count --user-code."
             : NULL;
}

static uint64_t charge_of(LineOf line, const char *callee, ProfileMetric metric) {
  if (!line.method) return 0;
  FOR_EACH(Charge, charge, line.method->charges) {
    if (charge->line == line.number && charge->callee == callee) return charge->counts.of[metric];
  }
  return 0;
}

const char *charges_main_call(LineOf old, LineOf new, ProfileMetric metric, Delta change) {
  const char *main_call = NULL;
  Delta largest = 0;
  const LineOf sides[] = {old, new};
  for (const LineOf *side = sides; side < sides + G_N_ELEMENTS(sides); side++) {
    if (!side->method) continue;
    FOR_EACH(Charge, charge, side->method->charges) {
      if (charge->line != side->number) continue;
      Delta part =
          (Delta)charge_of(new, charge->callee, metric) - charge_of(old, charge->callee, metric);
      if (change < 0) part = -part;
      if (part > largest) main_call = charge->callee;
      largest = MAX(largest, part);
    }
  }
  return 2 * largest >= delta_magnitude(change) ? main_call : NULL;
}
