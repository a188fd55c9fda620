/* Runs one compilation on the compiler thread: the optimizer, the back end and installation. */
#pragma once

#include "jit/opt/ir/compilation.h"

/* Returns the installed code; or NULL, with a bail-out in `c`, or with none if an assumption broke
 * meanwhile or room is short. Only `c`'s method, bci and mode need be set. */
const Optimized *optimize(Thread *thread, Compilation *c);
/* Keeps the constants and classes of the compilation in progress alive. */
void optimize_trace_roots(Collection *collection);
