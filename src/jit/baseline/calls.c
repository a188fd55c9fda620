/* The invoke instructions. Each leaves a Method, or a Trampoline that will find one, in TEMP, and
 * calls its entry. A Trampoline expects the site's cell in LINKED. */
#include "jit/baseline/compiler.h"

#include "base/options.h"
#include "runtime/resolve.h"

#define RECEIVER (target.arguments.regs[0])

/* Pops the arguments and moves them into place, followed by `appendix` unless that is NO_REG. */
static void pass_arguments(Compiler *c, const Signature *signature, bool has_receiver,
                           Reg appendix) {
  Type types[MAX_ARGUMENTS];
  Move moves[MAX_ARGUMENTS];
  uint32_t count = convention_types(signature, has_receiver, types);
  ArgumentCursor cursor = {0};
  for (uint32_t i = 0; i < count; i++) moves[i].to = convention_outgoing(&cursor, types[i]);
  for (uint32_t i = count; i-- > 0;) {
    moves[i].type = types[i];
    moves[i].from = stack_pop(c, types[i]);
  }
  if (appendix != NO_REG) {
    Operand to = convention_outgoing(&cursor, TYPE_REFERENCE);
    moves[count++] = (Move){TYPE_REFERENCE, to, in_reg(appendix)};
  }
  stack_store_for_call(c);
  emit_moves(masm_of(c), moves, count);
  c->in_hand = 0;
}

static void choose_dynamic(Compiler *c, const Signature *signature, bool has_receiver) {
  Masm *m = masm_of(c);
  emit_plain_link(c, c->bytes[c->bci] == OP_invokedynamic
                         ? resolve_call_site_now(c->method, c->bci)
                         : resolve_polymorphic_now(c->method->holder, current_pool_index(c)));
  masm_move(m, TYPE_WORD, TEMP, in_memory(at(LINKED, offsetof(DynamicLink, target))));
  masm_move(m, TYPE_WORD, LINKED, in_memory(at(LINKED, offsetof(DynamicLink, appendix))));
  masm_load_ref(m, LINKED, at(LINKED, 0));
  pass_arguments(c, signature, has_receiver, LINKED);
  if (has_receiver) masm_touch(m, RECEIVER);
}

/* A miss only changes where the call goes, so the site needs no slow path. */
static void choose_from_cache(Compiler *c) {
  Masm *m = masm_of(c);
  Reg class = target.temps[2];
  masm_move(m, TYPE_WORD, LINKED, meta_constant(current_cell(c)));
  masm_load_unsigned(m, class, at(RECEIVER, offsetof(Object, shape)));
  if (c->state->profiles_branches) {
    masm_add_to_memory(m, TYPE_INT, at(LINKED, offsetof(CallCell, count)), 1);
  }
  masm_load_unsigned(m, TEMP, at(LINKED, offsetof(CallCell, first.method)));
  masm_move_if(m, IF_NOT_EQUAL, TYPE_INT, in_reg(class),
               in_memory(at(LINKED, offsetof(CallCell, first.class))), TEMP,
               in_memory(at(LINKED, offsetof(CallCell, on_miss))));
}

static void choose_from_cell(Compiler *c, const Method *resolved) {
  DirectCell *cell = META_NEW(&c->method->holder->lifetime->cells, DirectCell, 1);
  *cell = (DirectCell){meta_ref(resolved ? stubs.guard_initializing : stubs.link_direct),
                       meta_ref(resolved)};
  masm_move(masm_of(c), TYPE_WORD, LINKED, meta_constant(cell));
  masm_load_unsigned(masm_of(c), TEMP, at(LINKED, offsetof(DirectCell, destination)));
}

/* An interface call is never bound, so resolving it early pays only in a snapshot. The receiver is
 * then checked against the method's own interface, which must be the one that the call names. */
static const Method *resolved_method(const Compiler *c, Opcode opcode) {
  if (opcode == OP_invokeinterface && !options.is_writing_cache) return NULL;
  uint32_t index = current_pool_index(c);
  const Method *method = resolve_method_now(c->method->holder, index, opcode);
  if (!method || opcode != OP_invokeinterface) return method;
  return method->holder->name == pool_class_name(c->file, pool_first(c->file, index)) ? method
                                                                                      : NULL;
}

/* Whether `resolved` is the one method that the call can run, and is ready to be run. */
static bool is_bound(const Compiler *c, Opcode opcode, const Method *resolved) {
  if (!resolved || opcode == OP_invokeinterface) return false;
  if (opcode == OP_invokestatic) return is_ready(c, resolved->holder);
  return opcode == OP_invokespecial || (resolved->access & (ACC_PRIVATE | ACC_FINAL)) ||
         (resolved->holder->access & ACC_FINAL);
}

static void choose_declared(Compiler *c, const Signature *signature, Opcode opcode) {
  const Method *resolved = resolved_method(c, opcode);
  bool bound = is_bound(c, opcode, resolved);
  pass_arguments(c, signature, opcode != OP_invokestatic, NO_REG);
  if (!bound && (opcode == OP_invokevirtual || opcode == OP_invokeinterface)) {
    if (resolved) ((CallCell *)current_cell(c))->resolved = meta_ref(resolved);
    choose_from_cache(c);
    return;
  }
  if (opcode != OP_invokestatic) masm_touch(masm_of(c), RECEIVER);
  if (bound) {
    masm_move(masm_of(c), TYPE_WORD, TEMP, meta_constant(resolved));
  } else {
    choose_from_cell(c, resolved);
    /* The cell may be all that tells this thread that another has initialized the class. */
    if (opcode == OP_invokestatic) masm_fence(masm_of(c), FENCE_ACQUIRE);
  }
}

/* The call's own site also serves the null check of its receiver. */
void compile_invoke(Compiler *c, Opcode opcode) {
  if (compile_named_count(c)) return;
  uint32_t index = current_pool_index(c);
  const Signature *signature = signature_of(pool_member_descriptor(c->file, index));
  if (opcode == OP_invokedynamic || resolve_is_polymorphic(c->method->holder, index, opcode)) {
    choose_dynamic(c, signature, opcode == OP_invokevirtual);
  } else {
    choose_declared(c, signature, opcode);
  }
  masm_call(masm_of(c), in_memory(at(TEMP, offsetof(Method, entry))));
  assembly_add_site(&c->assembly, SITE_CALL, c->bci, c->depth);
  if (signature->result != TYPE_VOID) {
    Type type = type_on_stack(signature->result);
    stack_push_copy(c, type, convention_result(type));
  }
}
