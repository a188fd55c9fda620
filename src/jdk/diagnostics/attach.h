/* The socket through which jcmd, jstack, jmap, jinfo and VirtualMachine.attach reach a running VM.
 *
 * There is none until a tool asks: it makes the file .attach_pidPID and sends SIGQUIT. The VM then
 * listens at /tmp/.java_pidPID, in a thread of its own. Only the process's own user is served. */
#pragma once

#include "base/base.h"

/* For SIGQUIT: if a tool has made its file, sees to it that the VM listens, and returns true. */
bool attach_answer_trigger(void);
/* Starts listening, unless the VM does already. Only one thread calls these at a time. */
void attach_listen(void);
/* Removes the socket of a killed process that had the same id, which tools would take for ours. */
void attach_remove_stale_socket(void);
