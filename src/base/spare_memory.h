/* Address space that the VM holds back for when the system has no more to give.
 *
 * Much of the VM's own memory is needed where nothing can be thrown: in a collection, in a
 * deoptimization, or to take a lock. When the system refuses such a request, the VM gives a piece
 * of the spare memory back and asks again. Requests that can be refused, such as for a new thread
 * or a direct buffer, are granted only while the spare memory is whole. So a program that uses up
 * its address space gets an OutOfMemoryError, and the VM can go on running its handlers.
 *
 * The memory is never touched. Thread-safe; never waits for a safepoint. */
#pragma once

#include "base/base.h"

/* Takes back from the system what is missing. False if the system refuses. */
bool spare_memory_refill(void);
/* Gives a piece to the system, after it has refused a request that must not fail. Ends the process
 * if there is none left. */
void spare_memory_release(void);

/* realloc for a request that can be refused. NULL if memory is short. */
void *optional_realloc(void *memory, size_t size_bytes);

static inline void *optional_malloc(size_t size_bytes) {
  return optional_realloc(NULL, size_bytes);
}
