/* Starts a thread with all signals blocked, but for those that report its own faults. */
#include "base/os/helper_thread.h"

#include "base/fault_injection.h"

#include <signal.h>

bool helper_thread_start(void *(*run)(void *argument), void *argument, size_t stack_bytes,
                         pthread_t *to_join) {
  if (fault_is_injected(RESOURCE_THREADS)) return false;
  sigset_t blocked, previous;
  sigfillset(&blocked);
  sigdelset(&blocked, SIGSEGV);
  sigdelset(&blocked, SIGBUS);
  pthread_sigmask(SIG_SETMASK, &blocked, &previous); /* the new thread inherits it */
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_bytes);
  if (!to_join) pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  bool has_started = pthread_create(to_join ?: &(pthread_t){0}, &attributes, run, argument) == 0;
  pthread_attr_destroy(&attributes);
  pthread_sigmask(SIG_SETMASK, &previous, NULL);
  return has_started;
}
