/* What the stub of a native method calls before and after the JNI function. In between the thread
 * is "safe": collections run without waiting for it. No C frame of the VM's is left then, and the
 * stub's frame, which holds the arguments, is scanned exactly. */
#pragma once

#include "runtime/runtime.h"

/* What a stub keeps in its frame during a JNI call. */
typedef struct NativeCall {
  uintptr_t words[4];
} NativeCall;

/* Before a JNI call: binds the method, locks `*receiver` (the mirror, for a static method) if it is
 * synchronized, opens a frame of local handles, and makes the thread safe. Returns the function to
 * call, or NULL, with nothing done, if it throws. */
const void *native_enter(Thread *thread, Method *method, Object **receiver, NativeCall *call);
/* The same for a method that waits on a socket, which the repeatable schedule is told of. */
const void *native_enter_socket_wait(Thread *thread, Method *method, Object **receiver,
                                     NativeCall *call);
/* Undoes it all, and returns the object of the handle `result`, which may be NULL. */
Object *native_leave(Thread *thread, Method *method, Object **receiver, NativeCall *call,
                     Object **result);

/* Tells debuggers that the native method ends, with a result in memory or else `object`, which it
 * returns. */
Object *native_report_return(Thread *thread, Method *method, const void *primitive, Object *object);

/* For the stub of a foreign call, which makes its thread running by itself, and calls this if it
 * then finds that another thread wants attention. */
void native_serve_requests(Thread *thread);
