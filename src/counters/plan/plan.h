/* A method's counting plan: which slots its code adds to, and when. Every tier follows the same
 * plan, so a frame can pass from one to another at any instruction. A tier must
 *
 *   on entry         enter the plan's context, if it `enters_context`; add 1 to `first_slot`;
 *                    add an intrinsic's elements; report a `variation`
 *   then, if opaque  leave that context again, and enter the muted one if it `mutes`
 *   on an edge       add 1 to plan_edge_slot, before any poll
 *   at a handler     add 1 to plan_reentry_slot, as also after a `ret`
 *   for a new array  add its size to plan_array_slot, once it exists
 *   on an exception  add 1 to the instruction's STOP event, in each activation that it reaches
 *   on any way out   leave the context, if it `holds_context`
 *
 * All else is derived (derive.h). Where a function answers NO_SLOT, there is nothing to add.
 * Thread-safe; nothing here waits for a safepoint. Plans are metadata, so a snapshot holds
 * them. In a counting run, all metadata lasts as long as the process. */
#pragma once

#include "counters/plan/edges.h"
#include "counters/plan/registry.h"
#include "counters/plan/rules.h"

/* What is rare, or whose subject is not known in advance, gets its slots when it is first
 * needed. */
typedef enum EventKind {
  EVENT_STOP,
  EVENT_THROW,
  EVENT_ALLOCATION,   /* by the runtime, of the Class `subject`: objects, then bytes */
  EVENT_INSTRUCTIONS, /* machine instructions: a slot for each of their metrics */
  EVENT_VARIATION,    /* plus a ProfileVariation; `subject` is the Method called, if any */
} EventKind;

enum { INSTRUCTION_METRICS = PROFILE_METRIC_NOPS - PROFILE_METRIC_INSTRUCTIONS + 1 };

typedef struct CountEvent {
  const struct CountEvent *older;
  const void *subject;
  uint16_t bci;
  uint8_t kind;
  CounterSlot slot;
} CountEvent;

typedef struct CountPlan {
  const Method *method;
  const struct CountPlan *older;
  uint32_t number; /* of its ContextLink; a newer plan has a higher one */
  CountRule rule;
  bool enters_context, holds_context, mutes;
  bool changes_bank_kind; /* or may, and so the flat bank */

  /* The calls; then an opaque method's elements, or else the other edges and the arrays' bytes. */
  CounterSlot first_slot;
  uint32_t slot_count;
  const CountEvent *events;

  /* The rest is only for a counted method. */
  Bytecode code;
  EdgePlan edges;
  uint32_t array_count;
  uint32_t *array_bcis;
} CountPlan;

/* NULL unless this is a counting run. */
CountPlan *plan_for(const Method *method);
/* NULL unless it has one already. */
const CountPlan *plan_find(const Method *method);
/* The newest, from which the others can be reached. */
const CountPlan *plan_newest(void);
/* From the same series as the plans' numbers. */
uint32_t plan_new_number(void);

static inline bool plan_is_counted(const CountPlan *plan) {
  return plan->rule.treatment == TREAT_COUNTED;
}

static inline CounterSlot plan_elements_slot(const CountPlan *plan) { return plan->first_slot + 1; }

/* For control that passes from the instruction at `from_bci`, by a branch or by falling through. */
CounterSlot plan_edge_slot(const CountPlan *plan, Bci from_bci, Bci to_bci);
CounterSlot plan_reentry_slot(const CountPlan *plan, Bci bci);
/* For the newarray or anewarray at `bci`. */
CounterSlot plan_array_slot(const CountPlan *plan, Bci bci);
CounterSlot plan_event_slot(CountPlan *plan, EventKind kind, Bci bci, const void *subject);
/* The same, but NO_SLOT if the event has none yet. */
CounterSlot plan_find_event(const CountPlan *plan, EventKind kind, Bci bci, const void *subject);
