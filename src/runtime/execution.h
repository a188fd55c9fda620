/* What the runtime asks of the compilers, which implement all of this in jit/: calling Java code,
 * walking Java frames, and keeping compiled code in step with classes and collections. The runtime
 * knows nothing else of generated code, or of the layout of its frames. */
#pragma once

#include "heap/host.h"
#include "runtime/metadata/names.h"
#include "runtime/runtime.h"

/* Reserves the code range. */
void execution_init(void);
/* Makes the stubs, unless a snapshot has brought them. Comes before any class is loaded. */
void execution_bootstrap(void);
/* Fills in the compilers' fields of a new thread. */
void execution_attach(Thread *thread);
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
} JavaFrame;

/* Walks from the newest frame to the oldest. `thread` is the caller's own, or is stopped. */
bool frames_first(const Thread *thread, JavaFrame *frame);
bool frames_next(JavaFrame *frame);
/* The reference in a local variable, which must be live. */
Object *frame_local_object(const JavaFrame *frame, uint32_t local);

/* Reports the references in a stopped thread's Java frames, and the classes of their methods. */
void execution_trace_frames(Thread *thread, Collection *collection);
/* Reports the compilers' other roots. */
void execution_trace_roots(Collection *collection);
/* In a full collection, before metadata is freed: forgets the classes whose mirrors are dead. */
void execution_sweep(Collection *collection);
/* Frees the code of the classes that are being unloaded together. */
void execution_unload(Lifetime *lifetime);

/* Called when `class` has joined the hierarchy, before it can have instances, with no lock held. */
void execution_class_added(Thread *thread, Class *class);
/* Called when the target of a CallSite has changed. */
void execution_call_site_changed(Thread *thread, Object *call_site);
/* Called when a class initializer has ended, so that its code can be freed. */
void execution_initializer_done(Method *initializer);

/* For the handler of SIGSEGV and SIGBUS. If the fault is one that compiled code expects, makes the
 * context throw when the handler returns. */
bool execution_handle_fault(Thread *thread, void *context, const void *address);
/* For crash reports: names the generated code at `pc`; false if there is none. */
bool execution_describe(const void *pc, Name *out);
