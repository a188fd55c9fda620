/* Finds the full code in which a program spends its time, for the optimizer's peak mode. That code
 * counts nothing, so the compiler thread samples the others while it has nothing else to do. Only
 * that thread may call these. */
#pragma once

#include "jit/deopt/optimized.h"

/* Starts to sample anew, as there is new code. */
void hot_code_restart(void);
/* When the next sample is due, or NO_DEADLINE. */
int64_t hot_code_deadline_ns(void);
/* Stops one thread briefly. Returns code that has turned out hot, or NULL. May collect. */
const Optimized *hot_code_sample(Thread *thread);
