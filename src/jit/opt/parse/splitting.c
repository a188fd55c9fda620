/* Decides where the parser builds the rest of a bytecode block once for each path that leads to it,
 * instead of joining them. A join forgets what each path knew: that its value is a constant, which
 * would decide the next test, or a new object, which need not be allocated. */
#include "jit/opt/parse/parser.h"

/* Beyond these, it is better to join the paths than to copy the code. */
enum { MAX_PATHS = 8, MAX_TEST_INSTRUCTIONS = 6 };
enum { MAX_CHAIN_PATHS = 2, MAX_CHAIN_BYTES = 40, MAX_CHAIN_SPLITS = 4, MAX_CHAIN_NODES = 1500 };

static bool is_test(Opcode opcode) {
  return (opcode >= OP_ifeq && opcode <= OP_if_acmpne) || opcode == OP_ifnull ||
         opcode == OP_ifnonnull;
}

static bool is_return(Opcode opcode) { return opcode >= OP_ireturn && opcode <= OP_areturn; }

/* Whether it makes next to no code. */
static bool is_light(Opcode opcode) {
  switch (opcode) {
  case OP_aconst_null ... OP_sipush:
  case OP_iload ... OP_aload_3:
  case OP_istore ... OP_astore_3:
  case OP_pop ... OP_swap:
  case OP_checkcast:
  case OP_instanceof: return true;
  default: return false;
  }
}

static bool has_constant(const Paths *paths, uint32_t slot) {
  const Node *first = path_value(&paths->items[0], slot);
  bool differ = false, is_any_constant = false;
  for (uint32_t i = 0; i < paths->count; i++) {
    const Node *value = path_value(&paths->items[i], slot);
    differ |= value != first;
    is_any_constant |= value && ir_is(value, IR_NO_BLOCK);
  }
  return differ && is_any_constant;
}

/* Whether the block soon ends in a test or return of a value that some path has as a constant. */
static bool leads_to_test(const Scope *s, uint32_t bci, const Paths *paths) {
  const FlowBlock *block = s->region->block->flow;
  const Path *first = &paths->items[0];
  bool is_known = first->slots
                      ? first->depth > 0 && has_constant(paths, s->local_count + first->depth - 1)
                      : has_constant(paths, 0);
  for (uint32_t count = 0; bci < block->last; bci += instruction_length(s->bytes, bci)) {
    Opcode opcode = instruction_opcode(s->bytes, bci);
    if (!is_light(opcode) || ++count == MAX_TEST_INSTRUCTIONS) return false;
    if (first->slots && (opcode_flags(opcode) & OPCODE_READS))
      is_known |= has_constant(paths, instruction_local(s->bytes, bci));
  }
  return is_known && (is_test(s->bytes[bci]) || (is_return(s->bytes[bci]) && !s->lock));
}

bool splits_for_test(const Scope *s, uint32_t bci, const Paths *paths) {
  if (paths->count < 2 || paths->count > MAX_PATHS || bci == s->region->block->flow->end)
    return false;
  Opcode opcode = s->bytes[bci];
  bool tests_top = is_test(opcode) && opcode_table[opcode].pop_count == 1;
  return tests_top || (is_return(opcode) && !s->lock) || leads_to_test(s, bci, paths);
}

bool splits_for_object(const Builder *b, uint32_t bci, const Paths *results) {
  const Scope *s = b->scope;
  uint32_t end = s->region->block->flow->end;
  if (results->count != MAX_CHAIN_PATHS || bci == end || end - bci > MAX_CHAIN_BYTES ||
      b->split_count == MAX_CHAIN_SPLITS || ir_size(b->graph) > MAX_CHAIN_NODES)
    return false;
  switch (instruction_opcode(s->bytes, bci)) {
  case OP_astore:
  case OP_astore_0 ... OP_astore_3:
  case OP_aastore:
  case OP_pop:
  case OP_dup:
  case OP_putstatic:
  case OP_putfield: return false; /* the object is kept or dropped, and the chain has ended */
  default: break;
  }
  return ir_makes_object(results->items[0].value) != ir_makes_object(results->items[1].value);
}
