/* What a debugger asks of the compilers, and what running code then reports. jit/debug/ implements
 * the debug_ functions, and jdk/jvmti/ the agents_ ones. docs/internals/debugging.md has the
 * design.
 *
 * Ordinary code knows nothing of debuggers. A method that is to be watched gets a "hooked" version
 * of its baseline code, which can call a hook before each instruction. It does so if the
 * instruction has a mark, such as a breakpoint, or if the thread's own hooks ask for it.
 *
 * A frame is named by its height: the number of older activations on its java.lang.Thread's stack.
 * That stays the same while the frame lives, through deoptimization and a virtual thread's moves.
 */
#pragma once

#include "runtime/execution.h"
#include "runtime/thread.h"

/* ---- What optimized code has to allow for ---- */

typedef enum DebugNeed {
  NEED_LOCALS = 1 << 0,   /* a variable keeps its value while it is in scope, read again or not */
  NEED_THROWS = 1 << 1,   /* every throw goes through the runtime */
  NEED_ENTRIES = 1 << 2,  /* every method that is not inlined can report its entry */
  NEED_MONITORS = 1 << 3, /* a monitor is entered even if no other thread can know its object */
} DebugNeed;

/* DebugNeed bits. They are never taken back. */
extern uint8_t debug_needs;

static inline bool debug_has_need(DebugNeed need) { return LOAD_RELAXED(&debug_needs) & need; }

/* Discards the optimized code that does not allow for them. `thread` is NULL before there is any.
 */
void debug_add_needs(Thread *thread, uint8_t needs);

/* ---- Marks on instructions ---- */

typedef enum Mark {
  MARK_BREAKPOINT = 1 << 0,
  MARK_WATCH = 1 << 1, /* it may access a field that is being watched */
} Mark;

/* Puts a mark on an instruction, or takes it off. The world is stopped.
 * False if there is no room for the hooked code. */
bool debug_set_mark(Method *method, Bci bci, Mark mark, bool is_on);
/* Makes new marks hold in optimized code, and in the frames that are running. It comes after
 * debug_set_mark, in the same stop of the world. */
void debug_apply_marks(void);

/* ---- Threads ---- */

/* The bits of Thread.hooks. */
enum {
  HOOK_STEPS = 1 << 0,   /* every instruction is reported */
  HOOK_CALLS = 1 << 1,   /* every entry to a method and exit from it */
  HOOK_CATCHES = 1 << 2, /* the start of every exception handler */
  HOOK_POPS = 1 << 3,    /* some frame's end is awaited */
  HOOK_EDITS = 1 << 4,   /* some optimized frame has edits */
  HOOK_SOON = 1 << 5,    /* there is something to do at the next instruction */
  /* With these every method that the thread calls must run hooked. So all its entries poll. */
  HOOKS_EVERYWHERE = HOOK_STEPS | HOOK_CALLS,
};

/* How a frame is to end before its time. */
typedef enum Ending {
  ENDING_NONE,
  ENDING_RETURN, /* with a result that the debugger has chosen */
  ENDING_POP,    /* and its caller is to make the call again */
  ENDING_RECALL, /* the frame has been popped, and this is its caller */
} Ending;

/* A request to be told when a frame ends. */
typedef struct AwaitedPop {
  uint32_t height;
  void *asker;
} AwaitedPop;

/* What debuggers want of one java.lang.Thread. Another thread may change it only while this one is
 * stopped, or is a virtual thread that can't mount. All zero asks for nothing. */
typedef struct Debuggee {
  /* The two result registers of a return that is being forced. */
  uintptr_t result_word;
  Value float_result;

  uint8_t reports; /* among HOOK_STEPS, HOOK_CALLS and HOOK_CATCHES */
  bool has_caught; /* the next instruction starts a handler */
  uint8_t ending;  /* an Ending, of the frame at `ending_height` */
  uint32_t ending_height;
  uint32_t step_height;    /* of the frame of the last step */
  Scratch pops;            /* AwaitedPops */
  struct FrameEdit *edits; /* see jit/deopt/edits.h */
} Debuggee;

/* A stopped java.lang.Thread's frames, from the newest on. */
typedef struct DebugStack {
  Debuggee *debuggee;
  Thread *runner; /* NULL unless these are the frames that a thread is running */
  char *anchor;
  const char *end;
  uint32_t hidden_count; /* of its newest activations, which are left out */
  bool is_copy;          /* of frozen frames, so that changing it has no effect */
} DebugStack;

/* The functions that take a DebugStack neither collect nor block. */

/* Makes the stack's frames, and its runner's hooks, heed what the Debuggee now asks for. */
void debug_refresh(const DebugStack *stack);
/* The same for the caller's own stack, once its `debuggee` or its frames have been exchanged. */
void debug_refresh_own(Thread *thread);
/* Sets just the caller's own hooks from its Debuggee. */
void debug_update_own_hooks(Thread *thread);
uint32_t debug_frame_count(const DebugStack *stack);
/* The frame at `depth`, which is 0 for the newest. False if there is none. */
bool debug_find_frame(const DebugStack *stack, uint32_t depth, JavaFrame *frame);
/* Frees what the Debuggee of a thread that has ended still holds. */
void debug_release(Debuggee *debuggee);

typedef enum DebugOutcome {
  DEBUG_DONE,
  DEBUG_NO_FRAME,
  DEBUG_OPAQUE,    /* the frame is native, or can't be changed in that way */
  DEBUG_DUPLICATE, /* that has been asked already */
  DEBUG_NO_LOCAL,
  DEBUG_WRONG_TYPE,
  DEBUG_NEEDS_OBJECTS, /* see LocalAccess */
} DebugOutcome;

DebugOutcome debug_await_pop(const DebugStack *stack, uint32_t depth, void *asker);
void debug_forget_pops(const DebugStack *stack, const void *asker);
bool debug_is_pop_awaited(const Debuggee *debuggee, uint32_t height);
/* These end the newest frame as soon as its thread goes on. `type` is as the stack holds it. */
DebugOutcome debug_pop_frame(const DebugStack *stack);
DebugOutcome debug_force_return(const DebugStack *stack, Type type, Value result);

/* A read or write of a local variable. An optimized frame may name objects that it has never
 * allocated. Then the outcome is DEBUG_NEEDS_OBJECTS: the caller lets the thread go, calls
 * debug_allocate_objects, and tries again. */
typedef struct LocalAccess {
  uint32_t depth, slot;
  Type type; /* as the stack holds it */
  bool writes;
  Value value;
  Scratch missing; /* private: the classes and lengths of those objects */
  Object *objects; /* private: an Object[] of them */
} LocalAccess;

DebugOutcome debug_access_local(const DebugStack *stack, LocalAccess *access);
bool debug_allocate_objects(Thread *thread, LocalAccess *access);
/* The first of an activation's local variables that holds the object. If none does, it is on the
 * operand stack or in an inlining frame, and this gives the slot after the last. -1 if it is
 * native. */
int32_t debug_slot_of(const JavaFrame *frame, const Object *object);

/* For the poll at a method's entry, if the thread has HOOKS_EVERYWHERE. */
void debug_hook_newest_frame(Thread *thread);
/* For the two ends of a native method, if the thread has hooks or exceptions are being reported. */
void debug_enter_native(Thread *thread, Method *method);
void debug_leave_native(Thread *thread, Method *method, Value result);

/* ---- What running code reports ----
 *
 * Each is about the caller's newest frame. It runs the agents' code, as agent_events.h says. */

void agents_post_step(Thread *thread, Method *method, Bci bci);
void agents_post_breakpoint(Thread *thread, Method *method, Bci bci);
void agents_post_entry(Thread *thread, Method *method);
/* `result` is NULL if an exception ends the frame. */
void agents_post_exit(Thread *thread, Method *method, const Value *result);
void agents_post_pop(Thread *thread, void *asker, Method *method, bool is_by_exception);
/* Of the pending exception. `catcher` is NULL if no frame has a handler for it. */
void agents_post_throw(Thread *thread, const JavaFrame *thrower, Method *catcher, Bci handler);
void agents_post_catch(Thread *thread, Method *method, Bci bci, Object *exception);
