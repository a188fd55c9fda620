/* How a counting run ended. A run that fails early counts less, so a gate must know of it. */
#pragma once

#include "counters/profile/profile_writer.h"
#include "runtime/thread.h"

/* The exit status of a run that ends without a call of exit or halt. */
enum { NO_EXIT_STATUS = -1 };

/* On the thread that created the VM. */
void ending_begin(void);
/* Notes that the VM ends now, on this thread. */
void ending_note(const Thread *thread, int exit_status);
/* Before ending_note, this says that the program is still running. */
void ending_write(ProfileWriter *writer);
