/* What a tool that has attached can ask for. jcmd sends a diagnostic command, and the older tools
 * have operations of their own, which do the same work. */
#pragma once

#include "runtime/thread.h"

enum { ATTACH_ARGUMENTS = 3, ATTACH_DONE = 0, ATTACH_FAILED = -1 };

/* Returns the status for the tool. An argument that was not given is empty. Never throws. */
int attach_operation_perform(Thread *thread, const char *name, const char *const *arguments,
                             FILE *out);
