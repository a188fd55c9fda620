/* Showing new code to people and to perf. */
#pragma once

#include "jit/code.h"

/* Does what -Xtally:print=bytecode|maps|code and -Xtally:perf-map ask for. */
void print_code(const Code *code);
