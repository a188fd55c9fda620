/* The addresses of the stubs, the pieces of generated code that all methods share, and the layouts
 * of their frames. jit/stub_generator.c makes them once, at boot, unless a snapshot brings them. */
#pragma once

#include "jit/asm/convention.h"
#include "jit/code/cells.h"
#include "runtime/class_loading.h"
#include "runtime/objects/objects.h"
#include "runtime/thread.h"

/* The runtime calls. Code puts the arguments that follow the Thread in target.c_arguments, calls
 * the stub, and finds the result in the first temp. If the function throws, the stub unwinds. */
#define RUNTIME_CALLS(X)           \
  X(slow_poll_at_entry)            \
  X(slow_poll_in_loop)             \
  X(slow_throw)                    \
  X(slow_rethrow)                  \
  X(slow_throw_null)               \
  X(slow_throw_bounds)             \
  X(slow_throw_division)           \
  X(slow_throw_cast)               \
  X(slow_throw_store)              \
  X(slow_throw_receiver)           \
  X(slow_new_multi)                \
  X(slow_new_multi_of)             \
  X(slow_lock)                     \
  X(slow_unlock)                   \
  X(frame_locks_enter)             \
  X(frame_locks_exit)              \
  X(frame_locks_check)             \
  X(slow_float_remainder)          \
  X(slow_double_remainder)         \
  X(object_allocate)               \
  X(array_new)                     \
  X(object_register_finalizer)     \
  X(slow_new)                      \
  X(slow_store_element)            \
  X(class_initialize)              \
  X(link_string)                   \
  X(link_once)                     \
  X(link_cell)                     \
  X(schedule_end_quantum)          \
  X(schedule_at_point)             \
  X(debug_at_entry)                \
  X(debug_at_instruction)          \
  X(tiering_on_invocation)         \
  X(tiering_on_inlined_invocation) \
  X(tiering_on_back_edge)

typedef enum RuntimeCall {
#define X(function) CALL_##function,
  RUNTIME_CALLS(X)
#undef X
      RUNTIME_CALL_COUNT
} RuntimeCall;

/* The argument registers, in the order of the convention. */
typedef struct SavedArguments {
  uintptr_t general[MAX_ARGUMENT_REGS];
  Value floating[MAX_ARGUMENT_REGS];
} SavedArguments;

/* A call from C to Java. The results replace the first of each kind of register. */
typedef struct CallImage {
  SavedArguments registers;
  Method *method;
  const Value *stack;
  uintptr_t stack_bytes;
} CallImage;

/* The frame through which C calls Java. */
enum {
  ENTRY_ANCHOR_OFFSET = -C_ENTRY_SAVE_BYTES - WORD_BYTES, /* the older frames' Thread.anchor */
  ENTRY_IMAGE_OFFSET = ENTRY_ANCHOR_OFFSET - WORD_BYTES,
};

/* The frame and pc at which execution continues after unwinding or deoptimization. */
typedef struct Resume {
  char *fp, *sp;
  const void *pc;
} Resume;

typedef struct Stubs {
  const void *runtime[RUNTIME_CALL_COUNT];
  void (*call_java)(Thread *thread, CallImage *image);
  const void *call_java_return;
  /* Jumped to with an exception pending, in a frame that is to be left. */
  const void *unwind;
  /* Optimized code calls this for every slow path. It preserves all registers: see jit/trap.c. */
  const void *trap;
  /* Whether the Class in the first temp is, or has in its set of supertypes, the one in the second.
   * Answers in the first, and changes only that and the last two temps. */
  const void *search_supertypes;
  /* Jumped to in place of a call, with a resolved Method in the first temp and a receiver that is
   * not null: these select the method to run. */
  const void *dispatch_virtual, *dispatch_interface;
  /* In a counting run. These take a plan, call or chain in the first temp, and keep the argument
   * registers. The first three leave a context or a bank in the second temp, and find_chain leaves
   * a context in the first. */
  const void *find_callee, *find_counters, *find_flushes, *find_chain;
  const void *enter_account, *note_varying_call;
  /* The targets of a static or special call: while unlinked, and while its class initializes. */
  Trampoline *link_direct, *guard_initializing;
  /* The targets of an inline cache's miss: while the cache has room, and once it is full. */
  Trampoline *link_virtual, *miss_virtual, *miss_interface;
  /* Called as a method is, with a Thaw (frozen_frames.h): resumes a continuation's frames. It ends
   * by jumping to one of the next two, in the frame of the stub through which they left. */
  Trampoline *thaw;
  const void *leave_trap, *return_zero;
  /* The return address of a resumed frame whose caller is still in the heap. */
  const void *return_barrier;
  /* The return address of the oldest frame in a part of a stack: see runtime/stack_part.h. */
  const void *watermark;
  /* Returns from the frame with the result that the thread's Debuggee holds. */
  const void *return_forced;
} Stubs;

extern Stubs stubs;

/* Calls a C function of the VM, with its arguments and the anchor already in place. */
void emit_c_call(Masm *m, const void *function);
/* The value of Thread.vm_base. Code finds C functions from it, and so suits any process. */
const char *stubs_vm_base(void);
