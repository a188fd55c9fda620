/* What the VM asks of the operating system: processors, clocks and anonymous memory. Thread-safe;
 * nothing here touches the Java heap or waits for a safepoint. */
#pragma once

#include "base/base.h"

size_t os_page_bytes(void);
/* The processors that affinity and cgroups leave the caller, or -XX:ActiveProcessorCount. */
int os_cpu_count_now(void);
/* The first result of os_cpu_count_now, which later calls repeat without a system call. */
int os_cpu_count(void);
/* The machine's memory, or the cgroup's limit if that is less. */
uint64_t os_memory_bytes(void);

int64_t os_monotonic_ns(void);
int64_t os_wall_ns(void);
/* The calling thread's CPU time. Unlike the two clocks above, it takes a system call. */
int64_t os_thread_cpu_ns(void);

/* Maps zeroed, writable memory that takes none until it is touched; NULL on failure. Limits count
 * all of it, so what may stay mostly unused is better off in a Range. */
void *os_reserve(size_t size_bytes);
void os_release(void *base, size_t size_bytes);
/* Gives back the whole pages within a range. They read as zero afterwards, even if a file was
 * mapped there. Those of the code range stay executable. */
void os_discard(void *base, size_t size_bytes);
/* Like os_discard, where no file was mapped. It is cheaper, and keeps the hints below. */
void os_decommit(void *base, size_t size_bytes);
/* Zeroes a range exactly. If it is long, its whole pages are given back rather than touched. */
void os_zero(void *base, size_t size_bytes);
/* Hints. The first two make pages present in one call, which is cheaper than a fault for each.
 * Pages that have only been read take no memory. */
void os_populate(void *base, size_t size_bytes);
void os_populate_for_reading(const void *base, size_t size_bytes);
void os_prefer_huge_pages(void *base, size_t size_bytes);
