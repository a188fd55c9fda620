/* Runs C code that may touch a truncated mapped file, and turns SIGBUS into an InternalError. */
#include "runtime/faults/fault_guard.h"

#include "runtime/exception.h"

#include <frameclear.h>
#include <setjmp.h>
#include <signal.h>

static _Thread_local sigjmp_buf *volatile way_out;

/* Apart from the throw, so that its large frame is never scanned and needs no clearing. */
FRAMECLEAR_EXEMPT NOINLINE bool fault_guard_try(void (*work)(void *context), void *context) {
  sigjmp_buf here;
  if (sigsetjmp(here, false)) return false;
  way_out = &here;
  work(context);
  way_out = NULL;
  return true;
}

bool fault_guard_run(Thread *thread, void (*work)(void *context), void *context) {
  if (fault_guard_try(work, context)) return true;
  return fail_with(thread, KNOWN_InternalError,
                   "a fault occurred in an unsafe memory access operation");
}

void fault_guard_recover(void) { /* called by the handler of SIGBUS */
  sigjmp_buf *target = way_out;
  if (!target) return;
  way_out = NULL;
  /* The handler never returns, so nothing else would unblock the signal. */
  sigset_t bus;
  sigemptyset(&bus);
  sigaddset(&bus, SIGBUS);
  pthread_sigmask(SIG_UNBLOCK, &bus, NULL);
  siglongjmp(*target, 1);
}
