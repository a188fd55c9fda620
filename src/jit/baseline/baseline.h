/* The baseline compiler, which gives every method its first code, as there is no interpreter. It
 * runs on the calling thread, runs no Java code and never runs a GC. Its code is never patched,
 * holds no references and makes no assumption that could break. This header also has its frame
 * layout. */
#pragma once

#include "base/options.h"
#include "jit/code/frames.h"
#include "jit/code/method_state.h"

/* Compiles the method, and makes its cells: the code's links, inline caches and branch counters.
 * Returns NULL if the code range is full, or with the cause in `error`. */
Code *baseline_compile(Method *method, MethodState *state, ClassFileError *error);

/* Compiles the resumable version, which deoptimization enters. It has the same frame and cells, and
 * can be entered at every instruction with the operand stack in its slots. NULL if out of room. */
Code *baseline_compile_resumable(Method *method, MethodState *state);
/* Reserves code space for that version, so that no deoptimization lacks it. False if it can't. */
bool baseline_reserve_resumable(const Method *method);
/* Releases that reservation, if the method still has it. */
void baseline_unreserve_resumable(MethodState *state);

/* The pcs at which a frame that deoptimization has built continues. Each is the return address of a
 * Site, so the frame may be unwound from there too. They are in the hooked code (hooked.h) if a
 * debugger is watching the thread or the method. */

/* That of the first such site in any version of a method's code, or NULL. */
const void *baseline_find_site(const Code *code, SiteKind kind, Bci bci);
/* Once the arguments are in the locals, before the lock is taken. */
const void *baseline_entry_point(const Thread *thread, Method *method);
/* After the call that the instruction makes, or NULL if it makes none. */
const void *baseline_return_point(const Thread *thread, Method *method, Bci bci);
/* Before the instruction, in the resumable version. */
const void *baseline_resume_point(const Thread *thread, Method *method, Bci bci);

/* Whether the code just before `site` is meant to fault on a null. */
bool baseline_expects_fault(const Code *code, const Site *site);

extern const FrameModel baseline_frame_model;

/* A baseline frame is the JVM's own. From fp downward, a word each:
 *
 *     the object that a synchronized method locked
 *     in a counting run, the bank that has the method's counters
 *     locals, then the operand stack; a long or double is in the first of its two slots
 *     a uint32_t for each subroutine, upward: the bci of the jsr that last called it
 *     arguments of calls
 *
 * Slots are not cleared on entry, as the reference maps know which have been written. */
enum { BASELINE_LOCK_OFFSET = -WORD_BYTES };

/* NULL unless the method is synchronized. */
static inline Object **baseline_lock_slot(const JavaFrame *frame) {
  bool is_synchronized = frame->method->access & ACC_SYNCHRONIZED;
  return is_synchronized ? (Object **)(frame->fp + BASELINE_LOCK_OFFSET) : NULL;
}

static inline int64_t baseline_bank_offset(const Method *method) {
  return -WORD_BYTES * (int64_t)(1 + ((method->access & ACC_SYNCHRONIZED) != 0));
}

static inline int64_t baseline_slot_offset(const Method *method, uint32_t slot) {
  return baseline_bank_offset(method) - WORD_BYTES * ((int64_t)slot + (options.count != NULL));
}

static inline Value *baseline_slot(const JavaFrame *frame, uint32_t slot) {
  return (Value *)(frame->fp + baseline_slot_offset(frame->method, slot));
}

static inline int64_t baseline_jsr_offset(const Method *method, const MethodState *state,
                                          uint32_t subroutine) {
  uint32_t slot_count = state->bytecode.max_locals + state->bytecode.max_stack;
  return baseline_slot_offset(method, slot_count) + WORD_BYTES -
         (int64_t)sizeof(uint32_t) * (state->subroutine_count - subroutine);
}
