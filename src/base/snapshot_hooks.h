/* How a module takes part in a snapshot, the saved VM that later processes start from.
 *
 * A snapshot holds the metadata, code and heap ranges. A module marks the globals that describe its
 * part of them as PERSISTENT, and declares a hook for each event that concerns it. The hooks of one
 * event run in no particular order. */
#pragma once

/* Marks a global that is saved and restored with the ranges. Like their content, it points only
 * into them, never at C code or malloc's memory. Other globals start afresh in each process. */
#define PERSISTENT __attribute__((section("tally_persistent")))

typedef enum SnapshotEvent {
  SNAPSHOT_PLANNED,  /* this process is about to boot a VM that will be saved, and run no program */
  SNAPSHOT_SAVING,   /* the VM has run its last Java code; the main thread is the current one */
  SNAPSHOT_RESUMING, /* a snapshot has been mapped; the main thread is new, and has run no Java */
} SnapshotEvent;

typedef struct SnapshotHook {
  SnapshotEvent event;
  void (*run)(void);
} SnapshotHook;

/* Declares a hook; its body follows, as a function's would. A file has one for an event at most. */
#define SNAPSHOT_HOOK(event)                                                                    \
  static void on_##event(void);                                                                 \
  static const SnapshotHook hook_for_##event                                                    \
      __attribute__((section("tally_snapshot_hooks"), used, aligned(8))) = {event, on_##event}; \
  static void on_##event(void)
