/* What a method costs on the model machine (docs/cost.md), as a part of its counting plan.
 *
 * What can be priced from the code alone is a "fee": so many of an item for each run of an
 * instruction. Fees need no code, as the plan's counters tell how often each instruction ran. The
 * rest depends on what happens: which objects escape, which accesses miss, which branches surprise.
 * For those the baseline compiler emits "probes", which drive the thread's model machine
 * (counters/machine/machine.h). A probe adds to counters of its own among the method's, and a fee
 * prices each of those. So cost is linear in the counters, and follows contexts as all counts do.
 *
 * A plan is metadata, and depends on nothing but the method's class and its superclasses. */
#pragma once

#include "classfile/analysis/flow.h"
#include "counters/cost/prices.h"
#include "runtime/metadata/class.h"

/* A chain (chains.h) can pass through so many calls, by one of their first so many arguments. */
enum { MAX_CHAIN_CALLS = 3, CHAINED_ARGUMENTS = 4 };

/* What a fee is paid for: each run of its instruction, each call of the method, each element of an
 * intrinsic, or each unit in a probe's counter. */
enum { PER_RUN = UINT32_MAX, PER_CALL = PER_RUN - 1, PER_ELEMENT = PER_RUN - 2 };

typedef struct Fee {
  uint16_t bci;
  uint8_t item; /* a CostItem; or NO_ITEM plus a CostPart, for cycles that are priced already */
  uint8_t quantity;
  uint32_t per; /* one of the above, or the index of the counter among the probes' */
} Fee;

typedef enum ProbeKind {
  PROBE_TICK,    /* moves the machine's clock on by a block's fees */
  PROBE_FORMULA, /* the same in a formula (operations.h), unless the caller has waived that */
  PROBE_WAIVE,
  PROBE_NEWBORN,  /* marks a new object as one that need not exist */
  PROBE_ESCAPE,   /* makes such an object exist */
  PROBE_CONTAIN,  /* the same, unless it is stored in another such */
  PROBE_OBJECT,   /* accesses the fields of an object */
  PROBE_FOLLOW,   /* has loaded the next object of a linked list, or the like */
  PROBE_ELEMENT,  /* accesses an element */
  PROBE_BULK,     /* passes arguments to a method of known_costs.h */
  PROBE_LOCK,     /* has entered a monitor */
  PROBE_FENCE,    /* counts a store to another class's field, if that is volatile */
  PROBE_BRANCH,   /* leaves a branch or switch */
  PROBE_SELECT,   /* leaves a branch that is a conditional move, once it has gone both ways */
  PROBE_DISPATCH, /* makes a virtual or interface call */
  PROBE_CHAIN,    /* closes a chain, and waits until that has had its time */
  PROBE_ASK,      /* these two learn the time that a chain spends in a call */
  PROBE_LEARN,
  PROBE_ANSWER, /* tells that to the caller */
  PROBE_KIND_COUNT,
} ProbeKind;

typedef enum ProbeTime {
  AT_ENTRY,
  AT_BLOCK,
  BEFORE_INSTRUCTION,
  AFTER_INSTRUCTION,
  ASIDE
} ProbeTime;

/* The counters of PROBE_OBJECT, after those of its parts: runs with another object than the last,
 * and runs with one that exists. The other kinds have at most the first. */
enum { OWN_COUNTER, EXISTING_COUNTER };
enum { NO_OPERAND = UINT16_MAX };
enum { MAX_UNBORN_LENGTH = 64 }; /* of an array that can be kept in registers */

typedef struct Probe {
  uint16_t bci;
  uint8_t kind, time;
  /* Its object: how many slots lie above that on the stack, or AT_ENTRY its local. */
  uint16_t operand;
  /* An element's size as a shift; a KnownRole; a real call's CostItem; the argument of an ask,
   * learn or answer. */
  uint8_t detail;
  uint8_t linked_count : 2;
  bool is_chase : 1;       /* the element's index comes from the last, so misses cannot overlap */
  bool is_sweep : 1;       /* it counts up from a constant, so one probe in each line will do */
  bool may_be_unborn : 1;  /* the element's index is constant, so its array need not exist */
  uint32_t counter, state; /* slots, once the plan is placed; the state is private to the probe */
  /* Of a tick, a chain or an answer; of an object's loads. */
  uint32_t cycles;
  union {
    uint32_t store_cycles; /* of an object */
    /* Other probes' states: a chain's PROBE_LEARNs, or the branch on which an escape depends. */
    uint32_t linked[MAX_CHAIN_CALLS];
    struct {
      MetaRef name, descriptor; /* of a call */
      uint32_t reference_slots; /* a bit for each slot after its receiver that has a reference */
    };
  };
} Probe;

typedef struct CostPlan {
  uint32_t fee_count, probe_count;
  uint32_t counter_count, state_slots;
  uint32_t first_counter;
  Fee *fees;     /* by bci */
  Probe *probes; /* by bci, then time */
  bool is_inlined;
} CostPlan;

/* The most slots that a probe of each kind has for its state; machine.h has the layouts. */
enum { ACCESS_SLOTS = 2, BRANCH_SLOTS = 3, DISPATCH_SLOTS = 9 };

/* For a method whose instructions are counted. */
CostPlan *cost_plan_of_code(MetaArena *arena, Arena *scratch, const Method *method,
                            const Flow *flow);
/* For a native or an intrinsic. */
CostPlan *cost_plan_of_opaque(MetaArena *arena, const Method *method, bool has_elements);
/* Gives the plan its slots. */
void cost_plan_place(CostPlan *plan, uint32_t first_counter, uint32_t first_state);

/* The first probe at `bci` or after it; the end of the probes if there is none. */
const Probe *cost_plan_probes_from(const CostPlan *plan, uint32_t bci);

/* A probe has a counter for each part of cost that its slow path can pay in, and then its own. This
 * gives one more than the position of a part's, or 0; and for PART_COUNT, how many there are. */
static inline uint32_t probe_part_position(ProbeKind kind, CostPart part) {
  static const uint8_t positions[PROBE_KIND_COUNT][PART_COUNT + 1] = {
      [PROBE_ESCAPE] = {[PART_ALLOCATION] = 1, [PART_COUNT] = 1},
      [PROBE_CONTAIN] = {[PART_ALLOCATION] = 1, [PART_COUNT] = 1},
      [PROBE_OBJECT] = {[PART_MEMORY] = 1, [PART_COUNT] = 1},
      [PROBE_ELEMENT] = {[PART_MEMORY] = 1, [PART_ALLOCATION] = 2, [PART_COUNT] = 2},
      [PROBE_BULK] = {1, 2, 3, 4, [PART_COUNT] = 4},
      [PROBE_LOCK] = {[PART_ALLOCATION] = 1, [PART_SYNCHRONIZATION] = 2, [PART_COUNT] = 2},
      [PROBE_BRANCH] = {[PART_BRANCHES] = 1, [PART_COUNT] = 1},
      [PROBE_DISPATCH] = {[PART_BRANCHES] = 1, [PART_ALLOCATION] = 2, [PART_COUNT] = 2},
  };
  return positions[kind][part];
}

static inline uint32_t probe_own_counter(const Probe *probe, uint32_t which) {
  return probe->counter + probe_part_position(probe->kind, PART_COUNT) + which;
}
