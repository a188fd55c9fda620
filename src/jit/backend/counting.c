/* The machine code for the COUNT nodes of a counting run. Each is a flush: one addition that stands
 * for all the counts along a path (opt/passes/defer_counts.c). A bank is an array of counters. */
#include "jit/emit/counting.h"
#include "base/options.h"
#include "jit/backend/generator.h"

/* With --stacks the code's counters are not in the thread's bank, so the frame keeps their own. */
void reserve_flush_bank(Generator *g) {
  g->flush_bank = options.count_stacks ? at(target.fp, -(int64_t)g->reserved_bytes)
                                       : THREAD_FIELD(counter_bank);
  if (options.count_stacks) g->reserved_bytes += WORD_BYTES;
}

void emit_flush_bank(Generator *g) {
  if (options.count_stacks) emit_find_flushes(masm_of(g), g->graph->flush_plan, g->flush_bank);
}

void emit_bank_add(Generator *g, Node *node) {
  CounterBump bump = {g->graph->flush_plan->first_slot + node->index,
                      use_direct(g, node->inputs[0]), NULL};
  emit_bumps(masm_of(g), in_memory(g->flush_bank), &bump, 1);
}
