/* Writes the record of each site, a call or trap at which an optimized frame may be stopped: its
 * reference map, frame states and virtual (never allocated) objects: see deopt/records.h. */
#include "base/options.h"
#include "jit/backend/generator.h"

static void put(Generator *g, uint64_t number) {
  for (; number >= 0x80; number >>= 7)
    LIST_PUSH(g->arena, &g->sites.bytes, (uint8_t)(number | 0x80));
  LIST_PUSH(g->arena, &g->sites.bytes, (uint8_t)number);
}

/* Writes raw bytes, for what is filled in later or is quicker to read undecoded. */
static void put_bytes(Generator *g, const void *data, size_t size_bytes) {
  const uint8_t *bytes = data;
  for (size_t i = 0; i < size_bytes; i++) LIST_PUSH(g->arena, &g->sites.bytes, bytes[i]);
}

static void put_location(Generator *g, LocationKind kind, uint64_t number) {
  put(g, number << LOCATION_KIND_BITS | kind);
}

static uint64_t slot_number(Generator *g, Node *value) {
  return zigzag(spill_location(g, value).address.offset / WORD_BYTES);
}

static uint32_t virtual_index(Generator *g, Node *object) {
  Variable *v = variable(g, object);
  if (v->visit != g->visit) {
    v->visit = g->visit;
    v->ordinal = g->sites.virtuals.count;
    LIST_PUSH(g->arena, &g->sites.virtuals, object);
  }
  return v->ordinal;
}

/* A slot is preferred, as it is the same from one site to the next. */
static void put_value(Generator *g, Node *value) {
  Reg reg = variable(g, value)->reg;
  if (ir_is_constant(value)) {
    put_location(g, LOCATION_CONSTANT, 0);
    put(g, zigzag(constant_image(value)));
  } else if (value->op == IR_OBJECT) {
    put_location(g, LOCATION_HANDLE, meta_ref(value->object.handle));
  } else if (value->op == IR_VIRTUAL) {
    put_location(g, LOCATION_VIRTUAL, virtual_index(g, value));
  } else if (is_folded(g, value)) {
    put_location(g, LOCATION_SUM, value->type);
    put_value(g, value->inputs[0]);
    put(g, zigzag(value->inputs[1]->bits));
  } else if (reg == NO_REG || (g->now.stored & reg_bit(reg)) || value->type == TYPE_VECTOR) {
    put_location(g, LOCATION_SLOT, slot_number(g, value));
  } else {
    put_location(g, value->type == TYPE_INT ? LOCATION_INT_REGISTER : LOCATION_REGISTER, reg);
  }
}

static bool is_nothing(const Node *value) {
  return !value || (ir_is_constant(value) && !value->bits);
}

static void put_values(Generator *g, Node *const *values, uint32_t count) {
  for (uint32_t i = 0; i < count;) {
    uint32_t first = i;
    while (i < count && is_nothing(values[i])) i++;
    if (i > first) put_location(g, LOCATION_DEAD, i - first);
    if (i < count) put_value(g, values[i++]);
  }
}

/* Returns the state's offset, and adds it and its callers to `depth` and `frame_bytes`. */
static uint32_t put_state(Generator *g, const FrameState *state, uint32_t *depth,
                          uint32_t *frame_bytes) {
  SiteWriter *w = &g->sites;
  uint32_t caller = state->caller ? put_state(g, state->caller, depth, frame_bytes) : 0;
  *frame_bytes += method_state(state->method)->baseline->frame_bytes + (uint32_t)sizeof(FrameLinks);
  uint32_t offset = w->bytes.count;
  StateHead head = {caller, meta_ref(state->method), state->bci, state->slot_count, state->resume};
  put_bytes(g, &head, sizeof head);
  put_values(g, state->values, state->slot_count + 1); /* with the method's lock */

  WrittenState written = {offset, w->bytes.count - offset};
  if (*depth == w->states.count) LIST_PUSH(g->arena, &w->states, (WrittenState){0});
  WrittenState *last = &w->states.items[(*depth)++];
  if (last->size_bytes == written.size_bytes &&
      memcmp(w->bytes.items + last->offset, w->bytes.items + offset, written.size_bytes) == 0) {
    w->bytes.count = offset;
  } else {
    *last = written;
  }
  return last->offset;
}

static void put_virtual(Generator *g, const Node *node) {
  const VirtualObject *object = node->virtual;
  uint32_t field_count = 0;
  for (uint32_t i = 0; i < node->input_count; i++) field_count += !is_nothing(node->inputs[i]);
  put(g, meta_ref(object->class));
  put(g, (uint32_t)object->length);
  put(g, object->lock_count);
  put(g, object->is_box);
  put(g, field_count);
  for (uint32_t i = 0; i < node->input_count; i++) {
    if (is_nothing(node->inputs[i])) continue;
    put(g, object->fields[i].offset);
    put(g, object->fields[i].type);
    put_value(g, node->inputs[i]);
  }
}

/* The oldest comes first. */
static void put_elided_locks(Generator *g, const Node *held, uint32_t newer_count) {
  if (held) {
    put_elided_locks(g, held->inputs[ELIDED_OLDER], newer_count + 1);
    put_value(g, held->inputs[ELIDED_OBJECT]);
  } else {
    put(g, newer_count);
  }
}

/* Adds the virtual objects that only other virtual objects refer to. */
static void close_virtuals(Generator *g) {
  for (uint32_t i = 0; i < g->sites.virtuals.count; i++) {
    const Node *object = g->sites.virtuals.items[i];
    for (uint32_t j = 0; j < object->input_count; j++) {
      Node *field = object->inputs[j];
      if (field && field->op == IR_VIRTUAL) virtual_index(g, field);
    }
  }
}

static void put_references(Generator *g) {
  RegSet in_regs = 0;
  uint32_t slot_count = 0;
  FOR_EACH_REG(reg, g->now.occupied) {
    if (g->now.values[reg]->type != TYPE_REFERENCE) continue;
    in_regs |= reg_bit((Reg)reg);
    slot_count -= !(g->now.stored & reg_bit((Reg)reg));
  }
  for (uint32_t i = 0; i < g->set_words; i++)
    slot_count += (uint32_t)__builtin_popcountll(g->live[i] & g->references[i]);
  put(g, in_regs);
  put(g, slot_count);
  for (uint32_t i = 0; i < g->set_words; i++) {
    for (uint64_t word = g->live[i] & g->references[i]; word; word &= word - 1) {
      Node *value = g->values.items[64 * i + (uint32_t)__builtin_ctzll(word)];
      Reg reg = variable(g, value)->reg;
      if (reg == NO_REG || (g->now.stored & reg_bit(reg))) put(g, slot_number(g, value));
    }
  }
}

static void put_handler(Generator *g, Label handler) {
  LIST_PUSH(g->arena, &g->sites.handlers, (HandlerFixup){g->sites.bytes.count, handler});
  put_bytes(g, &(CodeOffset){0}, sizeof(CodeOffset));
}

/* Its record has no state, as no frame stops there. */
void add_fault_exit(Generator *g, Position start, Label exit) {
  SiteWriter *w = &g->sites;
  if (w->bytes.count == 0) put(g, 0);
  LIST_PUSH(g->arena, &w->records[masm_of(g)->is_cold], w->bytes.count);
  assembly_add_site(&g->assembly, SITE_FAULT_EXIT, (Bci){0},
                    masm_position(masm_of(g)).offset - start.offset);
  put(g, ACTION_FAULT_EXIT);
  put(g, 0);
  put_handler(g, exit);
  if (options.count) put_bytes(g, &(SiteCounts *){NULL}, sizeof(SiteCounts *));
}

void add_site(Generator *g, SiteRequest request) {
  SiteWriter *w = &g->sites;
  if (w->bytes.count == 0) put(g, 0); /* no state is at offset 0 */
  g->visit++;
  w->virtuals.count = 0;
  uint32_t depth = 0;
  uint32_t frame_bytes = 0;
  uint32_t state = put_state(g, request.state, &depth, &frame_bytes);
  w->rebuilt_bytes = MAX(w->rebuilt_bytes, frame_bytes);
  close_virtuals(g);

  LIST_PUSH(g->arena, &w->records[masm_of(g)->is_cold], w->bytes.count);
  SiteKind kind = request.access_bytes             ? SITE_FAULT
                  : action_is_trap(request.action) ? SITE_RUNTIME
                                                   : SITE_CALL;
  assembly_add_site(&g->assembly, kind, (Bci){request.state->bci}, request.access_bytes);
  put(g, request.action);
  put(g, state);
  if (request.action == ACTION_CATCHING_CALL) put_handler(g, request.handler);
  if (options.count) { /* the counts that the code has yet to add at this site */
    const void *site_counts = pending_keep_site_counts(&request.state->site_counts);
    put_bytes(g, &site_counts, sizeof site_counts);
  }
  /* Deoptimizing collects only to allocate virtual objects, so without them no map is needed. */
  if (request.action == ACTION_DEOPTIMIZE && w->virtuals.count == 0) {
    put(g, 0);
    put(g, 0);
  } else {
    put_references(g);
  }
  put(g, request.detail); /* the action's argument, such as a result register or a cause */
  put_values(g, request.operands, SITE_OPERAND_COUNT);
  put(g, w->virtuals.count);
  for (uint32_t i = 0; i < w->virtuals.count; i++) put_virtual(g, w->virtuals.items[i]);
  put_elided_locks(g, state_elided_locks(request.state), 0);
}

/* The trap stub saves only scalars. So vectors are in their slots at a trap, though the allocator
 * is not told, as that is true only on this path. */
static void transfer_vectors(Generator *g, bool is_load, RegSet regs) {
  FOR_EACH_REG(reg, regs) {
    Operand slot = spill_location(g, g->now.values[reg]), held = in_reg((Reg)reg);
    emit_move(masm_of(g), (Move){TYPE_VECTOR, is_load ? held : slot, is_load ? slot : held});
  }
}

static RegSet unstored_vectors(const Generator *g) { return vector_regs(g) & ~g->now.stored; }

void emit_trap(Generator *g, SiteRequest request) {
  transfer_vectors(g, false, unstored_vectors(g));
  leave_vectors(g);
  masm_call(masm_of(g), meta_constant(stubs.trap));
  add_site(g, request);
}

void emit_slow_path(Generator *g, Label slow, SiteRequest request) {
  Masm *m = masm_of(g);
  Label back = masm_label_here(m);
  masm_bind_cold(m, slow);
  emit_trap(g, request);
  transfer_vectors(g, true, vector_regs(g));
  masm_jump(m, back);
  masm_end_cold(m);
}

SiteRequest deoptimization_at(const Node *guard) {
  DeoptCause cause = ir_is_access(guard) ? (DeoptCause){meta_ref(guard->state->method),
                                                        guard->state->bci, DEOPT_FAULT}
                                         : guard->test.cause;
  return (SiteRequest){
      .action = ACTION_DEOPTIMIZE, .state = guard->state, .detail = cause_pack(cause)};
}

static void trap_on_fault(Generator *g, Position start, SiteRequest request) {
  Label exit = masm_label(masm_of(g));
  add_fault_exit(g, start, exit);
  masm_bind_cold(masm_of(g), exit);
  emit_trap(g, request);
  masm_end_cold(masm_of(g));
}

void mark_null_guard(Generator *g, const Node *access, Position start) {
  const Node *guard = variable(g, access)->null_guard;
  if (!guard) return;
  SiteRequest request = deoptimization_at(guard);
  if (unstored_vectors(g)) {
    trap_on_fault(g, start, request);
    return;
  }
  request.access_bytes = masm_position(masm_of(g)).offset - start.offset; /* where it may fault */
  add_site(g, request);
}

uint32_t sites_table_bytes(const Generator *g) {
  const SiteWriter *w = &g->sites;
  return (uint32_t)(sizeof(RecordTable) +
                    (w->records[0].count + w->records[1].count) * sizeof(uint32_t)) +
         w->bytes.count;
}

void sites_write_table(Generator *g, RecordTable *table) {
  SiteWriter *w = &g->sites;
  for (uint32_t i = 0; i < w->handlers.count; i++) {
    CodeOffset offset = masm_label_offset(masm_of(g), w->handlers.items[i].label);
    memcpy(w->bytes.items + w->handlers.items[i].record_offset, &offset, sizeof offset);
  }
  uint32_t *next = table->site_records;
  for (uint32_t is_cold = 0; is_cold < 2; is_cold++) {
    for (uint32_t i = 0; i < w->records[is_cold].count; i++) *next++ = w->records[is_cold].items[i];
  }
  if (w->bytes.count) memcpy(next, w->bytes.items, w->bytes.count);
}
