/* The back end's code for parameters, calls, returns and caught exceptions. */
#include "jit/backend/generator.h"
#include "jit/baseline/baseline.h"
#include "jit/code/dispatch.h"
#include "jit/emit/counting.h"

/* A value that arrives in memory stays there, and that place is its spill slot. */
void emit_incoming(Generator *g, Node *node) {
  Variable *v = variable(g, node);
  if (node->op == IR_OSR_VALUE) {
    v->spill_offset = node->index == OSR_LOCK /* a slot of the baseline frame that OSR replaces */
                          ? BASELINE_LOCK_OFFSET
                          : (int32_t)baseline_slot_offset(g->graph->method, node->index);
    return;
  }
  Operand place = convention_incoming(&g->parameters, node->type);
  if (place.kind == OPERAND_REG) {
    g->result = place.reg;
  } else {
    v->spill_offset = place.address.offset;
  }
}

static void pass_arguments(Generator *g, Node *node, const Operand *places, RegSet preserved) {
  preserved &= ~vector_regs(g); /* C code preserves at most a part of such a register */
  store_for_call(g, preserved);
  Move *moves = ARENA_NEW(g->arena, Move, node->input_count);
  for (uint32_t i = 0; i < node->input_count; i++)
    moves[i] = (Move){node->inputs[i]->type, places[i], locate(g, node->inputs[i])};
  emit_parallel_moves(g, moves, node->input_count, ~preserved);
  clobber_for_call(g, preserved);
  if (node->type != TYPE_VECTOR) leave_vectors(g);
}

static void finish_call(Generator *g, Node *node) {
  SiteRequest request = {.action = ACTION_CALL, .state = node->state, .detail = node->type};
  if (node->next->op == IR_IF_THROWN) { /* a handler in this code may catch its exception */
    request.action = ACTION_CATCHING_CALL;
    request.handler = plan_of(g, node->block->successors.items[1])->label;
  }
  add_site(g, request);
  if (node->type != TYPE_VOID) g->result = convention_result(node->type);
}

/* Probes the class's hash table of interface methods once, and leaves a miss to the stub. */
static void select_from_interface(Masm *m, const Method *method) {
  Reg table = target.temps[2];
  size_t entry = offsetof(SelectorTable, front) +
                 selector_front_index(meta_ref(method)) * sizeof(SelectorEntry);
  Label miss = masm_label(m);
  Label found = masm_label(m);
  masm_load_unsigned(m, table, at(RECEIVER, offsetof(Object, shape)));
  masm_load_unsigned(m, table, at(table, offsetof(Class, selectors)));
  masm_branch(m, IF_EQUAL, TYPE_INT, in_reg(table), constant(0), miss);
  masm_branch(m, IF_NOT_EQUAL, TYPE_INT,
              in_memory(at(table, (int64_t)(entry + offsetof(SelectorEntry, selector)))),
              meta_constant(method), miss);
  masm_fence(m, FENCE_ACQUIRE);
  masm_load_unsigned(m, METHOD, at(table, (int64_t)(entry + offsetof(SelectorEntry, method))));
  masm_move(m, TYPE_WORD, table, in_memory(at(METHOD, offsetof(Method, entry))));
  masm_bind(m, found);
  masm_call(m, in_reg(table));

  masm_bind_cold(m, miss);
  masm_move(m, TYPE_WORD, METHOD, meta_constant(method));
  masm_move(m, TYPE_WORD, table, meta_constant(stubs.dispatch_interface));
  masm_jump(m, found);
  masm_end_cold(m);
}

static void call_method(Masm *m, const Method *method, Dispatch dispatch) {
  if (dispatch == DISPATCH_DIRECT) {
    masm_move(m, TYPE_WORD, METHOD, meta_constant(method));
  } else if (method->vtable_index != NO_VTABLE_INDEX) {
    masm_load_unsigned(m, METHOD, at(RECEIVER, offsetof(Object, shape)));
    masm_load_unsigned(m, METHOD,
                       at(METHOD, (int64_t)(offsetof(Class, vtable) +
                                            (uint32_t)method->vtable_index * sizeof(MetaRef))));
  } else {
    select_from_interface(m, method);
    return;
  }
  masm_call(m, in_memory(at(METHOD, offsetof(Method, entry))));
}

void emit_java_call(Generator *g, Node *node) {
  Operand places[MAX_ARGUMENTS];
  ArgumentCursor cursor = {0};
  for (uint32_t i = 0; i < node->input_count; i++)
    places[i] = convention_outgoing(&cursor, node->inputs[i]->type);
  g->outgoing_bytes = MAX(g->outgoing_bytes, cursor.stack_count * WORD_BYTES);
  pass_arguments(g, node, places, 0);
  const CallChain *entered = node->state->site_counts.entered;
  /* In a counting run, the inlined methods around the call may need their counters selected. */
  if (entered) emit_call_context(g, &node->state->site_counts);
  call_method(masm_of(g), node->call.method, node->call.dispatch);
  finish_call(g, node);
  if (entered) emit_leave_chain(masm_of(g), entered);
}

/* Only the bits of its own type can be trusted in what C returns. */
static void take_c_result(Generator *g, Type type, Reg from) {
  if (type == TYPE_VOID) return;
  g->result = convention_result(type == TYPE_VECTOR ? TYPE_DOUBLE : type);
  if (type == TYPE_INT) {
    masm_convert(masm_of(g), TYPE_INT, g->result, TYPE_LONG, from);
  } else {
    emit_move(masm_of(g), (Move){type, in_reg(g->result), in_reg(from)});
  }
}

void emit_runtime_call(Generator *g, Node *node) {
  Operand places[COUNT_OF(target.c_arguments)];
  for (uint32_t i = 0; i < node->input_count; i++) places[i] = in_reg(target.c_arguments[i + 1]);
  pass_arguments(g, node, places, 0);
  masm_call(masm_of(g), meta_constant(stubs.runtime[node->runtime_call]));
  finish_call(g, node);
  take_c_result(g, node->type, target.temps[0]);
}

void emit_leaf_call(Generator *g, Node *node) { /* of a C function that cannot collect or throw */
  Type types[MAX_ARGUMENTS];
  Operand places[MAX_ARGUMENTS];
  for (uint32_t i = 0; i < node->input_count; i++) /* a few vectors are passed as doubles are */
    types[i] = node->inputs[i]->type == TYPE_VECTOR ? TYPE_DOUBLE : node->inputs[i]->type;
  uint32_t stack_bytes = target_c_locations(types, node->input_count, places);
  g->outgoing_bytes = MAX(g->outgoing_bytes, stack_bytes);
  pass_arguments(g, node, places, target.c_preserved & ~reg_bit(METHOD));
  masm_finish_c_arguments(masm_of(g), types, node->input_count);
  masm_move(masm_of(g), TYPE_WORD, METHOD, constant((int64_t)node->leaf.function));
  masm_call(masm_of(g), in_reg(METHOD));
  take_c_result(g, node->type,
                needs_float_reg(node->type) ? target.c_float_result : target.c_result);
}

void emit_return(Generator *g, Node *node) {
  Masm *m = masm_of(g);
  Node *result = node->input_count ? node->inputs[0] : NULL;
  if (result) masm_move(m, result->type, convention_result(result->type), locate(g, result));
  leave_vectors(g);
  if (g->has_frame) masm_leave(m);
  masm_return(m);
}

void emit_catch(Generator *g) {
  masm_move(masm_of(g), TYPE_REFERENCE, take_fresh_result(g), in_memory(THREAD_FIELD(exception)));
  masm_store(masm_of(g), TYPE_REFERENCE, THREAD_FIELD(exception), constant(0));
}
