/* The verifier's checks of a marking cycle. The world is stopped, and a failure is fatal. */
#pragma once

/* Checks the invariant of marker.h. The marker is dry, so no list of work can excuse a slot. */
void verify_marking(void);
/* Checks the invariant of trace/candidates.h. */
void verify_remembered_sets(void);
