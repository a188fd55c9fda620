/* The VM's events about threads, monitors, allocations and collections. runtime/recording.h
 * declares most of the entries. */
#pragma once

/* Has the heap report to the recorder. Comes once, when that is created. */
void runtime_events_init(void);
/* Samples allocations only while something is being recorded. */
void runtime_events_follow_recording(void);
