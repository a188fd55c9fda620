/* The builder's way through a method: its entry, then its regions in order. */
#include "jit/opt/builder.h"

#include "jit/opt/passes.h"
#include "jit/tiering.h"

#include <string.h>

/* Beyond this many paths, it is better to join them than to copy an instruction for each. */
enum { MAX_SPLIT_PATHS = 8 };
enum { MAX_NODES = 100000 };
/* Calls of a smaller method are not counted where it is inlined. */
enum { MIN_COUNTED_BYTES = 16 };

static void build_array_length(Builder *b) {
  Node *array = pop(b);
  check_not_null(b, array);
  push(b, put_length_of(&b->at, array));
}

static void build_instruction(Builder *b, uint32_t bci) {
  Scope *s = b->scope;
  s->previous_bci = s->bci;
  s->bci = bci;
  s->depth_before = s->depth;
  s->state_before = NULL;
  Opcode opcode = instruction_opcode(s->bytes, bci);
  switch (opcode) {
  case OP_nop: break;
  case OP_aconst_null ... OP_sipush: build_constant(b, opcode); break;
  case OP_ldc ... OP_ldc2_w: build_ldc(b); break;
  case OP_iload ... OP_aload_3:
  case OP_istore ... OP_astore_3:
  case OP_iinc: build_local(b, opcode); break;
  case OP_iaload ... OP_saload:
  case OP_iastore ... OP_sastore: build_element(b, opcode); break;
  case OP_pop ... OP_swap: build_shuffle(b, opcode); break;
  case OP_iadd ... OP_lxor: build_arithmetic(b, opcode); break;
  case OP_i2l ... OP_dcmpg: build_conversion(b, opcode); break;
  case OP_ifeq ... OP_if_acmpne:
  case OP_ifnull ... OP_ifnonnull: build_if(b, opcode); break;
  case OP_goto:
  case OP_goto_w: follow_edge(b, 0); break;
  case OP_tableswitch ... OP_lookupswitch: build_switch(b); break;
  case OP_ireturn ... OP_return: build_return(b); break;
  case OP_getstatic ... OP_putfield: build_field(b, opcode); break;
  case OP_invokevirtual ... OP_invokedynamic: build_invoke(b, opcode); break;
  case OP_new: build_new(b); break;
  case OP_newarray ... OP_anewarray: build_new_array(b, opcode); break;
  case OP_multianewarray: build_new_multi(b); break;
  case OP_arraylength: build_array_length(b); break;
  case OP_athrow: build_throw(b); break;
  case OP_checkcast ... OP_instanceof: build_type_test(b, opcode); break;
  case OP_monitorenter ... OP_monitorexit: build_monitor(b, opcode); break;
  default: UNREACHABLE("opcode %u in %s", opcode, method_full_name(s->method).text);
  }
}

/* ---- Edges ---- */

/* Only the quick mode counts. */
static void put_tick(Builder *b, Sampling sampling, uint32_t *counter, RuntimeCall notify,
                     FrameState *state) {
  Node *tick = put_with_state(b, IR_TICK, NULL, state);
  tick->tick.counter = counter;
  tick->tick.sampling = sampling;
  tick->tick.runtime_call = (uint8_t)notify;
}

static bool counts(const Builder *b, Sampling sampling) {
  return sampling.is_on && b->compilation->mode == MODE_QUICK;
}

void go_to(Builder *b, Scope *scope, const SurveyBlock *to) {
  if (is_reached(b)) {
    Join *join = &scope->joins[outline_step(scope->outline, scope->region, to)->rank];
    if (join->header && counts(b, sampling_of_back_edges())) {
      put_tick(b, sampling_of_back_edges(), &tiering_quick_counts(b->graph->method)->back_edges,
               CALL_tiering_on_back_edge,
               capture_state(b, scope, RESUME_AT, to->flow->start, scope->depth));
    }
    size_t size_bytes = (scope->local_count + scope->depth) * sizeof(Node *);
    Node **slots = memcpy(arena_alloc(b->graph->arena, size_bytes), scope->slots, size_bytes);
    LIST_PUSH(b->graph->arena, &join->arrivals, (Path){b->at.block, slots, NULL, scope->depth});
  }
  b->at.block = NULL;
}

void follow_edge(Builder *b, uint32_t successor) {
  Scope *s = b->scope;
  const FlowBlock *from = s->region->block->flow, *to = from->successors[successor];
  owe_edge(b, from->last, to->start);
  go_to(b, s, &s->survey->blocks[to->index]);
}

/* Whether the instruction takes one value and leaves the block. Such a one is built for each path
 * that leads to it, so that a boolean that was computed by branching is never made. */
static bool splits_paths(const Scope *s, uint32_t bci, const Paths *paths) {
  Opcode opcode = s->bytes[bci];
  bool tests =
      (opcode >= OP_ifeq && opcode <= OP_ifle) || opcode == OP_ifnull || opcode == OP_ifnonnull;
  bool returns = opcode >= OP_ireturn && opcode <= OP_areturn && !s->lock;
  return (tests || returns) && paths->count > 1 && paths->count <= MAX_SPLIT_PATHS;
}

void finish_with(Builder *b, Paths *results, Type type) {
  Scope *s = b->scope;
  uint32_t next = s->bci + instruction_length(s->bytes, s->bci), depth = s->depth;
  if (type == TYPE_VOID || next == s->region->block->flow->end || !splits_paths(s, next, results)) {
    Node *value = merge_values(b, results, type);
    if (type != TYPE_VOID) push(b, value);
    return;
  }
  for (uint32_t i = 0; i < results->count; i++) {
    b->at.block = results->items[i].block;
    s->depth = depth;
    push(b, results->items[i].value);
    build_instruction(b, next);
  }
  b->at.block = NULL;
}

/* ---- Regions ---- */

static void build_block(Builder *b) {
  Scope *s = b->scope;
  const FlowBlock *block = s->region->block->flow;
  for (uint32_t bci = block->start; bci < block->end && is_reached(b);
       bci += instruction_length(s->bytes, bci)) {
    build_instruction(b, bci);
  }
  if (is_reached(b)) follow_edge(b, 0);
}

static void build_region(Builder *b, Join *join) {
  const SurveyBlock *block = b->scope->region->block;
  Paths arrivals = join->arrivals;
  join->arrivals = (Paths){0};
  if (!block->is_header && splits_paths(b->scope, block->flow->start, &arrivals)) {
    for (uint32_t i = 0; i < arrivals.count; i++) {
      merge_frames(b, &(Paths){&arrivals.items[i], 1, 1});
      build_block(b);
    }
    return;
  }
  merge_frames(b, &arrivals);
  if (block->is_header) begin_loop(b, join);
  build_block(b);
}

/* From the cursor, with the frame as the scope has it. */
static void build_regions(Builder *b) {
  Scope *s = b->scope;
  uint32_t count = s->outline->order.count;
  s->joins = ARENA_NEW(b->graph->arena, Join, count);
  go_to(b, s, s->outline->order.items[0]->block);
  for (uint32_t rank = 0; rank < count && !b->compilation->bailout; rank++) {
    s->region = s->outline->order.items[rank];
    if (s->joins[rank].arrivals.count > 0) build_region(b, &s->joins[rank]);
    if (b->graph->node_count > MAX_NODES) b->compilation->bailout = BAILOUT_TOO_LARGE;
    compilation_yield(b->compilation);
  }
  for (uint32_t rank = 0; rank < count; rank++) {
    if (s->joins[rank].header) close_loop(b, &s->joins[rank]);
  }
  b->compilation->bytecode_bytes += s->survey->reached_bytes;
}

/* ---- Entering methods ---- */

static Scope new_scope(Builder *b, Survey *survey) {
  const Bytecode *code = survey->code;
  return (Scope){.caller = b->scope,
                 .method = survey->method,
                 .chain = chain_of_call(b, survey->method),
                 .survey = survey,
                 .bytes = code->bytes,
                 .outline = &survey->outline,
                 .slots = ARENA_NEW(b->graph->arena, Node *, code->max_locals + code->max_stack),
                 .local_count = code->max_locals};
}

static void lock_on_entry(Builder *b) {
  Scope *s = b->scope;
  if (!(s->method->access & ACC_SYNCHRONIZED)) return;
  s->lock = method_is_static(s->method)
                ? compilation_object(b->compilation, s->method->holder->mirror)
                : s->slots[0];
  put_with_state(b, IR_LOCK, s->lock, capture_state(b, s, RESUME_AT, 0, 0));
}

void build_inlined(Builder *b, Survey *survey, const Invocation *call, Paths *results) {
  Scope scope = new_scope(b, survey);
  scope.caller_state = state_after(b);
  scope.nesting = b->scope->nesting + 1;
  scope.inlining_depth = b->scope->inlining_depth + !asks_to_be_inlined(survey->method);
  scope.returns = *results;
  for (uint32_t i = 0, local = 0; i < call->count;
       local += type_slots(call->arguments[i++]->type)) {
    scope.slots[local] = call->arguments[i];
  }
  b->scope = &scope;
  owe_entry(b, call->arguments);
  lock_on_entry(b);
  if (counts(b, sampling_of_inlined_invocations()) && survey->reached_bytes >= MIN_COUNTED_BYTES) {
    put_tick(b, sampling_of_inlined_invocations(),
             &tiering_quick_counts(survey->method)->inlined_invocations, CALL_tiering_on_invocation,
             capture_state(b, &scope, RESUME_AT, 0, 0));
  }
  build_regions(b);
  b->scope = scope.caller;
  *results = scope.returns;
}

static Node *put_incoming(Builder *b, Operation op, Type type, uint32_t index) {
  Node *node = ir_new(b->graph, op, type, 0);
  node->index = index;
  put_as_is(&b->at, node);
  return node;
}

static void enter_by_call(Builder *b) {
  Scope *s = b->scope;
  const Signature *signature = method_signature(s->method);
  uint32_t index = 0, local = 0;
  Node **parameters = ARENA_NEW(b->graph->arena, Node *, signature->parameter_count + 1);
  if (!method_is_static(s->method)) {
    Node *receiver = put_incoming(b, IR_PARAMETER, TYPE_REFERENCE, index);
    s->slots[local++] = parameters[index++] = receiver;
    Class *holder = s->method->holder;
    facts_add(b->graph, NULL, receiver,
              (Fact){.class = class_is_interface(holder) ? NULL : holder, .is_not_null = true});
  }
  const char *descriptor = s->method->descriptor->text + 1;
  for (uint32_t i = 0; i < signature->parameter_count;
       i++, descriptor = descriptor_skip(descriptor)) {
    Type type = type_on_stack(signature->parameters[i]);
    parameters[index] = put_incoming(b, IR_PARAMETER, type, index);
    s->slots[local] = parameters[index++];
    declare_type(b, s->slots[local], s->method->holder, descriptor);
    local += type_slots(type);
  }
  owe_entry(b, parameters);
  FrameState *entry = capture_state(b, s, RESUME_ENTRY, 0, 0);
  put_with_state(b, IR_CHECK_STACK, NULL, entry);
  if (counts(b, sampling_of_invocations())) {
    put_tick(b, sampling_of_invocations(), &tiering_quick_counts(s->method)->invocations,
             CALL_tiering_on_invocation, entry);
  }
  lock_on_entry(b);
}

static void enter_at_loop(Builder *b, uint32_t bci) {
  Scope *s = b->scope;
  SlotSet live = survey_live_locals(s->survey, bci);
  for (uint32_t local = 0; local < s->local_count; local++) {
    if (!slot_set_has(live, local)) continue;
    Type type = survey_local_type(b->graph->arena, s->survey, bci, local);
    s->slots[local] = put_incoming(b, IR_OSR_VALUE, type, local);
  }
  if (s->method->access & ACC_SYNCHRONIZED) {
    s->lock = put_incoming(b, IR_OSR_VALUE, TYPE_REFERENCE, OSR_LOCK);
  }
  Outline *outline = ARENA_NEW(b->graph->arena, Outline, 1);
  if (!survey_outline(b->graph->arena, s->survey, bci, outline))
    b->compilation->bailout = BAILOUT_TANGLED;
  s->outline = outline;
}

void build_graph(Compilation *c) {
  Graph *graph = &c->graph;
  Survey *survey = survey_of(c, graph->method);
  c->bailout = survey->bailout;
  if (c->bailout) return;
  Builder b = {
      .at = {.graph = graph, .block = ir_new_block(graph)}, .compilation = c, .graph = graph};
  b.at.block->frequency = 1;
  Scope scope = new_scope(&b, survey);
  b.scope = &scope;
  if (graph->osr_bci == NO_OSR) {
    enter_by_call(&b);
  } else {
    enter_at_loop(&b, (uint32_t)graph->osr_bci);
  }
  if (!c->bailout) build_regions(&b);
  if (!c->bailout) order_blocks(graph);
}
