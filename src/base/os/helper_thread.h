/* Threads that work for the VM but are none of its Threads. They never run Java code, and never
 * handle a signal that is meant for the program. */
#pragma once

#include "base/base.h"

#include <pthread.h>

/* Returns false if the system has no thread to give. With a NULL `to_join` it is detached. */
bool helper_thread_start(void *(*run)(void *argument), void *argument, size_t stack_bytes,
                         pthread_t *to_join);
