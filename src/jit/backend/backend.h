/* The optimizer's back end, for all targets. It selects instructions, allocates registers, and
 * emits a finished graph through the macro assembler, with the records of deopt/records.h. */
#pragma once

#include "jit/code/frames.h"
#include "jit/opt/ir/ir.h"

struct Optimized;

/* Returns code that nothing calls yet, or NULL with a static text in `failure`. It touches no
 * object, so collections may run meanwhile. `owner` is what optimized_of will answer. */
Code *backend_compile(Graph *graph, struct Optimized *owner, const char **failure);
