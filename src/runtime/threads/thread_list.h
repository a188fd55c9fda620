/* The list of the VM's threads, and the life of a Thread and its native thread. java_thread.h has
 * the java.lang.Thread that it may run. A Thread that has ended is freed only at a later safepoint,
 * so a running thread may keep a pointer to another until its own next one. A thread is "running"
 * if it may touch the heap, and otherwise "safe". */
#pragma once

#include "runtime/threads/safepoint.h"

/* Guards the list of threads. Whoever stops the world, or one thread, holds it throughout. */
extern Mutex thread_list_lock;
/* The stack size that a program gets when it asks for none, as -Xss means it. */
extern size_t thread_default_stack_bytes;
/* The table that every new thread's JNIEnv points to. */
extern const void *thread_jni_functions;

/* The native stack with which a program recurses as deep as on the stock JVM with `java_bytes`. */
size_t thread_stack_bytes(size_t java_bytes);

/* Iterates from NULL to NULL. The world is stopped, or the caller holds the lock. */
Thread *thread_next(const Thread *previous);

/* A new thread in the list. It is safe, and no native thread runs it yet. `creator` is NULL if the
 * caller is not a thread of the VM. */
Thread *thread_new(Thread *creator);
/* The same, for the calling native thread to run. */
Thread *thread_adopt_caller(void);
/* Starts a native thread that binds `thread`, calls `run` running, and removes it. */
bool thread_launch(Thread *thread, size_t stack_bytes, void (*run)(Thread *thread));
/* Unlists `thread`: the caller, which then leaves the VM, or one that it failed to launch. */
void thread_remove(Thread *caller, Thread *thread);

/* What a thread has allocated so far. It is the caller, or is stopped. */
static inline uint64_t thread_allocated_bytes(const Thread *thread) {
  const Allocator *allocator = &thread->allocator;
  return allocator->retired_bytes - ((uintptr_t)allocator->end - (uintptr_t)allocator->next);
}

/* What all threads have allocated, the ended ones too. The world is stopped. */
uint64_t thread_total_allocated_bytes(void);

/* Frees the threads that were removed. The world is stopped, so nobody still points at them. */
void thread_free_removed(void);
/* Waits until every other thread that is left is a daemon. */
void thread_await_non_daemons(Thread *thread);

/* Starts a thread of the VM's own, which Java code never sees. `run` is called running. The kernel
 * takes a name of at most 15 bytes. */
bool thread_start_service(const char *name, void (*run)(Thread *thread));
