/* The machine code for the COUNT nodes of a counting run. Each is a flush: one addition that stands
 * for all the counts along a path (opt/passes/defer_counts.c). A bank is an array of counters. */
#include "jit/emit/counting.h"
#include "base/options.h"
#include "jit/backend/generator.h"

/* The user's code counts in the flat bank. A library's counters depend on the current account, and
 * with --stacks all depend on the caller, so the frame keeps the bank that it finds on entry. */
void reserve_flush_bank(Generator *g) {
  const FlushPlan *plan = g->graph->flush_plan;
  bool is_flat = !plan || plan->count + plan->cell_count == 0 ||
                 (!options.count_stacks && plan_for(g->graph->method)->rule.is_users);
  g->kept_flushes = is_flat ? NULL : plan;
  g->flush_bank = is_flat ? THREAD_FIELD(flat_bank) : at(target.fp, -(int64_t)g->reserved_bytes);
  if (!is_flat) g->reserved_bytes += WORD_BYTES;
}

void emit_flush_bank(Generator *g) {
  if (g->kept_flushes) emit_find_flushes(masm_of(g), g->kept_flushes, g->flush_bank);
}

void emit_bank_add(Generator *g, Node *node) {
  CounterBump bump = {g->graph->flush_plan->first_slot + node->index,
                      use_direct(g, node->inputs[0]), NULL};
  emit_bumps(masm_of(g), in_memory(g->flush_bank), &bump, 1);
}

void emit_call_context(Generator *g, const SiteCounts *site_counts) {
  const FlushPlan *plan = g->graph->flush_plan;
  emit_enter_chain(masm_of(g), site_counts->entered, g->flush_bank,
                   plan->first_slot + plan->count + site_counts->entered_cell);
}
