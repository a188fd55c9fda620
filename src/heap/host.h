/* What the collector asks of its host, the VM around it, in the order of a collection. This is the
 * heap's only way up to the runtime, which implements the host_ functions. They report roots
 * through the collection_ functions, which only the collecting thread may call. */
#pragma once

#include "heap/heap.h"

typedef struct Collection Collection;

/* Stops every other thread, and retires every allocator. It may first have to sit out another
 * thread's collection. The caller's own C frames count as roots. Then runs `work`, and resumes. */
void host_stop_world(void (*work)(void *context), void *context);
/* Reports, with collection_pin, every word that might be a pointer and can't be updated. */
void host_pin_roots(Collection *collection);
/* Reports every exact root, with collection_trace. It may leave some that a marking has yet to see
 * for a later pause, once collection_has_time is false, and then returns false. */
bool host_trace_roots(Collection *collection);
/* Updates or drops what is held weakly, with collection_survivor. Dead objects' shapes are not
 * read after this, so it may unload classes. */
void host_sweep_weak(Collection *collection);
/* Frees some of what host_sweep_weak has put off at the end of a marking. Any running thread may
 * call it. False if nothing was left. */
bool host_sweep_step(void);
/* Hands over the References that were just cleared, linked through `discovered`. */
void host_add_pending_references(Object *first, Object *last);

/* Starts a thread that calls heap_run_background, and that is stopped with the world like any
 * other. False if the system refuses. */
bool host_start_background_thread(void);
_Noreturn void heap_run_background(void);
/* Lets a waiting pause pass. The caller's C frames count as roots. */
void host_poll(void);
/* As futex_wait, but pauses do not wait for the caller meanwhile. */
void host_wait(_Atomic uint32_t *word, uint32_t expected, int64_t deadline_ns);

/* A minor collection keeps all that is old, so roots known to be old need not be reported. The
 * pauses that begin and end a marking count as full. */
bool collection_is_full(const Collection *collection);
/* In a counting run, interned strings die only when weak references are cleared. */
bool collection_keeps_interned(const Collection *collection);
/* Whether old objects may have died or moved. Some minor collections move a few. */
bool collection_changes_old(const Collection *collection);
/* In a pause that tries to end a marking, a number that tells the marking from others; otherwise 0.
 * What is reported in such a pause need not be reported again for the same marking. */
uint32_t collection_marking(const Collection *collection);
bool collection_has_time(const Collection *collection);
/* If `word` points at or into an object, that object survives in place. Any value is safe. */
void collection_pin(Collection *collection, uintptr_t word);
/* `*root` is an object or NULL. It is updated before this returns. */
void collection_trace(Collection *collection, Object **root);
/* Returns the address that `object` has now, or NULL if it is dead. */
Object *collection_survivor(const Collection *collection, Object *object);
/* Whether the next minor collection could move or free `object`, which has survived this one. */
bool collection_is_young(const Collection *collection, const Object *object);
/* Whether no minor collection will move `object`, which has just been traced or is NULL. A later
 * marking may end that promise, unless this is asked again in a pause that tries to end it. */
bool collection_settle(Collection *collection, const Object *object);
/* For what host_sweep_step has yet to sweep: whether the marking has found `object`, which was old
 * when it ended, to be alive. If so, it is settled as above. */
bool marking_settle(const Object *object);

/* For tools that show the roots. Calls `report` with a full Collection that collects nothing, but
 * hands each object that is pinned or traced to `visit`. The world is stopped. */
void heap_observe_roots(void (*report)(Collection *observer, void *context), ObjectVisitor *visit,
                        void *context);
/* Calls `visit` for each run of the object's reference slots, a Reference's referent included. */
void heap_visit_slots(Object *object, void (*visit)(Ref *first, size_t count, void *context),
                      void *context);
