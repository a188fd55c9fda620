/* What the VM's options mean for snapshots: how much of the JDK's boot a snapshot can stand for,
 * and which options belong in its key (snapshot/key.h). All of it is read from vm_arguments. */
#pragma once

#include "snapshot/key.h"

typedef enum BootStage {
  STAGE_NONE,           /* even the JDK's first phase depends on this run */
  STAGE_BEFORE_MODULES, /* the later phases read the program's files, or run its code */
  STAGE_BOOTED,
} BootStage;

/* How far the JDK boots as it would for any run with this key, even if this one uses no snapshot.
 */
BootStage snapshot_options_stage(void);
/* The option that rules snapshots out for this run, or NULL. */
const char *snapshot_options_obstacle(void);
/* Whether the class path is searched in the usual way. */
bool snapshot_options_have_plain_class_path(void);
CacheKeys snapshot_options_keys(void);
