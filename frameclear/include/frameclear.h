/* frameclear zeroes each new stack frame, so that a conservative collector finds no stale pointers
 * in it. Compile with `pkg-config --cflags frameclear` and link with `pkg-config --libs
 * frameclear`; this header is needed only for exemptions and statistics.
 *
 * Every executable or shared object (a "module") links a private copy of the library. The functions
 * below act on the module that calls them. */
#ifndef FRAMECLEAR_H
#define FRAMECLEAR_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Put before a function's definition to compile it without the hook. */
#define FRAMECLEAR_EXEMPT __attribute__((no_instrument_function, patchable_function_entry(0, 0)))

typedef enum {
  FRAMECLEAR_PATCH_OFF,  /* never: the cache serves every entry */
  FRAMECLEAR_PATCH_HOT,  /* after about a thousand entries; the default */
  FRAMECLEAR_PATCH_EAGER /* at the first entry */
} FrameclearPatching;

typedef struct {
  uint64_t hits;    /* entries that the cache served, while counting */
  uint64_t misses;  /* entries that it did not */
  uint64_t decoded; /* misses that decoded a prologue; the others found it among the evicted */
  double hit_ratio; /* hits / (hits + misses), or 0 before the first entry */
  uint64_t bytes_cleared; /* while counting */
  uint64_t patched;       /* functions patched in this run */
  uint64_t skipped;       /* functions whose frames are left alone */
} FrameclearStats;

/* `name` is the function's symbol, or "module+0xoffset" if it has none. */
typedef void FrameclearSkipVisitor(const char *name, const char *reason, void *context);

/* Chooses when a function's call of the hook is replaced with code for its own frame. Only x86-64
 * patches. What has been patched stays so. */
void frameclear_set_patching(FrameclearPatching wanted);

/* Counts hits and bytes from now on, exactly, in all threads. That slows each entry, ends patching,
 * and undoes the patches made so far, frameclear-patch's too. A patch stays, and its function goes
 * uncounted, where the code cannot be made writable or other threads make the write unsafe. */
void frameclear_start_counting(void);

/* Safe in a signal handler. */
FrameclearStats frameclear_stats(void);

/* Visits the skipped functions. Reads the module's file for their names. */
void frameclear_each_skipped(FrameclearSkipVisitor *visit, void *context);

/* Prints the statistics and the skipped functions. */
void frameclear_report(FILE *out);

#ifdef __cplusplus
}
#endif

#endif
