/* The thread dump of SIGQUIT: every thread's frames and locks, and any deadlock. It has the stock
 * JVM's format, so that the usual tools read it. The world is stopped while it is gathered. */
#pragma once

#include "runtime/thread.h"

void thread_dump(Thread *thread, FILE *out);
