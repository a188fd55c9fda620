/* The tiering policy. Profiled code notifies it as counters grow, and it decides what to optimize,
 * in which mode, and when to give code up. It runs on the notifying thread, without locks. */
#pragma once

#include "jit/opt/ir/compilation.h"

/* Turns the policy on. Nothing is optimized before this. */
void tiering_start(void);

/* These concern the newest frame's method. At a back edge, the frame is at the loop's header. */
void tiering_on_invocation(Thread *thread);
void tiering_on_back_edge(Thread *thread);
/* The newest frame is lightly optimized (quick) code, and has just entered an inlined method. */
void tiering_on_inlined_invocation(Thread *thread);

/* `result` is NULL if nothing was installed. */
void tiering_on_compiled(const Compilation *c, const Optimized *result);

/* A frame of `code` is being deoptimized. `cause` is the guard's, or else names the innermost
 * activation's instruction. Can't run a GC, and leaves `code` in place. */
void tiering_on_deoptimization(const Code *code, DeoptCause cause);
