/* Makes a method's hooked code, and moves running frames over to it.
 *
 * A frame moves by a change of its return address. Hooked code has all operands in their slots
 * between instructions, where ordinary code leaves out those that are constants or copies of a
 * local. So these are worked out from the bytecode, and stored first. */
#include "jit/baseline/hooked.h"

#include "classfile/analysis/flow.h"
#include "jit/code/opcode_types.h"
#include "jit/code/print.h"

_Atomic bool hooked_code_exists;

static Mutex hooked_lock = MUTEX(COMPILATION);

const Code *hooked_code_of(Method *method) {
  DOES_NOT_COLLECT;
  MethodState *state = method_state(method);
  mutex_lock(&hooked_lock);
  if (!state->hooks) {
    size_t size_bytes = sizeof(MethodHooks) + state->bytecode.length;
    STORE_RELEASE(&state->hooks, meta_alloc(&method_pool(method)->lifetime->cells, size_bytes));
  }
  if (!state->hooks->code) {
    hooked_code_exists = true;
    state->hooks->code = baseline_compile_hooked(method, state);
    if (state->hooks->code) print_code(state->hooks->code, " [hooked]");
  }
  const Code *code = state->hooks->code;
  mutex_unlock(&hooked_lock);
  return code;
}

/* ---- The operands that ordinary code may not have stored ---- */

typedef enum Source { SOURCE_SLOT, SOURCE_CONSTANT, SOURCE_LOCAL } Source;

typedef struct OperandOrigin {
  Source source;
  uint32_t local;
  Value constant;
} OperandOrigin;

typedef struct Replay {
  const Bytecode *code;
  OperandOrigin *stack;
  uint32_t depth;
} Replay;

/* The compiler stores the whole stack at a branch and before its target, and nowhere else. */
static uint32_t start_of_straight_run(const Flow *flow, uint32_t bci) {
  const FlowBlock *block = flow_block_at(flow, bci);
  while (block->index > 0 && !block->is_handler && block->predecessor_count == 1 &&
         !(opcode_flags(flow_last_opcode(flow, block - 1)) &
           (OPCODE_BRANCHES | OPCODE_SWITCHES | OPCODE_ENDS_FLOW)))
    block--;
  return block->start;
}

static OperandOrigin constant_origin(Type type, int64_t bits) {
  bool is_narrow = type == TYPE_INT || type == TYPE_FLOAT;
  return (OperandOrigin){SOURCE_CONSTANT,
                         .constant = is_narrow ? int_value((int32_t)bits) : long_value(bits)};
}

static OperandOrigin origin_of_result(const Bytecode *code, uint32_t bci, Opcode opcode) {
  if (opcode >= OP_aconst_null && opcode <= OP_sipush)
    return constant_origin(first_pushed(opcode), instruction_constant(code->bytes, bci));
  if (opcode >= OP_iload && opcode <= OP_aload_3 && first_pushed(opcode) != TYPE_REFERENCE)
    return (OperandOrigin){SOURCE_LOCAL, .local = instruction_local(code->bytes, bci)};
  if (opcode < OP_ldc || opcode > OP_ldc2_w) return (OperandOrigin){SOURCE_SLOT};
  uint32_t index = instruction_pool_index(code->bytes, bci);
  switch (pool_tag(code->file, index)) {
  case CONSTANT_Integer:
  case CONSTANT_Float: return constant_origin(TYPE_INT, pool_bits32(code->file, index));
  case CONSTANT_Long:
  case CONSTANT_Double: return constant_origin(TYPE_LONG, (int64_t)pool_bits64(code->file, index));
  default: return (OperandOrigin){SOURCE_SLOT};
  }
}

/* The copies of a local are stored before it changes, and those of all locals before a call. */
static void forget_copies(const Replay *r, uint32_t bci, uint32_t flags) {
  for (OperandOrigin *it = r->stack; it < r->stack + r->depth; it++) {
    if (it->source != SOURCE_LOCAL) continue;
    if (flags & OPCODE_INVOKES ||
        (flags & OPCODE_WRITES && it->local == instruction_local(r->code->bytes, bci)))
      it->source = SOURCE_SLOT;
  }
}

static void replay_shuffle(Replay *r, const OpcodeInfo *info) {
  OperandOrigin popped[sizeof info->pops];
  r->depth -= info->pop_count;
  memcpy(popped, r->stack + r->depth, info->pop_count * sizeof *popped);
  for (uint32_t i = 0; i < info->push_count; i++)
    r->stack[r->depth++] = popped[info->pushes[i] - info->pops[0]];
}

static void replay_instruction(Replay *r, uint32_t bci) {
  Opcode opcode = instruction_opcode(r->code->bytes, bci);
  const OpcodeInfo *info = &opcode_table[opcode];
  if (info->flags & OPCODE_SHUFFLES) {
    replay_shuffle(r, info);
    return;
  }
  uint32_t pop_count = info->pop_count, push_count = info->push_count;
  if (info->flags & OPCODE_VARIES) {
    StackEffect effect = bytecode_stack_effect(r->code, bci);
    pop_count = effect.pop_count;
    push_count = type_slots(effect.pushed);
  }
  r->depth -= pop_count;
  forget_copies(r, bci, info->flags);
  for (uint32_t i = 0; i < push_count; i++)
    r->stack[r->depth++] =
        i ? (OperandOrigin){SOURCE_SLOT} : origin_of_result(r->code, bci, opcode);
}

/* Storing one that has been stored already does no harm, as it has the same value. */
static void store_operands(const JavaFrame *frame, const Site *site, const RefMaps *maps) {
  const Bytecode *code = &method_state(frame->method)->bytecode;
  Arena arena = {0};
  ClassFileError error;
  uint32_t bci = start_of_straight_run(flow_build(&arena, code, &error), site->bci);
  Replay r = {code, ARENA_NEW(&arena, OperandOrigin, code->max_stack),
              (uint32_t)refmap_stack_depth(maps, (Bci){bci})};
  for (; bci < site->bci; bci += instruction_length(code->bytes, bci)) replay_instruction(&r, bci);
  if (site->kind == SITE_CALL) forget_copies(&r, bci, OPCODE_INVOKES);
  for (uint32_t i = 0; i < site->stack_depth; i++) {
    Value *slot = baseline_slot(frame, code->max_locals + i);
    if (r.stack[i].source == SOURCE_CONSTANT) *slot = r.stack[i].constant;
    if (r.stack[i].source == SOURCE_LOCAL) *slot = *baseline_slot(frame, r.stack[i].local);
  }
  arena_free(&arena);
}

/* ---- The place at which to go on ---- */

static bool is_alike(const Site *a, const Site *b) {
  return a->kind == b->kind && a->bci == b->bci && a->stack_depth == b->stack_depth;
}

/* The site that does in `hooked` what `site` does in `code`. Only a prologue has several alike that
 * can return, and those are the same in both. */
static const void *counterpart(const Code *code, const Site *site, const Code *hooked) {
  uint32_t skipped = 0;
  for (const Site *it = code_sites(code); site->kind == SITE_OUTSIDE && it < site; it++)
    skipped += is_alike(it, site);
  const Site *sites = code_sites(hooked);
  for (const Site *it = sites; it < sites + hooked->site_count; it++)
    if (is_alike(it, site) && skipped-- == 0) return hooked->instructions + it->offset;
  return NULL;
}

bool hooked_move_frame(const JavaFrame *frame) {
  const Code *hooked = hooked_code_of(frame->method);
  if (!hooked || frame->code == hooked) return hooked != NULL;
  MethodState *state = method_state(frame->method);
  ClassFileError error;
  const RefMaps *maps = method_maps(frame->method, state, &error);
  const Site *site = code_site_at(frame->code, frame_pc(frame));
  if (frame->code == state->baseline && site->stack_depth > 0) store_operands(frame, site, maps);
  /* An instruction that has consumed nothing yet is begun again. It was polling or linking, and
   * the hooked code, which was compiled later, may have no need to. */
  bool begins_again =
      site->kind == SITE_RUNTIME && site->stack_depth == refmap_stack_depth(maps, (Bci){site->bci});
  const void *pc = begins_again ? baseline_find_site(hooked, SITE_RESUME, (Bci){site->bci})
                                : counterpart(frame->code, site, hooked);
  /* A site with no counterpart only throws, and the unwinder chooses the code of the handler. */
  if (pc) real_links(frame->callee_fp)->pc = pc;
  return true;
}
