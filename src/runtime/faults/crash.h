/* The report of a crash: a fatal signal in native code or in the VM. Only the first thread to crash
 * reports, and it does so without allocating, within a time limit. */
#pragma once

#include <signal.h>

/* For a signal handler. Prints the C and Java frames to standard error, does what error_actions.h
 * asks for, and aborts. */
_Noreturn void crash_report(int number, const siginfo_t *info, const void *context);
