/* Start and end of the module: installs the hooks, and obeys the environment. */
#include "frameclear.h"
#include "target.h"

#include <stdlib.h>
#include <string.h>

/* The first priority that is not reserved: before the module's own constructors, and after its
 * destructors. */
#define OUTERMOST 101

static bool report_at_exit;

/* The index of the variable's value in `choices`, which end with NULL. The default is 0. */
static int choose(const char *variable, const char *const *choices) {
  const char *value = secure_getenv(variable);
  if (!value || !value[0]) return 0;
  for (int i = 0; choices[i]; i++)
    if (strcmp(value, choices[i]) == 0) return i;
  (void)fprintf(stderr, "frameclear: ignoring %s=%s; the choices are", variable, value);
  for (int i = 0; choices[i]; i++) (void)fprintf(stderr, " %s", choices[i]);
  (void)fputc('\n', stderr);
  return 0;
}

/* Not static: naming it on the command line is what makes the linker take the library. */
__attribute__((constructor(OUTERMOST))) void frameclear_start(void) {
  static const FrameclearPatching patchings[] = {FRAMECLEAR_PATCH_HOT, FRAMECLEAR_PATCH_EAGER,
                                                 FRAMECLEAR_PATCH_OFF};
  int patching = choose("FRAMECLEAR_PATCH", (const char *[]){"hot", "eager", "off", NULL});
  frameclear_set_patching(patchings[patching]);

  enum { STATS_NONE, STATS_ALL, STATS_BRIEF };
  int stats = choose("FRAMECLEAR_STATS", (const char *[]){"0", "1", "brief", NULL});
  report_at_exit = stats != STATS_NONE;
  if (stats == STATS_ALL) frameclear_start_counting();

  if (frameclear_target.install) frameclear_target.install();
}

__attribute__((destructor(OUTERMOST))) static void finish(void) {
  if (report_at_exit) frameclear_report(stderr);
}
