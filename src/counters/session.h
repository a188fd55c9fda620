/* A counting run from its start to its profile. Outside one, these do nothing. */
#pragma once

#include "counters/profile/ending.h"

/* What orders the elements of Set.of and Map.of. */
enum { COUNTING_SALT_SEED = 0x7a111 };

/* What Runtime.availableProcessors answers, in any run. */
int session_processor_count(void);

/* Before boot. Options that don't go together, or a profile that could not be written, are
 * fatal. */
void session_prepare(const char *java_home);
/* After boot: what the thread does from here on is the program's doing. */
void session_begin(Thread *thread);
/* When no more Java code will run. Returns false, having said why, if there is no profile. */
bool session_end(Thread *thread, int exit_status);
