/* The guesses of optimized code that have proved wrong, so that they are not made again. They
 * belong to the method whose instruction it was, wherever that had been inlined. */
#pragma once

#include "jit/code/method_state.h"
#include "jit/opt/ir/ir.h"

/* Thread-safe; never waits for a safepoint. For DEOPT_EXCEPTION, `bci` is where a handler starts.
 */
void speculation_note_failure(const Method *method, uint32_t bci, DeoptReason reason);
bool speculation_has_failed(const MethodState *state, uint32_t bci, DeoptReason reason);
/* At how many of its instructions. */
uint32_t speculation_failure_count(const MethodState *state, DeoptReason reason);
