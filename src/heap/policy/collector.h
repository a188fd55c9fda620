/* Starts collections when the allocator runs out of room. It tries ever more costly kinds: minor,
 * a marking cycle, full, compacting, and clearing all soft references. The functions that collect
 * stop the world. */
#pragma once

#include "heap/policy/pacer.h"

/* Sizes the generations anew, once the objects of a start-up snapshot are in the heap. */
void collector_start_from_image(void);
/* The number of collections so far. */
uint64_t collector_epoch(void);
/* Collects as little as it takes to make room for `size_bytes`, unless another thread has collected
 * since `epoch`. False if the heap is exhausted. */
bool collector_make_room(size_t size_bytes, uint64_t epoch);
/* A collection of the kind that the cause asks for, unless there was any since `epoch`. */
void collector_collect_for(CollectionCause cause, uint64_t epoch);
/* Begins a marking cycle, unless one is under way. A small heap gets a full collection instead. */
void collector_collect_old(CollectionCause cause);
/* A full collection, and another if that leaves much of the blocks empty. */
void collector_collect_tightly(CollectionCause cause, const char *explicit_cause);
/* Counts an allocation under gc-stress, and collects when it is time. */
void collector_stress(void);
