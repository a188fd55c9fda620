/* The thread dump of SIGQUIT, jstack and jcmd: every thread's frames and locks, and any deadlock.
 * It has the stock JVM's format, so that the usual tools read it. The world is stopped while it is
 * gathered. */
#pragma once

#include "runtime/thread.h"

typedef struct ThreadDumpOptions {
  bool lists_synchronizers; /* the locks of java.util.concurrent, which takes a walk of the heap */
  bool is_extended;         /* with what each thread has allocated */
} ThreadDumpOptions;

/* Returns the text, which the caller frees. */
char *thread_dump(Thread *thread, ThreadDumpOptions options);
