/* The policy that hears from profiled code, and decides what to optimize, how, and when to give up.
 */
#pragma once

#include "jit/opt/ir/compilation.h"

/* Nothing is optimized before this. */
void tiering_start(void);

/* The method in question is that of the newest frame. At a back edge, it is stopped at the target.
 */
void tiering_on_invocation(Thread *thread);
void tiering_on_back_edge(Thread *thread);
/* The newest frame is of quick code, and has just entered a method that was inlined in it. */
void tiering_on_inlined_invocation(Thread *thread);

/* `result` is NULL if nothing was installed. */
void tiering_on_compiled(const Compilation *c, const Optimized *result);

/* A frame of `code` is being deoptimized. `cause` is the guard's, or else names the innermost
 * activation's instruction. Can't collect, and leaves `code` in place. */
void tiering_on_deoptimization(const Code *code, DeoptCause cause);
