/* The process is in an unknown state, so the report is made of steps, each of which may fault in
 * its turn. Such a fault comes back to crash_report, which goes on with the next step. */
#include "runtime/crash.h"

#include "runtime/java_thread.h"
#include "runtime/signals.h"
#include "runtime/stack.h"
#include "runtime/strings.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_C_FRAMES = 64, MAX_JAVA_FRAMES = 100, MAX_NAME_CHARS = 64, TIME_LIMIT_SECONDS = 10 };

#define REPORT(...) dprintf(STDERR_FILENO, __VA_ARGS__)

static _Atomic int32_t reporter_id;
static size_t next_step;

static struct {
  int number;
  siginfo_t info;
  void *pc, *fp;
} crash;

static void print_cause(void) {
  REPORT("\ntally: fatal error: SIG%s (%s)", sigabbrev_np(crash.number), sigdescr_np(crash.number));
  if (crash.info.si_code > 0) REPORT(" at address %p", crash.info.si_addr);
  REPORT(", in process %d, thread %d\n", getpid(), gettid());
}

static void print_thread(void) {
  const Thread *thread = current_thread;
  if (!thread || !thread->java_thread) return;
  const Object *name = known_get(thread->java_thread, KNOWN_Thread_name);
  char text[3 * MAX_NAME_CHARS];
  size_t length =
      name ? string_get_utf(name, 0, MIN(string_length(name), MAX_NAME_CHARS), text) : 0;
  REPORT("Java thread \"%.*s\", in %s\n", (int)length, text,
         atomic_load(&thread->state) == THREAD_SAFE ? "native code" : "Java code or the VM");
}

static void print_pc(const void *pc) {
  Name name;
  Dl_info place;
  if (execution_describe(pc, &name)) {
    REPORT("  %p %s\n", pc, name.text);
  } else if (!dladdr(pc, &place)) {
    REPORT("  %p\n", pc);
  } else if (place.dli_sname) {
    REPORT("  %p %s+%#tx in %s\n", pc, place.dli_sname, (char *)pc - (char *)place.dli_saddr,
           place.dli_fname);
  } else {
    REPORT("  %p %s+%#tx\n", pc, place.dli_fname, (char *)pc - (char *)place.dli_fbase);
  }
}

static void print_fault_pc(void) {
  REPORT("\nC frames:\n");
  print_pc(crash.pc);
}

/* By the unwind tables, as other people's libraries keep no frame pointers. */
static void print_c_frames(void) {
  void *pcs[MAX_C_FRAMES];
  int count = backtrace(pcs, MAX_C_FRAMES);
  int fault = 0;
  while (fault < count && pcs[fault] != crash.pc) fault++;
  for (int i = fault + 1; i < count; i++) print_pc(pcs[i]);
}

static bool is_generated(const void *pc) { return is_in_code((uintptr_t)pc); }

static void print_java_frames(void) {
  Thread *thread = current_thread;
  if (!thread) return;
  /* In Java code itself the anchor is stale. The callers are found from the faulting frame. */
  if (is_generated(crash.pc)) thread->anchor = crash.fp;
  JavaFrame frame;
  bool more = frames_first(thread, &frame);
  if (more) REPORT("\nJava frames:\n");
  for (int i = 0; more && i < MAX_JAVA_FRAMES; i++, more = frames_next(&frame))
    REPORT("  at %s\n", stack_frame_name(frame.method, frame.bci).text);
  if (more) REPORT("  ...\n");
}

void crash_report(int number, const siginfo_t *info, const void *context) {
  static void (*const steps[])(void) = {print_cause, print_thread, print_fault_pc, print_c_frames,
                                        print_java_frames};
  int32_t reporter = 0;
  if (atomic_compare_exchange_strong(&reporter_id, &reporter, gettid())) {
    crash.number = number;
    crash.info = *info;
    cpu_signal_frame(context, &crash.pc, &crash.fp);
    /* A step may need a lock that the crash left held. */
    signals_restore_default(SIGALRM);
    alarm(TIME_LIMIT_SECONDS);
  } else if (reporter == gettid()) {
    REPORT("  (this part of the report failed)\n");
  } else {
    for (;;) pause();
  }
  while (next_step < COUNT_OF(steps)) steps[next_step++]();
  signals_restore_default(SIGABRT);
  abort();
}
