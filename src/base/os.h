/* What the VM asks of the operating system. */
#pragma once

#include "base/base.h"

size_t os_page_bytes(void);
/* Both respect affinity and cgroup limits. */
int os_cpu_count(void);
uint64_t os_memory_bytes(void);

int64_t os_monotonic_ns(void);
int64_t os_wall_ns(void);

/* Maps zeroed, writable memory that costs nothing until it is touched, exactly at `base`. If the
 * range is taken, that is fatal, and the message names `purpose`. */
void os_reserve_at(uintptr_t base, size_t size_bytes, bool executable, const char *purpose);
/* The same at any address; NULL on failure. */
void *os_reserve(size_t size_bytes);
void os_release(void *base, size_t size_bytes);
/* Gives whole pages back. They read as zero afterwards, even if a file was mapped there. */
void os_discard(void *base, size_t size_bytes);
