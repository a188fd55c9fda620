/* Decides whether two profiles' costs can be compared, and finds the part that explains a change.
 * A gate is a limit of --fail-above. */
#include "report/diff/cost_change.h"

#include "report/diff/gate.h"
#include "report/text/message.h"
#include "report/text/text.h"

#include <string.h>

#define MODELS_DIFFER "the versions of the cost model differ: '%s' in %s, '%s' in %s"

static const char *model_of(const Profile *profile) {
  return profile->stamps[PROFILE_STAMP_COST_MODEL];
}

static bool names_cost(const GArray *gates, int metric) {
  FOR_EACH(Gate, gate, gates) {
    if (profile_metric_is_cost(gate->metric)) return true;
  }
  return profile_metric_is_cost(metric);
}

/* Whether the user has left a metric to the default, which is cost if both profiles have it. */
static bool takes_default(const GArray *gates, int metric) {
  FOR_EACH(Gate, gate, gates) {
    if (!gate->name) return true;
  }
  return metric < 0 && gates->len == 0;
}

/* A metric whose total is zero is not shown. */
static void hide_cost(Profile *profile) {
  memset(&profile->totals.of[PROFILE_METRIC_COST], 0, (1 + PROFILE_COST_PARTS) * sizeof(uint64_t));
}

void cost_change_settle(Profile *old, Profile *new, const GArray *gates, int metric) {
  const Profile *without = !*model_of(old) ? old : !*model_of(new) ? new : NULL;
  if (without && names_cost(gates, metric))
    message_fail("%s: cannot compare cost: it was not counted with --cost", without->path);
  if (model_of(old) == model_of(new)) return; /* they are interned */
  if (without) {
    message_warn("cost is left out, as %s was not counted with --cost", without->path);
  } else if (names_cost(gates, metric) || takes_default(gates, metric)) {
    message_fail("cannot compare cost, as " MODELS_DIFFER
                 "; count the old version again, or name another metric",
                 model_of(old), old->path, model_of(new), new->path);
  } else {
    message_warn("cost is left out, as " MODELS_DIFFER, model_of(old), old->path, model_of(new),
                 new->path);
  }
  hide_cost(old);
  hide_cost(new);
}

static Delta growth(const Profile *old, const Profile *new, int metric) {
  return (Delta) new->totals.of[metric] - old->totals.of[metric];
}

int cost_change_main_part(const Profile *old, const Profile *new) {
  int sign = COMPARE(growth(old, new, PROFILE_METRIC_COST), 0);
  int main_part = PROFILE_METRIC_COST_WORK;
  for (int part = main_part; profile_metric_is_cost(part); part++)
    if (sign * growth(old, new, part) > sign * growth(old, new, main_part)) main_part = part;
  return sign ? main_part : -1;
}
