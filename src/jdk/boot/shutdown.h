/* The VM's end. */
#pragma once

#include "runtime/thread.h"

/* What DestroyJavaVM does: waits for the threads that are not daemons, runs the shutdown hooks, and
 * stops the rest for good. The caller need not have a java.lang.Thread yet. */
void shutdown_when_idle(Thread *thread);
