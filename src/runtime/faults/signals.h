/* The process's signals: faults, the signals that Java code handles, and SIGQUIT, for tools. A
 * handler runs no Java code and takes no lock. Signals for Java are delivered by a thread of the
 * VM's, the dispatcher. */
#pragma once

#include "runtime/thread.h"

#include <signal.h>

/* Installs the VM's handlers. `reduced` (-Xrs) leaves SIGHUP, SIGINT, SIGTERM and SIGQUIT alone. */
void signals_init(bool reduced);
/* Unblocks the VM's signals in a thread that somebody else started. Its children inherit that. */
void signals_unblock(void);

/* What the dispatcher does besides calling Java's handlers. */
typedef struct DispatcherDuties {
  void (*on_quit)(Thread *thread);
  int64_t (*do_chores)(void); /* is called with the thread safe, and returns when it is next due */
  int64_t chores_due_ns;
} DispatcherDuties;

/* Starts the thread that delivers signals; those that came earlier have waited for it. */
void signals_start_dispatcher(DispatcherDuties given);

/* Whether a fault was the VM's own, such as a null check, and the context may be resumed. */
bool signals_handle_fault(int number, const siginfo_t *info, void *context);
/* For a process that is about to end by this signal. Unlike sigaction, it gets past libjsig. */
void signals_restore_default(int number);

/* jdk.internal.misc.Signal's codes for handlers. Any other value is a C function. */
enum { SIGNAL_REFUSED = -1, SIGNAL_DEFAULT = 0, SIGNAL_IGNORE = 1, SIGNAL_TO_JAVA = 2 };

/* The number of a name such as "INT", or -1. */
int signal_find(const char *name);
/* Returns the handler before, or SIGNAL_REFUSED. */
intptr_t signal_set_handler(int number, intptr_t handler);
/* False if the VM does not handle it. */
bool signal_raise(int number);
