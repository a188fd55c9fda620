/* The queue of requests to optimize, and the one compiler thread that serves it. That starts with
 * the first request, and always takes the most urgent. Any Java thread may add a request. */
#pragma once

#include "heap/host.h"
#include "jit/opt/ir/compilation.h"

typedef struct CompileRequest {
  Method *method;
  int32_t osr_bci;
  CompileMode mode;
  uint32_t urgency; /* adds up when a request is repeated */
} CompileRequest;

/* Adds the request. If `waits` is set, it blocks until the request has been served. */
void compile_queue_add(Thread *thread, CompileRequest request, bool waits);
/* Drops the requests that have not been begun. */
void compile_queue_clear(void);
/* The time spent on all requests so far. */
int64_t compile_queue_busy_ns(void);
/* Drops the requests for dead classes. If requests kept them alive, a queue could fill the heap. */
void compile_queue_sweep(const Collection *collection);
