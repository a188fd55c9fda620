/* The runtime's types, and the conventions of all its functions.
 *
 * A function that takes a Thread first may allocate, collect, block and run Java code, unless it
 * says otherwise; the Thread is the caller's own, and is "running": it may touch the heap. Such a
 * function fails by leaving an exception pending and returning NULL or false. A function that takes
 * no Thread does none of this.
 *
 * C code holds plain Object pointers in its local variables: the collector finds them there and
 * leaves their objects in place. A pointer kept anywhere else needs a handle (handles.h). */
#pragma once

#include "runtime/metadata/class.h"

/* An argument or a result. Booleans, bytes, chars and shorts are widened to `i`. */
typedef union Value {
  int64_t j;
  int32_t i;
  float f;
  double d;
  Object *object;
} Value;

static inline Value int_value(int32_t i) { return (Value){.i = i}; }
static inline Value long_value(int64_t j) { return (Value){.j = j}; }
static inline Value object_value(Object *object) { return (Value){.object = object}; }
