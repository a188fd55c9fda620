/* The optimizer's machine code for loads, stores, atomic updates, allocation and locks. */
#include "heap/space/space.h"
#include "jit/backend/generator.h"
#include "jit/deopt/boxes.h"
#include "jit/emit/fast_paths.h"
#include "jit/opt/ir/facts.h"

static bool add_to_offset(Address *address, int64_t amount) {
  int64_t sum = (int64_t)((uint64_t)address->offset + (uint64_t)amount);
  if (sum != (int32_t)sum) return false;
  address->offset = (int32_t)sum;
  return true;
}

static Address use_address(Generator *g, Node *access) {
  Node *base = access->inputs[0];
  Node *index = access->inputs[1]; /* use_* and take_*, below, allocate registers */
  Address address = at(NO_REG, access->access.offset);
  uint8_t shift = access->access.shift;
  if (base->op == IR_THREAD) return at(target.thread, address.offset);
  if (is_folded(g, base)) { /* a sum with a small constant */
    address.offset += (int32_t)base->inputs[1]->bits;
    base = base->inputs[0];
  }
  if (index && !(ir_is_constant(index) &&
                 add_to_offset(&address, (int64_t)((uint64_t)index->bits << shift)))) {
    address.index = use_reg(g, index);
    address.shift = shift;
  }
  Operand known = is_rematerialized(base) ? spill_location(g, base) : in_reg(NO_REG);
  if (known.kind != OPERAND_CONSTANT || known.constant <= 0 ||
      !add_to_offset(&address, known.constant))
    address.base = use_reg(g, base);
  return address;
}

Operand use_operand(Generator *g, Node *value) { /* a folded load is made by its user */
  return is_folded(g, value) ? in_memory(use_address(g, value)) : use_any(g, value);
}

static bool is_compressed(Access access) {
  return access.type == TYPE_REFERENCE && !access.is_pointer;
}

static Reg use_mask(Generator *g, const Node *access) {
  return ir_mask_of(access) ? use_reg(g, ir_mask_of(access)) : NO_REG;
}

void emit_load(Generator *g, Node *node) {
  Masm *m = masm_of(g);
  Address address = use_address(g, node);
  Reg mask = use_mask(g, node);
  Reg to = mask == NO_REG ? take_loaded_result(g) : take_fresh_result(g);
  Position start = masm_position(m);
  if (node->type == TYPE_VECTOR) {
    emit_vector_access(m, node, to, address, mask);
  } else if (is_compressed(node->access)) {
    masm_load_ref(m, to, address);
  } else if (node->access.type == TYPE_INT && node->type == TYPE_LONG) {
    masm_load_unsigned(m, to, address);
  } else {
    masm_move(m, node->access.type, to, in_memory(address));
  }
  mark_null_guard(g, node, start); /* a fault here may stand for a null check */
}

void emit_store(Generator *g, Node *node) {
  Masm *m = masm_of(g);
  Node *value = node->inputs[2];
  Address address = use_address(g, node);
  Operand from = use_direct(g, value);
  Reg mask = use_mask(g, node);
  Position start = masm_position(m);
  if (value->type == TYPE_VECTOR) {
    emit_vector_access(m, node, from.reg, address, mask);
  } else if (is_compressed(node->access)) {
    masm_store_ref(m, address, from);
  } else {
    masm_store(m, node->access.type, address, from);
  }
  mark_null_guard(g, node, start);
  if (is_compressed(node->access) && node->access.needs_barrier && !ir_is_constant(value))
    masm_mark_card(m, address);
}

/* A register with the value as memory holds it, which for a reference is compressed. */
static Reg use_raw(Generator *g, Node *value) {
  Reg reg = use_reg(g, value);
  if (value->type != TYPE_REFERENCE) return reg;
  Reg raw = take_temp(g, TYPE_WORD);
  masm_arithmetic(masm_of(g), ARITH_SHIFT_RIGHT_UNSIGNED, TYPE_WORD, raw, reg,
                  constant(ref_shift()));
  return raw;
}

static void compare_and_swap(Generator *g, const Node *node, Type type, Reg to, Address address,
                             Reg expected, Reg value) {
  Masm *m = masm_of(g);
  Label failed = masm_label(m);
  if (node->access.gives_success) { /* and not the old value */
    masm_move(m, TYPE_INT, to, constant(0));
    masm_compare_and_swap(m, type, address, expected, value, failed);
    masm_move(m, TYPE_INT, to, constant(1));
    masm_bind(m, failed);
    return;
  }
  /* After a failed swap, any value read but the expected one will do as the old value. */
  Label done = masm_label(m);
  Label again = masm_label_here(m);
  masm_move(m, type, to, in_reg(expected));
  masm_compare_and_swap(m, type, address, expected, value, failed);
  masm_bind(m, done);
  masm_bind_cold(m, failed);
  Position start = masm_position(m);
  masm_move(m, type, to, in_memory(address));
  mark_null_guard(g, node, start);
  masm_fence(m, FENCE_ACQUIRE);
  masm_branch(m, IF_EQUAL, type, in_reg(to), in_reg(expected), again);
  masm_jump(m, done);
  masm_end_cold(m);
}

void emit_atomic(Generator *g, Node *node) {
  Masm *m = masm_of(g);
  bool is_reference = node->access.type == TYPE_REFERENCE;
  Type type = is_reference ? TYPE_INT : node->access.type;
  Address address = use_address(g, node);
  Reg first = use_raw(g, node->inputs[2]);
  Reg second = node->op == IR_COMPARE_AND_SWAP ? use_raw(g, node->inputs[3]) : take_temp(g, type);
  Reg to = take_fresh_result(g);
  store_vectors(g); /* only the trap stub can undo what a swap that faults has borrowed */
  Position start = masm_position(m);
  if (node->op == IR_COMPARE_AND_SWAP) {
    compare_and_swap(g, node, type, to, address, first, second);
  } else if (node->op == IR_ATOMIC_ADD) {
    masm_atomic_add(m, type, to, address, first, second);
  } else {
    masm_atomic_swap(m, type, to, address, first);
  }
  mark_null_guard(g, node, start);
  if (is_reference) masm_mark_card(m, address);
  if (node->type == TYPE_REFERENCE) {
    masm_arithmetic(m, ARITH_SHIFT_LEFT, TYPE_WORD, to, to, constant(32));
    masm_arithmetic(m, ARITH_SHIFT_RIGHT_UNSIGNED, TYPE_WORD, to, to, constant(32 - ref_shift()));
  }
}

/* A thread's next buffer usually follows its present one, and is zeroed all at once. That takes
 * half as long if its lines have been fetched meanwhile, one for each object made in this one. */
static void prefetch_next_buffer(Masm *m, Reg object) { masm_prefetch(m, at(object, BLOCK_BYTES)); }

void emit_allocation(Generator *g, Node *node) {
  Masm *m = masm_of(g);
  bool is_array = node->op == IR_NEW_ARRAY;
  Operand class = use_direct(g, node->inputs[0]);
  Operand length = is_array ? use_direct(g, node->inputs[1]) : constant(0);
  Reg end = take_temp(g, TYPE_WORD);
  Reg to = take_fresh_result(g);
  Label slow = masm_label(m);
  const Reg temps[] = {end, NO_REG, NO_REG, NO_REG};
  if (is_array) {
    emit_new_array(m, to, class, node->small_type, length, temps, slow);
  } else {
    emit_new_instance(m, to, class, temps, slow);
  }
  prefetch_next_buffer(m, to);

  emit_slow_path(g, slow,
                 (SiteRequest){.action = is_array ? ACTION_NEW_ARRAY : ACTION_NEW,
                               .state = node->state,
                               .detail = to,
                               .operands = {node->inputs[0], is_array ? node->inputs[1] : NULL}});
}

void emit_box(Generator *g, Node *node) {
  Masm *m = masm_of(g);
  Node *class = node->inputs[BOX_CLASS];
  const Field *field = box_field(constant_class(class));
  Reg value = use_reg(g, node->inputs[BOX_VALUE]);
  Reg temp = take_temp(g, TYPE_WORD);
  Reg to = take_fresh_result(g);
  Label is_new = masm_label(m);
  Label slow = masm_label(m);
  Label done = masm_label(m);
  masm_arithmetic(m, ARITH_ADD, field->type, temp, value, constant(-LEAST_CACHED_BOX));
  masm_branch(m, IF_ABOVE_OR_EQUAL, field->type, in_reg(temp), constant(CACHED_BOX_COUNT), is_new);
  masm_move(m, TYPE_REFERENCE, to, locate(g, node->inputs[BOX_CACHE]));
  masm_load_ref(m, to, at_indexed(to, temp, type_size_shift(TYPE_REFERENCE), sizeof(Array)));
  masm_jump(m, done);

  masm_bind(m, is_new);
  emit_new_instance(m, to, constant(class->bits), (Reg[]){temp, NO_REG, NO_REG, NO_REG}, slow);
  prefetch_next_buffer(m, to);
  emit_slow_path(
      g, slow,
      (SiteRequest){.action = ACTION_NEW, .state = node->state, .detail = to, .operands = {class}});
  masm_store(m, field->type, at(to, field->offset), in_reg(value));
  masm_fence(m, FENCE_STORES);
  masm_bind(m, done);
}

void emit_monitor(Generator *g, Node *node) {
  bool enters = node->op == IR_LOCK;
  Reg object = use_reg(g, node->inputs[0]);
  Reg temps[] = {NO_REG, NO_REG, NO_REG, NO_REG};
  for (uint32_t i = 0; i < 3; i++) temps[i] = take_temp(g, TYPE_WORD);
  Label slow = masm_label(masm_of(g));
  (enters ? emit_lock : emit_unlock)(masm_of(g), object, temps, slow);
  emit_slow_path(g, slow,
                 (SiteRequest){.action = enters ? ACTION_LOCK : ACTION_UNLOCK,
                               .state = node->state,
                               .operands = {node->inputs[0]}});
}
