/* Writing the crash report. The process is in an unknown state, so the report is made of steps,
 * each of which may fault in its turn. Such a fault comes back to crash_report, which goes on with
 * the next step. */
#include "runtime/faults/crash.h"

#include "runtime/faults/error_actions.h"
#include "runtime/known/known.h"
#include "runtime/objects/strings.h"
#include "runtime/threads/stack_trace.h"

#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_C_FRAMES = 64, MAX_JAVA_FRAMES = 100, MAX_NAME_CHARS = 64, TIME_LIMIT_SECONDS = 10 };

static _Atomic int32_t reporter_id;
static size_t next_step;
static int report_file = -1;

static struct {
  int number;
  siginfo_t info;
  void *pc, *fp;
} crash;

/* Formats on the stack, as the crash may have left malloc locked. */
static PRINTF_LIKE(1, 2) void report(const char *format, ...) {
  char text[2 * sizeof(Name)];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  int files[] = {error_actions.reports_to_stdout ? STDOUT_FILENO : STDERR_FILENO, report_file};
  for (size_t i = 0; i < COUNT_OF(files); i++)
    if (files[i] >= 0 && write(files[i], text, strlen(text)) < 0) continue;
}

static void open_report_file(void) {
  const char *path = error_actions.report_file;
  if (!path) return;
  int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, DEFFILEMODE);
  if (file < 0)
    report("\ntally: cannot write the report to %s: %s\n", path, strerrordesc_np(errno));
  if (file >= 0) report("\ntally: this report is also saved as %s\n", path);
  report_file = file;
}

static void print_cause(void) {
  report("\ntally: fatal error: SIG%s (%s)", sigabbrev_np(crash.number), sigdescr_np(crash.number));
  if (crash.info.si_code > 0) report(" at address %p", crash.info.si_addr);
  report(", in process %d, thread %d\n", getpid(), gettid());
  if (failed_assertion[0]) report("%s\n", failed_assertion);
}

static void print_thread(void) {
  const Thread *thread = current_thread;
  if (!thread || !thread->java_thread) return;
  const Object *name = known_get(thread->java_thread, KNOWN_Thread_name);
  char text[3 * MAX_NAME_CHARS];
  size_t length =
      name ? string_get_utf(name, 0, MIN(string_length(name), MAX_NAME_CHARS), text) : 0;
  report("Java thread \"%.*s\", in %s\n", (int)length, text,
         atomic_load(&thread->state) == THREAD_SAFE ? "native code" : "Java code or the VM");
}

static void print_pc(const void *pc) {
  Name name;
  Dl_info place;
  if (execution_describe(pc, &name)) {
    report("  %p %s\n", pc, name.text);
  } else if (!dladdr(pc, &place)) {
    report("  %p\n", pc);
  } else if (place.dli_sname) {
    report("  %p %s+%#tx in %s\n", pc, place.dli_sname, (char *)pc - (char *)place.dli_saddr,
           place.dli_fname);
  } else {
    report("  %p %s+%#tx\n", pc, place.dli_fname, (char *)pc - (char *)place.dli_fbase);
  }
}

static void print_fault_pc(void) {
  report("\nC frames:\n");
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

static void print_java_frames(void) {
  Thread *thread = current_thread;
  if (!thread) return;
  /* In Java code itself the anchor is stale. The callers are found from the faulting frame. */
  if (is_in_code((uintptr_t)crash.pc)) thread->anchor = crash.fp; /* where stack walks start */
  JavaFrame frame;
  bool more = frames_first(thread, &frame);
  if (more) report("\nJava frames:\n");
  for (int i = 0; more && i < MAX_JAVA_FRAMES; i++, more = frames_next(&frame))
    report("  at %s\n", stack_frame_name(frame.method, frame.bci).text);
  if (more) report("  ...\n");
}

/* Also the alarm's handler. The OnError commands have no time limit, as one may be a debugger. */
static _Noreturn void finish(UNUSED int number) {
  static atomic_flag has_begun = ATOMIC_FLAG_INIT;
  alarm(0);
  if (!atomic_flag_test_and_set(&has_begun)) {
    error_actions_run(&error_actions.on_crash, "OnError");
    error_actions_abort();
  }
  /* The alarm came just as the report ended, or an embedder's hook has crashed. */
  if (reporter_id == gettid()) _exit(EXIT_FAILURE);
  for (;;) pause();
}

void crash_report(int number, const siginfo_t *info, const void *context) {
  static void (*const steps[])(void) = {open_report_file, print_cause,    print_thread,
                                        print_fault_pc,   print_c_frames, print_java_frames};
  int32_t reporter = 0;
  if (atomic_compare_exchange_strong(&reporter_id, &reporter, gettid())) {
    crash.number = number;
    crash.info = *info;
    cpu_signal_frame(context, &crash.pc, &crash.fp);
    /* A step may need a lock that the crash left held. */
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = finish}, NULL);
    alarm(TIME_LIMIT_SECONDS);
  } else if (reporter == gettid()) {
    report("  (this part of the report failed)\n");
  } else {
    for (;;) pause();
  }
  while (!error_actions.omits_report && next_step < COUNT_OF(steps)) steps[next_step++]();
  finish(number);
}
