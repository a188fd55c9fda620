/* A method's counting plan: which counter slots its code adds to, and when. Both compilers follow
 * the same plan, so a frame can pass from one tier to the other at any instruction. A slot is an
 * index into a bank, a per-thread array of counters. A context (counters/table/counter_table.h)
 * selects the bank; the muted one discards its counts. Compiled code must
 *
 *   on entry         push the plan's context, if it `enters_context`; add 1 to `first_slot`;
 *                    add an intrinsic's elements; report the rule's `variation`
 *   then, if opaque  pop that context again, and push the muted one if the plan `mutes`
 *   before a call    make its account the current context, if plan_call_at has one
 *   on an edge       add 1 to plan_edge_slot, before any poll
 *   at a handler     add 1 to plan_reentry_slot, as also after a `ret`
 *   for a new array  add its size to plan_array_slot, once the array exists
 *   on an exception  add 1 to the instruction's EVENT_STOP, in each activation that it reaches
 *   on any way out   pop the context, if the plan `holds_context`
 *
 * All other counts are derived (counters/table/derive.h). Where a function returns NO_SLOT, there
 * is nothing to add. Thread-safe; nothing here waits for a safepoint. Plans are metadata, so a
 * snapshot holds them. In a counting run, all metadata lasts as long as the process. */
#pragma once

#include "counters/plan/edges.h"
#include "counters/plan/registry.h"
#include "counters/plan/rules.h"

/* A count at one instruction that is rare, or whose subject is not known in advance. It gets its
 * slots when it first happens. A stop is an instruction that started but did not finish. */
typedef enum EventKind {
  EVENT_STOP,
  EVENT_THROW,
  EVENT_ALLOCATION,   /* by the runtime, of the Class `subject`: objects, then bytes */
  EVENT_INSTRUCTIONS, /* machine instructions: one slot for each metric */
  EVENT_COST,         /* of the model machine's CostItem `subject` */
  EVENT_VARIATION,    /* plus a ProfileVariation; `subject` is the Method called, if any */
} EventKind;

enum { INSTRUCTION_METRICS = PROFILE_METRIC_NOPS - PROFILE_METRIC_INSTRUCTIONS + 1 };

typedef struct CountEvent {
  const struct CountEvent *older;
  const void *subject;
  uint16_t bci;
  uint8_t kind;
  CounterSlot slot;
  uint32_t plan_number;
} CountEvent;

/* An invoke instruction in the user's code. What libraries do for it goes to its account. */
typedef struct CountedCall {
  const struct CountPlan *plan;
  uint32_t number; /* its key in a ContextLink */
  uint32_t bci;
} CountedCall;

typedef struct CountPlan {
  const Method *method;
  const struct CountPlan *older;
  uint32_t number; /* its key in a ContextLink; a newer plan has a higher one */
  CountRule rule;
  /* Whether a call is counted in a context of its own; whether a context stays pushed while the
   * body runs; and whether that is the muted one, as in an intrinsic that makes calls. */
  bool enters_context, holds_context, mutes;
  bool calls_namesake;    /* it calls a method of its own name and descriptor, so it may recurse */
  bool is_leaf;           /* no method that it calls is counted below it */
  bool changes_bank_kind; /* its context may be of another BankKind than its caller's */

  /* The first slot counts calls. An opaque method's elements follow, or else the other counted
   * edges and then the bytes allocated by each instruction in `array_bcis`. */
  CounterSlot first_slot;
  uint32_t slot_count;
  const CountEvent *events;
  /* Private slots for jit/emit/counting.c, or NO_SLOT: the user's method has one for itself, and
   * one for each call. */
  CounterSlot first_shortcut;
  struct CostPlan *cost; /* with --cost, unless the method is transparent; its counters come last */

  /* The rest is set only if plan_is_counted. */
  Bytecode code;
  EdgePlan edges;
  uint32_t array_count, call_count;
  uint32_t *array_bcis;
  CountedCall *calls;                    /* by bci; only the user's code has any */
  const struct SourceLines *saved_lines; /* if a snapshot has them: see profile/source_lines.h */
} CountPlan;

/* Returns the method's plan, and makes it if need be. NULL unless this is a counting run. */
CountPlan *plan_for(const Method *method);
/* Returns NULL if the method has no plan yet. */
const CountPlan *plan_find(const Method *method);
/* The head of the list of all plans, which `older` links. */
const CountPlan *plan_newest(void);
/* Returns a key for a ContextLink that no plan has. */
uint32_t plan_new_number(void);

static inline bool plan_is_counted(const CountPlan *plan) {
  return plan->rule.treatment == TREAT_COUNTED;
}

static inline CounterSlot plan_elements_slot(const CountPlan *plan) { return plan->first_slot + 1; }

/* NULL unless the instruction is a call in the user's code. */
const CountedCall *plan_call_at(const CountPlan *plan, Bci bci);

/* The slot of the edge from the instruction at `from_bci`, be it a branch or a fall-through. */
CounterSlot plan_edge_slot(const CountPlan *plan, Bci from_bci, Bci to_bci);
/* The slot that counts arrivals at a handler, or returns from a subroutine to `bci`. */
CounterSlot plan_reentry_slot(const CountPlan *plan, Bci bci);
/* The slot that sums the sizes of the arrays made by the newarray or anewarray at `bci`. */
CounterSlot plan_array_slot(const CountPlan *plan, Bci bci);
CounterSlot plan_event_slot(CountPlan *plan, EventKind kind, Bci bci, const void *subject);
/* Like plan_event_slot, but returns NO_SLOT and reserves nothing if the event has not happened. */
CounterSlot plan_find_event(const CountPlan *plan, EventKind kind, Bci bci, const void *subject);
