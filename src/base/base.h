/* What every file may use: the usual C headers, attributes, alignment, atomics, assertions, fatal
 * errors and allocation that cannot fail. It needs only libc, as the tools link it too. */
#pragma once

#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define NOINLINE __attribute__((noinline))
/* For what is rare, and would enlarge its caller's frame. */
#define COLD __attribute__((noinline, cold))
#define ALWAYS_INLINE inline __attribute__((always_inline))
/* Inlines all that the function calls and the C compiler can see, down to what is NOINLINE. */
#define FLATTEN __attribute__((flatten))
#define UNUSED __attribute__((unused))
#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CONTAINER_OF(pointer, Type, member) ((Type *)((char *)(pointer)-offsetof(Type, member)))

#define NS_PER_MS INT64_C(1000000)
#define NS_PER_SECOND INT64_C(1000000000)
#define KB ((size_t)1 << 10)
#define MB ((size_t)1 << 20)
#define GB ((size_t)1 << 30)

/* `alignment` is a power of two. */
static inline uintptr_t align_up(uintptr_t value, uintptr_t alignment) {
  return (value + alignment - 1) & ~(alignment - 1);
}

static inline uintptr_t align_down(uintptr_t value, uintptr_t alignment) {
  return value & ~(alignment - 1);
}

static inline bool starts_with(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Orders uint64_t values for qsort. */
static inline int compare_u64(const void *left, const void *right) {
  uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
  return (a > b) - (a < b);
}

/* Publication of plain variables: what was written before a release store is visible after the
 * acquire load that reads it. */
#define LOAD_ACQUIRE(address) __atomic_load_n(address, __ATOMIC_ACQUIRE)
#define STORE_RELEASE(address, value) __atomic_store_n(address, value, __ATOMIC_RELEASE)
/* For a variable that threads share without a lock, and that says nothing about any other. */
#define LOAD_RELAXED(address) __atomic_load_n(address, __ATOMIC_RELAXED)
#define STORE_RELAXED(address, value) __atomic_store_n(address, value, __ATOMIC_RELAXED)

/* To GCC a prefetch has no effect, so it drops a loop or a function that does nothing else. The
 * empty statement has one. */
static ALWAYS_INLINE void prefetch(const void *address) {
  __builtin_prefetch(address);
  __asm__ volatile("");
}

static ALWAYS_INLINE void prefetch_to_write(const void *address) {
  __builtin_prefetch(address, 1);
  __asm__ volatile("");
}

/* Ends the process with status 1, for a condition that is not our bug and has no Java exception. */
_Noreturn void fatal(const char *format, ...) PRINTF_LIKE(1, 2);

/* Like fatal, when the system refuses memory for `purpose`. It names the likely limit. */
_Noreturn void fatal_no_memory(const char *purpose);

_Noreturn void assertion_failed(const char *file, int line, const char *condition,
                                const char *format, ...) PRINTF_LIKE(4, 5);

/* What assertion_failed printed, for the crash report; empty if it has not been called. */
extern char failed_assertion[];

/* For our own bugs, never for input. The message reports the values involved. */
#define ASSERT(condition, ...) \
  (LIKELY(condition) ? (void)0 : assertion_failed(__FILE__, __LINE__, #condition, __VA_ARGS__))
#define UNREACHABLE(...) assertion_failed(__FILE__, __LINE__, "unreachable", __VA_ARGS__)

/* CHECKED is 1 in the checked build (sync/checked.h). Elsewhere these macros leave no code. */
#ifndef CHECKED
#define CHECKED 0
#endif
#define IF_CHECKED(call) (CHECKED ? (call) : (void)0)
#define CHECKED_ASSERT(...) IF_CHECKED(ASSERT(__VA_ARGS__))

/* malloc and its kin for the VM's own small structures, in every build. They check the result, and
 * never return NULL: see spare_memory.h. */
void *checked_calloc(size_t count, size_t size_bytes);
void *checked_realloc(void *memory, size_t size_bytes);
void *checked_aligned_alloc(size_t alignment, size_t size_bytes);
char *checked_strdup(const char *text);
char *checked_vformat(const char *format, va_list arguments) PRINTF_LIKE(1, 0);
char *checked_format(const char *format, ...) PRINTF_LIKE(1, 2);
