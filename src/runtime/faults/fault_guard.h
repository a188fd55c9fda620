/* A guard for C code that touches memory which may vanish, as Unsafe does: a mapped file can be
 * truncated at any moment, and the kernel then answers with SIGBUS. Guards do not nest. */
#pragma once

#include "runtime/runtime.h"

/* Runs `work`, which takes no lock and calls nothing that does. If a bus error cuts it short,
 * throws InternalError and returns false. */
bool fault_guard_run(Thread *thread, void (*work)(void *context), void *context);
/* The same, but it never throws. */
bool fault_guard_try(void (*work)(void *context), void *context);
/* For the handler of SIGBUS. Returns only if the thread was not in guarded work. */
void fault_guard_recover(void);
