/* How a run with a seed ended, and the last switches between its threads. A run that failed says so
 * on standard error, or in the file that `tally explore` has asked for.
 *
 * Each member notes its own position before it gives up the turn. So a report reads no stack and no
 * object, and any thread can write it. */
#include "base/files/schedule_report.h"
#include "base/options.h"
#include "base/transient_files.h"
#include "counters/plan/rules.h"
#include "runtime/threads/java_thread.h"
#include "runtime/threads/lock_graph.h"
#include "runtime/threads/stack_trace.h"
#include "schedule/member.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#define MAX_IDLE_SECONDS 10
/* The JDK's cleaner wakes once a minute for no reason. */
#define POINTLESS_SLEEP_NS (30 * NS_PER_SECOND)

enum { KEPT_SWITCHES = 20, NAME_BYTES = 48, MAX_LISTED_THREADS = 50, MAX_CAUSES = 16 };

typedef struct Position {
  char name[NAME_BYTES];
  Pause pause;
  Name place; /* what follows the verb in its line of a report; empty if that is not known */
} Position;

static Position switches[KEPT_SWITCHES]; /* a ring of the places at which turns ended */
static uint64_t switch_count;
static const ScheduleMember *last_holder;
static char *uncaught; /* what to say of the first uncaught exception; the ring then stands still */
static uint64_t total_steps;
static bool is_over;

/* ---- Positions ---- */

static void copy_name(char *to, const Object *java_thread) {
  char *name = java_thread ? java_thread_copy_name(java_thread) : NULL;
  if (name && *name) {
    snprintf(to, NAME_BYTES, "%s", name);
  } else {
    snprintf(to, NAME_BYTES, "#%" PRId64, java_thread ? java_thread_id(java_thread) : 0);
  }
  free(name);
}

static bool is_users(const Method *method) { return rule_stays_in_users_code(method, false); }

static Name describe_frame(const JavaFrame *frame, const Method *callee) {
  Name place = stack_frame_name(frame->method, frame->bci);
  if (!callee) return name_format(" at %s", place.text);
  return name_format(" at %s, in %s.%s", place.text, class_java_name(callee->holder).text,
                     callee->name->text);
}

/* The newest frame of the user's, with the library's method that it has called; or the newest. */
static Name describe_place(const Thread *thread) {
  JavaFrame frame, newest = {0};
  const Method *callee = NULL;
  for (bool more = frames_first(thread, &frame); more; more = frames_next(&frame)) {
    if (method_is_hidden(frame.method)) continue;
    if (is_users(frame.method)) return describe_frame(&frame, callee);
    if (!callee) newest = frame;
    callee = frame.method;
  }
  return callee ? describe_frame(&newest, NULL) : (Name){""};
}

static Name with_blocker(Name place, const Thread *thread) {
  const Thread *blocker = thread_blocker(thread, true);
  if (!blocker || blocker == thread) return place;
  char name[NAME_BYTES];
  copy_name(name, blocker->mounted_thread);
  return name_format("%s, for a lock that %s held", place.text, name);
}

static void print_position(FILE *out, const Position *position, int name_width) {
  static const char *const verbs[] = {[PAUSE_PREEMPTED] = "was preempted",
                                      [PAUSE_YIELDED] = "yielded",
                                      [PAUSE_LOCKING] = "blocked",
                                      [PAUSE_WAITING] = "waited",
                                      [PAUSE_NATIVE] = "blocked in native code",
                                      [PAUSE_ENDED] = "ended"};
  fprintf(out, "  %-*s  %s%s\n", name_width, position->name, verbs[position->pause],
          position->place.text);
}

static void add_switch(const Position *position) {
  if (!uncaught) switches[switch_count++ % KEPT_SWITCHES] = *position;
}

void outcome_note_joining(ScheduleMember *member) {
  if (!options.schedule) return;
  member->position = checked_calloc(1, sizeof(Position));
  copy_name(member->position->name, member->thread->java_thread);
}

void outcome_note_turn(ScheduleMember *member) {
  if (!options.schedule || member_is_housekeeper(member)) return;
  if (last_holder && last_holder != member) add_switch(last_holder->position);
  last_holder = member;
}

static void note_unknown_place(Position *position, Pause pause) {
  position->pause = pause;
  *position->place.text = '\0';
}

void outcome_note_taking(ScheduleMember *member) {
  if (options.schedule) note_unknown_place(member->position, PAUSE_NATIVE);
}

void outcome_note_leaving(ScheduleMember *member) {
  if (!options.schedule) return;
  note_unknown_place(member->position, PAUSE_ENDED);
  if (last_holder == member) {
    add_switch(member->position);
    last_holder = NULL;
  }
  free(member->position);
}

/* ---- The report ---- */

static int widen(int width, const Position *position) {
  return MAX(width, (int)strlen(position->name));
}

static void print_switches(FILE *out) {
  uint64_t first = switch_count - MIN(switch_count, (uint64_t)KEPT_SWITCHES);
  if (first == switch_count) {
    fputs("Only one thread had run, so the schedule made no difference.\n", out);
    return;
  }
  fputs(first ? "The last switches between threads, oldest first:\n"
              : "The switches between threads, oldest first:\n",
        out);
  int width = 0;
  for (uint64_t i = first; i < switch_count; i++)
    width = widen(width, &switches[i % KEPT_SWITCHES]);
  for (uint64_t i = first; i < switch_count; i++)
    print_position(out, &switches[i % KEPT_SWITCHES], width);
}

static bool is_worth_listing(const ScheduleMember *member) {
  return !member_is_housekeeper(member) &&
         (*member->position->place.text || member->position->pause == PAUSE_NATIVE);
}

static void print_threads(FILE *out) {
  const ScheduleMember *oldest = NULL;
  int width = 0;
  for (const ScheduleMember *member = schedule.members; member; member = member->next_member) {
    if (!is_worth_listing(member)) continue;
    width = widen(width, member->position);
    oldest = member;
  }
  if (oldest) fputs("Where each thread last stopped:\n", out);
  uint32_t count = 0;
  for (const ScheduleMember *member = oldest; member; member = member->previous_member) {
    if (is_worth_listing(member) && count++ < MAX_LISTED_THREADS)
      print_position(out, member->position, width);
  }
  if (count > MAX_LISTED_THREADS) fprintf(out, "  and %u more\n", count - MAX_LISTED_THREADS);
}

static FILE *open_report(const char *verdict) {
  FILE *out = fopen(options.schedule_report, "we");
  if (!out) fatal("cannot write %s: %s", options.schedule_report, strerror(errno));
  fprintf(out, "%s %" PRIu64 "\n", verdict, total_steps);
  return out;
}

/* An uncaught exception comes first, as the rest may follow from it. */
static void report(const char *verdict, const char *cause, bool lists_threads) {
  is_over = true;
  FILE *out = options.schedule_report ? open_report(uncaught ? SCHEDULE_FAILED : verdict) : stderr;
  if (out == stderr) fprintf(out, "tally: with the seed %s, ", options.schedule);
  fprintf(out, "%s.\n", uncaught ?: cause);
  if (uncaught && lists_threads) fprintf(out, "Later, %s.\n", cause);
  if (lists_threads) print_threads(out);
  print_switches(out);
  if (out != stderr) fclose(out);
}

/* Under a debugger the threads stay as they are, to be looked at. */
static void stop_run(const char *verdict, const char *cause) {
  report(verdict, cause, true);
  if (schedule.has_debugger) return;
  transient_files_remove();
  _exit(EXIT_FAILURE);
}

/* ---- Verdicts ---- */

static bool has_verdict_to_give(void) { return options.schedule && !is_over; }

static void stop_for_deadlock(void) { stop_run(SCHEDULE_FAILED, "the threads are deadlocked"); }

/* Threads that wait for each other's monitors never go on, whatever the others do. */
void outcome_note_position(ScheduleMember *member, Pause pause) {
  if (!options.schedule) return;
  const Thread *thread = member->thread;
  Position position = {.pause = pause, .place = describe_place(thread)};
  copy_name(position.name, thread->mounted_thread);
  if (pause == PAUSE_LOCKING || pause == PAUSE_WAITING)
    position.place = with_blocker(position.place, thread);
  bool is_deadlocked = pause == PAUSE_LOCKING && thread_is_deadlocked(thread, false);
  mutex_lock(&schedule.lock);
  *member->position = position;
  if (is_deadlocked && has_verdict_to_give()) stop_for_deadlock();
  mutex_unlock(&schedule.lock);
}

static bool will_wake(const ScheduleMember *sleeper) {
  return !member_is_housekeeper(sleeper) || sleeper->key - clock_now_ns() < POINTLESS_SLEEP_NS;
}

void outcome_check_deadlock(void) {
  if (!has_verdict_to_give() || schedule.ready.first || schedule.away.first) return;
  for (const ScheduleMember *sleeper = schedule.sleepers.first; sleeper; sleeper = sleeper->next)
    if (will_wake(sleeper)) return;
  const ScheduleMember *member = schedule.members;
  while (member && LOAD_ACQUIRE(&member->thread->is_daemon)) member = member->next_member;
  if (member) stop_for_deadlock();
}

void outcome_check_limit(uint64_t more_steps) {
  total_steps += more_steps;
  if (options.schedule_limit && total_steps >= options.schedule_limit && has_verdict_to_give())
    stop_run(
        SCHEDULE_STOPPED,
        name_format("the run was stopped after %" PRIu64 " steps", options.schedule_limit).text);
}

void outcome_check_idle(int64_t idle_ns) {
  if (options.schedule_limit && idle_ns >= MAX_IDLE_SECONDS * NS_PER_SECOND &&
      has_verdict_to_give())
    stop_run(SCHEDULE_STOPPED,
             name_format("the run was stopped after waiting %d seconds for native code",
                         MAX_IDLE_SECONDS)
                 .text);
}

/* The newest frame of the user's, or else the newest. */
static Name describe_origin(const Object *exception) {
  Method *method = NULL;
  uint32_t bci = 0, index = 0;
  while (stack_trace_frame(exception, index, &method, &bci) && !is_users(method)) index++;
  if (!stack_trace_frame(exception, index, &method, &bci) &&
      !stack_trace_frame(exception, 0, &method, &bci))
    return (Name){""};
  return name_format(" from %s", stack_frame_name(method, bci).text);
}

/* Executors and reflection wrap what the program threw. */
static const Object *root_cause(const Object *exception) {
  for (int depth = 0; depth < MAX_CAUSES; depth++)
    exception = known_get(exception, KNOWN_Throwable_cause) ?: exception;
  return exception;
}

void schedule_note_uncaught(Thread *thread, const Object *exception) {
  if (!options.schedule) return;
  exception = root_cause(exception);
  char name[NAME_BYTES];
  copy_name(name, thread->mounted_thread);
  char *text = checked_format("the thread %s ended because of %s%s", name,
                              class_java_name(object_class(exception)).text,
                              describe_origin(exception).text);
  mutex_lock(&schedule.lock);
  if (uncaught) free(text);
  uncaught = uncaught ?: text;
  mutex_unlock(&schedule.lock);
}

void schedule_end(int exit_status) {
  if (!options.schedule) return;
  mutex_lock(&schedule.lock);
  if (has_verdict_to_give() && (uncaught || exit_status > 0))
    report(SCHEDULE_FAILED, name_format("the program exited with status %d", exit_status).text,
           false);
  if (has_verdict_to_give() && options.schedule_report) fclose(open_report(SCHEDULE_PASSED));
  is_over = true;
  mutex_unlock(&schedule.lock);
}
