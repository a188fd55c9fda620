/* The baseline compiler's code for invoke instructions. Each leaves a Method, or a Trampoline that
 * will find one, in the register TEMP, and calls its entry. The register LINKED has the call's
 * cell, the data that holds its link or inline cache. A bound call's target is known. */
#include "base/options.h"
#include "jit/baseline/compiler.h"
#include "jit/emit/fast_paths.h"
#include "runtime/call_sites/call_sites.h"
#include "runtime/classes/link/guesses.h"
#include "runtime/classes/link/resolve.h"
#include "runtime/classes/link/signature_polymorphic.h"

static FLATTEN void touch_receiver(Compiler *c) { masm_touch(masm_of(c), RECEIVER); }

static FLATTEN void choose_bound(Compiler *c, const Method *method) {
  masm_move(masm_of(c), TYPE_WORD, TEMP, meta_constant(method));
}

static NOINLINE void choose_dynamic(Compiler *c, const Signature *signature, bool has_receiver) {
  Masm *m = masm_of(c);
  emit_plain_link(c, c->bytes[c->bci] == OP_invokedynamic
                         ? resolve_call_site_now(c->method, (Bci){c->bci})
                         : resolve_polymorphic_now(method_pool(c->method), current_pool_index(c)));
  masm_move(m, TYPE_WORD, TEMP, in_memory(at(LINKED, offsetof(DynamicLink, target))));
  masm_move(m, TYPE_WORD, LINKED, in_memory(at(LINKED, offsetof(DynamicLink, appendix))));
  masm_load_ref(m, LINKED, at(LINKED, 0));
  stack_pass_arguments(c, signature, has_receiver, LINKED);
  if (has_receiver) touch_receiver(c);
}

/* The method that a new cell starts with: the resolved one, or else a snapshot's guess. */
static MetaRef resolved_or_guessed(const Compiler *c, const Method *resolved) {
  if (LIKELY(resolved || !c->guesses)) return meta_ref(resolved);
  return meta_ref(
      resolve_method_guess(method_pool(c->method), current_pool_index(c), c->bytes[c->bci]));
}

/* A miss only changes where the call goes, so the site needs no slow path. */
static FLATTEN void choose_from_cache(Compiler *c, const Method *resolved) {
  Masm *m = masm_of(c);
  Reg class = target.temps[2];
  CallCell *cell = current_cell(c);
  if (!LOAD_RELAXED(&cell->on_miss)) { /* a resumable version finds it in use */
    call_cell_reset(cell);
    cell->resolved = resolved_or_guessed(c, resolved);
  }
  masm_move(m, TYPE_WORD, LINKED, meta_constant(cell));
  masm_load_unsigned(m, class, at(RECEIVER, offsetof(Object, shape)));
  if (c->state->profiles_branches)
    masm_add_to_memory(m, TYPE_INT, at(LINKED, offsetof(CallCell, count)), 1);
  masm_load_unsigned(m, TEMP, at(LINKED, offsetof(CallCell, first.method)));
  masm_move_if(m, IF_NOT_EQUAL, TYPE_INT, in_reg(class),
               in_memory(at(LINKED, offsetof(CallCell, first.class))), TEMP,
               in_memory(at(LINKED, offsetof(CallCell, on_miss))));
}

static FLATTEN void choose_from_cell(Compiler *c, const Method *resolved) {
  DirectCell *cell = META_NEW(&method_pool(c->method)->lifetime->cells, DirectCell, 1);
  *cell = (DirectCell){meta_ref(resolved ? stubs.guard_initializing : stubs.link_direct),
                       resolved_or_guessed(c, resolved)};
  masm_move(masm_of(c), TYPE_WORD, LINKED, meta_constant(cell));
  masm_load_unsigned(masm_of(c), TEMP, at(LINKED, offsetof(DirectCell, destination)));
}

/* Whether the call may well be bound. Any other is linked at its first run whatever is known of it,
 * and many never run. A snapshot has the time to resolve them all. */
static bool is_worth_resolving(const Compiler *c, Opcode opcode, uint32_t index) {
  if (c->state->is_in_snapshot || opcode == OP_invokestatic || opcode == OP_invokespecial)
    return true;
  if (opcode == OP_invokeinterface) return false;
  const Class *named = resolve_class_now(method_pool(c->method), pool_first(c->file, index));
  return named && (named == c->method->holder || named->access & ACC_FINAL);
}

/* The receiver of an interface call is checked against the resolved method's own interface, so that
 * must be the one that the call names. */
static const Method *resolved_method(const Compiler *c, Opcode opcode) {
  uint32_t index = current_pool_index(c);
  if (!is_worth_resolving(c, opcode, index)) return NULL;
  const Method *method = resolve_method_now(method_pool(c->method), index, opcode);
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

bool call_is_final(const Compiler *c) {
  const Method *resolved = resolved_method(c, c->bytes[c->bci]);
  return resolved && !(resolved->access & ACC_PRIVATE) &&
         (resolved->access | resolved->holder->access) & ACC_FINAL;
}

static COLD void check_special_receiver(Compiler *c) {
  Label fails = throw_path(c, SLOW_CALL(CALL_slow_throw_receiver, in_reg(RECEIVER)));
  masm_load_unsigned(masm_of(c), TEMP, at(RECEIVER, offsetof(Object, shape)));
  emit_subtype_test(masm_of(c), meta_constant(c->method->holder), fails);
}

static void choose_declared(Compiler *c, const Signature *signature, Opcode opcode) {
  const Method *resolved = resolved_method(c, opcode);
  bool bound = is_bound(c, opcode, resolved);
  stack_pass_arguments(c, signature, opcode != OP_invokestatic, NO_REG);
  if (!bound && (opcode == OP_invokevirtual || opcode == OP_invokeinterface)) {
    choose_from_cache(c, resolved);
    return;
  }
  if (opcode != OP_invokestatic) touch_receiver(c);
  if (opcode == OP_invokespecial &&
      resolve_checks_special_receiver(method_pool(c->method), current_pool_index(c)))
    check_special_receiver(c);
  if (bound) {
    choose_bound(c, resolved);
  } else {
    choose_from_cell(c, resolved);
    /* The cell may be all that tells this thread that another has initialized the class. */
    if (opcode == OP_invokestatic) masm_fence(masm_of(c), FENCE_ACQUIRE);
  }
}

/* The call's own site also serves the null check of its receiver. */
static FLATTEN void call_chosen(Compiler *c) {
  masm_call(masm_of(c), in_memory(at(TEMP, offsetof(Method, entry))));
  assembly_add_site(&c->assembly, SITE_CALL, (Bci){c->bci}, c->depth);
}

void compile_invoke(Compiler *c, Opcode opcode) {
  if (compile_named_count(c)) return; /* an addition to one of tally.jar's counters */
  count_invoke(c, opcode);
  uint32_t index = current_pool_index(c);
  SignatureBuffer buffer;
  const Signature *signature = pool_signature(c->file, index, &buffer);
  if (opcode == OP_invokedynamic || resolve_is_polymorphic(method_pool(c->method), index, opcode)) {
    choose_dynamic(c, signature, opcode == OP_invokevirtual);
  } else {
    choose_declared(c, signature, opcode);
  }
  call_chosen(c);
  if (signature->result != TYPE_VOID) {
    Type type = type_on_stack(signature->result);
    stack_push_copy(c, type, convention_result(type));
  }
}
