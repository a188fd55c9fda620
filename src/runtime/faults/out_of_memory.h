/* Carrying out what error_actions.h asks for at the first OutOfMemoryError of the heap or of
 * metadata. */
#pragma once

#include "runtime/thread.h"

/* Runs the commands, and then crashes or exits if that was asked for. Only the first call acts. It
 * may block, and lets other threads collect meanwhile. */
void out_of_memory_act(Thread *thread, const char *message);
