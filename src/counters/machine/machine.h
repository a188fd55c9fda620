/* The model machine of a --cost run: caches, a branch predictor and a clock, driven by the probes
 * in baseline code (counters/cost/cost_plan.h). It knows no real address and no real time.
 *
 * Each flat bank of counters has a machine in its private slots, with the state of each probe. So
 * a thread has one for each kind of work, and compiled code finds the current one through
 * Thread.flat_bank. Those for the VM's work and for the insides of intrinsics are switched off, and
 * change no object. How much of that work a run does therefore makes no difference to the program's
 * cost.
 *
 * Only the owning thread uses a machine. Nothing here collects or throws. */
#pragma once

#include "counters/cost/cost_plan.h"
#include "counters/plan/registry.h"

enum { LINE_SHIFT = 6, LINE_BYTES = 1 << LINE_SHIFT, PAGE_LINES_SHIFT = 6 };
enum { WAYS = 8, L1_SETS = 64, L2_SETS = 2048, L3_SETS = 32768 }; /* 32 KB, 1 MB and 16 MB */
enum { FILTER_LINES = 1024, STREAM_COUNT = 64 };
enum { SHORT_PATTERNS = 1 << 12, LONG_PATTERNS = 1 << 15, TARGET_ENTRIES = 1 << 10 };
/* How far a chain may fall behind the other work, in cycles, as a processor looks only so far. */
enum { WINDOW_CYCLES = 128 };

/* The bits of a line's number above those that choose its set. */
typedef uint16_t SetTags __attribute__((vector_size(2 * WAYS), aligned(8)));

typedef struct Caches {
  /* Some of the lines in L1, by their low bits. Compiled code looks only here. */
  uint32_t filter[FILTER_LINES];
  uint32_t streams[STREAM_COUNT]; /* by page, the last line that missed in it */
  uint32_t l1[L1_SETS][WAYS];
  uint8_t l1_next[L1_SETS];
  SetTags l2[L2_SETS], l3[L3_SETS];
  uint32_t random;
} Caches;

typedef struct Predictor {
  uint64_t history; /* of surprises */
  uint32_t last_site, last_work;
  uint32_t numbered; /* sites are numbered as they first surprise, whatever their names */
  uint16_t short_patterns[SHORT_PATTERNS], long_patterns[LONG_PATTERNS];
} Predictor;

typedef struct TargetEntry {
  MetaRef class, probe, target;
} TargetEntry;

enum { RECENT_STRANGERS = 4 };

/* See placement.h. */
typedef struct Placement {
  uint32_t newborn; /* the address word of a new object; 0 if the machine is switched off */
  uint32_t lowest;  /* of the half of the address words that it gives out */
  uint32_t next;    /* an offset from that */
  uint32_t start;   /* likewise, where it began after its last reset */
  bool has_been_reset;
  uint32_t strangers[RECENT_STRANGERS], stranger_count;
} Placement;

typedef struct Machine {
  Caches caches; /* first, so that no set straddles two of the real processor's lines */
  /* The clock is the sum of these, and wraps: the fees of blocks, and all that probes have added.
   */
  uint32_t work, extra;
  uint32_t answers[CHAINED_ARGUMENTS];
  uint32_t is_waiving; /* the fees of the formula that is being called */
  uint32_t followed;   /* the address word of the object of the last PROBE_FOLLOW */
  Placement placement;
  Predictor predictor;
  TargetEntry targets[TARGET_ENTRIES];
} Machine;

/* ---- The states of probes ---- */

typedef struct AccessState {
  uint32_t last_word; /* less one; for a bulk operation, its last length */
  uint32_t last_miss, stride;
} AccessState;

/* Compiled code adds to `streak` while a branch goes the expected way. Any other is a surprise. */
typedef struct BranchState {
  uint32_t expected, streak;
  uint32_t number, last_outcome;
  int32_t confidence;
} BranchState;

typedef struct DispatchState {
  BranchState branch;  /* its ways are classes */
  MetaRef quick_class; /* the expected one, or 0 if each call has to be looked at */
  MetaRef seen[8];     /* the first classes that it saw */
  MetaRef favourite;   /* the commonest class, by a majority vote */
  int32_t votes, lead;
  uint8_t seen_count;
  bool has_many_targets;
} DispatchState;

typedef struct ChainState {
  uint32_t ready, last_word;
} ChainState;

_Static_assert(sizeof(AccessState) <= ACCESS_SLOTS * sizeof(uint64_t) &&
                   sizeof(BranchState) <= BRANCH_SLOTS * sizeof(uint64_t) &&
                   sizeof(DispatchState) <= DISPATCH_SLOTS * sizeof(uint64_t),
               "the states fit their slots");
_Static_assert(sizeof(Machine) <= MACHINE_SLOTS * sizeof(uint64_t), "and so does the machine");
_Static_assert((int)ITEM_COUNT <= ITEM_SLOTS, "and its items");

static inline Machine *machine_in(uint64_t *flat_bank) {
  return (Machine *)(flat_bank + MACHINE_SLOT);
}

static inline bool machine_is_on(const Machine *machine) { return machine->placement.newborn != 0; }

/* One slow path of a probe. A function that is not inlined gets a copy, so that the others keep
 * this in registers and know the kind. */
typedef struct Visit {
  Machine *machine;
  const Probe *probe;
  uint64_t *counters; /* the probe's */
  ProbeKind kind;
} Visit;

static inline uint64_t *visit_flat_bank(const Visit *visit) {
  return (uint64_t *)visit->machine - MACHINE_SLOT;
}

static inline void *visit_state(const Visit *visit) {
  return visit_flat_bank(visit) + visit->probe->state;
}

/* For an item that is not a constant, though its part is. */
static inline void visit_pay_in(const Visit *visit, CostPart part, CostItem item,
                                uint64_t quantity) {
  const Price *price = price_of(item);
  uint32_t position = probe_part_position(visit->kind, part);
  CHECKED_ASSERT(position && position == probe_part_position(visit->probe->kind, price->part),
                 "probe %u cannot pay for %s", visit->probe->kind, price->name);
  visit->counters[position - 1] += quantity * price->cycles;
  visit_flat_bank(visit)[FIRST_ITEM_SLOT + item] += quantity;
  visit->machine->extra += (uint32_t)(quantity * price->cycles);
}

static inline void visit_pay(const Visit *visit, CostItem item, uint64_t quantity) {
  visit_pay_in(visit, price_of(item)->part, item, quantity);
}

static inline uint32_t machine_hash(uint64_t value) {
  return (uint32_t)((value ^ value >> 29) * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}
