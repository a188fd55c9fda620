/* Gives objects their addresses on the model machine, in the order in which they come to exist. No
 * collection changes these. Each object of a --cost run has an address word (model_word.h):
 *
 *     0                 it has no address yet, as the VM or a native made it
 *     1 to UNBORN_WORDS it is "unborn": so far an optimizer would have kept it in registers
 *     any other         its address divided by 8, plus one
 *
 * An unborn object costs nothing, and nor do its fields and its lock. It is allocated and paid for
 * when it escapes: into the heap, through a call that is not inlined, or into a phi.
 *
 * The program's machines give out the upper half of the words, and those for the work outside
 * --only the lower. That work need not repeat, so what it has placed is a "stranger" to the
 * program, which places it anew at its first access. */
#pragma once

#include "counters/machine/machine.h"
#include "runtime/objects/model_word.h"

/* An unborn object's word counts how often it has been locked. */
enum { UNBORN_WORDS = 7 };
enum { ADDRESS_WORD_SHIFT = 3 };

_Static_assert(1 << ADDRESS_WORD_SHIFT == OBJECT_ALIGNMENT, "words count in the unit of sizes");

static inline bool word_is_unborn(uint32_t word) { return word - 1 < UNBORN_WORDS; }

static inline uint32_t word_line(uint32_t word, uint64_t offset) {
  return (uint32_t)((((uint64_t)word - 1) * OBJECT_ALIGNMENT + offset) >> LINE_SHIFT);
}

/* Switches the machine on. `seed` tells its addresses from those of other threads. */
void placement_init(Placement *placement, bool is_program, uint32_t seed);
/* From here on, all objects that exist are strangers. */
void placement_reset(Placement *placement);

/* If the object is unborn, allocates it and those that it holds, and pays for them. */
void placement_escape(const Visit *visit, Object *object);
/* Returns the object's word, after giving it an address if it has none on this machine. */
uint32_t placement_locate(const Visit *visit, Object *object);
