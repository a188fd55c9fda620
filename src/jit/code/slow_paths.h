/* The C functions that compiled code calls for what it does not do inline: see RUNTIME_CALLS in
 * stubs.h. The caller is the newest Java frame. All but the remainders may collect and throw. */
#pragma once

#include "runtime/runtime.h"

void slow_poll_at_entry(Thread *thread);
void slow_poll_in_loop(Thread *thread);

void slow_throw(Thread *thread, Object *exception);
/* Throws an exception that optimized code has already counted and passed through inlined calls. */
void slow_rethrow(Thread *thread, Object *exception);
void slow_throw_null(Thread *thread);
void slow_throw_bounds(Thread *thread, const Object *array, int32_t index);
void slow_throw_division(Thread *thread);
void slow_throw_cast(Thread *thread, const Object *object, const Class *wanted);
/* For an invokespecial: see resolve_checks_special_receiver. */
void slow_throw_receiver(Thread *thread, const Object *receiver);
void slow_throw_store(Thread *thread, const Object *value);

/* The lengths are in consecutive slots, downward from `first_length`. */
Object *slow_new_multi(Thread *thread, const Value *first_length);
/* The same, with the lengths in an int[]. */
Object *slow_new_multi_of(Thread *thread, Class *class, const Object *lengths);
void slow_lock(Thread *thread, Object *object);
void slow_unlock(Thread *thread, Object *object);

/* These take and return the numbers' bits. */
uint32_t slow_float_remainder(Thread *thread, uint32_t left, uint32_t right);
uint64_t slow_double_remainder(Thread *thread, uint64_t left, uint64_t right);
/* Whole instructions, for code that runs once. `class` is NULL if it has yet to be resolved. */
Object *slow_new(Thread *thread, Class *class);
void slow_store_element(Thread *thread, Object *array, int32_t index, const Object *value);
