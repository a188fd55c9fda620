/* Shares a loop among the processors, for work that needs no Thread and no Java heap. */
#pragma once

#include "base/base.h"

enum { MAX_PARALLEL_WORKERS = 4 };

/* A share of the indices, from `first` to before `end`. Shares are numbered in order, from 0. */
typedef struct Share {
  uint32_t number, first, end;
  int worker; /* below MAX_PARALLEL_WORKERS; each runs one share at a time */
} Share;

static inline uint32_t parallel_share_count(uint32_t count, uint32_t share_length) {
  return (count + share_length - 1) / share_length;
}

/* Calls `work` for each share of `count` indices, and returns when all have ended. The caller works
 * too. It works alone if there are few shares, if no thread can be had, and within work
 * that is shared already. */
void parallel_for(uint32_t count, uint32_t share_length, void (*work)(void *context, Share share),
                  void *context);
