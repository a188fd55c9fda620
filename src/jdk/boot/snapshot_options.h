/* A snapshot is a saved VM from which later runs start. This reads vm_arguments to decide how much
 * of the JDK's boot (System.initPhase1 to 3) a snapshot can replace, and which snapshot suits this
 * run. That is named by a key: a list of the options that affect what the snapshot holds. */
#pragma once

#include "snapshot/key.h"

typedef enum BootStage {
  STAGE_NONE,           /* even the JDK's first phase depends on this run */
  STAGE_BEFORE_MODULES, /* the later phases read the program's files, or run its code */
  STAGE_BOOTED,         /* all three phases can come from a snapshot */
} BootStage;

/* How far this run's boot is the same as that of any run with its key, snapshot or not. */
BootStage snapshot_options_stage(void);
/* The option that rules snapshots out for this run, or NULL. */
const char *snapshot_options_obstacle(void);
/* Whether no property changes how the JDK searches the class path, so that the VM may do that. */
bool snapshot_options_have_plain_class_path(void);
/* The keys of this run's two snapshots: the booted JDK, and that plus the program's classes. */
CacheKeys snapshot_options_keys(void);
