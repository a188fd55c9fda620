/* The baseline compiler's model of the operand stack, which is also its register allocator. A value
 * stays in its register, constant or local until it has to be stored to its slot in the frame. */
#include "jit/baseline/compiler.h"

/* Bounds the work of each slow path and each store to a local, however deep the stack is. */
enum { MAX_UNSTORED = 16 };

#define GENERAL_REGS (((RegSet)1 << FIRST_FLOAT_REG) - 1)

static NOINLINE FLATTEN void load_slot(Compiler *c, Type type, Reg to, Address slot) {
  masm_move(masm_of(c), type, to, in_memory(at(target.fp, slot.offset)));
}

static NOINLINE FLATTEN void store_reg(Compiler *c, Type type, int32_t offset, Reg from) {
  masm_store(masm_of(c), type, at(target.fp, offset), in_reg(from));
}

ALWAYS_INLINE void store_slot(Compiler *c, Type type, Address slot, Operand from) {
  if (from.kind == OPERAND_REG) {
    store_reg(c, type, slot.offset, from.reg);
  } else {
    masm_store(masm_of(c), type, slot, from);
  }
}

/* The register, constant or memory that has the value of the stack entry at `index`. */
static ALWAYS_INLINE Operand operand_of(const Compiler *c, StackEntry entry, uint32_t index) {
  if (LIKELY(entry.place == PLACE_REGISTER)) return in_reg((Reg)entry.value);
  if (entry.place == PLACE_CONSTANT) return constant(entry.value);
  return in_memory(entry.place == PLACE_LOCAL ? at(target.fp, entry.value) : stack_slot(c, index));
}

static NOINLINE void copy_to_slot(Compiler *c, uint32_t index) {
  StackEntry entry = c->stack[index];
  store_slot(c, entry.type, stack_slot(c, index), operand_of(c, entry, index));
}

static NOINLINE void store_entry(Compiler *c, uint32_t index) {
  StackEntry *entry = &c->stack[index];
  if (entry->place == PLACE_SLOT) return;
  copy_to_slot(c, index);
  if (entry->place == PLACE_REGISTER) c->on_stack &= ~reg_bit((Reg)entry->value);
  entry->place = PLACE_SLOT;
}

void stack_store_all(Compiler *c) { /* entries below `stored_depth` are in their slots already */
  while (c->stored_depth < c->depth) store_entry(c, c->stored_depth++);
}

static bool is_at_risk_in_call(const StackEntry *entry) {
  return entry->place == PLACE_REGISTER ||
         (entry->place == PLACE_CONSTANT && entry->type == TYPE_REFERENCE);
}

static void store_for_call_below(Compiler *c, uint32_t depth) {
  for (uint32_t i = c->stored_depth; i < depth; i++) {
    if (is_at_risk_in_call(&c->stack[i]) || c->stack[i].place == PLACE_LOCAL) store_entry(c, i);
  }
}

void stack_store_for_call(Compiler *c) { store_for_call_below(c, c->depth); }

void stack_save(Compiler *c) { /* around a slow path: the entries keep their places */
  for (uint32_t i = c->stored_depth; i < c->depth; i++) {
    if (is_at_risk_in_call(&c->stack[i])) copy_to_slot(c, i);
  }
}

void stack_restore(Compiler *c) {
  for (uint32_t i = c->stored_depth; i < c->depth; i++) {
    StackEntry entry = c->stack[i];
    if (entry.place == PLACE_REGISTER) load_slot(c, entry.type, (Reg)entry.value, stack_slot(c, i));
  }
}

void stack_before_local_changes(Compiler *c, uint32_t local) {
  int32_t offset = local_slot(c, local).offset;
  for (uint32_t i = c->stored_depth; i < c->depth; i++) {
    const StackEntry *entry = &c->stack[i];
    if (entry->place == PLACE_LOCAL && entry->value == offset) store_entry(c, i);
  }
}

void stack_reset(Compiler *c, uint32_t depth) {
  c->depth = c->stored_depth = depth;
  c->on_stack = 0;
}

ALWAYS_INLINE Reg stack_take_reg(Compiler *c, Type type) {
  bool is_floating = type_is_floating(type);
  RegSet kind = target.operands & (is_floating ? ~GENERAL_REGS : GENERAL_REGS);
  /* The deepest entries are the last to be needed. */
  while (UNLIKELY(!(kind & ~(c->on_stack | c->in_use)))) store_entry(c, c->stored_depth++);
  RegSet free = kind & ~(c->on_stack | c->in_use); /* of the stack and of this instruction */
  Reg reg = reg_set_first(free);
  /* Most calls start on an empty stack, and then their arguments are already in place. */
  if (!is_floating && c->depth < target.arguments.count &&
      (free & reg_bit(target.arguments.regs[c->depth])))
    reg = target.arguments.regs[c->depth];
  c->in_use |= reg_bit(reg);
  return reg;
}

static ALWAYS_INLINE void push_entry(Compiler *c, StackEntry entry) {
  if (entry.place == PLACE_REGISTER) c->on_stack |= reg_bit((Reg)entry.value);
  c->stack[c->depth++] = entry;
  if (UNLIKELY(c->depth - c->stored_depth > MAX_UNSTORED)) store_entry(c, c->stored_depth++);
}

ALWAYS_INLINE void stack_push(Compiler *c, Type type, Operand operand) {
  push_entry(c, operand.kind == OPERAND_REG ? (StackEntry){operand.reg, PLACE_REGISTER, type}
                : operand.kind == OPERAND_CONSTANT
                    ? (StackEntry){operand.constant, PLACE_CONSTANT, type}
                    : (StackEntry){operand.address.offset, PLACE_LOCAL, type});
  if (UNLIKELY(type_slots(type) == 2)) push_entry(c, (StackEntry){.place = PLACE_SLOT});
}

static NOINLINE FLATTEN Reg copy_reg(Compiler *c, Type type, Reg from) {
  Reg copy = stack_take_reg(c, type);
  masm_move(masm_of(c), type, copy, in_reg(from));
  return copy;
}

void stack_push_copy(Compiler *c, Type type, Reg from) {
  stack_push(c, type, in_reg(copy_reg(c, type, from)));
}

static COLD _Noreturn void underflow(const Compiler *c) {
  UNREACHABLE("%s pops too much at %u", method_full_name(c->method).text, c->bci);
}

static ALWAYS_INLINE StackEntry pop_entry(Compiler *c) {
  if (c->depth == c->stored_depth) {
    if (c->depth == 0) underflow(c);
    c->stored_depth = --c->depth;
    return (StackEntry){.place = PLACE_SLOT};
  }
  StackEntry entry = c->stack[--c->depth];
  if (entry.place == PLACE_REGISTER) {
    c->on_stack &= ~reg_bit((Reg)entry.value);
    c->in_use |= reg_bit((Reg)entry.value);
  }
  return entry;
}

static ALWAYS_INLINE StackEntry pop_value(Compiler *c, Type type) {
  if (UNLIKELY(type_slots(type) == 2)) pop_entry(c);
  return pop_entry(c);
}

ALWAYS_INLINE Operand stack_pop(Compiler *c, Type type) {
  StackEntry entry = pop_value(c, type);
  return operand_of(c, entry, c->depth);
}

/* `index` is the entry's position on the stack, or was before it was popped. */
static NOINLINE FLATTEN void move_entry(Compiler *c, Type type, Reg to, StackEntry entry,
                                        uint32_t index) {
  masm_move(masm_of(c), type, to, operand_of(c, entry, index));
}

/* Loads an entry that has just been popped, and is in no register. */
static NOINLINE Reg fetch(Compiler *c, Type type, StackEntry entry) {
  Reg reg = stack_take_reg(c, type);
  move_entry(c, type, reg, entry, c->depth);
  return reg;
}

Reg stack_pop_to_reg(Compiler *c, Type type) {
  StackEntry entry = pop_value(c, type);
  return entry.place == PLACE_REGISTER ? (Reg)entry.value : fetch(c, type, entry);
}

ALWAYS_INLINE Operand stack_pop_direct(Compiler *c, Type type) {
  StackEntry entry = pop_value(c, type);
  if (entry.place == PLACE_CONSTANT) return constant(entry.value);
  return in_reg(entry.place == PLACE_REGISTER ? (Reg)entry.value : fetch(c, type, entry));
}

static StackEntry entry_at(const Compiler *c, uint32_t index) {
  return index < c->stored_depth ? (StackEntry){.place = PLACE_SLOT} : c->stack[index];
}

Operand stack_peek(const Compiler *c, uint32_t slots_above) {
  if (slots_above >= c->depth) underflow(c);
  uint32_t index = c->depth - 1 - slots_above;
  return operand_of(c, entry_at(c, index), index);
}

/* An argument moves at once if its register is free. The few others wait for a parallel move. */
void stack_pass_arguments(Compiler *c, const Signature *signature, bool has_receiver,
                          Reg appendix) {
  uint32_t count = has_receiver + (uint32_t)signature->parameter_count;
  if (c->depth < has_receiver + (uint32_t)signature->slot_count) underflow(c);
  uint32_t base = c->depth - has_receiver - signature->slot_count;
  store_for_call_below(c, base);
  Move waiting[count + 1];
  uint32_t waiting_count = 0;
  ArgumentCursor cursor = {0};
  for (uint32_t i = 0, index = base; i < count; i++) {
    Type type = convention_type(signature, has_receiver, i);
    Operand to = convention_outgoing(&cursor, type);
    StackEntry entry = entry_at(c, index);
    if (to.kind == OPERAND_REG && !(c->on_stack & reg_bit(to.reg))) {
      move_entry(c, type, to.reg, entry, index);
    } else if (entry.place != PLACE_REGISTER || entry.value != to.reg) {
      waiting[waiting_count++] = (Move){type, to, operand_of(c, entry, index)};
    }
    index += type_slots(type);
  }
  if (appendix != NO_REG) {
    Operand to = convention_outgoing(&cursor, TYPE_REFERENCE);
    waiting[waiting_count++] = (Move){TYPE_REFERENCE, to, in_reg(appendix)};
  }
  if (waiting_count > 0) emit_moves(masm_of(c), waiting, waiting_count);
  c->depth = base;
  c->stored_depth = MIN(c->stored_depth, base);
  c->on_stack = c->in_use = 0;
}

void stack_dup(Compiler *c) {
  if (c->depth == 0) underflow(c);
  StackEntry entry = entry_at(c, c->depth - 1);
  if (entry.place == PLACE_REGISTER) {
    c->in_use |= reg_bit((Reg)entry.value);
    entry.value = copy_reg(c, entry.type, (Reg)entry.value);
  } else if (entry.place == PLACE_SLOT) {
    load_slot(c, TYPE_WORD, TEMP, stack_slot(c, c->depth - 1));
    store_reg(c, TYPE_WORD, stack_slot(c, c->depth).offset, TEMP);
  }
  push_entry(c, entry);
}

/* Pushes a popped entry that was at `from`. A stored one has no type, so it moves as a whole word,
 * from the temp that holds it. */
static void push_shuffled(Compiler *c, StackEntry entry, uint32_t from, Reg word) {
  if (entry.place == PLACE_SLOT && from != c->depth) {
    store_slot(c, TYPE_WORD, stack_slot(c, c->depth), in_reg(word));
  } else if (entry.place == PLACE_REGISTER && (c->on_stack & reg_bit((Reg)entry.value))) {
    entry.value = copy_reg(c, entry.type, (Reg)entry.value);
  }
  push_entry(c, entry);
}

void stack_shuffle(Compiler *c, Opcode opcode) {
  const OpcodeInfo *info = &opcode_table[opcode];
  StackEntry entries[COUNT_OF(target.temps)];
  for (uint32_t i = info->pop_count; i-- > 0;) entries[i] = pop_entry(c);
  uint32_t base = c->depth;
  for (uint32_t i = 0; i < info->pop_count && info->push_count > 0; i++) {
    if (entries[i].place == PLACE_SLOT)
      load_slot(c, TYPE_WORD, target.temps[i], stack_slot(c, base + i));
  }
  for (uint32_t i = 0; i < info->push_count; i++) {
    uint32_t which = (uint32_t)(info->pushes[i] - info->pops[0]);
    push_shuffled(c, entries[which], base + which, target.temps[which]);
  }
}
