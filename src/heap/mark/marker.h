/* Marks the old generation while the program runs. It works in steps of about a tenth of a
 * millisecond, which any running thread may take, and several at once. No safepoint comes within a
 * step, so a pause finds all unfinished work on the shared lists.
 *
 * The method is incremental update, and it needs nothing of the program but the write barrier's
 * cards. The marker passes over young objects, and whatever becomes old during a marking starts
 * without a mark.
 *
 * Invariant: if a slot of a marked object holds an old object without a mark, then that object or
 * the slot is on a list of work, or the slot's card is dirty or awaits a rescan (space/rescans.h).
 * The referent of a discovered Reference is the one exception.
 *
 * So the marking is complete at a moment when no object is young, no card is dirty, the roots are
 * marked, and no work is left. A pause tries for that moment: it promotes all young objects, and
 * marks from the roots. If its time runs out, the program goes on and so does the marker. Marks are
 * never taken back, so each try has less to do. */
#pragma once

#include "heap/trace/collection.h"

/* The world is stopped for these three. The plan says which References may be cleared. */
void marker_begin(const CollectionPlan *plan);
/* Follows a minor collection that left nothing young. If the marking is complete by the deadline,
 * this clears References, sweeps the host's weak tables, and returns true. */
bool marker_try_to_end(int64_t deadline_ns);
/* Gives up, and clears the marks. */
void marker_abandon(void);

/* False if there was no work to take. */
bool marker_step(void);
/* Whether all known work is done, so that it is time to try to end. */
bool marker_is_dry(void);
/* The size of the marked objects. While steps are under way, it may lag behind. */
size_t marker_marked_bytes(void);
/* The same, and the memory under the cards that were scanned again. */
size_t marker_work_bytes(void);
