#include "counters/derive.h"

#include "runtime/resolve.h"

#include <stdlib.h>

typedef struct Derivation {
  const CountPlan *plan;
  const Context *context;
  Findings *findings;
  ProfileCounts totals;
  uint64_t *stops_at; /* by bci */
  uint64_t *taken;    /* by edge */
} Derivation;

static uint64_t read_slot(const Derivation *d, Slot slot) { return context_read(d->context, slot); }

static void add_site(Derivation *d, uint32_t bci, const ProfileCounts *counts) {
  counts_add(&d->totals, counts);
  if (d->findings) d->findings->site(d->findings, bci, counts);
}

static void add_allocation(Derivation *d, uint32_t bci, const Class *class, uint64_t objects,
                           uint64_t size_bytes) {
  d->totals.of[PROFILE_METRIC_ALLOCATIONS] += objects;
  d->totals.of[PROFILE_METRIC_ALLOCATED_BYTES] += size_bytes;
  if (d->findings && objects) d->findings->allocation(d->findings, bci, class, objects, size_bytes);
}

/* The instruction has finished at least once, so its class is resolved. */
static void derive_allocation(Derivation *d, uint32_t bci, uint64_t objects) {
  const uint8_t *bytes = d->plan->code.bytes;
  const Class *class =
      bytes[bci] == OP_newarray
          ? class_primitive(bytes[bci + 1])
          : resolve_class_now(d->plan->method->holder, instruction_pool_index(bytes, bci));
  ASSERT(class, "%s allocated at %u", method_full_name(d->plan->method).text, bci);
  if (bytes[bci] == OP_new) {
    add_allocation(d, bci, class, objects, objects * class->shape.instance_bytes);
  } else {
    add_allocation(d, bci, class->array_class, objects,
                   read_slot(d, plan_array_slot(d->plan, bci)));
  }
}

static void derive_block(Derivation *d, CountedBlock block, uint64_t entries) {
  const uint8_t *bytes = d->plan->code.bytes;
  uint64_t started = entries;
  for (uint32_t bci = block.start; bci <= block.last; bci += instruction_length(bytes, bci)) {
    uint64_t finished = started - d->stops_at[bci];
    ASSERT(finished <= started && (int64_t)started >= 0, "the counts of %s do not balance at %u",
           method_full_name(d->plan->method).text, bci);
    ProfileCounts counts = {.of[PROFILE_METRIC_BYTECODES] = started};
    if (bytes[bci] == OP_athrow) counts.of[PROFILE_METRIC_EXCEPTIONS] = started;
    if (bytes[bci] == OP_monitorenter) counts.of[PROFILE_METRIC_MONITOR_ENTRIES] = finished;
    add_site(d, bci, &counts);
    bool allocates =
        bytes[bci] == OP_new || bytes[bci] == OP_newarray || bytes[bci] == OP_anewarray;
    if (allocates && finished) derive_allocation(d, bci, finished);
    started = finished;
  }
}

static void derive_branches(Derivation *d) {
  const EdgePlan *edges = &d->plan->edges;
  for (uint32_t i = 0; i < edges->edge_count; i++) {
    CountedEdge edge = edges->edges[i];
    if (edge.from == edges->outside) break;
    uint32_t bci = edges->blocks[edge.from].last;
    uint32_t flags = opcode_flags(d->plan->code.bytes[bci]);
    if ((flags & OPCODE_SWITCHES) ||
        (flags & (OPCODE_BRANCHES | OPCODE_ENDS_FLOW)) == OPCODE_BRANCHES) {
      d->findings->branch(d->findings, bci, edges->blocks[edge.to].start, d->taken[i]);
    }
  }
}

static void derive_instructions(Derivation *d) {
  const CountPlan *plan = d->plan;
  const EdgePlan *edges = &plan->edges;
  size_t node_count = edges->outside + 1;
  uint64_t *memory =
      checked_calloc(plan->code.length + edges->edge_count + 2 * node_count, sizeof *memory);
  uint64_t *stops = memory;
  uint64_t *entries = stops + node_count;
  d->taken = entries + node_count;
  d->stops_at = d->taken + edges->edge_count;
  for (const CountEvent *event = LOAD_ACQUIRE(&plan->events); event; event = event->older) {
    if (event->kind != EVENT_STOP) continue;
    d->stops_at[event->bci] = read_slot(d, event->slot);
    stops[edges_block_at(edges, event->bci)] += d->stops_at[event->bci];
  }
  edges_solve(edges, d->context->bank + plan->first_slot, stops, d->taken, entries);
  for (uint32_t i = 0; i < edges->outside; i++) derive_block(d, edges->blocks[i], entries[i]);
  if (d->findings) derive_branches(d);
  free(memory);
}

static void derive_event(Derivation *d, const CountEvent *event) {
  ProfileCounts counts = {0};
  if (event->kind == EVENT_THROW) {
    counts.of[PROFILE_METRIC_EXCEPTIONS] = read_slot(d, event->slot);
  } else if (event->kind == EVENT_ALLOCATION) {
    add_allocation(d, event->bci, event->subject, read_slot(d, event->slot),
                   read_slot(d, event->slot + 1));
  } else if (event->kind == EVENT_INSTRUCTIONS) {
    for (uint32_t i = 0; i < INSTRUCTION_METRICS; i++) {
      counts.of[PROFILE_METRIC_INSTRUCTIONS + i] = read_slot(d, event->slot + i);
    }
  }
  if (!counts_are_zero(&counts)) add_site(d, event->bci, &counts);
}

static void derive_calls(Derivation *d) {
  const CountPlan *plan = d->plan;
  uint64_t calls = read_slot(d, plan->first_slot);
  ProfileCounts counts = {.of[PROFILE_METRIC_CALLS] = calls};
  if (plan->method->access & ACC_SYNCHRONIZED) counts.of[PROFILE_METRIC_MONITOR_ENTRIES] = calls;
  if (plan->rule.elements.kind != ELEMENTS_NONE) {
    counts.of[PROFILE_METRIC_ELEMENTS] = read_slot(d, plan_elements_slot(plan));
  }
  add_site(d, 0, &counts);
}

static bool was_called(const CountPlan *plan, const Context *context) {
  return plan->slot_count > 0 && context->bank[plan->first_slot] > 0;
}

bool derive_has_counts(const CountPlan *plan, const Context *context) {
  if (was_called(plan, context)) return true;
  for (const CountEvent *event = LOAD_ACQUIRE(&plan->events); event; event = event->older) {
    if (context_read(context, event->slot)) return true;
  }
  return false;
}

ProfileCounts derive_method(const CountPlan *plan, const Context *context, Findings *findings) {
  Derivation d = {.plan = plan, .context = context, .findings = findings};
  if (was_called(plan, context)) {
    derive_calls(&d);
    if (plan_is_counted(plan)) derive_instructions(&d);
  }
  for (const CountEvent *event = LOAD_ACQUIRE(&plan->events); event; event = event->older) {
    derive_event(&d, event);
  }
  return d.totals;
}

void derive_totals(const Ledger *ledger, Account account, ProfileCounts *totals) {
  for (const CountPlan *plan = plan_newest(); plan; plan = plan->older) {
    if (!derive_has_counts(plan, &ledger->flat[account])) continue;
    ProfileCounts counts = derive_method(plan, &ledger->flat[account], NULL);
    counts_add(totals, &counts);
  }
  for (uint32_t i = 0; account == ACCOUNT_PROGRAM && i < ledger->tree.count; i++) {
    const Context *context = ledger->tree.items[i];
    ProfileCounts counts = derive_method(context->plan, context, NULL);
    counts_add(totals, &counts);
  }
}
