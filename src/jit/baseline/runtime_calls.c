/* The baseline compiler's calls of the runtime: slow paths, throws, linking and initialization. An
 * instruction links through a cell, a word that its first run fills, into the register LINKED. A
 * snapshot's code `guesses` its links. A method that `is_compact` probably runs just once. */
#include "jit/baseline/compiler.h"
#include "jit/code/link.h"
#include "runtime/debugging.h"

/* An argument moves at once unless its register is still to be read. */
static NOINLINE FLATTEN void pass_to_runtime(Compiler *c, const SlowCall *call) {
  Move moves[MAX_SLOW_ARGUMENTS];
  RegSet read = 0;
  for (uint32_t i = 0; i < call->argument_count; i++) read |= operand_reg_set(call->arguments[i]);
  uint32_t count = 0;
  for (uint32_t i = 0; i < call->argument_count; i++) {
    Reg to = target.c_arguments[i + 1];
    if (!(read & reg_bit(to))) {
      masm_move(masm_of(c), TYPE_WORD, to, call->arguments[i]);
    } else if (call->arguments[i].reg != to) {
      moves[count++] = (Move){TYPE_WORD, in_reg(to), call->arguments[i]};
    }
  }
  if (count > 0) emit_moves(masm_of(c), moves, count);
}

static FLATTEN void emit_call(Compiler *c, const SlowCall *call, uint32_t stack_depth) {
  if (call->argument_count > 0) pass_to_runtime(c, call);
  masm_call(masm_of(c), meta_constant(stubs.runtime[call->function]));
  assembly_add_site(&c->assembly, call->is_outside ? SITE_OUTSIDE : SITE_RUNTIME, (Bci){c->bci},
                    stack_depth);
}

NOINLINE void call_runtime(Compiler *c, const SlowCall *call) {
  stack_store_for_call(c);
  emit_call(c, call, c->depth);
}

NOINLINE FLATTEN void call_on_slow_path(Compiler *c, Label slow, const SlowCall *call, Reg result) {
  Masm *m = masm_of(c);
  Label back = masm_label_here(m);
  masm_bind_cold(m, slow);
  stack_save(c);
  emit_call(c, call, c->depth);
  if (result != NO_REG) masm_move(m, TYPE_WORD, result, in_reg(TEMP));
  stack_restore(c);
  masm_jump(m, back);
  masm_end_cold(m);
}

NOINLINE void call_leaf(Compiler *c, const void *function, const Operand *arguments,
                        uint32_t count) {
  Move moves[MAX_ARGUMENT_REGS];
  for (uint32_t i = 0; i < count; i++)
    moves[i] = (Move){TYPE_WORD, in_reg(target.c_arguments[i]), arguments[i]};
  stack_save(c);
  emit_moves(masm_of(c), moves, count);
  emit_c_call(masm_of(c), function);
  stack_restore(c);
}

/* An exception empties the operand stack, so none of it is saved. */
NOINLINE FLATTEN Label throw_path(Compiler *c, const SlowCall *call) {
  Masm *m = masm_of(c);
  Label label = masm_label(m);
  masm_bind_cold(m, label);
  emit_call(c, call, 0);
  masm_end_cold(m);
  return label;
}

NOINLINE void mark_null_check(Compiler *c) {
  assembly_add_site(&c->assembly, SITE_FAULT, (Bci){c->bci}, 0);
}

/* Loads the word at `cell` into LINKED, by way of `link` if it is still 0. */
static void load_or_link(Compiler *c, const void *cell, const SlowCall *link) {
  Masm *m = masm_of(c);
  Label unlinked = masm_label(m);
  masm_move(m, TYPE_WORD, LINKED, in_memory(at_fixed(cell)));
  masm_branch(m, IF_EQUAL, TYPE_WORD, in_reg(LINKED), constant(0), unlinked);
  call_on_slow_path(c, unlinked, link, LINKED);
}

NOINLINE FLATTEN LinkCell *emit_link(Compiler *c) {
  LinkCell *cell = META_NEW(&method_pool(c->method)->lifetime->cells, LinkCell, 1);
  if (UNLIKELY(c->guesses)) link_guess(cell, c->method, c->bytes[c->bci], current_pool_index(c));
  load_or_link(c, &cell->value, SLOW_CALL(CALL_link_cell, meta_constant(cell)));
  return cell;
}

NOINLINE FLATTEN void emit_string_link(Compiler *c, uint32_t index) {
  Class *pool = method_pool(c->method);
  const Ref **cell = c->is_compact ? NULL : META_NEW(&pool->lifetime->cells, const Ref *, 1);
  Operand indices = constant((int32_t)(index << 16 | pool_first(c->file, index)));
  const SlowCall *link =
      SLOW_CALL(CALL_link_string, meta_constant(pool), indices, meta_constant(cell));
  if (cell) {
    load_or_link(c, cell, link);
  } else {
    call_runtime(c, link);
    masm_move(masm_of(c), TYPE_WORD, LINKED, in_reg(TEMP));
  }
}

static FLATTEN void link_to(Compiler *c, const void *known) {
  masm_move(masm_of(c), TYPE_WORD, LINKED, constant((intptr_t)known));
}

void emit_plain_link(Compiler *c, const void *known) {
  if (known) {
    link_to(c, known);
  } else if (c->is_compact) {
    call_runtime(c, &(SlowCall){.function = CALL_link_once});
    masm_move(masm_of(c), TYPE_WORD, LINKED, in_reg(TEMP));
  } else {
    emit_link(c);
  }
}

/* Whoever called a static method has already waited for its class. */
bool is_ready(const Compiler *c, const Class *class) {
  for (size_t i = 0; i < COUNT_OF(c->awaited); i++) /* checked earlier in this block */
    if (c->awaited[i] == class) return true;
  return class_is_initialized(class) || (class == c->method->holder && method_is_static(c->method));
}

void await_initialization(Compiler *c, const Class *class) {
  _Static_assert(CLASS_INITIALIZED == 4, "no other state has its bit");
  if (is_ready(c, class)) return;
  Masm *m = masm_of(c);
  Label slow = masm_label(m);
  masm_branch_bits(m, IF_EQUAL, TYPE_BYTE, in_memory(at_fixed(&class->state)), CLASS_INITIALIZED,
                   slow);
  call_on_slow_path(c, slow, SLOW_CALL(CALL_class_initialize, meta_constant(class)), NO_REG);
  masm_fence(m, FENCE_ACQUIRE);
  memmove(c->awaited + 1, c->awaited, sizeof c->awaited - sizeof(Class *));
  c->awaited[0] = class;
}

ALWAYS_INLINE Operand class_operand(Compiler *c, const Class *known) {
  if (known) return meta_constant(known);
  emit_link(c);
  return in_reg(LINKED);
}

/* ---- Hooks ---- */

static Label branch_if_hooked(Compiler *c, int32_t hooks) {
  Label wanted = masm_label(masm_of(c));
  masm_branch_bits(masm_of(c), IF_NOT_EQUAL, TYPE_INT, in_memory(THREAD_FIELD(hooks)), hooks,
                   wanted);
  return wanted;
}

COLD void hook_entry(Compiler *c) {
  Label wanted = branch_if_hooked(c, HOOK_CALLS);
  call_on_slow_path(c, wanted, &(SlowCall){.function = CALL_debug_at_entry}, NO_REG);
}

COLD void hook_instruction(Compiler *c) {
  bool returns = opcode_flags(c->bytes[c->bci]) & OPCODE_RETURNS;
  Label wanted =
      branch_if_hooked(c, HOOK_STEPS | HOOK_SOON | (returns ? HOOK_CALLS | HOOK_POPS : 0));
  masm_branch_bits(masm_of(c), IF_NOT_EQUAL, TYPE_BYTE,
                   in_memory(at_fixed(&c->state->hooks->marks[c->bci])),
                   MARK_BREAKPOINT | MARK_WATCH, wanted);
  call_on_slow_path(c, wanted, &(SlowCall){.function = CALL_debug_at_instruction}, NO_REG);
}
