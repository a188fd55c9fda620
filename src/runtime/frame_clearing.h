/* The VM's use of frameclear (docs/frameclear.md). The build adds the hook and patches libjvm.so,
 * so a run has nothing to set up unless it wants the figures. */
#pragma once

/* If -Xtally:stats wants them, every entry goes through the cache from here on, and is counted. */
void frame_clearing_start_stats(void);
