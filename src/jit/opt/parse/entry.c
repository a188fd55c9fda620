/* How the optimizer's parser enters a method: by a call, inlined, or at a loop for on-stack
 * replacement (OSR). A Scope is the abstract frame of one activation, with a node in each slot. */
#include "jit/opt/parse/parser.h"
#include "jit/opt/passes/passes.h"
#include "jit/profile/history.h"

/* Calls of a smaller method are not counted where it is inlined. */
enum { MIN_COUNTED_BYTES = 16 };

static Scope new_scope(Builder *b, ProfiledFlow *profile) {
  const Bytecode *code = profile->code;
  return (Scope){.caller = b->scope,
                 .method = profile->method,
                 .chain = chain_of_call(b, profile->method), /* for a counting run */
                 .profile = profile,
                 .bytes = code->bytes,
                 .order = &profile->order,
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

void parse_inlined(Builder *b, ProfiledFlow *profile, const Invocation *call, Paths *results) {
  Scope scope = new_scope(b, profile);
  scope.caller_state = state_after(b);
  scope.nesting = b->scope->nesting + 1;
  scope.inlining_depth = b->scope->inlining_depth + !asks_to_be_inlined(profile->method);
  scope.returns = *results;
  b->graph->has_scoped_access |= profile->method->annotations & ANNOTATION_SCOPED;
  for (uint32_t i = 0, local = 0; i < call->count;
       local += type_slots(call->arguments[i++]->type)) {
    scope.slots[local] = call->arguments[i];
  }
  b->scope = &scope;
  put_entry_count(b, call->arguments);
  lock_on_entry(b);
  if (counts_events(b, sampling_of_inlined_invocations()) &&
      profile->reached_bytes >= MIN_COUNTED_BYTES) {
    put_tick(b, sampling_of_inlined_invocations(),
             &history_of(profile->method)->quick.inlined_invocations,
             CALL_tiering_on_inlined_invocation, capture_state(b, &scope, RESUME_AT, 0, 0));
  }
  parse_regions(b);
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
  put_entry_count(b, parameters);
  FrameState *entry = capture_state(b, s, RESUME_ENTRY, 0, 0);
  put_with_state(b, IR_CHECK_STACK, NULL, entry);
  if (counts_events(b, sampling_of_invocations())) { /* the first tier goes on profiling */
    put_tick(b, sampling_of_invocations(), &history_of(s->method)->quick.invocations,
             CALL_tiering_on_invocation, entry);
  }
  lock_on_entry(b);
}

static void read_live_locals(Builder *b, uint32_t bci) {
  Scope *s = b->scope;
  SlotSet live = live_locals_at(s->profile, bci);
  for (uint32_t local = 0; local < s->local_count; local++) {
    if (!slot_set_has(live, local)) continue;
    Type type = local_type_at(b->graph->arena, s->profile, bci, local);
    if (type != TYPE_VOID) s->slots[local] = put_incoming(b, IR_OSR_VALUE, type, local);
  }
}

/* Reads slots of the types that the dry run found. The baseline lets dead references go stale. */
static void read_slots_like(Builder *b, uint32_t bci, const RefMaps *maps, const Path *model) {
  Scope *s = b->scope;
  const Bytecode *code = s->profile->code;
  uint64_t *references =
      ARENA_NEW(b->graph->arena, uint64_t, (code->max_locals + code->max_stack) / 64 + 1);
  refmap_resolve(maps, (Bci){bci},
                 ARENA_NEW(b->graph->arena, uint32_t, s->profile->state->subroutine_count + 1),
                 references);
  s->depth = model->depth;
  for (uint32_t slot = 0; slot < s->local_count + s->depth; slot++) {
    const Node *like = model->slots[slot];
    if (!like) continue;
    bool is_valid = like->type != TYPE_REFERENCE || (references[slot / 64] >> (slot % 64) & 1);
    s->slots[slot] = is_valid ? put_incoming(b, IR_OSR_VALUE, like->type, slot) : null_constant(b);
  }
}

static Builder new_builder(Compilation *c, ProfiledFlow *profile) {
  Graph *graph = &c->graph;
  graph->blocks.count = 0;
  Builder b = {
      .at = {.graph = graph, .block = ir_new_block(graph)}, .compilation = c, .graph = graph};
  b.at.block->frequency = 1;
  Scope *scope = ARENA_NEW(graph->arena, Scope, 1);
  *scope = new_scope(&b, profile);
  b.scope = scope;
  return b;
}

/* The bytecode after a loop's header tells the types of the locals, unless there are subroutines,
 * but not those of the operand stack. A dry run parses the method from its start to see them. */
static Paths dry_run(Compilation *c, ProfiledFlow *profile) {
  Builder b = new_builder(c, profile);
  b.is_dry_run = true;
  enter_by_call(&b);
  parse_regions(&b);
  if (b.at_entry_loop.count == 0) c->bailout = BAILOUT_LOOP_ENTRY;
  return b.at_entry_loop;
}

static Builder enter_at_loop(Compilation *c, ProfiledFlow *profile, uint32_t bci) {
  ClassFileError error;
  const RefMaps *maps = method_maps(profile->method, profile->state, &error);
  if (!maps) c->bailout = BAILOUT_TOO_LARGE;
  bool is_plain = !maps || (profile->liveness && refmap_stack_depth(maps, (Bci){bci}) == 0);
  Paths models = is_plain ? (Paths){0} : dry_run(c, profile);
  Builder b = new_builder(c, profile);
  if (c->bailout) return b;
  if (is_plain) {
    read_live_locals(&b, bci);
  } else {
    read_slots_like(&b, bci, maps, &models.items[0]);
  }
  if (profile->method->access & ACC_SYNCHRONIZED)
    b.scope->lock = put_incoming(&b, IR_OSR_VALUE, TYPE_REFERENCE, OSR_LOCK);
  start_order_at(&b, bci);
  return b;
}

void start_order_at(Builder *b, uint32_t bci) {
  ParseOrder *order = ARENA_NEW(b->graph->arena, ParseOrder, 1);
  if (!parse_order_build(b->graph->arena, b->scope->profile, bci, order))
    b->compilation->bailout = BAILOUT_IRREDUCIBLE;
  b->scope->order = order;
  b->scope->region = NULL;
}

void build_graph(Compilation *c) {
  ProfiledFlow *profile = profiled_flow_of(c, c->graph.method);
  c->bailout = profile->bailout;
  if (c->bailout) return;
  int32_t bci = c->graph.osr_bci;
  Builder b = bci == NO_OSR ? new_builder(c, profile) : enter_at_loop(c, profile, (uint32_t)bci);
  if (bci == NO_OSR) enter_by_call(&b);
  if (!c->bailout) parse_regions(&b);
  if (!c->bailout) order_blocks(&c->graph);
}
