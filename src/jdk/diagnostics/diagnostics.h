/* How a running VM is watched and questioned from outside:
 *
 *   attach.h      the socket for jcmd, jstack, jmap and jinfo
 *   command.h     the diagnostic commands that they and JMX run
 *   heap_dump.h   heap dumps
 *   perf_data.h   the counters for jps and jstat
 *
 * A short run pays for none of it. The thread that delivers signals, which every run has, makes the
 * performance-data file only once the VM is older than a tool takes to start. */
#pragma once

#include "runtime/thread.h"

/* At the end of boot, starts the thread for signals, and the flight recordings that options ask
 * for. It comes before the optimizer is on, which would spend long on code that runs only now. */
void diagnostics_start(Thread *thread);
/* Starts the management agent, if an option asks for it. False if that throws. */
bool diagnostics_start_management(Thread *thread);
/* For a tool that runs on Tally, and so may start faster than its target makes its file. Waits
 * until every VM that was started before this one has had the time. */
void diagnostics_await_older_vms(Thread *thread);
/* At the VM's end. */
void diagnostics_finish(void);
/* Prints the thread dump and the heap's sizes to standard output, and tells agents, as SIGQUIT
 * asks. */
void diagnostics_dump_to_console(Thread *thread);
