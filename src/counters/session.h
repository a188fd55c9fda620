/* Starts and ends a counting run: one with -Xtally:count=FILE, which counts exactly the bytecodes,
 * calls and allocations of the program, and writes them to a profile (docs/counting.md). In any
 * other run no counter code is generated, and there is nothing to start or end.
 *
 * Compiled code counts with a plain add to a word of the thread's own memory, and only on a few
 * edges of each method. The other counts are derived from those when they are read. The
 * sub-folders, from the bottom:
 *
 *   plan/     which counters a method has, and where its code adds to them
 *   table/    where counts are kept, and how the full counts are derived from them
 *   thread/   a thread's counters, what the runtime adds to them, and reading them while it runs
 *   profile/  writing the profile file */
#pragma once

#include "counters/profile/ending.h"

/* The fixed seed that orders the elements of Set.of and Map.of in a counting run. */
enum { COUNTING_SALT_SEED = 0x7a111 };

/* The result of Runtime.availableProcessors. In a counting run it is 1 unless an option sets it. */
int session_processor_count(void);

/* Call this before boot. Conflicting options, or an unwritable profile path, are fatal. */
void session_prepare(const char *java_home);
/* Call this after boot: from here on, the thread's counts are the program's and not the VM's. */
void session_begin(Thread *thread);
/* Writes the counts so far to any file. Stops the world. Returns NULL, or why it has failed. */
const char *session_dump(Thread *thread, const char *path);
/* Writes the profile, once no more Java code will run. Stops the world. If it writes none, it
 * prints the reason and returns false. */
bool session_end(Thread *thread, int exit_status);
