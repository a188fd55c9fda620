/* The main loop of the optimizer's bytecode parser. It takes the regions (bytecode blocks, or
 * copies of them) in order, joins the paths that arrive at each, and dispatches on opcodes. */
#include "jit/opt/parse/parser.h"

enum { MAX_NODES = 100000 };

static void parse_array_length(Builder *b) {
  Node *array = pop(b);
  check_not_null(b, array);
  push(b, put_length_of(&b->at, array));
}

static void parse_instruction(Builder *b, uint32_t bci) {
  Scope *s = b->scope;
  s->previous_bci = s->bci;
  s->bci = bci;
  s->depth_before = s->depth;
  s->state_before = NULL;
  Opcode opcode = instruction_opcode(s->bytes, bci);
  switch (opcode) {
  case OP_nop: break;
  case OP_aconst_null ... OP_sipush: parse_constant(b, opcode); break;
  case OP_ldc ... OP_ldc2_w: parse_ldc(b); break;
  case OP_iload ... OP_aload_3:
  case OP_istore ... OP_astore_3:
  case OP_iinc: parse_local(b, opcode); break;
  case OP_iaload ... OP_saload:
  case OP_iastore ... OP_sastore: parse_element(b, opcode); break;
  case OP_pop ... OP_swap: parse_shuffle(b, opcode); break;
  case OP_iadd ... OP_lxor: parse_arithmetic(b, opcode); break;
  case OP_i2l ... OP_dcmpg: parse_conversion(b, opcode); break;
  case OP_ifeq ... OP_if_acmpne:
  case OP_ifnull ... OP_ifnonnull: parse_if(b, opcode); break;
  case OP_goto:
  case OP_goto_w: follow_edge(b, 0); break;
  case OP_jsr:
  case OP_jsr_w: parse_jsr(b); break;
  case OP_ret: parse_ret(b); break;
  case OP_tableswitch ... OP_lookupswitch: parse_switch(b); break;
  case OP_ireturn ... OP_return: parse_return(b); break;
  case OP_getstatic ... OP_putfield: parse_field(b, opcode); break;
  case OP_invokevirtual ... OP_invokedynamic: parse_invoke(b, opcode); break;
  case OP_new: parse_new(b); break;
  case OP_newarray ... OP_anewarray: parse_new_array(b, opcode); break;
  case OP_multianewarray: parse_new_multi(b); break;
  case OP_arraylength: parse_array_length(b); break;
  case OP_athrow: put_throw(b, pop(b)); break;
  case OP_checkcast ... OP_instanceof: parse_type_test(b, opcode); break;
  case OP_monitorenter ... OP_monitorexit: parse_monitor(b, opcode); break;
  default: UNREACHABLE("opcode %u in %s", opcode, method_full_name(s->method).text);
  }
}

/* ---- Blocks ---- */

static void parse_rest(Builder *b, uint32_t bci) {
  Scope *s = b->scope;
  const FlowBlock *block = s->region->block->flow;
  for (; bci < block->end && is_reached(b); bci += instruction_length(s->bytes, bci))
    parse_instruction(b, bci);
  if (is_reached(b)) follow_edge(b, 0);
}

static void parse_rest_for_each(Builder *b, uint32_t bci, const Paths *results) {
  Scope *s = b->scope;
  uint32_t depth = s->depth, previous_bci = s->bci;
  size_t size_bytes = (s->local_count + depth) * sizeof(Node *);
  Node **slots = memcpy(arena_alloc(b->graph->arena, size_bytes), s->slots, size_bytes);
  for (uint32_t i = 0; i < results->count; i++) {
    b->at.block = results->items[i].block;
    memcpy(s->slots, slots, size_bytes);
    s->depth = depth;
    s->bci = previous_bci;
    push(b, results->items[i].value);
    parse_rest(b, bci);
  }
  b->at.block = NULL;
}

void finish_with(Builder *b, Paths *results, Type type) { /* pushes a call's result */
  Scope *s = b->scope;
  uint32_t next = s->bci + instruction_length(s->bytes, s->bci);
  if (type != TYPE_VOID && splits_for_test(s, next, results)) {
    parse_rest_for_each(b, next, results);
  } else if (type == TYPE_REFERENCE && splits_for_object(b, next, results)) {
    b->split_count++;
    parse_rest_for_each(b, next, results);
    b->split_count--;
  } else {
    Node *value = merge_values(b, results, type);
    if (type != TYPE_VOID) push(b, value);
  }
}

static void parse_block(Builder *b) {
  uint32_t start = b->scope->region->block->flow->start;
  put_checkpoint_if_rare(b, start);
  parse_rest(b, start);
}

/* ---- Regions ---- */

static void parse_region(Builder *b, Join *join) {
  const ProfiledBlock *block = b->scope->region->block;
  Paths arrivals = join->arrivals;
  join->arrivals = (Paths){0};
  if (b->is_dry_run && !b->scope->subroutine && (int32_t)block->flow->start == b->graph->osr_bci)
    b->at_entry_loop = arrivals; /* a dry run only seeks the frame's types at OSR's loop */
  if (!block->is_header && splits_for_test(b->scope, block->flow->start, &arrivals)) {
    for (uint32_t i = 0; i < arrivals.count; i++) {
      merge_frames(b, &(Paths){&arrivals.items[i], 1, 1});
      parse_block(b);
    }
    return;
  }
  merge_frames(b, &arrivals);
  if (block->is_header) begin_loop(b, join);
  parse_block(b);
}

void parse_regions(Builder *b) {
  Scope *s = b->scope;
  uint32_t count = s->order->regions.count;
  s->joins = ARENA_NEW(b->graph->arena, Join, count);
  go_to(b, s, s->order->regions.items[0]->block);
  for (uint32_t rank = 0; rank < count && !b->compilation->bailout; rank++) {
    s->region = s->order->regions.items[rank];
    if (s->joins[rank].arrivals.count > 0) parse_region(b, &s->joins[rank]);
    if (ir_size(b->graph) > MAX_NODES) b->compilation->bailout = BAILOUT_TOO_LARGE;
    compilation_yield(b->compilation); /* lets a waiting safepoint pass */
  }
  for (uint32_t rank = 0; rank < count; rank++) {
    if (s->joins[rank].header) close_loop(b, &s->joins[rank]);
  }
  b->compilation->bytecode_bytes += s->profile->reached_bytes;
}
