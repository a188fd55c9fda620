/* Collects a run's exit status and uncaught exceptions for its profile. */
#include "counters/profile/ending.h"

#include "counters/profile/stable_names.h"
#include "runtime/accounting.h"
#include "runtime/execution.h"

#include <pthread.h>

typedef struct Uncaught {
  const char *class_name;
  uint64_t count;
} Uncaught;

static const char *ending = PROFILE_ENDING_PERIODIC; /* until the run ends */
static int status = NO_EXIT_STATUS;

static Mutex lock; /* guards what follows; never held across a safepoint */
static Arena arena;
static LIST(Uncaught) uncaught;
static pthread_t main_thread;
static bool has_main_failed;

void ending_begin(void) { main_thread = pthread_self(); }

void accounting_note_uncaught(const Thread *thread, const Object *exception) {
  if (!thread->counters) return; /* this is not a counting run */
  Arena scratch = {0};
  const char *name = stable_class_name(&scratch, object_class(exception));
  mutex_lock(&lock);
  uint32_t i = 0;
  while (i < uncaught.count && strcmp(uncaught.items[i].class_name, name) != 0) i++;
  if (i == uncaught.count)
    LIST_PUSH(&arena, &uncaught, (Uncaught){arena_format(&arena, "%s", name), 0});
  uncaught.items[i].count++;
  has_main_failed |= pthread_equal(pthread_self(), main_thread);
  mutex_unlock(&lock);
  arena_free(&scratch);
}

/* The JDK's handler of SIGTERM, SIGINT and SIGHUP calls exit. */
static bool is_ending_for_signal(const Thread *thread) {
  JavaFrame frame;
  for (bool found = frames_first(thread, &frame); found; found = frames_next(&frame))
    if (frame.method->holder->name == SYMBOL("java/lang/Terminator$1")) return true;
  return false;
}

void ending_note(const Thread *thread, int exit_status) {
  ending = is_ending_for_signal(thread) ? "signal" : "exit";
  mutex_lock(&lock);
  /* Without a call of exit, the launcher gives 1 if main threw and 0 otherwise. */
  status = exit_status == NO_EXIT_STATUS ? has_main_failed : exit_status;
  mutex_unlock(&lock);
}

void ending_write(ProfileWriter *writer) {
  profile_write_stamp(writer, PROFILE_STAMP_ENDING, ending);
  mutex_lock(&lock);
  if (status != NO_EXIT_STATUS)
    profile_write_stamp(writer, PROFILE_STAMP_STATUS, arena_format(&arena, "%d", status));
  for (uint32_t i = 0; i < uncaught.count; i++)
    profile_write_uncaught(writer, uncaught.items[i].class_name, uncaught.items[i].count);
  mutex_unlock(&lock);
}
