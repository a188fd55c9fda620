/* Native methods: how they are bound, and what their stubs call. */
#pragma once

#include "runtime/metadata/class.h"

/* A method that the VM implements itself. `function` is called running, as
 *
 *   Result function(Thread *thread, [Object *receiver,] parameters...)
 *
 * with plain Object pointers and the C types of the primitives (bool, int8_t, uint16_t, ...). It
 * takes the place of the method's JNI implementation, or even of its bytecode if it is an
 * @IntrinsicCandidate. Only the boot loader's and tally.jar's methods have one. Implemented in
 * jdk/. */
const void *native_find_direct(const Method *method);

/* Finds the JNI function of a native method, by RegisterNatives or by name; throws
 * UnsatisfiedLinkError. Quick once it has succeeded. Implemented in jdk/. */
const void *native_find_jni(Thread *thread, Method *method);

/* What a stub keeps in its frame during a JNI call. */
typedef struct NativeCall {
  uintptr_t words[4];
} NativeCall;

/* Before a JNI call: binds the method, locks `*receiver` (the mirror, for a static method) if it is
 * synchronized, opens a frame of local handles, and makes the thread safe. Returns the function to
 * call, or NULL, with nothing done, if it throws. */
const void *native_enter(Thread *thread, Method *method, Object **receiver, NativeCall *call);
/* Undoes it all, and returns the object of the handle `result`, which may be NULL. */
Object *native_leave(Thread *thread, Method *method, Object **receiver, NativeCall *call,
                     Object **result);
