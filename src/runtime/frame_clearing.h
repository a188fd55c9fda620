/* The VM's use of frameclear (docs/frameclear.md). The build adds the hook and patches libjvm.so,
 * so a run has nothing to set up unless it wants the figures. */
#pragma once

/* Adds them to -Xtally:stats. From here on every entry goes through the cache, and is counted. */
void frame_clearing_start_stats(void);
