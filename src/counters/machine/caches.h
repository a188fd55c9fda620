/* The model machine's three levels of cache, and its prefetcher. A line is a model address divided
 * by LINE_BYTES. */
#pragma once

#include "counters/machine/machine.h"

void caches_init(Caches *caches);
/* Accesses a line for the probe whose state is `site`, and pays if that misses. */
void caches_access(const Visit *visit, AccessState *site, uint32_t line);
/* Brings new lines in for nothing, as allocation does. */
void caches_fill(Caches *caches, uint32_t first_line, uint32_t last_line);

static inline bool caches_filter_has(const Caches *caches, uint32_t line) {
  return caches->filter[line % FILTER_LINES] == line;
}
