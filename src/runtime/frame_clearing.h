/* The VM's use of frameclear (docs/frameclear.md). The collector scans the VM's C frames
 * conservatively, so that library zeroes each frame on entry, lest a stale word keep an object
 * alive. The build adds the hook, so a run has nothing to set up unless it wants the figures. */
#pragma once

#include "base/base.h"

/* Declares a variable-length array in a function that can reach a collection. frameclear does not
 * clear those, so it is zeroed here. Its length is rounded up to cover what would be padding. */
#define CLEARED_ARRAY(Type, name, count) \
  Type name[align_up(count, 4)];         \
  memset(name, 0, sizeof(name))

/* Starts to count the frames that are cleared, if -Xtally:stats wants those figures. */
void frame_clearing_start_stats(void);
