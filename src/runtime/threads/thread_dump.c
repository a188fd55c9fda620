/* Formatting a thread dump. */
#include "runtime/threads/thread_dump.h"

#include "runtime/objects/strings.h"
#include "runtime/threads/java_thread.h"
#include "runtime/threads/lock_graph.h"
#include "runtime/threads/stack_trace.h"
#include "runtime/threads/thread_list.h"

#include <time.h>

static const char *status_text(ThreadStatus status) {
  switch (status) {
  case STATUS_NEW: return "NEW";
  case STATUS_TERMINATED: return "TERMINATED";
  case STATUS_RUNNABLE: return "RUNNABLE";
  case STATUS_SLEEPING: return "TIMED_WAITING (sleeping)";
  case STATUS_WAITING: return "WAITING (on object monitor)";
  case STATUS_TIMED_WAITING: return "TIMED_WAITING (on object monitor)";
  case STATUS_PARKED: return "WAITING (parking)";
  case STATUS_TIMED_PARKED: return "TIMED_WAITING (parking)";
  case STATUS_BLOCKED: return "BLOCKED (on object monitor)";
  }
  return "UNKNOWN";
}

static void print_name(FILE *out, const Thread *thread) {
  const Object *name = known_get(thread->java_thread, KNOWN_Thread_name);
  char *text = name ? string_to_text(name) : NULL;
  fprintf(out, "\"%s\"", text ? text : "");
  free(text);
}

static void print_object(FILE *out, const char *verb, const Object *object) {
  fprintf(out, "\t- %s <0x%016lx> (a %s)\n", verb, (unsigned long)(uintptr_t)object,
          class_java_name(object_class(object)).text);
}

static void print_obstacle(FILE *out, const Thread *thread) {
  const Object *blocker = known_get(thread->mounted_thread, KNOWN_Thread_parkBlocker);
  if (thread_wanted_monitor(thread)) {
    print_object(out, "waiting to lock", thread_wanted_monitor(thread));
  } else if (thread->waiting_on) {
    print_object(out, "waiting on", thread->waiting_on);
  } else if (blocker) {
    print_object(out, "parking to wait for ", blocker);
  }
}

static void print_frames(FILE *out, JavaStack stack) {
  HeldMonitor held;
  bool holds_more = held_monitors_first(&stack, &held);
  JavaFrame frame;
  int32_t depth = 0;
  for (bool more = java_stack_first(&stack, &frame);
       more && (uint32_t)depth < MAX(stack_trace_limit, 1024U); more = frames_next(&frame)) {
    if (method_is_hidden(frame.method)) continue;
    fprintf(out, "\tat %s\n", stack_frame_name(frame.method, frame.bci).text);
    if (depth == 0 && stack.runner) print_obstacle(out, stack.runner);
    for (; holds_more && held.depth <= depth; holds_more = held_monitors_next(&held))
      print_object(out, "locked", held.object);
    depth++;
  }
}

static void print_thread(FILE *out, const Thread *thread) {
  const Object *java_thread = thread->java_thread;
  print_name(out, thread);
  fprintf(out, " #%lld%s prio=%d tid=0x%016lx nid=0x%x\n   java.lang.Thread.State: %s\n",
          (long long)KNOWN_FIELD(int64_t, java_thread, KNOWN_Thread_tid),
          thread->is_daemon ? " daemon" : "",
          KNOWN_FIELD(int32_t, java_thread_fields(java_thread), KNOWN_Thread_priority),
          (unsigned long)(uintptr_t)thread, (unsigned)thread->os_id,
          status_text(java_thread_status(java_thread)));
  print_frames(out, java_stack_of_carrier(thread));
  JavaStack mounted = java_stack_of_mounted(thread);
  if (mounted.java_thread != java_thread) {
    fprintf(out, "   Mounted virtual thread #%lld\n",
            (long long)KNOWN_FIELD(int64_t, mounted.java_thread, KNOWN_Thread_tid));
    print_frames(out, mounted);
  }
  fputc('\n', out);
}

/* Whether the thread has the lowest address in a deadlock, so that each is reported once. */
static bool leads_deadlock(const Thread *thread) {
  if (!thread_is_deadlocked(thread, true)) return false;
  const Thread *other = thread_blocker(thread, true); /* who holds its monitor or synchronizer */
  while (other > thread) other = thread_blocker(other, true);
  return other == thread;
}

static void print_deadlock(FILE *out, const Thread *first) {
  fputs("Found one Java-level deadlock:\n=============================\n", out);
  const Thread *thread = first;
  do {
    print_name(out, thread);
    fputs(":\n", out);
    print_obstacle(out, thread);
    thread = thread_blocker(thread, true);
    fputs("\t  which is held by ", out);
    print_name(out, thread);
    fputs("\n\n", out);
  } while (thread != first);
}

static void print_all(void *out) {
  for (const Thread *thread = NULL; (thread = thread_next(thread));)
    if (thread->java_thread) print_thread(out, thread);
  for (const Thread *thread = NULL; (thread = thread_next(thread));)
    if (leads_deadlock(thread)) print_deadlock(out, thread);
}

void thread_dump(Thread *thread, FILE *out) {
  /* Gathered in memory, so that the world does not stand still for a slow reader. */
  char *text = NULL;
  size_t length = 0;
  FILE *buffer = open_memstream(&text, &length);
  if (!buffer) return;
  thread_stop_world(thread, print_all, buffer);
  fclose(buffer);

  VmSegment segment;
  thread_begin_safe(thread, &segment);
  char date[32];
  time_t now = time(NULL);
  strftime(date, sizeof date, "%F %T", localtime_r(&now, &(struct tm){0}));
  fprintf(out, "%s\nFull thread dump Tally (%s):\n\n%s", date, TALLY_VERSION, text);
  fflush(out);
  thread_end_safe(thread, &segment);
  free(text);
}
