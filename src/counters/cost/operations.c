/* Turns bytecode into operations by running it on symbols, block by block in reverse postorder,
 * with value numbering. Each block ends with the operations that its locals and stack then hold,
 * and the version of each location in memory. A loop's header gets a phi for each local that the
 * loop writes, and a new version of each location that it stores to. */
#include "counters/cost/operations.h"

enum {
  ARRAY_LOCATIONS = OP_saload - OP_iaload + 1,
  UNCHANGING = ARRAY_LOCATIONS, /* the location of final fields */
  LOCATION_COUNT = 64,
  HASH_BUCKETS = 256,
  /* These bound the memory for a huge method. What lies beyond them is unknown. */
  MAX_SAVED_LOCALS = 1 << 20,
  MAX_SAVED_DEPTH = 16,
  /* How far to look into callees for stores. */
  MAX_CALLEE_BYTES = 100,
  MAX_CALLEE_DEPTH = 2,
};

#define ALL_LOCATIONS (~(UINT64_C(1) << UNCHANGING))

typedef struct BlockEnd {
  Operation **locals, **stack; /* NULL is unknown */
  uint32_t depth;
  uint16_t versions[LOCATION_COUNT];
} BlockEnd;

typedef struct LoopEffects {
  bool *writes_local;
  uint64_t stored_locations;
} LoopEffects;

typedef struct Builder {
  Operations *result;
  Arena *arena;
  const Bytecode *code;
  uint32_t local_count;
  BlockEnd *ends;                  /* by block */
  LoopEffects *effects;            /* by loop */
  uint32_t fields[LOCATION_COUNT]; /* the pool index of each location's field */
  uint32_t location_count;
  uint16_t last_version;
  Operation *buckets[HASH_BUCKETS];

  const FlowBlock *block;
  uint32_t bci;
  BlockEnd now;
} Builder;

/* ---- Members ---- */

static const Symbol *member_class(const ClassFile *file, uint32_t index) {
  return pool_class_name(file, pool_first(file, index));
}

static const Class *own_class(const Class *class, const Symbol *name) {
  while (class && pool_class_name(class->file, class->file->this_class) != name)
    class = class->super;
  return class;
}

const Field *operations_own_field(const Operations *operations, uint32_t index) {
  const ClassFile *file = operations->regions.flow->code.file;
  const Class *class = own_class(operations->method->holder, member_class(file, index));
  return class ? class_find_field(class, pool_member_name(file, index),
                                  pool_member_descriptor(file, index))
               : NULL;
}

static const Method *own_method(const Class *class, const Bytecode *code, uint32_t bci) {
  uint32_t index = instruction_pool_index(code->bytes, bci);
  if (code->bytes[bci] == OP_invokedynamic) return NULL;
  class = own_class(class, member_class(code->file, index));
  return class ? class_declared_method(class, pool_member_name(code->file, index),
                                       pool_member_descriptor(code->file, index))
               : NULL;
}

static const KnownCost *known_callee(const Bytecode *code, uint32_t bci) {
  if (code->bytes[bci] != OP_invokestatic && code->bytes[bci] != OP_invokevirtual) return NULL;
  uint32_t index = instruction_pool_index(code->bytes, bci);
  return known_cost_of(member_class(code->file, index), pool_member_name(code->file, index),
                       pool_member_descriptor(code->file, index));
}

/* Once an optimizer has inlined a small callee, it sees that this leaves memory alone. */
static bool call_may_store(const Class *class, const Bytecode *code, uint32_t bci, int depth) {
  if (known_cost_is_operation(known_callee(code, bci))) return false;
  const Method *method = depth < MAX_CALLEE_DEPTH ? own_method(class, code, bci) : NULL;
  Bytecode callee;
  if (!method || !method_bytecode(method, &callee) || callee.length > MAX_CALLEE_BYTES) return true;
  for (uint32_t at = 0; at < callee.length; at += instruction_length(callee.bytes, at)) {
    Opcode opcode = callee.bytes[at];
    if (kind_stores(opcode) ||
        (opcode_flags(opcode) & OPCODE_INVOKES && call_may_store(class, &callee, at, depth + 1)))
      return true;
  }
  return false;
}

bool opcode_suits_vectors(Opcode opcode) {
  return opcode >= OP_iadd && opcode <= OP_i2s && opcode != OP_idiv && opcode != OP_ldiv &&
         !(opcode >= OP_irem && opcode <= OP_drem) && !(opcode >= OP_i2l && opcode <= OP_d2f);
}

uint32_t operations_formula_steps(const Method *method) {
  Bytecode code;
  if (method->access & ACC_SYNCHRONIZED || !method_bytecode(method, &code) ||
      code.length > MAX_CALLEE_BYTES)
    return 0;
  uint32_t steps = 0;
  for (uint32_t bci = 0; bci < code.length; bci += instruction_length(code.bytes, bci)) {
    Opcode opcode = code.bytes[bci];
    if (opcode >= OP_ireturn && opcode <= OP_dreturn) return steps ? steps + 1 : 0;
    bool only_moves = opcode <= OP_aload_3 || (opcode >= OP_istore && opcode <= OP_astore_3);
    if (!only_moves && !opcode_suits_vectors(opcode)) break;
    steps += !only_moves;
  }
  return 0;
}

/* Fields are numbered as they appear, so that their names make no difference. */
static uint8_t location_at(Builder *b, uint32_t bci) {
  Opcode opcode = b->code->bytes[bci];
  if (kind_loads_element(opcode)) return (uint8_t)(opcode - OP_iaload);
  if (kind_stores_element(opcode)) return (uint8_t)(opcode - OP_iastore);
  uint32_t index = instruction_pool_index(b->code->bytes, bci);
  const Field *field = operations_own_field(b->result, index);
  if (field && field->access & ACC_FINAL) return UNCHANGING;
  uint32_t location = UNCHANGING + 1;
  while (location < b->location_count && b->fields[location] != index) location++;
  if (location == LOCATION_COUNT) return LOCATION_COUNT - 1;
  b->fields[location] = index;
  b->location_count = MAX(b->location_count, location + 1);
  return (uint8_t)location;
}

static bool accesses_volatile(const Builder *b, uint32_t bci) {
  Opcode opcode = b->code->bytes[bci];
  if (opcode < OP_getstatic || opcode > OP_putfield) return false;
  const Field *field = operations_own_field(b->result, instruction_pool_index(b->code->bytes, bci));
  return field && field->access & ACC_VOLATILE;
}

/* The locations that have to be loaded again after the instruction. */
static uint64_t clobbered_at(Builder *b, uint32_t bci) {
  Opcode opcode = b->code->bytes[bci];
  if (opcode == OP_monitorenter || accesses_volatile(b, bci) ||
      (opcode_flags(opcode) & OPCODE_INVOKES &&
       call_may_store(b->result->method->holder, b->code, bci, 0)))
    return ALL_LOCATIONS;
  return kind_stores(opcode) ? UINT64_C(1) << location_at(b, bci) & ALL_LOCATIONS : 0;
}

static void raise_versions(Builder *b, uint64_t locations) {
  if (locations) b->last_version++;
  for (; locations; locations &= locations - 1)
    b->now.versions[__builtin_ctzll(locations)] = b->last_version;
}

/* ---- What loops change ---- */

static void note_block_effects(Builder *b, const FlowBlock *block, LoopEffects *effects) {
  const uint8_t *bytes = b->code->bytes;
  for (uint32_t bci = block->start; bci < block->end; bci += instruction_length(bytes, bci)) {
    effects->stored_locations |= clobbered_at(b, bci);
    if (opcode_flags(instruction_opcode(bytes, bci)) & OPCODE_WRITES &&
        instruction_local(bytes, bci) < b->local_count)
      effects->writes_local[instruction_local(bytes, bci)] = true;
  }
}

static void find_loop_effects(Builder *b) {
  const Regions *regions = &b->result->regions;
  b->effects = ARENA_NEW(b->arena, LoopEffects, regions->loops.count);
  for (uint32_t i = 0; i < regions->loops.count; i++)
    b->effects[i].writes_local = ARENA_NEW(b->arena, bool, b->local_count);
  for (uint32_t i = 0; i < regions->flow->reachable_count; i++) {
    const FlowBlock *block = regions->flow->order[i];
    const BlockRegion *region = &regions->blocks[block->index];
    if (region->loop && region->is_cold == regions->blocks[region->loop->header->index].is_cold)
      note_block_effects(b, block, &b->effects[region->loop->index]);
  }
  for (uint32_t i = 0; i < regions->loops.count; i++) {
    if (!regions->loops.items[i]->outer) continue;
    LoopEffects *outer = &b->effects[regions->loops.items[i]->outer->index];
    outer->stored_locations |= b->effects[i].stored_locations;
    for (uint32_t local = 0; local < b->local_count; local++)
      outer->writes_local[local] |= b->effects[i].writes_local[local];
  }
}

static const NaturalLoop *current_loop(const Builder *b) {
  return regions_loop_of(&b->result->regions, b->block);
}

/* The innermost of the current loops in which the inputs or the loaded memory can change. */
static const NaturalLoop *find_variation(const Builder *b, const Operation *operation) {
  const NaturalLoop *loop = kind_loads(operation->kind) ? current_loop(b) : NULL;
  while (loop && !(b->effects[loop->index].stored_locations >> operation->location & 1))
    loop = loop->outer;
  for (uint32_t i = 0; i < operation->input_count; i++) {
    const NaturalLoop *shared = loop_around_both(operation->inputs[i]->varies_in, current_loop(b));
    if (loop_depth(shared) > loop_depth(loop)) loop = shared;
  }
  return loop;
}

/* ---- Making operations ---- */

static Operation *new_operation(Builder *b, uint32_t kind, Type type, uint32_t input_count) {
  Operation *operation = ARENA_NEW(b->arena, Operation, 1);
  *operation = (Operation){.kind = (uint16_t)kind,
                           .bci = (uint16_t)b->bci,
                           .type = (uint8_t)type_on_stack(type),
                           .input_count = input_count,
                           .inputs = ARENA_NEW(b->arena, Operation *, input_count),
                           .block = b->block,
                           .varies_in = current_loop(b)};
  return operation;
}

static Operation *append(Builder *b, Operation *operation) {
  LIST_PUSH(b->arena, &b->result->all, operation);
  return operation;
}

static Operation **bucket_of(Builder *b, const Operation *operation) {
  uint32_t hash = operation->kind + 31U * (uint32_t)operation->key + 7U * operation->version;
  for (uint32_t i = 0; i < operation->input_count; i++)
    hash = 33 * hash + operation->inputs[i]->bci;
  return &b->buckets[hash % HASH_BUCKETS];
}

static bool are_equal(const Operation *a, const Operation *b) {
  return a->kind == b->kind && a->key == b->key && a->version == b->version && a->type == b->type &&
         a->input_count == b->input_count &&
         memcmp(a->inputs, b->inputs, a->input_count * sizeof(Operation *)) == 0;
}

/* An equal operation that has been done on every path to here, or NULL. */
static Operation *find_equal(Builder *b, const Operation *operation) {
  for (Operation *other = *bucket_of(b, operation); other; other = other->same_hash) {
    if (are_equal(other, operation) &&
        (other->is_constant || regions_dominates(&b->result->regions, other->block, b->block)))
      return other;
  }
  return NULL;
}

static void remember(Builder *b, Operation *operation) {
  Operation **bucket = bucket_of(b, operation);
  operation->same_hash = *bucket;
  *bucket = operation;
}

static Operation *literal(Builder *b, Type type, int64_t value) {
  Operation *operation = new_operation(b, OPERATION_CONSTANT, type, 0);
  operation->key = value;
  operation->is_constant = true;
  operation->varies_in = NULL;
  Operation *equal = find_equal(b, operation);
  if (!equal) remember(b, operation);
  return equal ?: operation;
}

/* A store is remembered as a load that has no type, with the stored value just past its inputs. */
static void remember_stored(Builder *b, const Operation *store) {
  Operation *load = ARENA_NEW(b->arena, Operation, 1);
  *load = *store;
  load->kind =
      kind_stores_element(store->kind) ? store->kind - OP_iastore + OP_iaload : store->kind - 1;
  load->type = TYPE_VOID;
  load->version = b->now.versions[store->location];
  load->input_count--;
  remember(b, load);
}

/* Adds an operation that has no effect, unless it repeats another. */
static Operation *append_pure(Builder *b, Operation *operation) {
  Operation *equal = find_equal(b, operation);
  if (equal) return equal;
  operation->varies_in = find_variation(b, operation);
  operation->is_constant = !kind_loads(operation->kind) ||
                           (operation->kind == OP_getstatic && operation->location == UNCHANGING);
  for (uint32_t i = 0; i < operation->input_count; i++)
    operation->is_constant &= operation->inputs[i]->is_constant;
  remember(b, operation);
  return append(b, operation);
}

static Operation *append_load(Builder *b, Operation *load) {
  load->location = location_at(b, b->bci);
  load->version = b->now.versions[load->location];
  Operation stored = *load;
  stored.type = TYPE_VOID;
  const Operation *store = find_equal(b, &stored);
  return store ? store->inputs[store->input_count] : append_pure(b, load);
}

/* ---- The locals and the stack ---- */

static void push_slot(Builder *b, Operation *operation) {
  if (b->now.depth < b->code->max_stack) b->now.stack[b->now.depth++] = operation;
}

static Operation *pop_slot(Builder *b) {
  return b->now.depth ? b->now.stack[--b->now.depth] : NULL;
}

static void push(Builder *b, Type type, Operation *operation) {
  for (uint32_t i = 0; i < type_slots(type); i++) push_slot(b, operation);
}

static Operation *known_or_new(Builder *b, Operation *operation, Type type) {
  return operation ?: new_operation(b, OPERATION_UNKNOWN, type, 0);
}

static Operation *pop(Builder *b, Type type) {
  if (type_slots(type) == 2) pop_slot(b);
  return known_or_new(b, pop_slot(b), type);
}

static Operation *read_local(Builder *b, uint32_t local, Type type) {
  if (local >= b->local_count) return known_or_new(b, NULL, type);
  return b->now.locals[local] = known_or_new(b, b->now.locals[local], type);
}

static void write_local(Builder *b, uint32_t local, Operation *operation) {
  if (local < b->local_count) b->now.locals[local] = operation;
}

static void shuffle(Builder *b, const OpcodeInfo *info) {
  Operation *popped[sizeof info->pops];
  for (uint32_t i = info->pop_count; i-- > 0;) popped[i] = pop_slot(b);
  for (uint32_t i = 0; i < info->push_count; i++) push_slot(b, popped[info->pushes[i] - '0']);
}

/* ---- Instructions ---- */

static Type type_of_slot(char letter) {
  return !letter                          ? TYPE_VOID
         : letter == 'A' || letter == 'R' ? TYPE_REFERENCE
                                          : type_from_letter(letter);
}

/* Fills `types`, and returns how many there are. */
static uint32_t list_operand_types(const Builder *b, Opcode opcode, uint8_t *types) {
  uint32_t count = 0;
  if (!(opcode_flags(opcode) & OPCODE_VARIES)) {
    for (const char *letter = opcode_table[opcode].pops; *letter; letter++)
      if (*letter != '_') types[count++] = (uint8_t)type_of_slot(*letter);
    return count;
  }
  uint32_t index = instruction_pool_index(b->code->bytes, b->bci);
  if (opcode == OP_multianewarray) {
    memset(types, TYPE_INT, count = b->code->bytes[b->bci + 3]);
  } else if (opcode_flags(opcode) & OPCODE_INVOKES) {
    const Signature *signature = signature_of(pool_member_descriptor(b->code->file, index));
    if (opcode != OP_invokestatic && opcode != OP_invokedynamic) types[count++] = TYPE_REFERENCE;
    memcpy(types + count, signature->parameters, signature->parameter_count);
    count += signature->parameter_count;
  } else {
    if (opcode == OP_getfield || opcode == OP_putfield) types[count++] = TYPE_REFERENCE;
    if (kind_stores(opcode)) types[count++] = (uint8_t)pool_value_type(b->code->file, index);
  }
  return count;
}

static Operation *pop_operation(Builder *b, Opcode opcode) {
  uint8_t types[UINT8_MAX + 1];
  uint32_t flags = opcode_flags(opcode);
  Type type = flags & OPCODE_VARIES ? bytecode_stack_effect(b->code, b->bci).pushed
                                    : type_of_slot(opcode_table[opcode].pushes[0]);
  Operation *operation = new_operation(b, opcode, type, list_operand_types(b, opcode, types));
  for (uint32_t i = operation->input_count; i-- > 0;) operation->inputs[i] = pop(b, types[i]);
  if (flags & OPCODE_POOL) operation->key = instruction_pool_index(b->code->bytes, b->bci);
  if (flags & OPCODE_INVOKES) operation->known = known_callee(b->code, b->bci);
  return operation;
}

static void note_callee(Builder *b, Operation *call) {
  const Method *callee = own_method(b->result->method->holder, b->code, b->bci);
  b->result->calls_itself |= callee == b->result->method;
  if (!callee || !(callee->access & (ACC_STATIC | ACC_PRIVATE | ACC_FINAL))) return;
  call->formula_steps = operations_formula_steps(callee);
  if (call->formula_steps) call->varies_in = find_variation(b, call);
}

static Operation *append_effect(Builder *b, Operation *operation) {
  operation->is_used = true;
  if (kind_stores(operation->kind)) {
    operation->location = location_at(b, b->bci);
    remember_stored(b, operation);
  } else if (operation_flags(operation) & OPCODE_INVOKES) {
    note_callee(b, operation);
  } else if (operation_is_conditional(operation)) { /* a loop is split on an invariant test */
    operation->varies_in = find_variation(b, operation);
    operation->is_constant = operation->inputs[0]->is_constant &&
                             operation->inputs[operation->input_count - 1]->is_constant;
  }
  return append(b, operation);
}

static void run_operation(Builder *b, Opcode opcode) {
  Operation *operation = pop_operation(b, opcode);
  Type type = operation->type;
  raise_versions(b, clobbered_at(b, b->bci));
  if (opcode == OP_checkcast) {
    append_pure(b, operation)->is_used = true;
    operation = operation->inputs[0];
  } else if (kind_loads(opcode)) {
    operation = append_load(b, operation);
  } else if (operation_is_arithmetic(operation) || opcode == OP_arraylength ||
             opcode == OP_instanceof) {
    operation = append_pure(b, operation);
  } else {
    append_effect(b, operation);
  }
  push(b, type, operation);
}

static void run_ldc(Builder *b) {
  const ClassFile *file = b->code->file;
  uint32_t index = instruction_pool_index(b->code->bytes, b->bci);
  Type type = pool_value_type(file, index);
  PoolTag tag = pool_tag(file, index);
  int64_t value = index;
  if (tag == CONSTANT_Integer || tag == CONSTANT_Float) value = (int32_t)pool_bits32(file, index);
  if (tag == CONSTANT_Long || tag == CONSTANT_Double) value = (int64_t)pool_bits64(file, index);
  push(b, type, literal(b, type, value));
}

static void run_iinc(Builder *b) {
  uint32_t local = instruction_local(b->code->bytes, b->bci);
  Operation *sum = new_operation(b, OP_iadd, TYPE_INT, 2);
  sum->inputs[0] = read_local(b, local, TYPE_INT);
  sum->inputs[1] = literal(b, TYPE_INT, instruction_increment(b->code->bytes, b->bci));
  write_local(b, local, append_pure(b, sum));
}

static void run_instruction(Builder *b) {
  const uint8_t *bytes = b->code->bytes;
  Opcode opcode = instruction_opcode(bytes, b->bci);
  const OpcodeInfo *info = &opcode_table[opcode];
  Type pushed = info->flags & OPCODE_SHUFFLES ? TYPE_VOID : type_of_slot(info->pushes[0]);
  if (opcode == OP_nop || opcode == OP_goto || opcode == OP_goto_w || opcode == OP_ret ||
      info->flags & OPCODE_JSR)
    return;
  if (opcode <= OP_sipush) {
    push(b, pushed, literal(b, pushed, instruction_constant(bytes, b->bci)));
  } else if (opcode <= OP_ldc2_w) {
    run_ldc(b);
  } else if (opcode == OP_iinc) {
    run_iinc(b);
  } else if (info->flags & OPCODE_READS) {
    push(b, pushed, read_local(b, instruction_local(bytes, b->bci), pushed));
  } else if (info->flags & OPCODE_WRITES) {
    write_local(b, instruction_local(bytes, b->bci), pop(b, type_of_slot(info->pops[0])));
  } else if (info->flags & OPCODE_SHUFFLES) {
    shuffle(b, info);
  } else {
    run_operation(b, opcode);
  }
}

/* ---- Blocks ---- */

/* Slots number the locals, and then the stack. */
static Operation **slot_in(const Builder *b, const BlockEnd *end, uint32_t slot) {
  return slot < b->local_count ? &end->locals[slot] : &end->stack[slot - b->local_count];
}

static Operation *value_at_end(const Builder *b, const FlowBlock *block, uint32_t slot) {
  const BlockEnd *end = &b->ends[block->index];
  return slot < b->local_count + end->depth ? *slot_in(b, end, slot) : NULL;
}

/* Its inputs are in the order of the predecessors. Those along back edges are filled in later. */
static Operation *append_phi(Builder *b, uint32_t slot, const Operation *like) {
  const FlowBlock *block = b->block;
  Operation *phi =
      new_operation(b, OPERATION_PHI, like ? like->type : TYPE_INT, block->predecessor_count);
  phi->key = slot;
  for (uint32_t i = 0; i < block->predecessor_count; i++) {
    if (regions_inherits(&b->result->regions, block->predecessors[i], block))
      phi->inputs[i] = value_at_end(b, block->predecessors[i], slot);
  }
  return append(b, phi);
}

static void merge_from(Builder *b, const FlowBlock *from) {
  const BlockEnd *end = &b->ends[from->index];
  for (uint32_t slot = 0; slot < b->local_count + b->now.depth; slot++) {
    Operation **value = slot_in(b, &b->now, slot);
    Operation *other = value_at_end(b, from, slot);
    if (*value == other || !*value || (*value)->block == b->block) continue;
    *value = other ? append_phi(b, slot, other) : NULL;
  }
  uint64_t differing = 0;
  for (uint32_t i = 0; i < LOCATION_COUNT; i++)
    differing |= (uint64_t)(end->versions[i] != b->now.versions[i]) << i;
  raise_versions(b, differing);
}

static void copy_end(const Builder *b, BlockEnd *to, const BlockEnd *from) {
  to->depth = from->depth <= MAX_SAVED_DEPTH ? from->depth : 0;
  memcpy(to->locals, from->locals, b->local_count * sizeof(Operation *));
  memcpy(to->stack, from->stack, to->depth * sizeof(Operation *));
  memcpy(to->versions, from->versions, sizeof to->versions);
}

static void define_parameters(Builder *b) {
  const Method *method = b->result->method;
  const Signature *signature = method_signature(method);
  uint32_t first = !method_is_static(method);
  for (uint32_t i = 0, local = 0; i < first + signature->parameter_count; i++) {
    Type type = i < first ? TYPE_REFERENCE : signature->parameters[i - first];
    Operation *parameter = new_operation(b, OPERATION_PARAMETER, type, 0);
    parameter->key = i;
    parameter->varies_in = NULL;
    LIST_PUSH(b->arena, &b->result->parameters, parameter);
    write_local(b, local, parameter);
    local += type_slots(type);
  }
}

static void inherit(Builder *b) {
  bool is_first = true;
  for (uint32_t i = 0; i < b->block->predecessor_count; i++) {
    const FlowBlock *from = b->block->predecessors[i];
    if (!regions_inherits(&b->result->regions, from, b->block)) continue;
    if (is_first) copy_end(b, &b->now, &b->ends[from->index]);
    if (!is_first) merge_from(b, from);
    is_first = false;
  }
  if (!is_first) return;
  memset(b->now.locals, 0, b->local_count * sizeof(Operation *));
  b->now.depth = 0;
  raise_versions(b, ALL_LOCATIONS);
  if (b->block->index == 0) define_parameters(b);
}

static void enter_loop(Builder *b, const LoopEffects *effects) {
  raise_versions(b, effects->stored_locations);
  for (uint32_t local = 0; local < b->local_count; local++) {
    if (effects->writes_local[local])
      b->now.locals[local] = append_phi(b, local, b->now.locals[local]);
  }
}

static void run_block(Builder *b, const FlowBlock *block) {
  b->block = block;
  b->bci = block->start;
  b->result->block_starts[block->rank] = b->result->all.count;
  inherit(b);
  const NaturalLoop *loop = current_loop(b);
  if (loop && loop->header == block) enter_loop(b, &b->effects[loop->index]);
  for (; b->bci < block->end; b->bci += instruction_length(b->code->bytes, b->bci))
    run_instruction(b);
  BlockEnd *end = &b->ends[block->index];
  end->locals = ARENA_NEW(b->arena, Operation *, b->local_count);
  end->stack = ARENA_NEW(b->arena, Operation *, MIN(b->now.depth, MAX_SAVED_DEPTH));
  copy_end(b, end, &b->now);
}

static void close_loop(const Builder *b, const FlowBlock *header) {
  FOR_EACH_OPERATION(phi, b->result, header) {
    for (uint32_t i = 0; phi->kind == OPERATION_PHI && i < header->predecessor_count; i++) {
      if (header->predecessors[i]->rank >= header->rank)
        phi->inputs[i] = value_at_end(b, header->predecessors[i], (uint32_t)phi->key);
    }
  }
}

static void mark_used(const Builder *b) {
  LIST(Operation *) waiting = {0};
  for (uint32_t i = 0; i < b->result->all.count; i++)
    if (b->result->all.items[i]->is_used) LIST_PUSH(b->arena, &waiting, b->result->all.items[i]);
  while (waiting.count > 0) {
    const Operation *user = waiting.items[--waiting.count];
    for (uint32_t i = 0; i < user->input_count; i++) {
      Operation *input = user->inputs[i];
      if (!input) continue;
      if (user->kind == OPERATION_PHI && input->type == TYPE_REFERENCE &&
          (!input->merge || operation_is_loop_phi(b->result, user)))
        input->merge = user;
      if (!input->is_used) LIST_PUSH(b->arena, &waiting, input);
      input->is_used = true;
    }
  }
}

Operations operations_build(Arena *arena, const Method *method, const Flow *flow) {
  Operations result = {.method = method,
                       .regions = regions_find(arena, flow),
                       .block_starts = ARENA_NEW(arena, uint32_t, flow->reachable_count + 1)};
  Builder b = {.result = &result,
               .arena = arena,
               .code = &flow->code,
               .local_count = MIN(flow->code.max_locals, MAX_SAVED_LOCALS / flow->block_count),
               .ends = ARENA_NEW(arena, BlockEnd, flow->block_count),
               .location_count = UNCHANGING + 1};
  b.now.locals = ARENA_NEW(arena, Operation *, b.local_count);
  b.now.stack = ARENA_NEW(arena, Operation *, flow->code.max_stack);
  find_loop_effects(&b);
  for (uint32_t i = 0; i < flow->reachable_count; i++) run_block(&b, flow->order[i]);
  result.block_starts[flow->reachable_count] = result.all.count;
  for (uint32_t i = 0; i < result.regions.loops.count; i++)
    close_loop(&b, result.regions.loops.items[i]->header);
  mark_used(&b);
  return result;
}
