/* A debugger's changes to optimized frames. Such a frame can't be changed in place, as its code may
 * have a variable in several places or in none. So it is marked for deoptimization, and the changes
 * wait in a list of its thread's Debuggee until the baseline frames are built. Nothing here
 * collects. */
#pragma once

#include "runtime/debugging.h"

/* An edit's slot is a local variable of the activation at its height, or one of these. */
enum {
  /* An Object[] of the frame's virtual objects, which the debugger has been shown and so have been
   * allocated. The height is that of the frame's outermost activation. */
  EDIT_VIRTUALS = 1 << 16,
  EDIT_RESULT,    /* of a return that is to be forced */
  EDIT_ARGUMENTS, /* from here on: of a call that is to be made again */
};

void edits_put(Debuggee *debuggee, uint32_t height, uint32_t slot, Type type, Value value);
/* False if there is no such edit. */
bool edits_get(const Debuggee *debuggee, uint32_t height, uint32_t slot, Value *value);
/* Removes the edits of local variables and virtual objects at this height or above. */
void edits_drop_applied(Debuggee *debuggee, uint32_t height);
/* Removes all the edits at this height or above. */
void edits_drop(Debuggee *debuggee, uint32_t height);

bool edits_exist_at(const Debuggee *debuggee, uint32_t height);

/* The caller's own stack, as debuggers see it, and the height of its newest frame. */
DebugStack debug_own_stack(Thread *thread);
uint32_t debug_own_height(Thread *thread);
