#include "jit/tiering.h"

#include "base/stats.h"

STAT(invocation_notifications, "profile", "invocation notifications");
STAT(back_edge_notifications, "profile", "back-edge notifications");

void tiering_on_invocation(UNUSED Thread *thread) { stat_add(&invocation_notifications, 1); }
void tiering_on_back_edge(UNUSED Thread *thread) { stat_add(&back_edge_notifications, 1); }
