/* Where the optimizer meets its back end, which turns a finished graph into code and knows the
 * frames of that code. */
#pragma once

#include "jit/code/frames.h"
#include "jit/opt/ir/ir.h"

struct Optimized;

/* Returns code that nothing leads to yet, or NULL with a lasting text in `failure`. Touches no
 * object, so the thread may be safe. `owner` is what optimized_of will answer. */
Code *backend_compile(Graph *graph, struct Optimized *owner, const char **failure);
