/* Records in the profile how a run ended: its exit status, a signal, and uncaught exceptions. A run
 * that fails early has lower counts, so `tally diff` must know. Nothing here allocates or throws.
 */
#pragma once

#include "counters/profile/profile_writer.h"
#include "runtime/thread.h"

/* The exit status of a run that ends without a call of exit or halt. */
enum { NO_EXIT_STATUS = -1 };

/* Call this on the thread that created the VM, which will run main. */
void ending_begin(void);
/* Notes that the VM ends now, on this thread. */
void ending_note(const Thread *thread, int exit_status);
/* Writes the ending's records. Before ending_note, they say that the program still runs. */
void ending_write(ProfileWriter *writer);
