/* The hooked version of a method's baseline code, in which a debugger can stop at any instruction
 * (runtime/debugging.h). It is the resumable version with a test before each instruction, and has
 * the same frame and cells as the ordinary code, so a running frame can move over to it. Nothing
 * here collects. */
#pragma once

#include "jit/baseline/baseline.h"

/* Whether any has ever been made. */
extern _Atomic bool hooked_code_exists;

/* NULL if the code range is full. The method must have a MethodState. */
const Code *hooked_code_of(Method *method);

/* The hooked code, if the method has marks or the thread has hooks, and there is room for it. */
static inline const Code *hooked_code_if_wanted(const Thread *thread, Method *method) {
  return UNLIKELY(thread->hooks || method_is_marked(method)) ? hooked_code_of(method) : NULL;
}

/* Has a stopped baseline frame go on in the hooked code, with its whole operand stack in its slots.
 * Any JavaFrame that describes it is stale afterwards. False if there is no room for the code. */
bool hooked_move_frame(const JavaFrame *frame);

/* For hooked.c: compiles the version. NULL if the code range is full. */
Code *baseline_compile_hooked(Method *method, MethodState *state);
