/* Finding the C function behind a native method. jdk/binding.c implements this for the compilers
 * and the runtime, as it knows the VM's natives and the JDK's libraries. */
#pragma once

#include "runtime/metadata/class.h"

/* A method that the VM implements itself. Its function may touch the heap, and is called as
 *
 *   Result function(Thread *thread, [Object *receiver,] parameters...)
 *
 * with plain Object pointers and the C types of the primitives (bool, int8_t, uint16_t, ...). It
 * takes the place of the method's JNI implementation, or even of its bytecode if it is an
 * @IntrinsicCandidate. Only the boot loader's and tally.jar's methods have one. */
const void *native_find_direct(const Method *method);

/* Finds the JNI function of a native method, by RegisterNatives or by name; throws
 * UnsatisfiedLinkError. Quick once it has succeeded. */
const void *native_find_jni(Thread *thread, Method *method);

/* Called at the end of the initializer of a class of the JDK's tools. */
void native_tool_class_initialized(Thread *thread, const Class *class);
