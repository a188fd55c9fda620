/* Checks that two profiles come from comparable runs: the same settings (their "stamps"), nothing
 * missing, and the same endings. A gate (a limit of --fail-above) depends on that. */
#include "report/diff/comparable.h"

#include "report/text/message.h"
#include "report/text/text.h"

#include <string.h>

typedef struct {
  const Profile *old, *new;
  bool is_for_gate;
  GPtrArray *warnings;
} Check;

/* `remedy` is NULL if a gate can be decided in spite of the problem. */
static G_GNUC_PRINTF(4, 5) void complain(const Check *check, const char *problem,
                                         const char *remedy, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *detail = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  if (remedy && check->is_for_gate)
    message_fail("cannot gate, as %s: %s; %s", problem, detail, remedy);
  message_warn("%s: %s", problem, detail);
  if (!g_ptr_array_find(check->warnings, problem, NULL))
    g_ptr_array_add(check->warnings, (char *)problem);
}

static void check_stamps(const Check *check) {
  static const struct {
    ProfileStamp stamp;
    const char *problem, *remedy;
  } stamps[] = {
      {PROFILE_STAMP_RULES, "the versions of the counting rules differ",
       "count the old version again"},
      {PROFILE_STAMP_ONLY, "the --only options differ", "count the old version again"},
      {PROFILE_STAMP_CLOCK, "the clocks differ", NULL},
      {PROFILE_STAMP_THREADS, "the schedules of threads differ", NULL},
      {PROFILE_STAMP_JDK, "the JDK builds differ", NULL},
      {PROFILE_STAMP_BYTE_ORDER, "the byte orders differ", NULL},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(stamps); i++) {
    const char *old = check->old->stamps[stamps[i].stamp],
               *new = check->new->stamps[stamps[i].stamp];
    if (old != new) /* they are interned */
      complain(check, stamps[i].problem, stamps[i].remedy, "'%s' in %s, '%s' in %s", old,
               check->old->path, new, check->new->path);
  }
}

static void check_user_code(const Check *check) {
  const char *old = check->old->stamps[PROFILE_STAMP_USER_CODE];
  const char *new = check->new->stamps[PROFILE_STAMP_USER_CODE];
  if (*old && *new &&old != new)
    complain(check, "the --user-code options differ", NULL, "'%s' in %s, '%s' in %s", old,
             check->old->path, new, check->new->path);
}

static void check_whole(const Check *check, const Profile *profile) {
  if (profile_is_unfinished(profile)) {
    complain(check, "a profile was written while its program still ran", "let the program end",
             "%s", profile->path);
  } else if (profile->marker) { /* a file that a run removes once it has written its profile */
    complain(check, "a run's profile is missing",
             "count again, with %p in the name if runs overlap, or delete the marker",
             "%s marks a run that never started, was killed, crashed or shared its file",
             profile->marker);
  }
  ProfileCounts of_vm = profile->includes_vm ? profile->vm_totals : (ProfileCounts){0};
  if (memcmp(&profile->totals, &of_vm, sizeof of_vm) == 0) {
    const char *ending = profile_abnormal_ending(profile);
    complain(check, "nothing was counted", "check that the program starts", "%s%s%s", profile->path,
             ending ? " ended in " : "", ending ? ending : "");
  }
}

static void check_processes(const Check *check) {
  const Profile *old = check->old, *new = check->new;
  if (old->file_count != new->file_count)
    complain(check, "the numbers of merged profiles differ",
             "a fork's profile is missing, or one is left from an earlier run",
             "%u in %s, %u in %s", old->file_count, old->path, new->file_count, new->path);
  if (new->started_processes > old->started_processes)
    complain(check, "the new run starts more processes", "their work is in neither profile",
             "%s in %s, %s in %s", text_count(old->started_processes).text, old->path,
             text_count(new->started_processes).text, new->path);
}

/* An ending that is more common in `profile` than in `other`, which has as many, or NULL. */
static const char *find_extra_ending(const Profile *profile, const Profile *other) {
  g_autoptr(GPtrArray) unmatched = g_ptr_array_copy(other->endings, NULL, NULL);
  FOR_EACH_POINTER(char, ending, profile->endings) {
    if (!g_ptr_array_remove_fast(unmatched, ending)) return ending;
  }
  return NULL;
}

static void check_endings(const Check *check) {
  const Profile *old = check->old, *new = check->new;
  const char *old_ending = old->stamps[PROFILE_STAMP_ENDING];
  const char *new_ending = new->stamps[PROFILE_STAMP_ENDING];
  if (old->endings->len > 0 && old->endings->len == new->endings->len) {
    old_ending = find_extra_ending(old, new);
    new_ending = find_extra_ending(new, old);
  }
  if (old_ending != new_ending) {
    complain(check, "the runs ended differently", "mend the run that failed", "%s in %s, %s in %s",
             old_ending, old->path, new_ending, new->path);
  } else if (profile_abnormal_ending(old) && profile_abnormal_ending(new)) {
    complain(check, "neither run ended normally", NULL, "%s", profile_abnormal_ending(new));
  }
}

void comparable_check(const Profile *old, const Profile *new, bool is_for_gate,
                      GPtrArray *warnings) {
  Check check = {old, new, is_for_gate, warnings};
  check_stamps(&check);
  check_user_code(&check);
  check_whole(&check, old);
  check_whole(&check, new);
  check_processes(&check);
  check_endings(&check);
}
