/* A region is a row of statements, between which the operand stack is empty. Subroutines form a
 * tree, and each is called from its parent, so it can return from any ancestor or jump into one.
 * The last subroutine but one is called from anywhere, and the last stores its caller's return
 * address for it. */
#include "generator.h"

#include <stdlib.h>

enum { STATEMENTS = 7, SHARED = MAX_REGIONS - 2, MOVER = MAX_REGIONS - 1 };

typedef struct Region {
  uint32_t parent;
  bool takes_argument, leaves_result;
  uint32_t entry, statements[STATEMENTS + 1];
} Region;

typedef struct Fixup {
  uint32_t bci;
  const uint32_t *target;
} Fixup;

typedef struct Generator {
  Generated *out;
  TestMethod *method;
  unsigned seed;
  Region regions[MAX_REGIONS];
  LIST(Fixup) fixups;
} Generator;

static uint32_t below(Generator *g, uint32_t limit) { return (uint32_t)rand_r(&g->seed) % limit; }

static uint32_t data_local(Generator *g) { return generated_local(g->out, below(g, DATA_LOCALS)); }

static uint32_t address_local(const Generator *g, uint32_t region) {
  return generated_local(g->out, DATA_LOCALS + region);
}

static uint32_t self_or_ancestor(Generator *g, uint32_t region) {
  while (region > 0 && below(g, 3) == 0) region = g->regions[region].parent;
  return region;
}

static void branch(Generator *g, Opcode opcode, const uint32_t *target) {
  LIST_PUSH(&g->method->arena, &g->fixups, (Fixup){emit_branch(g->method, opcode, 0), target});
}

static void jump(Generator *g, Opcode opcode, uint32_t region) {
  branch(g, opcode, &g->regions[self_or_ancestor(g, region)].statements[below(g, STATEMENTS)]);
}

static void store(Generator *g) {
  static const Opcode pairs[][2] = {
      {OP_aconst_null, OP_astore}, {OP_aconst_null, OP_astore}, {OP_iconst_0, OP_istore}};
  const Opcode *pair = pairs[below(g, COUNT_OF(pairs))];
  bool is_long = below(g, 10) == 0;
  emit(g->method, is_long ? OP_lconst_0 : pair[0]);
  emit_local(g->method, is_long ? OP_lstore : pair[1],
             is_long ? g->out->first_local : data_local(g));
}

static void load(Generator *g) {
  emit_local(g->method, OP_aload, data_local(g));
  emit(g->method, OP_pop);
}

static void call(Generator *g, uint32_t region) {
  uint32_t callee = SHARED;
  for (uint32_t i = 0; i < 2 * MAX_REGIONS; i++) {
    uint32_t other = 1 + below(g, SHARED - 1);
    if (g->regions[other].parent == region) callee = other;
  }
  if (callee == region) return;
  if (below(g, 2)) store(g);
  if (g->regions[callee].takes_argument) emit(g->method, OP_aconst_null);
  branch(g, OP_jsr, &g->regions[callee].entry);
  if (g->regions[callee].leaves_result) emit_local(g->method, OP_astore, data_local(g));
  load(g);
}

static void leave(Generator *g, uint32_t region) {
  uint32_t from = self_or_ancestor(g, region);
  if (below(g, 8) == 0) {
    jump(g, OP_goto, region);
  } else if (from == 0) {
    emit(g->method, OP_aconst_null);
    emit(g->method, OP_athrow);
  } else {
    if (g->regions[from].leaves_result) emit(g->method, OP_aconst_null);
    emit_local(g->method, OP_ret, address_local(g, from));
  }
}

static void statement(Generator *g, uint32_t region) {
  uint32_t choice = below(g, 10);
  if (choice < 4) {
    call(g, region);
  } else if (choice < 6) {
    store(g);
  } else if (choice < 8) {
    load(g);
  } else if (choice < 9) {
    emit(g->method, OP_iconst_0);
    jump(g, OP_ifeq, region);
  } else {
    emit(g->method, OP_iconst_0);
    uint32_t skip = emit_branch(g->method, OP_ifeq, 0);
    leave(g, region);
    set_target(g->method, skip, g->method->code.count);
  }
}

static void prologue(Generator *g, uint32_t region) {
  if (region == 0) {
    for (uint32_t i = 0; i < DATA_LOCALS; i++) {
      emit(g->method, OP_aconst_null);
      emit_local(g->method, OP_astore, generated_local(g->out, i));
    }
    return;
  }
  if (g->regions[region].takes_argument) {
    emit(g->method, OP_dup_x1);
    emit(g->method, OP_pop);
    emit_local(g->method, OP_astore, data_local(g));
  }
  /* A verifier lets the mover have one client only, as its stack would be mixed otherwise. */
  if (region == 1 && below(g, 2)) {
    branch(g, OP_jsr, &g->regions[MOVER].entry);
  } else {
    emit_local(g->method, OP_astore, address_local(g, region));
  }
}

/* Covers some of a region's statements, or if it is the main code's, maybe all that precedes it. */
static void handler(Generator *g, uint32_t region) {
  const uint32_t *statements = g->regions[region].statements;
  uint32_t first = below(g, STATEMENTS);
  Handler row = {(uint16_t)statements[first],
                 (uint16_t)statements[first + 1 + below(g, STATEMENTS - first)],
                 (uint16_t)g->method->code.count, 0};
  if (region == 0 && below(g, 4) == 0) row.end = row.target;
  if (row.start < row.end) LIST_PUSH(&g->method->arena, &g->method->handlers, row);
  emit_local(g->method, OP_astore, data_local(g));
  jump(g, OP_goto, region);
}

static void claim_code(Generator *g, uint32_t start, uint32_t region) {
  uint32_t in_progress = region >= SHARED ? (1U << SHARED) - 1 : 0;
  for (uint32_t outer = region; outer > 0; outer = g->regions[outer].parent)
    in_progress |= 1U << outer;
  for (uint32_t bci = start; bci < g->method->code.count; bci++) {
    g->out->regions[bci] = (uint8_t)region;
    g->out->in_progress[bci] = (uint8_t)in_progress;
  }
}

static void fill_region(Generator *g, uint32_t index) {
  Region *region = &g->regions[index];
  region->entry = g->method->code.count;
  if (index == MOVER) {
    emit_local(g->method, OP_astore, address_local(g, MOVER));
    emit_local(g->method, OP_astore, address_local(g, 1));
    emit_local(g->method, OP_ret, address_local(g, MOVER));
  } else {
    prologue(g, index);
    for (uint32_t i = 0; i <= STATEMENTS; i++) {
      region->statements[i] = g->method->code.count;
      i < STATEMENTS ? statement(g, index) : leave(g, index);
    }
  }
  claim_code(g, region->entry, index);
}

void generate_method(Generated *out, unsigned seed) {
  static const uint32_t layouts[][2] = {{0, 1}, {0, 1}, {58, 1}, {3, 100}, {65000, 1}};
  Generator g = {out, &out->method, .seed = seed};
  const uint32_t *layout = layouts[below(&g, COUNT_OF(layouts))];
  *out = (Generated){.first_local = layout[0], .local_stride = layout[1]};
  out->method.max_locals = generated_local(out, USED_LOCALS);
  out->method.max_stack = GENERATED_MAX_STACK;
  for (uint32_t i = 1; i <= SHARED; i++) {
    uint32_t parent = below(&g, 2) ? i - 1 : below(&g, i);
    g.regions[i] = (Region){i == SHARED ? 0 : parent, .takes_argument = below(&g, 4) == 0};
    g.regions[i].leaves_result = below(&g, 4) == 0;
  }
  for (uint32_t i = 0; i < MAX_REGIONS; i++) fill_region(&g, i);
  for (uint32_t left = below(&g, 5); left > 0; left--) {
    uint32_t start = out->method.code.count;
    uint32_t region = below(&g, MOVER);
    handler(&g, region);
    claim_code(&g, start, region);
  }
  for (uint32_t i = 0; i < g.fixups.count; i++) {
    set_target(g.method, g.fixups.items[i].bci, *g.fixups.items[i].target);
  }
}
