/* The compiler thread, and the requests that wait for it. It starts with the first request, and
 * always takes the one that has been asked for most. */
#pragma once

#include "heap/host.h"
#include "jit/opt/ir/compilation.h"

typedef struct CompileRequest {
  Method *method;
  int32_t osr_bci;
  CompileMode mode;
  uint32_t urgency; /* adds up when a request is repeated */
} CompileRequest;

/* Blocks only if it `waits`, until the request has been served. */
void compile_queue_add(Thread *thread, CompileRequest request, bool waits);
/* The time spent on all requests so far. */
int64_t compile_queue_busy_ns(void);
/* A request keeps no class alive: a long queue could fill the heap with their static fields. */
void compile_queue_sweep(const Collection *collection);
