#include "jit/baseline/compiler.h"

/* Bounds the work of each slow path and each store to a local, however deep the stack is. */
enum { MAX_UNSTORED = 16 };

#define GENERAL_REGS (((RegSet)1 << FIRST_FLOAT_REG) - 1)

static void store_entry(Compiler *c, uint32_t index) {
  Entry *entry = &c->stack[index];
  if (entry->place == PLACE_SLOT) return;
  masm_store(masm_of(c), entry->type, stack_slot(c, index), entry->operand);
  if (entry->place == PLACE_REGISTER) c->on_stack &= ~reg_bit(entry->operand.reg);
  entry->place = PLACE_SLOT;
}

void stack_store_all(Compiler *c) {
  while (c->stored_depth < c->depth) store_entry(c, c->stored_depth++);
}

static bool is_at_risk_in_call(const Entry *entry) {
  return entry->place == PLACE_REGISTER ||
         (entry->place == PLACE_CONSTANT && entry->type == TYPE_REFERENCE);
}

void stack_store_for_call(Compiler *c) {
  for (uint32_t i = c->stored_depth; i < c->depth; i++) {
    if (is_at_risk_in_call(&c->stack[i]) || c->stack[i].place == PLACE_LOCAL) store_entry(c, i);
  }
}

void stack_save(Compiler *c) {
  for (uint32_t i = c->stored_depth; i < c->depth; i++) {
    const Entry *entry = &c->stack[i];
    if (is_at_risk_in_call(entry))
      masm_store(masm_of(c), entry->type, stack_slot(c, i), entry->operand);
  }
}

void stack_restore(Compiler *c) {
  for (uint32_t i = c->stored_depth; i < c->depth; i++) {
    const Entry *entry = &c->stack[i];
    if (entry->place == PLACE_REGISTER) {
      masm_move(masm_of(c), entry->type, entry->operand.reg, in_memory(stack_slot(c, i)));
    }
  }
}

void stack_before_local_changes(Compiler *c, uint32_t local) {
  int32_t offset = local_slot(c, local).offset;
  for (uint32_t i = c->stored_depth; i < c->depth; i++) {
    const Entry *entry = &c->stack[i];
    if (entry->place == PLACE_LOCAL && entry->operand.address.offset == offset) store_entry(c, i);
  }
}

void stack_reset(Compiler *c, uint32_t depth) {
  c->depth = c->stored_depth = depth;
  c->on_stack = 0;
}

Reg stack_take_reg(Compiler *c, Type type) {
  bool is_floating = type_is_floating(type);
  RegSet kind = target.operands & (is_floating ? ~GENERAL_REGS : GENERAL_REGS);
  /* The deepest entries are the last to be needed. */
  while (!(kind & ~(c->on_stack | c->in_hand))) store_entry(c, c->stored_depth++);
  RegSet free = kind & ~(c->on_stack | c->in_hand);
  Reg reg = reg_set_first(free);
  /* Most calls start on an empty stack, and then their arguments are already in place. */
  if (!is_floating && c->depth < target.arguments.count &&
      (free & reg_bit(target.arguments.regs[c->depth]))) {
    reg = target.arguments.regs[c->depth];
  }
  c->in_hand |= reg_bit(reg);
  return reg;
}

static void push_entry(Compiler *c, Entry entry) {
  if (entry.place == PLACE_REGISTER) c->on_stack |= reg_bit(entry.operand.reg);
  c->stack[c->depth++] = entry;
  if (c->depth - c->stored_depth > MAX_UNSTORED) store_entry(c, c->stored_depth++);
}

void stack_push(Compiler *c, Type type, Operand operand) {
  static const Place places[] = {[OPERAND_REG] = PLACE_REGISTER,
                                 [OPERAND_CONSTANT] = PLACE_CONSTANT,
                                 [OPERAND_MEMORY] = PLACE_LOCAL};
  push_entry(c, (Entry){operand, places[operand.kind], type});
  if (type_slots(type) == 2) push_entry(c, (Entry){.place = PLACE_SLOT});
}

void stack_push_copy(Compiler *c, Type type, Reg from) {
  Reg reg = stack_take_reg(c, type);
  masm_move(masm_of(c), type, reg, in_reg(from));
  stack_push(c, type, in_reg(reg));
}

static Entry pop_entry(Compiler *c) {
  ASSERT(c->depth > 0, "%s pops too much at %u", method_full_name(c->method).text, c->bci);
  if (--c->depth < c->stored_depth) {
    c->stored_depth = c->depth;
    return (Entry){.place = PLACE_SLOT};
  }
  Entry entry = c->stack[c->depth];
  if (entry.place == PLACE_REGISTER) {
    c->on_stack &= ~reg_bit(entry.operand.reg);
    c->in_hand |= reg_bit(entry.operand.reg);
  }
  return entry;
}

Operand stack_pop(Compiler *c, Type type) {
  if (type_slots(type) == 2) pop_entry(c);
  Entry entry = pop_entry(c);
  return entry.place == PLACE_SLOT ? in_memory(stack_slot(c, c->depth)) : entry.operand;
}

static Reg to_reg(Compiler *c, Type type, Operand operand) {
  if (operand.kind == OPERAND_REG) return operand.reg;
  Reg reg = stack_take_reg(c, type);
  masm_move(masm_of(c), type, reg, operand);
  return reg;
}

Reg stack_pop_to_reg(Compiler *c, Type type) { return to_reg(c, type, stack_pop(c, type)); }

Operand stack_pop_direct(Compiler *c, Type type) {
  Operand operand = stack_pop(c, type);
  return operand.kind == OPERAND_MEMORY ? in_reg(to_reg(c, type, operand)) : operand;
}

/* Pushes a popped entry that was at `from`. A stored one has no type, so it moves as a whole word,
 * from the temp that holds it. */
static void push_shuffled(Compiler *c, Entry entry, uint32_t from, Reg word) {
  if (entry.place == PLACE_SLOT && from != c->depth) {
    masm_store(masm_of(c), TYPE_WORD, stack_slot(c, c->depth), in_reg(word));
  } else if (entry.place == PLACE_REGISTER && (c->on_stack & reg_bit(entry.operand.reg))) {
    Reg copy = stack_take_reg(c, entry.type);
    masm_move(masm_of(c), entry.type, copy, entry.operand);
    entry.operand = in_reg(copy);
  }
  push_entry(c, entry);
}

void stack_shuffle(Compiler *c, Opcode opcode) {
  const OpcodeInfo *info = &opcode_table[opcode];
  Entry entries[COUNT_OF(target.temps)];
  for (uint32_t i = info->pop_count; i-- > 0;) entries[i] = pop_entry(c);
  uint32_t base = c->depth;
  for (uint32_t i = 0; i < info->pop_count && info->push_count > 0; i++) {
    if (entries[i].place == PLACE_SLOT) {
      masm_move(masm_of(c), TYPE_WORD, target.temps[i], in_memory(stack_slot(c, base + i)));
    }
  }
  for (uint32_t i = 0; i < info->push_count; i++) {
    uint32_t which = (uint32_t)(info->pushes[i] - info->pops[0]);
    push_shuffled(c, entries[which], base + which, target.temps[which]);
  }
}
