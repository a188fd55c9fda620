/* Counts machine instructions, for --instructions. Each block of code starts by adding to a counter
 * for each class of instruction, and the amounts are patched in once the block is assembled. */
#include "jit/asm/instruction_counts.h"

#include "base/options.h"
#include "counters/plan/plan.h"
#include "jit/asm/convention.h"

typedef struct MachineBlock {
  Position patches[INSTRUCTION_METRICS];
  uint32_t counts[INSTRUCTION_METRICS];
  bool has_ended; /* by a jump or a return; what follows is data, padding or dead */
} MachineBlock;

/* A run of one block's instructions that no counter operation interrupts. */
typedef struct Stretch {
  MachineBlock *block;
  Position start;
  uint32_t size_bytes;
} Stretch;

struct InstructionCounts {
  CountPlan *plan;
  const uint32_t *bci;
  Stretch open[2]; /* in the hot section and the cold one */
  LIST(Stretch) closed;
};

static void close_stretch(Masm *m, Position end) {
  Stretch stretch = m->instruction_counts->open[end.is_cold];
  stretch.size_bytes = end.offset - stretch.start.offset;
  if (stretch.block) LIST_PUSH(m->arena, &m->instruction_counts->closed, stretch);
}

static void start_block(Masm *m, MachineBlock *block) {
  InstructionCounts *counts = m->instruction_counts;
  close_stretch(m, masm_position(m));
  CounterSlot first = plan_event_slot(counts->plan, EVENT_INSTRUCTIONS, (Bci){*counts->bci}, NULL);
  CounterBump bumps[INSTRUCTION_METRICS];
  for (uint32_t i = 0; i < INSTRUCTION_METRICS; i++) /* one for each class, such as loads */
    bumps[i] = (CounterBump){.slot = first + i, .patch = &block->patches[i]};
  masm_count(m, in_memory(THREAD_FIELD(flat_bank)), bumps, INSTRUCTION_METRICS, true);
  counts->open[m->is_cold] = (Stretch){block, masm_position(m), 0};
}

void masm_count_block(Masm *m) { start_block(m, ARENA_NEW(m->arena, MachineBlock, 1)); }

void instruction_counts_begin(Masm *m, const Method *method, const uint32_t *bci) {
  if (!options.count_instructions) return;
  MachineBlock *first = ARENA_NEW(m->arena, MachineBlock, 1);
  m->instruction_counts = ARENA_NEW(m->arena, InstructionCounts, 1);
  *m->instruction_counts =
      (InstructionCounts){.plan = plan_for(method), .bci = bci, .open[0].block = first};
  start_block(m, first);
}

static Position position_in_other_section(const Masm *m) {
  return (Position){(uint32_t)(m->other.next - m->other.start), !m->is_cold};
}

InstructionCounts *instruction_counts_pause(Masm *m) { /* what follows is left uncounted */
  InstructionCounts *counts = m->instruction_counts;
  if (!counts) return NULL;
  close_stretch(m, masm_position(m));
  close_stretch(m, position_in_other_section(m));
  m->instruction_counts = NULL;
  return counts;
}

void instruction_counts_resume(Masm *m, InstructionCounts *paused) {
  if (!paused) return;
  m->instruction_counts = paused;
  paused->open[m->is_cold].start = masm_position(m);
  paused->open[!m->is_cold].start = position_in_other_section(m);
}

static bool add_instruction(uint32_t classes, void *context) {
  MachineBlock *block = context;
  if (block->has_ended) return false;
  for (uint32_t i = 0; i < INSTRUCTION_METRICS; i++)
    block->counts[i] += (classes | INSTRUCTION_ANY) >> i & 1;
  block->has_ended = classes & INSTRUCTION_ENDS_FLOW;
  return true;
}

_Static_assert(INSTRUCTION_NOP == 1 << (PROFILE_METRIC_NOPS - PROFILE_METRIC_INSTRUCTIONS),
               "in the order of the metrics");

static uint8_t *address_of(const Masm *m, Position position) {
  return (position.is_cold ? m->other : m->section).start + position.offset;
}

void instruction_counts_end(Masm *m) {
  const InstructionCounts *counts = instruction_counts_pause(m);
  if (!counts) return;
  for (const Stretch *stretch = counts->closed.items;
       stretch < counts->closed.items + counts->closed.count; stretch++) {
    MachineBlock *block = stretch->block;
    target_classify(address_of(m, stretch->start), stretch->size_bytes, add_instruction, block);
    for (uint32_t i = 0; i < INSTRUCTION_METRICS; i++)
      masm_patch_count(address_of(m, block->patches[i]), block->counts[i]);
  }
}
