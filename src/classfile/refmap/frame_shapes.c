/* Finds the frame's shape before each instruction, for the collector's reference maps: the stack's
 * depth, and which slots hold references. It is an abstract interpretation in which a slot is a
 * reference, the return address of a `jsr` subroutine, or something else.
 *
 * In verified code every path brings a `ret` an address of the same subroutine. So return addresses
 * are followed only along the first path that reaches a block, and never merged. */
#include "classfile/refmap/frame_shapes.h"

#include "classfile/refmap/worklist.h"

/* Records that a slot of the frame was given a subroutine's return address. Other stores go
 * unrecorded, as verified code does not use an address that it has overwritten. */
typedef struct AddressBinding {
  const struct AddressBinding *older;
  uint32_t slot;
  uint32_t subroutine;
} AddressBinding;

typedef struct State {
  bool is_reached;
  StackShape stack;
  SlotSet held;      /* the locals that hold references */
  SlotSet addresses; /* the stack's slots that hold return addresses */
  const AddressBinding *bindings;
} State;

/* What is known of the returns from one subroutine. */
typedef struct Return {
  const AddressBinding *at_entry; /* the bindings of its first caller */
  State state; /* at its `ret`s, with only the bindings that callers must adopt */
} Return;

typedef struct Analysis {
  Arena *arena;
  const Flow *flow;
  const Bytecode *code;
  ClassFileError *error;
  FrameShapes *result;
  Worklist work;                 /* of blocks, by their rank in reverse postorder */
  State *starts;                 /* by block index */
  const AddressBinding **at_jsr; /* by block index */
  State *caught;                 /* by handler group: the state that its handlers start with */
  LIST(Return) returns;          /* by subroutine */
  State state;
  uint32_t bci;
} Analysis;

static bool fail(const Analysis *a, const char *cause) {
  return flow_fail(a->code, a->bci, a->error, cause);
}

/* ---- Instructions ---- */

static void bind_address(Analysis *a, State *state, uint32_t slot, uint32_t subroutine) {
  AddressBinding *binding = ARENA_NEW(a->arena, AddressBinding, 1);
  *binding = (AddressBinding){state->bindings, slot, subroutine};
  state->bindings = binding;
}

static uint32_t address_in(Analysis *a, uint32_t slot) {
  for (const AddressBinding *binding = a->state.bindings; binding; binding = binding->older) {
    a->work.steps++;
    if (binding->slot == slot) return binding->subroutine;
  }
  return NO_SUBROUTINE;
}

/* A slot's content: one of these, or the subroutine whose return address it is. */
enum { OTHER = NO_SUBROUTINE, REFERENCE };

/* `below_top` is 0 for the top of the stack. */
static uint32_t peek(Analysis *a, uint32_t below_top) {
  uint32_t slot = a->state.stack.depth - 1 - below_top;
  if (slot_set_has(a->state.stack.references, slot)) return REFERENCE;
  return slot_set_has(a->state.addresses, slot) ? address_in(a, a->code->max_locals + slot) : OTHER;
}

static bool pop(Analysis *a, uint32_t count) {
  State *state = &a->state;
  if (count > state->stack.depth) return fail(a, "Operand stack underflow");
  while (count-- > 0) {
    uint32_t slot = --state->stack.depth;
    state->stack.references = slot_set_put(a->arena, state->stack.references, slot, false);
    state->addresses = slot_set_put(a->arena, state->addresses, slot, false);
  }
  return true;
}

static bool push(Analysis *a, uint32_t content) {
  State *state = &a->state;
  if (state->stack.depth == a->code->max_stack) return fail(a, "Operand stack overflow");
  uint32_t slot = state->stack.depth++;
  if (content == REFERENCE) {
    state->stack.references = slot_set_put(a->arena, state->stack.references, slot, true);
  } else if (content != OTHER) {
    state->addresses = slot_set_put(a->arena, state->addresses, slot, true);
    bind_address(a, state, a->code->max_locals + slot, content);
  }
  return true;
}

static bool push_value(Analysis *a, Type type) {
  if (type == TYPE_VOID) return true;
  return push(a, type == TYPE_REFERENCE ? REFERENCE : OTHER) &&
         (type_slots(type) == 1 || push(a, OTHER));
}

static bool shuffle(Analysis *a, const OpcodeInfo *info) { /* pop, dup or swap */
  uint32_t popped[sizeof info->pops] = {0};
  for (uint32_t i = 0; i < MIN(info->pop_count, a->state.stack.depth); i++)
    popped[info->pop_count - 1 - i] = peek(a, i);
  if (!pop(a, info->pop_count)) return false;
  for (const char *digit = info->pushes; *digit; digit++) /* each numbers a popped slot */
    if (!push(a, popped[*digit - '0'])) return false;
  return true;
}

static bool step_by_operands(Analysis *a, Opcode opcode) {
  if (!pool_suits_opcode(a->code->file, instruction_pool_index(a->code->bytes, a->bci), opcode))
    return fail(a, "Illegal type at constant pool entry");
  StackEffect effect = bytecode_stack_effect(a->code, a->bci);
  return pop(a, effect.pop_count) && push_value(a, effect.pushed);
}

static void store_local(Analysis *a, const OpcodeInfo *info) {
  uint32_t local = instruction_local(a->code->bytes, a->bci);
  uint32_t content = info->pops[0] == 'A' && a->state.stack.depth > 0 ? peek(a, 0) : OTHER;
  if (content < OTHER) bind_address(a, &a->state, local, content);
  for (uint32_t i = 0; i < info->pop_count; i++)
    a->state.held = slot_set_put(a->arena, a->state.held, local + i, content == REFERENCE);
}

static bool step(Analysis *a, Opcode opcode) {
  const OpcodeInfo *info = &opcode_table[opcode];
  if (info->flags & OPCODE_SHUFFLES) return shuffle(a, info);
  if (info->flags & OPCODE_VARIES) return step_by_operands(a, opcode); /* a call, for example */
  if (info->flags & OPCODE_JSR) return true;                           /* see call() */
  if (info->flags & OPCODE_WRITES) store_local(a, info);
  if (!pop(a, info->pop_count)) return false;
  for (const char *letter = info->pushes; *letter; letter++) /* one a slot; A is a reference */
    if (!push(a, *letter == 'A' ? REFERENCE : OTHER)) return false;
  return true;
}

/* ---- Edges ---- */

/* Intersects `*set` with `other`, and returns whether it changed. */
static bool intersect(const Analysis *a, SlotSet *set, SlotSet other) {
  SlotSet before = *set;
  *set = slot_set_intersection(a->arena, before, other);
  return !slot_set_is_same(before, *set);
}

static bool merge(Analysis *a, State *into, const State *from, bool *has_changed) {
  a->work.steps++;
  *has_changed = !into->is_reached;
  if (*has_changed) *into = *from;
  if (into->stack.depth != from->stack.depth) return fail(a, "Inconsistent stack height");
  *has_changed |= intersect(a, &into->stack.references, from->stack.references);
  *has_changed |= intersect(a, &into->held, from->held);
  return true;
}

static bool reach(Analysis *a, const FlowBlock *block, const State *state) {
  bool has_changed;
  if (!merge(a, &a->starts[block->index], state, &has_changed)) return false;
  if (has_changed) worklist_add(&a->work, block->rank);
  return true;
}

/* `held` is the locals that hold references before every instruction of the block. */
static bool reach_handlers(Analysis *a, const FlowBlock *block, SlotSet held) {
  State caught = {.is_reached = true,
                  .stack = {.references = {1, NULL}, .depth = 1},
                  .held = held,
                  .bindings = a->starts[block->index].bindings};
  for (const HandlerGroup *group = block->handler_group; group; group = group->outer) {
    bool has_changed;
    merge(a, &a->caught[group->index], &caught, &has_changed);
    if (!has_changed) break;
    if (a->code->max_stack == 0) return fail(a, "Operand stack overflow");
    for (uint32_t i = 0; i < group->handlers.count; i++)
      if (!reach(a, flow_handler_block(a->flow, group->handlers.items[i]), &caught)) return false;
  }
  return true;
}

/* ---- Subroutines ---- */

/* Copies the bindings from `newest` back to `end`, of subroutines below `limit`, onto `base`. */
static const AddressBinding *rebase(Analysis *a, const AddressBinding *newest,
                                    const AddressBinding *end, uint32_t limit,
                                    const AddressBinding *base) {
  const AddressBinding *result = base;
  const AddressBinding **link = &result;
  for (const AddressBinding *binding = newest; binding && binding != end;
       binding = binding->older) {
    a->work.steps++;
    if (binding->subroutine >= limit) continue;
    AddressBinding *copy = ARENA_NEW(a->arena, AddressBinding, 1);
    *copy = (AddressBinding){base, binding->slot, binding->subroutine};
    *link = copy;
    link = &copy->older;
  }
  return result;
}

/* Continues after a caller's `jsr`. The stack is the one that the subroutine left, and the return
 * addresses in locals are the caller's. */
static bool resume(Analysis *a, const FlowBlock *caller, uint32_t subroutine) {
  if (caller->successor_count < 2) return fail(a, "Control flow falls through code end");
  State state = a->returns.items[subroutine].state;
  state.bindings = rebase(a, state.bindings, NULL, subroutine, a->at_jsr[caller->index]);
  return reach(a, caller->successors[1], &state) && worklist_check(&a->work, a->code, a->error);
}

static bool call(Analysis *a, const FlowBlock *caller) {
  const FlowBlock *entry = caller->successors[0]; /* [1] is what follows the jsr */
  uint16_t *subroutine = &a->result->blocks[entry->index].enters;
  if (*subroutine == NO_SUBROUTINE) {
    *subroutine = (uint16_t)a->returns.count;
    LIST_PUSH(a->arena, &a->result->subroutines, (Subroutine){.entry = entry});
    LIST_PUSH(a->arena, &a->returns, (Return){.at_entry = a->state.bindings});
  }
  if (!a->result->blocks[caller->index].is_reached) {
    LIST_PUSH(a->arena, &a->result->subroutines.items[*subroutine].callers, caller);
    a->at_jsr[caller->index] = a->state.bindings;
  }
  if (!push(a, *subroutine) || !reach(a, entry, &a->state)) return false;
  return !a->returns.items[*subroutine].state.is_reached || resume(a, caller, *subroutine);
}

static bool return_to_callers(Analysis *a, const FlowBlock *block) {
  uint32_t subroutine = address_in(a, instruction_local(a->code->bytes, a->bci));
  if (subroutine == NO_SUBROUTINE) return fail(a, "Local variable holds no return address");
  a->result->blocks[block->index].returns_from = (uint16_t)subroutine;

  /* Of the return addresses that the subroutine has moved, only those of the subroutines around it
   * are of any more use. Those were found before it, and so have lower indices. */
  Return *exit = &a->returns.items[subroutine];
  a->state.bindings = rebase(a, a->state.bindings, exit->at_entry, subroutine, NULL);
  bool has_changed;
  if (!merge(a, &exit->state, &a->state, &has_changed)) return false;
  const Subroutine *called = &a->result->subroutines.items[subroutine];
  for (uint32_t i = 0; has_changed && i < called->callers.count; i++)
    if (!resume(a, called->callers.items[i], subroutine)) return false;
  return true;
}

/* ---- Blocks ---- */

static bool leave_block(Analysis *a, const FlowBlock *block) {
  Opcode opcode = flow_last_opcode(a->flow, block);
  if (opcode == OP_ret) return return_to_callers(a, block);
  if (opcode_flags(opcode) & OPCODE_JSR) return call(a, block);
  if (block->end == a->code->length && !(opcode_flags(opcode) & OPCODE_ENDS_FLOW))
    return fail(a, "Control flow falls through code end");
  for (uint32_t i = 0; i < block->successor_count; i++)
    if (!reach(a, block->successors[i], &a->state)) return false;
  return true;
}

static bool run_block(Analysis *a, const FlowBlock *block) {
  const uint8_t *bytes = a->code->bytes;
  a->state = a->starts[block->index];
  a->bci = block->start;
  SlotSet always_held = a->state.held;
  for (;; a->bci += instruction_length(bytes, a->bci)) {
    a->work.steps++;
    a->result->before[a->bci] = a->state.stack;
    a->result->held[a->bci] = a->state.held;
    if (block->handler_group) intersect(a, &always_held, a->state.held);
    if (!step(a, instruction_opcode(bytes, a->bci))) return false;
    if (a->work.is_limited && !worklist_check(&a->work, a->code, a->error)) return false;
    if (a->bci == block->last)
      return reach_handlers(a, block, always_held) && leave_block(a, block);
  }
}

static SlotSet reference_parameters(Arena *arena, const Bytecode *code) {
  const Signature *signature = signature_of(member_descriptor(code->file, code->method));
  uint32_t local = !(member_access(code->file, code->method) & ACC_STATIC);
  SlotSet held = {local, NULL};
  for (uint32_t i = 0; i < signature->parameter_count; i++) {
    held = slot_set_put(arena, held, local, signature->parameters[i] == TYPE_REFERENCE);
    local += type_slots(signature->parameters[i]);
  }
  return held;
}

FrameShapes *frame_shapes_build(Arena *arena, const Flow *flow, ClassFileError *error) {
  FrameShapes *shapes = ARENA_NEW(arena, FrameShapes, 1);
  shapes->blocks = ARENA_NEW(arena, BlockShape, flow->block_count);
  shapes->before = ARENA_NEW(arena, StackShape, flow->code.length);
  shapes->held = ARENA_NEW(arena, SlotSet, flow->code.length);
  for (uint32_t i = 0; i < flow->block_count; i++)
    shapes->blocks[i] = (BlockShape){false, NO_SUBROUTINE, NO_SUBROUTINE};
  Analysis a = {arena,
                flow,
                &flow->code,
                error,
                shapes,
                .work = worklist_new(arena, flow, flow->reachable_count),
                .starts = ARENA_NEW(arena, State, flow->block_count),
                .at_jsr = ARENA_NEW(arena, const AddressBinding *, flow->block_count),
                .caught = ARENA_NEW(arena, State, flow->handler_group_count)};
  reach(&a, flow->blocks,
        &(State){.is_reached = true, .held = reference_parameters(arena, &flow->code)});
  for (uint32_t rank; worklist_take(&a.work, &rank);) {
    if (!run_block(&a, flow->order[rank])) return NULL;
    shapes->blocks[flow->order[rank]->index].is_reached = true;
  }
  return worklist_check(&a.work, a.code, error) ? shapes : NULL;
}
