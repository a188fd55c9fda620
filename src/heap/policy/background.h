/* Who does a marking cycle's work between pauses: the background threads, and the program's own
 * when those fall behind. The first background thread also gives back the memory of an idle
 * process. The threads start only once the heap is large enough to need them. */
#pragma once

#include "heap/policy/pacer.h"

/* At the end of each pause, while the world is stopped. */
void background_note_pause(const CollectionRecord *record, CollectionCause cause);
/* After each pause. It starts or wakes the threads, if there is work for them. */
void background_wake(void);

/* For a thread that is about to allocate during a cycle: does its share. These two may collect. */
void background_assist(void);
/* Works until the cycle that is under way, if any, has ended. */
void background_finish_cycle(void);
