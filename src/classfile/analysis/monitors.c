/* Proves that a method's monitorenters and monitorexits balance on every path. Compilers keep the
 * object of a `synchronized` statement in a local variable, and load it from there to leave the
 * monitor. So a held monitor is known here by the number of that local, which must not change while
 * it is held. All paths to a block must hold the same monitors, so each block is visited once. */
#include "classfile/analysis/monitors.h"

#include "classfile/analysis/flow.h"

enum { NO_LOCAL = UINT32_MAX };

/* The monitors that are held, the innermost first. NULL is none. */
typedef struct Held {
  uint32_t local;
  const struct Held *outer;
} Held;

typedef struct Entry {
  bool is_reached;
  const Held *held;
} Entry;

typedef struct Analysis {
  Arena arena;
  const Flow *flow;
  Entry *entries; /* by block */
  LIST(const FlowBlock *) waiting;
  uint16_t *rows; /* room for flow_handlers */
} Analysis;

static bool are_same(const Held *a, const Held *b) {
  for (; a && b && a != b && a->local == b->local; b = b->outer) a = a->outer;
  return a == b;
}

static bool reach(Analysis *a, const FlowBlock *block, const Held *held) {
  Entry *entry = &a->entries[block->index];
  if (entry->is_reached) return are_same(entry->held, held);
  *entry = (Entry){true, held};
  LIST_PUSH(&a->arena, &a->waiting, block);
  return true;
}

static bool reach_handlers(Analysis *a, const FlowBlock *block, const Held *held) {
  uint32_t count = flow_handlers(block, a->rows); /* its rows of the exception table, in order */
  for (uint32_t i = 0; i < count; i++) {
    if (!reach(a, flow_handler_block(a->flow, a->rows[i]), held)) return false;
    if (!bytecode_handler(&a->flow->code, a->rows[i]).catch_type) return true;
  }
  return !held;
}

static bool is_astore(Opcode opcode) {
  return opcode == OP_astore || (opcode >= OP_astore_0 && opcode <= OP_astore_3);
}

static bool is_aload(Opcode opcode) {
  return opcode == OP_aload || (opcode >= OP_aload_0 && opcode <= OP_aload_3);
}

/* A subroutine that starts by storing its return address elsewhere is not the one that this ret
 * ends. Any other may be. */
static bool reach_after_subroutines(Analysis *a, uint32_t ret_local, const Held *held) {
  const Flow *flow = a->flow;
  for (const FlowBlock *jsr = flow->blocks; jsr < flow->blocks + flow->block_count; jsr++) {
    if (!(opcode_flags(flow_last_opcode(flow, jsr)) & OPCODE_JSR) || jsr->successor_count < 2)
      continue;
    uint32_t start = jsr->successors[0]->start; /* the subroutine; [1] is what follows the jsr */
    bool is_other = is_astore(instruction_opcode(flow->code.bytes, start)) &&
                    instruction_local(flow->code.bytes, start) != ret_local;
    if (!is_other && !reach(a, jsr->successors[1], held)) return false;
  }
  return true;
}

static bool reach_successors(Analysis *a, const FlowBlock *block, const Held *held) {
  Opcode last = flow_last_opcode(a->flow, block);
  if (opcode_flags(last) & OPCODE_RETURNS) return !held;
  if (last == OP_ret)
    return reach_after_subroutines(a, instruction_local(a->flow->code.bytes, block->last), held);
  uint32_t count = opcode_flags(last) & OPCODE_JSR ? 1 : block->successor_count;
  for (uint32_t i = 0; i < count; i++)
    if (!reach(a, block->successors[i], held)) return false;
  return true;
}

static bool overwrites_held(const uint8_t *bytes, uint32_t bci, const Held *held) {
  Opcode opcode = instruction_opcode(bytes, bci);
  if (!(opcode_flags(opcode) & OPCODE_WRITES)) return false;
  for (; held; held = held->outer)
    if (held->local - instruction_local(bytes, bci) < opcode_local_slots(opcode)) return true;
  return false;
}

/* Balanced code gives a monitorexit or a return no cause to throw. */
static bool can_throw(Opcode opcode) {
  return (opcode_flags(opcode) & (OPCODE_THROWS | OPCODE_RETURNS)) == OPCODE_THROWS &&
         opcode != OP_monitorexit;
}

/* The local that has the value on top of the operand stack after the instruction at `bci`, as after
 * `aload`, or `dup` and `astore`. */
static uint32_t local_on_top(const uint8_t *bytes, uint32_t bci, Opcode previous) {
  Opcode opcode = instruction_opcode(bytes, bci);
  bool is_known = is_aload(opcode) || (is_astore(opcode) && previous == OP_dup);
  return is_known ? instruction_local(bytes, bci) : NO_LOCAL;
}

/* False if the instruction is a monitor's, and its object is not the one that it must be. */
static bool change_held(Analysis *a, Opcode opcode, uint32_t local, const Held **held) {
  if (opcode == OP_monitorenter) {
    Held *inner = ARENA_NEW(&a->arena, Held, 1);
    *inner = (Held){local, *held};
    *held = inner;
    return local != NO_LOCAL;
  }
  if (opcode != OP_monitorexit) return true;
  if (!*held || (*held)->local != local) return false;
  *held = (*held)->outer;
  return true;
}

static bool visit(Analysis *a, const FlowBlock *block) {
  const uint8_t *bytes = a->flow->code.bytes;
  const Held *held = a->entries[block->index].held;
  /* A loop polls at its header, where Thread.stop can throw. */
  bool handlers_are_reached = block->is_loop_header && !block->is_handler;
  if (handlers_are_reached && !reach_handlers(a, block, held)) return false;
  uint32_t local = NO_LOCAL;
  Opcode previous = OP_nop;
  for (uint32_t bci = block->start; bci < block->end; bci += instruction_length(bytes, bci)) {
    Opcode opcode = instruction_opcode(bytes, bci);
    if (can_throw(opcode) && !handlers_are_reached && !reach_handlers(a, block, held)) return false;
    const Held *before = held;
    if (overwrites_held(bytes, bci, held) || !change_held(a, opcode, local, &held)) return false;
    handlers_are_reached = (handlers_are_reached || can_throw(opcode)) && held == before;
    local = local_on_top(bytes, bci, previous);
    previous = opcode;
  }
  return reach_successors(a, block, held);
}

static bool analyze(Analysis *a) {
  a->entries = ARENA_NEW(&a->arena, Entry, a->flow->block_count);
  a->rows = ARENA_NEW(&a->arena, uint16_t, a->flow->code.handler_count);
  reach(a, a->flow->blocks, NULL);
  while (a->waiting.count > 0)
    if (!visit(a, a->waiting.items[--a->waiting.count])) return false;
  return true;
}

bool monitors_are_balanced(const Bytecode *code) {
  Analysis a = {0};
  ClassFileError error;
  a.flow = flow_build(&a.arena, code, &error);
  bool is_balanced = a.flow && analyze(&a);
  arena_free(&a.arena);
  return is_balanced;
}
