/* The policy that hears from profiled code. The method in question is that of the newest frame. */
#pragma once

#include "runtime/class.h"

void tiering_on_invocation(Thread *thread);
/* The frame is stopped at the edge's target. */
void tiering_on_back_edge(Thread *thread);
