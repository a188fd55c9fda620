/* Formatting a thread dump. Analysers match its lines closely, down to the spaces. */
#include "runtime/threads/thread_dump.h"

#include "base/os/os.h"
#include "base/os/thread_times.h"
#include "runtime/metadata/loader_data.h"
#include "runtime/objects/strings.h"
#include "runtime/threads/java_thread.h"
#include "runtime/threads/lock_graph.h"
#include "runtime/threads/stack_trace.h"
#include "runtime/threads/thread_list.h"

#include <inttypes.h>
#include <time.h>

#define ADDRESS "0x%016" PRIxPTR

typedef struct Dump {
  FILE *out;
  ThreadDumpOptions options;
  Scratch synchronizers; /* those that have an owner */
} Dump;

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

static const char *activity_text(ThreadStatus status) {
  switch (status) {
  case STATUS_RUNNABLE: return "runnable";
  case STATUS_WAITING:
  case STATUS_TIMED_WAITING: return "in Object.wait()";
  case STATUS_BLOCKED: return "waiting for monitor entry";
  default: return "waiting on condition";
  }
}

static void print_name(FILE *out, const Thread *thread) {
  char *name = java_thread_copy_name(thread->java_thread);
  fprintf(out, "\"%s\"", name);
  free(name);
}

/* ---- Frames ---- */

static void print_object(FILE *out, const char *verb, const Object *object) {
  fprintf(out, "\t- %s<" ADDRESS "> (a %s", verb, (uintptr_t)object,
          class_java_name(object_class(object)).text);
  if (known_is_instance(object, KNOWN_Class))
    fprintf(out, " for %s", class_java_name(mirror_class(object)).text);
  fputs(")\n", out);
}

static void print_obstacle(FILE *out, const Thread *thread) {
  const Object *wanted = thread_wanted_monitor(thread);
  const Object *blocker = known_get(thread->mounted_thread, KNOWN_Thread_parkBlocker);
  if (wanted) {
    print_object(out, thread->waiting_on ? "waiting to re-lock in wait() " : "waiting to lock ",
                 wanted);
  } else if (thread->waiting_on) {
    print_object(out, "waiting on ", thread->waiting_on);
  } else if (blocker) {
    print_object(out, "parking to wait for  ", blocker);
  }
}

/* As in java.lang.Thread.sleep(java.base@17.0.2/Native Method). */
static void print_frame(FILE *out, const JavaFrame *frame) {
  Name name = stack_frame_name(frame->method, frame->bci);
  const Module *module = class_module(frame->method->holder);
  const char *place = strrchr(name.text, '(') + 1;
  fprintf(out, "\tat %.*s", (int)(place - name.text), name.text);
  if (module->name)
    fprintf(out, "%s%s%s/", module->name->text, module->version ? "@" : "",
            module->version ? module->version->text : "");
  fprintf(out, "%s\n", place);
}

static void print_frames(FILE *out, JavaStack stack) {
  stack.waiting_on = NULL; /* The frame that locked a monitor shows it during a wait too. */
  HeldMonitor held;
  bool holds_more = held_monitors_first(&stack, &held);
  JavaFrame frame;
  int32_t depth = 0;
  for (bool more = java_stack_first(&stack, &frame);
       more && (uint32_t)depth < MAX(stack_trace_limit, 1024U); more = frames_next(&frame)) {
    if (method_is_hidden(frame.method)) continue;
    print_frame(out, &frame);
    if (depth == 0 && stack.runner) print_obstacle(out, stack.runner);
    for (; holds_more && held.depth <= depth; holds_more = held_monitors_next(&held))
      print_object(out, "locked ", held.object);
    depth++;
  }
}

/* ---- Threads ---- */

static void print_heading(const Dump *dump, const Thread *thread) {
  FILE *out = dump->out;
  const Object *java_thread = thread->java_thread;
  print_name(out, thread);
  fprintf(out, " #%" PRId64, java_thread_id(java_thread));
  if (jdk_is(SINCE_21)) fprintf(out, " [%d]", thread->os_id);
  int64_t cpu = MAX(thread_times_cpu_ns(thread->os_id, true), 0) / (NS_PER_MS / 100);
  int64_t age = thread_times_age_ns(thread->os_id) / (NS_PER_SECOND / 100);
  fprintf(out, "%s prio=%d os_prio=0 cpu=%" PRId64 ".%02dms elapsed=%" PRId64 ".%02ds",
          thread->is_daemon ? " daemon" : "",
          KNOWN_FIELD(int32_t, java_thread_fields(java_thread), KNOWN_Thread_priority), cpu / 100,
          (int)(cpu % 100), age / 100, (int)(age % 100));
  if (dump->options.is_extended)
    fprintf(out, " allocated=%" PRIu64 "K", thread_allocated_bytes(thread) / KB);
  fprintf(out, " tid=" ADDRESS, (uintptr_t)thread);
  fprintf(out, jdk_is(JDK_17) ? " nid=0x%x" : " nid=%u", (unsigned)thread->os_id);
  ThreadStatus status = java_thread_status(java_thread);
  fprintf(out, " %s  [" ADDRESS "]\n   java.lang.Thread.State: %s\n", activity_text(status),
          align_down((uintptr_t)thread->anchor, os_page_bytes()), status_text(status));
}

static void note_synchronizer(Object *object, void *found) {
  if (synchronizer_owner(object)) *(Object **)scratch_push(found, sizeof(Object *)) = object;
}

static void print_synchronizers(const Dump *dump, const Thread *thread) {
  fputs("   Locked ownable synchronizers:\n", dump->out);
  bool has_any = false;
  for (uint32_t i = 0; i < dump->synchronizers.count; i++) {
    const Object *lock = ((Object **)dump->synchronizers.items)[i];
    if (synchronizer_owner(lock) != thread->java_thread) continue;
    print_object(dump->out, "", lock);
    has_any = true;
  }
  fputs(has_any ? "\n" : "\t- None\n\n", dump->out);
}

static void print_thread(const Dump *dump, const Thread *thread) {
  print_heading(dump, thread);
  print_frames(dump->out, java_stack_of_carrier(thread));
  JavaStack mounted = java_stack_of_mounted(thread);
  if (mounted.java_thread != thread->java_thread) {
    fprintf(dump->out, "   Mounted virtual thread #%" PRId64 "\n",
            java_thread_id(mounted.java_thread));
    print_frames(dump->out, mounted);
  }
  fputc('\n', dump->out);
  if (dump->options.lists_synchronizers) print_synchronizers(dump, thread);
}

/* ---- Deadlocks ---- */

/* Whether the thread is the oldest in a deadlock, so that each is reported once. */
static bool leads_deadlock(const Thread *thread) {
  if (!thread_is_deadlocked(thread, true)) return false;
  const Thread *other = thread_blocker(thread, true); /* who holds its monitor or synchronizer */
  while (java_thread_id(other->java_thread) > java_thread_id(thread->java_thread))
    other = thread_blocker(other, true);
  return other == thread;
}

static void print_link(FILE *out, const Thread *thread) {
  const Object *monitor = thread_wanted_monitor(thread);
  const Object *lock = monitor ?: known_get(thread->java_thread, KNOWN_Thread_parkBlocker);
  print_name(out, thread);
  if (monitor) {
    fprintf(out, ":\n  waiting to lock monitor " ADDRESS " (object " ADDRESS ", a %s),\n",
            (uintptr_t)lock, (uintptr_t)lock, class_java_name(object_class(lock)).text);
  } else {
    fprintf(out, ":\n  waiting for ownable synchronizer " ADDRESS ", (a %s),\n", (uintptr_t)lock,
            class_java_name(object_class(lock)).text);
  }
  fputs("  which is held by ", out);
  print_name(out, thread_blocker(thread, true));
  fputs("\n\n", out);
}

static void print_deadlock(FILE *out, const Thread *first) {
  fputs("\nFound one Java-level deadlock:\n=============================\n", out);
  const Thread *thread = first;
  do print_link(out, thread);
  while ((thread = thread_blocker(thread, true)) != first);
  fputs("Java stack information for the threads listed above:\n"
        "===================================================\n",
        out);
  do {
    print_name(out, thread);
    fputs(":\n", out);
    print_frames(out, java_stack_of_mounted(thread));
  } while ((thread = thread_blocker(thread, true)) != first);
}

static void print_deadlocks(FILE *out) {
  int count = 0;
  for (const Thread *thread = NULL; (thread = thread_next(thread));) {
    if (!leads_deadlock(thread)) continue;
    print_deadlock(out, thread);
    count++;
  }
  if (count) fprintf(out, "\nFound %d deadlock%s.\n\n", count, count > 1 ? "s" : "");
}

static void print_all(void *context) {
  Dump *dump = context;
  if (dump->options.lists_synchronizers) heap_walk(note_synchronizer, &dump->synchronizers);
  /* A thread that is attaching has no status until its constructor has run. */
  for (const Thread *thread = NULL; (thread = thread_next(thread));)
    if (thread->java_thread && java_thread_status(thread->java_thread)) print_thread(dump, thread);
  print_deadlocks(dump->out);
}

char *thread_dump(Thread *thread, ThreadDumpOptions options) {
  /* Gathered in memory, so that the world does not stand still for a slow reader. */
  char *text = NULL, date[32];
  size_t length = 0;
  Dump dump = {open_memstream(&text, &length), .options = options};
  if (!dump.out) fatal_no_memory("a thread dump");
  strftime(date, sizeof date, "%F %T", localtime_r(&(time_t){time(NULL)}, &(struct tm){0}));
  fprintf(dump.out, "%s\nFull thread dump Tally 64-Bit VM (%s compiled mode):\n\n", date,
          TALLY_VERSION);
  thread_stop_world(thread, print_all, &dump);
  fclose(dump.out);
  free(dump.synchronizers.items);
  return text;
}
