/* The signal handlers. A fault goes to the compilers, whose null checks trap; then to the process's
 * own handler; and then to the crash report. Any other handler only counts its signal and wakes the
 * dispatcher, an ordinary thread that becomes a Java thread when it first has to call Java.
 *
 * The process's own handler is the one that it had before the VM. If the JDK's libjsig is
 * preloaded, it may also be installed later: that library intercepts sigaction, and keeps the
 * handlers that would have replaced the VM's. */
#include "runtime/faults/signals.h"

#include "base/os/lease.h"
#include "runtime/exception.h"
#include "runtime/execution.h"
#include "runtime/faults/crash.h"
#include "runtime/faults/fault_guard.h"
#include "runtime/objects/known_calls.h"
#include "runtime/threads/java_thread.h"
#include "runtime/threads/thread_list.h"

#include <errno.h>

static const int fault_signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
static struct sigaction foreign_actions[COUNT_OF(fault_signals)];

static bool uses_few_signals;
static _Atomic uint32_t undelivered[NSIG];
static Event arrival;
static DispatcherDuties duties;

/* ---- Faults ---- */

/* libjsig's functions, which are NULL unless it is loaded. Handlers that are installed between the
 * first two are the VM's. */
__attribute__((weak)) void JVM_begin_signal_setting(void);
__attribute__((weak)) void JVM_end_signal_setting(void);
__attribute__((weak)) struct sigaction *JVM_get_signal_action(int number);

static struct sigaction *foreign_action(int number) {
  struct sigaction *kept = JVM_get_signal_action ? JVM_get_signal_action(number) : NULL;
  for (size_t i = 0; !kept && i < COUNT_OF(fault_signals); i++)
    if (fault_signals[i] == number) kept = &foreign_actions[i];
  return kept;
}

static bool pass_on(int number, siginfo_t *info, void *context) {
  struct sigaction *kept = foreign_action(number), action = *kept;
  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) return false;
  if (action.sa_flags & SA_RESETHAND) kept->sa_handler = SIG_DFL;
  sigset_t before;
  pthread_sigmask(SIG_BLOCK, &action.sa_mask, &before);
  if (action.sa_flags & SA_SIGINFO) {
    action.sa_sigaction(number, info, context);
  } else {
    action.sa_handler(number);
  }
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return true;
}

bool signals_handle_fault(int number, const siginfo_t *info, void *context) {
  Thread *thread = current_thread;
  bool is_access = (number == SIGSEGV || number == SIGBUS) && info->si_code > 0;
  /* The page may be a snapshot's that was just being replaced by a copy; the access is retried. */
  if (is_access && number == SIGSEGV && lease_explains_fault(info->si_addr)) return true;
  if (is_access && number == SIGBUS) fault_guard_recover(); /* jumps out of an Unsafe access */
  return is_access && thread && execution_handle_fault(thread, context, info->si_addr);
}

static void on_fault(int number, siginfo_t *info, void *context) {
  int saved_errno = errno;
  if (!signals_handle_fault(number, info, context) && !pass_on(number, info, context))
    crash_report(number, info, context);
  errno = saved_errno;
}

static void install_fault_handlers(void) {
  struct sigaction action = {.sa_sigaction = on_fault,
                             .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK | SA_NODEFER};
  if (JVM_begin_signal_setting) JVM_begin_signal_setting();
  for (size_t i = 0; i < COUNT_OF(fault_signals); i++)
    sigaction(fault_signals[i], &action, &foreign_actions[i]);
  if (JVM_end_signal_setting) JVM_end_signal_setting();
}

void signals_restore_default(int number) {
  if (JVM_begin_signal_setting) JVM_begin_signal_setting();
  sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
  if (JVM_end_signal_setting) JVM_end_signal_setting();
}

/* ---- Signals for the dispatcher ---- */

static void on_signal(int number) {
  int saved_errno = errno;
  atomic_fetch_add(&undelivered[number], 1);
  event_set(&arrival);
  errno = saved_errno;
}

/* Unlike SIG_IGN, a handler is not inherited by the programs that Java starts. */
static void do_nothing(UNUSED int number) {}

static void deliver(Thread *thread, int number) {
  if (number == SIGQUIT) {
    duties.on_quit(thread);
    return;
  }
  if (uses_few_signals) return; /* The stock JVM has no dispatcher then. */
  if (thread->java_thread ||
      java_thread_attach(thread, java_thread_system_group(), "Signal Dispatcher", true))
    known_call(thread, KNOWN_Signal_dispatch, number);
  const Object *exception = exception_take(thread);
  if (exception)
    fprintf(stderr, "tally: warning: %s while delivering SIG%s\n",
            class_java_name(object_class(exception)).text, sigabbrev_np(number));
}

static void dispatch_signals(Thread *thread) {
  for (;;) {
    VmSegment segment;
    thread_begin_safe(thread, &segment);
    while (!event_wait(&arrival, duties.chores_due_ns))
      if (deadline_has_passed(duties.chores_due_ns)) duties.chores_due_ns = duties.do_chores();
    thread_end_safe(thread, &segment);
    for (int number = 1; number < NSIG; number++)
      for (uint32_t count = atomic_exchange(&undelivered[number], 0); count > 0; count--)
        deliver(thread, number);
  }
}

void signals_start_dispatcher(DispatcherDuties given) {
  duties = given;
  if (!thread_start_service("Signal Dispatch", dispatch_signals))
    fatal(
        "cannot start a thread: raise the limit on processes (ulimit -u, or the cgroup's pids.max) "
        "or on memory");
}

/* Returns the handler before, or SIG_ERR. */
static sighandler_t install(int number, sighandler_t handler) {
  struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
  struct sigaction before;
  return sigaction(number, &action, &before) == 0 ? before.sa_handler : SIG_ERR;
}

/* An embedder's own handler stays. */
static void neutralize(int number) {
  struct sigaction action = {.sa_handler = do_nothing, .sa_flags = SA_RESTART};
  struct sigaction before;
  sigaction(number, &action, &before);
  if (before.sa_handler != SIG_DFL && before.sa_handler != SIG_IGN)
    sigaction(number, &before, NULL);
}

void signals_init(bool reduced) {
  uses_few_signals = reduced; /* -Xrs */
  install_fault_handlers();
  neutralize(SIGPIPE);
  neutralize(SIGXFSZ);
  if (!reduced) install(SIGQUIT, on_signal);
}

void signals_unblock(void) {
  sigset_t set;
  sigemptyset(&set);
  for (size_t i = 0; i < COUNT_OF(fault_signals); i++) sigaddset(&set, fault_signals[i]);
  if (!uses_few_signals) {
    sigaddset(&set, SIGHUP);
    sigaddset(&set, SIGINT);
    sigaddset(&set, SIGTERM);
    sigaddset(&set, SIGQUIT);
  }
  pthread_sigmask(SIG_UNBLOCK, &set, NULL);
}

/* ---- jdk.internal.misc.Signal ---- */

int signal_find(const char *name) {
  if (strcmp(name, "IO") == 0) return SIGIO; /* libc knows it as POLL */
  for (int number = 1; number < NSIG; number++) {
    const char *known = sigabbrev_np(number);
    if (known && strcmp(known, name) == 0) return number;
  }
  return -1;
}

static bool is_shutdown_signal(int number) {
  return number == SIGHUP || number == SIGINT || number == SIGTERM;
}

/* Whether the process was started with the signal ignored, as under nohup. */
static bool is_ignored(int number) {
  struct sigaction action;
  return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

intptr_t signal_set_handler(int number, intptr_t handler) {
  if (number == SIGSEGV || number == SIGILL || number == SIGFPE || number == SIGQUIT)
    return SIGNAL_REFUSED;
  if (is_shutdown_signal(number)) {
    if (uses_few_signals) return SIGNAL_REFUSED;
    if (is_ignored(number)) return SIGNAL_IGNORE;
  }
  sighandler_t before =
      install(number, handler == SIGNAL_TO_JAVA ? on_signal : (sighandler_t)handler);
  if (before == SIG_ERR) return SIGNAL_REFUSED;
  return before == on_signal ? SIGNAL_TO_JAVA : (intptr_t)before;
}

bool signal_raise(int number) {
  if (is_shutdown_signal(number) && (uses_few_signals || is_ignored(number))) return false;
  return raise(number) == 0;
}
