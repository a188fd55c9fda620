#pragma once

#include "jit/opt/ir/compilation.h"

/* Compiles, and makes calls or the loop at `osr_bci` lead to the new code. Returns it, or NULL with
 * a bail-out in `c`, or with none if the world changed meanwhile. Only `c`'s method, bci and mode
 * need be set. */
const Optimized *optimize(Thread *thread, Compilation *c);
/* Keeps the constants and classes of the compilation in progress alive. */
void optimize_trace_roots(Collection *collection);
