/* The thread dump of SIGQUIT, in the stock JVM's format so that the usual tools read it. */
#pragma once

#include "runtime/thread.h"

void thread_dump(Thread *thread, FILE *out);
