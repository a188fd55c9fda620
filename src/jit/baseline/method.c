/* The baseline compiler's code for a method's prologue and its returns. */
#include "jit/baseline/compiler.h"
#include "jit/emit/fast_paths.h"
#include "jit/profile/sampling.h"

/* The stack limit leaves room for a frame of this size to be entered before it is checked. */
enum { MAX_UNCHECKED_FRAME_BYTES = 4096 };

static bool is_synchronized(const Compiler *c) {
  return (c->method->access & ACC_SYNCHRONIZED) != 0;
}

static Address lock_slot(void) { return at(target.fp, BASELINE_LOCK_OFFSET); }

static NOINLINE void store_parameters(Compiler *c) {
  const Signature *signature = method_signature(c->method);
  bool is_static = method_is_static(c->method);
  ArgumentCursor cursor = {0};
  for (uint32_t i = 0, local = 0; i < !is_static + (uint32_t)signature->parameter_count; i++) {
    Type type = convention_type(signature, !is_static, i);
    store_slot(c, type, local_slot(c, local), convention_incoming(&cursor, type));
    local += type_slots(type);
  }
  if (is_synchronized(c)) {
    store_slot(c, TYPE_REFERENCE, lock_slot(),
               is_static ? in_memory(at_fixed(&c->method->holder->mirror))
                         : in_reg(target.arguments.regs[0]));
  }
}

static void call_outside(Compiler *c, Label slow, RuntimeCall function) { /* outside the body */
  call_on_slow_path(c, slow, &(SlowCall){.function = function, .is_outside = true}, NO_REG);
}

/* One comparison finds both a stack overflow and a request to stop. */
static FLATTEN void enter_frame(Compiler *c) {
  Masm *m = masm_of(c);
  bool is_large = c->frame_bytes > MAX_UNCHECKED_FRAME_BYTES;
  masm_enter(m, MIN(c->frame_bytes, MAX_UNCHECKED_FRAME_BYTES));
  count_entry(c); /* in a counting run */
  store_parameters(c);
  Address bottom = at(target.fp, -(int64_t)c->frame_bytes);
  Label poll = masm_label(m);
  if (is_large) masm_address_of(m, TEMP, bottom);
  masm_branch(m, IF_BELOW, TYPE_WORD, in_reg(is_large ? TEMP : target.sp),
              in_memory(THREAD_FIELD(stack_limit)), poll);
  call_outside(c, poll, CALL_slow_poll_at_entry);
  if (is_large) masm_address_of(m, target.sp, bottom);
}

static FLATTEN void count_invocation(Compiler *c) {
  Sampling sampling = sampling_of_invocations(); /* off unless calls are being profiled */
  if (!sampling.is_on || c->method->name == SYMBOL("<clinit>")) return;
  Label notify = masm_label(masm_of(c)); /* tells the tiering policy */
  emit_sampled_count(masm_of(c), sampling, &c->state->invocation_count, TEMP, notify);
  call_outside(c, notify, CALL_tiering_on_invocation);
}

static NOINLINE void change_lock(Compiler *c, bool takes_it) {
  Masm *m = masm_of(c);
  Reg object = stack_take_reg(c, TYPE_REFERENCE);
  Label slow = masm_label(m);
  masm_move(m, TYPE_REFERENCE, object, in_memory(lock_slot()));
  (takes_it ? emit_lock : emit_unlock)(m, object, target.temps, slow);
  Operand argument = in_reg(object);
  SlowCall call = {takes_it ? CALL_slow_lock : CALL_slow_unlock, 1, &argument, true};
  call_on_slow_path(c, slow, &call, NO_REG);
}

/* An object becomes finalizable in Object's constructor (JLS 12.6.1). That is empty, so
 * it needs no poll and no profile. Registering can run a GC, which reads the local `this`. */
static COLD void register_finalizer(Compiler *c) {
  Masm *m = masm_of(c);
  Reg object = target.arguments.regs[0];
  Label has_finalizer = masm_label(m);
  masm_enter(m, c->frame_bytes);
  count_entry(c);
  store_parameters(c);
  masm_load_unsigned(m, TEMP, at(object, offsetof(Object, shape)));
  masm_branch_bits(m, IF_NOT_EQUAL, TYPE_CHAR, in_memory(at(TEMP, offsetof(Class, flags))),
                   CLASS_HAS_FINALIZER, has_finalizer);
  Operand argument = in_reg(object);
  SlowCall call = {CALL_object_register_finalizer, 1, &argument, true};
  call_on_slow_path(c, has_finalizer, &call, NO_REG);
}

static bool is_constructor(const Compiler *c) { return c->method->name == SYMBOL("<init>"); }

void compile_prologue(Compiler *c) {
  if (!c->method->holder->super && is_constructor(c)) {
    register_finalizer(c);
    return;
  }
  enter_frame(c);
  count_invocation(c);
  if (is_synchronized(c)) change_lock(c, true);
  point_after_prologue(c);
}

/* A small type is narrowed on the way out (JVMS 6.5, ireturn). */
static NOINLINE void narrow(Masm *m, Type type, Reg result) {
  if (type == TYPE_BOOLEAN) {
    masm_arithmetic(m, ARITH_AND, TYPE_INT, result, result, constant(1));
  } else {
    masm_convert(m, type, result, TYPE_INT, result);
  }
}

static void move_result(Compiler *c, Type type) {
  Masm *m = masm_of(c);
  Type wide = type_on_stack(type);
  Reg result = convention_result(wide);
  Operand value = stack_pop(c, wide);
  masm_move(m, wide, result, value);
  bool fits = value.kind == OPERAND_CONSTANT && value.constant == (value.constant & 1);
  if (type == wide || fits) return;
  narrow(m, type, result);
}

static FLATTEN void leave_frame(Masm *m) {
  masm_leave(m);
  masm_return(m);
}

void compile_return(Compiler *c) {
  Masm *m = masm_of(c);
  Type type = method_signature(c->method)->result;
  /* A method whose monitors may be unbalanced must have left them all. */
  if (c->state->checks_locks) call_runtime(c, &(SlowCall){.function = CALL_frame_locks_check});
  if (is_synchronized(c)) change_lock(c, false);
  step_on_return(c);
  count_exit(c);
  if (type != TYPE_VOID) move_result(c, type);
  /* Final fields are frozen here (JLS 17.5.1). */
  if (masm_needs_fence(FENCE_STORES) && is_constructor(c)) masm_fence(m, FENCE_STORES);
  leave_frame(m);
}
