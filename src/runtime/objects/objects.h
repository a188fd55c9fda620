/* Making, copying, hashing and boxing objects from C, with the checks and exceptions of the
 * bytecodes and natives that do the same. These are also the slow paths of compiled code. Any
 * allocation can collect, and throws OutOfMemoryError if the heap is full. */
#pragma once

#include "runtime/objects/known_calls.h"

/* A zeroed instance. Nothing is checked, initialized or constructed. */
Object *object_allocate(Thread *thread, Class *class);
/* The same after the checks of `new`, and the class's initialization. */
Object *object_instantiate(Thread *thread, Class *class);
/* These throw NegativeArraySizeException too. */
Object *array_new(Thread *thread, Class *array_class, int32_t length);
Object *array_new_of(Thread *thread, Class *component, int32_t length);
Object *array_new_multi(Thread *thread, Class *array_class, const int32_t *lengths, uint32_t count);
Object *array_from_bytes(Thread *thread, const void *bytes, size_t length);

/* Object.clone, System.arraycopy and System.identityHashCode, with all their checks. */
Object *object_clone(Thread *thread, Object *object);
void array_copy(Thread *thread, Object *from, int32_t from_index, Object *to, int32_t to_index,
                int32_t count);
int32_t object_identity_hash(Thread *thread, Object *object);
/* These copy into an object of the same class and size, with no safepoint since its allocation. */
void object_copy_fields(Object *copy, const Object *object);
void array_copy_elements(Object *copy, const Object *array);
/* A copy of more bytes than the first goes in parts. No pause waits for more than the second. */
#define LONG_COPY_BYTES (1 * MB)
#define UNPOLLED_COPY_BYTES (8 * MB)
/* Has no safepoint. False where array_copy would throw, or where a pause would have to wait long,
 * with no more copied than array_copy would have. */
bool array_try_copy(const Object *from, int32_t from_index, Object *to, int32_t to_index,
                    int32_t count);
/* A ByteBuffer over memory that it does not own. */
Object *direct_buffer_new(Thread *thread, const void *address, int32_t capacity);
/* For the end of Object.<init>, if the class has CLASS_HAS_FINALIZER. */
void object_register_finalizer(Thread *thread, Object *object);

KnownClass box_class(Type primitive);
/* A new box; for TYPE_REFERENCE, the value itself. */
Object *value_box(Thread *thread, Type type, Value value);
/* The type in the box, or TYPE_REFERENCE if `object` is no box. */
Type value_unbox(const Object *object, Value *out);
/* These read and write a field or an element of any type. */
Value value_load(const void *address, Type type);
void value_store(void *address, Type type, Value value);
