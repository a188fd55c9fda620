/* The work list of a walk over a function: where to go on, and where it has been. */
#ifndef FRAMECLEAR_PATHS_H
#define FRAMECLEAR_PATHS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MAX_PENDING = 32, MAX_WALKED = 32 };

typedef struct {
  bool incomplete; /* some path was not followed */
  unsigned pending_count, walked_count;
  uint32_t pending[MAX_PENDING];
  struct {
    uint32_t start, end;
  } walked[MAX_WALKED];
} Paths;

static inline void paths_clear(Paths *paths) {
  paths->incomplete = false;
  paths->pending_count = paths->walked_count = 0;
}

static inline void paths_add(Paths *paths, size_t pc) {
  if (paths->pending_count == MAX_PENDING)
    paths->incomplete = true;
  else
    paths->pending[paths->pending_count++] = (uint32_t)pc;
}

static inline void paths_mark_walked(Paths *paths, size_t start, size_t end) {
  if (paths->walked_count == MAX_WALKED) {
    paths->incomplete = true;
    paths->pending_count = 0;
  } else {
    paths->walked[paths->walked_count].start = (uint32_t)start;
    paths->walked[paths->walked_count++].end = (uint32_t)end;
  }
}

static inline bool paths_were_at(const Paths *paths, size_t pc) {
  for (unsigned i = 0; i < paths->walked_count; i++)
    if (paths->walked[i].start <= pc && pc < paths->walked[i].end) return true;
  return false;
}

/* Takes the lowest new place, as a run from there often covers the others. */
static inline bool paths_take(Paths *paths, size_t *pc) {
  while (paths->pending_count > 0) {
    unsigned lowest = 0;
    for (unsigned i = 1; i < paths->pending_count; i++)
      if (paths->pending[i] < paths->pending[lowest]) lowest = i;
    *pc = paths->pending[lowest];
    paths->pending[lowest] = paths->pending[--paths->pending_count];
    if (!paths_were_at(paths, *pc)) return true;
  }
  return false;
}

#endif
