/* The VM's use of frameclear (docs/frameclear.md). The build adds the hook and patches libjvm.so,
 * so a run has nothing to set up unless it wants the figures. */
#pragma once

#include "base/base.h"

/* Declares a variable-length array in a function that can reach a collection. frameclear does not
 * clear those, so it is zeroed here. Its length is rounded up to cover what would be padding. */
#define CLEARED_ARRAY(Type, name, count) \
  Type name[align_up(count, 4)];         \
  memset(name, 0, sizeof(name))

/* If -Xtally:stats wants them, every entry goes through the cache from here on, and is counted. */
void frame_clearing_start_stats(void);
