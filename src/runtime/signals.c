/* A fault goes to the compilers, whose null checks trap; then to the handler that the process had
 * before the VM; and then to the crash report. Any other handler only counts its signal and wakes
 * the dispatcher, an ordinary thread that becomes a Java thread when it first has to call Java. */
#include "runtime/signals.h"

#include "runtime/crash.h"
#include "runtime/exception.h"
#include "runtime/execution.h"
#include "runtime/fault_guard.h"
#include "runtime/java_thread.h"
#include "runtime/thread_dump.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#define SIGNAL_STACK_BYTES (64 * KB)

static const int fault_signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
static struct sigaction foreign_actions[COUNT_OF(fault_signals)];

static bool uses_few_signals;
static _Atomic uint32_t undelivered[NSIG];
static Event arrival;

/* ---- Faults ---- */

static const struct sigaction *foreign_action(int number) {
  for (size_t i = 0; i < COUNT_OF(fault_signals); i++)
    if (fault_signals[i] == number) return &foreign_actions[i];
  return NULL;
}

static bool pass_on(int number, siginfo_t *info, void *context) {
  const struct sigaction *action = foreign_action(number);
  if (action->sa_handler == SIG_DFL || action->sa_handler == SIG_IGN) return false;
  sigset_t before;
  pthread_sigmask(SIG_BLOCK, &action->sa_mask, &before);
  if (action->sa_flags & SA_SIGINFO) {
    action->sa_sigaction(number, info, context);
  } else {
    action->sa_handler(number);
  }
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return true;
}

static void on_fault(int number, siginfo_t *info, void *context) {
  int saved_errno = errno;
  Thread *thread = current_thread;
  bool is_access = (number == SIGSEGV || number == SIGBUS) && info->si_code > 0;
  if (is_access && number == SIGBUS) fault_guard_recover();
  bool is_ours = is_access && thread && execution_handle_fault(thread, context, info->si_addr);
  if (!is_ours && !pass_on(number, info, context)) crash_report(number, info, context);
  errno = saved_errno;
}

void signals_attach(Thread *thread) {
  /* Never touched unless a signal comes. A foreign thread that has its own keeps that. */
  stack_t ours = {.ss_sp = malloc(SIGNAL_STACK_BYTES), .ss_size = SIGNAL_STACK_BYTES};
  stack_t before;
  if (!ours.ss_sp || sigaltstack(&ours, &before) != 0) {
    free(ours.ss_sp);
  } else if (before.ss_flags & SS_DISABLE) {
    thread->signal_stack = ours.ss_sp;
  } else {
    sigaltstack(&before, NULL);
    free(ours.ss_sp);
  }
}

void signals_detach(Thread *thread) {
  if (!thread->signal_stack) return;
  sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
  free(thread->signal_stack);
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
    thread_dump(thread, stdout);
    return;
  }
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
    event_wait(&arrival, NO_DEADLINE);
    thread_end_safe(thread, &segment);
    for (int number = 1; number < NSIG; number++)
      for (uint32_t count = atomic_exchange(&undelivered[number], 0); count > 0; count--)
        deliver(thread, number);
  }
}

void signals_start_dispatcher(void) {
  if (!thread_start_service("Signal Dispatch", dispatch_signals))
    fatal("cannot start the thread that handles signals");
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
  uses_few_signals = reduced;
  struct sigaction action = {.sa_sigaction = on_fault,
                             .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK | SA_NODEFER};
  for (size_t i = 0; i < COUNT_OF(fault_signals); i++)
    sigaction(fault_signals[i], &action, &foreign_actions[i]);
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

/* As under nohup, or for a shell's background job. */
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
