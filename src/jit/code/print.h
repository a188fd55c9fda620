/* Prints new code, profiles and tier changes for -Xtally:print, and names code for perf. Output has
 * no addresses, so that two runs can be compared. None of this collects. */
#pragma once

#include "jit/code/code.h"

/* Does what -Xtally:print=bytecode|maps|code and -Xtally:perf-map ask for. In the perf map,
 * `suffix` follows the method's name. */
void print_code(const Code *code, const char *suffix);
/* For print=profile: what the baseline has seen of the method. */
void print_profile(const Method *method);
/* For print=tiers: one line. `osr_bci` is negative unless it is about the code for a loop. */
void print_tier_event(const Method *method, int32_t osr_bci, const char *format, ...)
    PRINTF_LIKE(3, 4);
