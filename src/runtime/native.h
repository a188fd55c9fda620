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
