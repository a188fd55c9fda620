/* The VM's end. A program ends in one of two ways: its last thread that is no daemon ends, or it
 * calls halt, by way of System.exit or not. Nothing is freed, as threads in native code go on
 * running. */
#pragma once

#include "runtime/thread.h"

/* What DestroyJavaVM does: waits for the threads that are not daemons, runs the shutdown hooks, and
 * stops the rest for good. The caller need not have a java.lang.Thread yet. */
void shutdown_when_idle(Thread *thread);
