/* Many small functions that each check their frame, then dirty it for the next. */
#ifndef PROBES_H
#define PROBES_H

#include <frameclear.h>
#include <stdbool.h>

enum { PROBE_COUNT = 256 };

/* Calls every probe. Returns false if one found a dirty frame or a damaged argument. */
__attribute__((visibility("default"))) bool run_probes(void);

__attribute__((visibility("default"))) FrameclearStats probe_stats(void);

#endif
