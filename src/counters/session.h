/* A counting run (docs/counting.md), from its options to its profile. In any other run these
 * functions do nothing, and no counter code is generated.
 *
 * Compiled code counts with a plain add to a word of the thread's own memory, as seldom as it can.
 * Everything else is worked out when the counts are read. The sub-folders, from the bottom:
 *
 *   plan/     which counters a method has, and where its code adds to them
 *   table/    where counts are kept, and how the full counts are derived from them
 *   thread/   a thread's counters, what the runtime adds to them, and reading them while it runs
 *   profile/  writing the profile file */
#pragma once

#include "counters/profile/ending.h"

/* The fixed seed that orders the elements of Set.of and Map.of in a counting run. */
enum { COUNTING_SALT_SEED = 0x7a111 };

/* The result of Runtime.availableProcessors. A counting run pins it to 1 unless an option sets
 * it. */
int session_processor_count(void);

/* Call this before boot. Conflicting options, or a profile that could not be written, are fatal. */
void session_prepare(const char *java_home);
/* Call this after boot: from here on, the thread's counts are the program's and not the VM's. */
void session_begin(Thread *thread);
/* Writes the profile, once no more Java code will run. Stops the world. If it writes none, it
 * prints the reason and returns false. */
bool session_end(Thread *thread, int exit_status);
