/* What the runtime asks of the compilers, which implement all of this in jit/: calling Java code,
 * walking Java frames, and keeping compiled code in step with classes and collections. The runtime
 * knows nothing else of generated code, or of the layout of its frames. */
#pragma once

#include "heap/host.h"
#include "runtime/metadata/names.h"
#include "runtime/runtime.h"
#include "runtime/stack_part.h"

/* Reserves the code range. */
void execution_init(void);
/* Makes the stubs, unless a snapshot has brought them. Comes before any class is loaded. */
void execution_bootstrap(void);
/* Fills in the compilers' fields of a new thread. */
void execution_attach(Thread *thread);
/* The program has ended, so the work at exit needs the processors more than the optimizer does. */
void execution_wind_down(void);
/* The entry of every method that has no code yet. */
extern const void *execution_first_entry;

/* Calls exactly `method`, with no dispatch and no class initialization. There is one Value a
 * parameter, the receiver first. The result is zero if it throws. */
Value execution_call(Thread *thread, Method *method, const Value *arguments);

/* One activation of a method, native or inlined ones included. */
typedef struct JavaFrame {
  Method *method;
  uint32_t bci; /* 0 in a native method */
  /* The walk's own state. It stays valid, through collections too, until the frame returns. */
  uint32_t scope;
  char *fp;
  char *callee_fp;
  const Code *code;
  const char *end; /* the walk stops short of the frames above this, unless it is NULL */
} JavaFrame;

/* Walks from the newest frame to the oldest. `thread` is the caller's own, or is stopped,
 * though not for a collection: a walk may bring a continuation's older frames back from the heap.
 */
bool frames_first(const Thread *thread, JavaFrame *frame);
bool frames_next(JavaFrame *frame);
/* Starts a walk of a part of a stack: from the caller of `anchor` to `end`, which may be NULL. */
bool frames_first_between(char *anchor, const char *end, JavaFrame *frame);
/* The reference in a local variable, which must be live. */
Object *frame_local_object(const JavaFrame *frame, uint32_t local);

/* ---- Frozen frames: a continuation's, while they are in the heap ---- */

/* Copies the caller's Java frames, back to the last call from C, into an object.
 * Returns NULL, with no exception, if the heap is full. */
Object *execution_freeze(Thread *thread, bool has_yielded_before);
/* The room that the frames need on a stack. */
size_t execution_frozen_bytes(const Object *frozen);
/* Puts the frames on the caller's stack, which can be done once, and calls `on_stack` there. They
 * then go on as if the call that froze them had returned 0, or thrown what is pending. Returns when
 * the oldest frame does. */
void execution_thaw(Thread *thread, const Object *frozen, void (*on_stack)(Thread *thread));
/* Copies the frames to C memory, which the caller frees, and gives an anchor from which to walk
 * them. It is valid while `frozen` is reachable, and its locals until the next collection. */
void *execution_view_frozen(const Object *frozen, char **anchor);

/* ---- Collections and classes ---- */

typedef struct TracedFrames {
  uint32_t count;
  bool are_settled; /* no minor collection will move what they hold */
} TracedFrames;

/* In each collection: drops what the thread remembers of code that may be freed. */
void execution_forget_frames(Thread *thread);
/* Divides a part of a stopped thread's stack into parts of at least `part_bytes`, if it can. */
void execution_divide_frames(Thread *thread, StackPart *part, size_t part_bytes);
/* Reports the references in a part of a stopped thread's Java frames, and the classes of their
 * methods. With `settles`, it asks collection_settle of each. */
TracedFrames execution_trace_frames(Thread *thread, StackPart *part, Collection *collection,
                                    bool settles);
/* Reports the compilers' other roots. Some frames were last traced `lag` calls before this one. */
void execution_trace_roots(Collection *collection, uint32_t lag);
/* In a full collection, before metadata is freed: forgets the classes whose mirrors are dead. */
void execution_sweep(Collection *collection);
/* Frees the code of the classes that are being unloaded together. */
void execution_unload(Lifetime *lifetime);

/* Called when `class` has joined the hierarchy, before it can have instances, with no lock held. */
void execution_class_added(Thread *thread, Class *class);
/* Called when the target of a CallSite has changed. */
void execution_call_site_changed(Thread *thread, Object *call_site);
/* These two are for redefinition, with the world stopped. The first comes before a method becomes
 * obsolete, or ceases to be: its next call finds its code anew. The second comes after all have,
 * and gives up the optimized code that has inlined them, or else all optimized code. */
void execution_reset_entry(Method *method);
void execution_methods_replaced(bool affects_all_code);
/* Called when a class initializer has ended, so that its code can be freed. */
void execution_initializer_done(Method *initializer);

/* For the handler of SIGSEGV and SIGBUS. If the fault is one that compiled code expects, makes the
 * context throw when the handler returns. */
bool execution_handle_fault(Thread *thread, void *context, const void *address);
/* For crash reports: names the generated code at `pc`; false if there is none. */
bool execution_describe(const void *pc, Name *out);
