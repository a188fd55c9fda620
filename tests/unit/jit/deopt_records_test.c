/* Compiles graphs whose guards fail, and reads each stopped frame through the records that the back
 * end wrote. The trap stub is replaced by one that saves the registers in the same way, lets the
 * test look, and returns. */
#include "generated_code.h"
#include "jit/deopt/deopt.h"
#include "jit/deopt/records.h"
#include "jit/opt/passes/passes.h"

#include <setjmp.h>

#include <cmocka.h>

enum { MANY = 40 };

typedef void Inspector(const JavaFrame *frame, SiteRecord site);

static Inspector *inspector;
static bool has_trapped;

static void on_trap(char *stub_fp) {
  const FrameLinks *links = (const FrameLinks *)stub_fp;
  JavaFrame frame = {.fp = links->fp, .callee_fp = stub_fp, .code = code_at(links->pc)};
  has_trapped = true;
  inspector(&frame, record_of_site(&frame));
}

/* Afterwards it returns from the optimized frame, whose code cannot go on. */
static void replace_trap_stub(void) {
  Arena arena = {0};
  Assembly assembly = {0};
  Masm *m = &assembly.masm;
  masm_init(m, &arena, KB);
  masm_enter(m, convention_frame_bytes(sizeof(TrapRegisters), 0));
  FOR_EACH_REG(reg, convention_free_regs()) {
    masm_store(m, reg_is_float((Reg)reg) ? TYPE_DOUBLE : TYPE_WORD,
               at(target.fp, (int64_t)(reg * sizeof(Value) - sizeof(TrapRegisters))),
               in_reg((Reg)reg));
  }
  masm_move(m, TYPE_WORD, target.c_arguments[0], in_reg(target.fp));
  emit_c_call(m, (const void *)on_trap);
  masm_leave(m);
  masm_leave(m);
  masm_return(m);
  stubs.trap = code_install(&assembly, CODE_STUB, NULL, 0, 0)->instructions;
  arena_free(&arena);
}

static void run_until_trap(const Code *code, int64_t first, int64_t second, Inspector *inspect) {
  inspector = inspect;
  has_trapped = false;
  run_code(code, first, second, 0);
  assert_true(has_trapped);
}

static ValueReader values_of(const JavaFrame *frame, uint32_t state) {
  return (ValueReader){.frame = frame, .next = record_of_state(frame->code, state).locations};
}

static void inspect_kinds(const JavaFrame *frame, SiteRecord site) {
  ValueReader reader;
  DeoptCause cause = cause_unpack(record_detail(frame, site, &reader));
  assert_int_equal(site.action, ACTION_DEOPTIMIZE);
  assert_int_equal(cause.reason, DEOPT_DIVISION);
  assert_int_equal(cause.bci, 300);
  assert_int_equal(record_of_state(frame->code, site.state).slot_count, 9);
  reader = values_of(frame, site.state);
  assert_int_equal(record_value(&reader).j, -7);
  assert_int_equal(record_value(&reader).j, 0);
  assert_int_equal(record_value(&reader).i, -7);
  assert_true(record_value(&reader).d == -7.0);
  assert_int_equal(record_value(&reader).j, 0);
  assert_true(record_value(&reader).f == -7.0F);
  assert_int_equal(record_value(&reader).i, INT32_MIN);
  assert_true(record_value(&reader).f == 1.5F);
  assert_int_equal(record_value(&reader).j, INT64_MIN);
}

static void every_type_is_found_in_registers_and_constants(void **state UNUSED) {
  const Code *code =
      compile_text("b0:\n v0:J = parameter #0\n v1:J = parameter #1\n"
                   "v2:I = convert v0\n v3:D = convert v0\n v4:F = convert v0\n"
                   "guard v1 0L != else division {m at 300: v0 _ v2 v3 _ v4 -2147483648 1.5f "
                   "-9223372036854775808L}\n return v1",
                   NULL);
  assert_int_equal(run_code(code, -7, 3, 0), 3);
  run_until_trap(code, -7, 0, inspect_kinds);
}

static void inspect_many(const JavaFrame *frame, SiteRecord site) {
  ValueReader reader = values_of(frame, site.state);
  for (int i = 1; i <= MANY; i++) assert_int_equal(record_value(&reader).j, 1000 ^ i);
}

static void spilled_values_are_found_in_their_slots(void **state UNUSED) {
  char *text = NULL;
  size_t length = 0;
  FILE *out = open_memstream(&text, &length);
  fputs("b0:\n v0:J = parameter #0\n v99:J = parameter #1\n", out);
  for (int i = 1; i <= MANY; i++) fprintf(out, "v%d:J = xor v0 %dL\n", i, i);
  fputs("guard v99 0L != else unreached {m at 0:", out);
  for (int i = 1; i <= MANY; i++) fprintf(out, " v%d", i);
  fputs("}\n return v0", out);
  fclose(out);
  run_until_trap(compile_text(text, NULL), 1000, 0, inspect_many);
  free(text);
}

static void inspect_activations(const JavaFrame *frame, SiteRecord site) {
  StateRecord inner = record_of_state(frame->code, site.state);
  assert_int_equal(inner.resume, RESUME_AT);
  assert_int_equal(record_of_state(frame->code, inner.caller).resume, RESUME_AFTER);
  ValueReader reader = values_of(frame, inner.caller);
  assert_int_equal(record_value(&reader).j, 42);

  JavaFrame walk = *frame;
  optimized_frame_model.describe(&walk);
  assert_ptr_equal(walk.method, test_class.method);
  assert_int_equal(walk.bci, 5);
  assert_true(optimized_frame_model.leave_scope(&walk));
  assert_int_equal(walk.bci, 17);
  assert_false(optimized_frame_model.leave_scope(&walk));
}

static void inlined_activations_share_their_callers_state(void **state UNUSED) {
  const Code *code =
      compile_text("b0:\n v0:J = parameter #0\n v1:J = parameter #1\n"
                   "guard v1 1L != else unreached {m at 2: v1} {m after 17: v0}\n"
                   "guard v1 2L != else unreached {m at 5: v1} {m after 17: v0}\n return v0",
                   NULL);
  assert_int_equal(code->site_count, 2);
  assert_int_equal(record_of_state(code, record_of_site_at(code, 0).state).caller,
                   record_of_state(code, record_of_site_at(code, 1).state).caller);
  run_until_trap(code, 42, 2, inspect_activations);
}

static void inspect_virtual(const JavaFrame *frame, SiteRecord site) {
  ValueReader reader;
  record_detail(frame, site, &reader);
  for (uint32_t i = 0; i < SITE_OPERAND_COUNT; i++) record_value(&reader);
  const uint64_t expected[] = {1 /* object */,
                               meta_ref(test_class.class),
                               0 /* length */,
                               1 /* lock */,
                               false /* no box */,
                               1 /* field that is not zero */,
                               test_class.class->fields[1].offset,
                               TYPE_INT};
  for (size_t i = 0; i < COUNT_OF(expected); i++)
    assert_int_equal(record_number(&reader.next), expected[i]);
  assert_int_equal(record_value(&reader).i, 42);

  Object stand_in, *virtuals[] = {&stand_in};
  reader = values_of(frame, site.state);
  reader.virtuals = virtuals;
  assert_ptr_equal(record_value(&reader).object, &stand_in);
  assert_ptr_equal(record_value(&reader).object, &stand_in);
}

static void a_virtual_object_is_described_once(void **state UNUSED) {
  const Code *code = compile_text(
      "b0:\n v0:I = parameter #0\n v1:I = parameter #1\n v2:L = new metadata {m at 0:}\n"
      "store v2 _ v0 b\n lock v2 {m after 4: v2}\n guard v1 0 != else unreached {m at 9: v2 v2}\n"
      "unlock v2 {m at 12: v2}\n return v0",
      replace_scalars);
  run_until_trap(code, 42, 0, inspect_virtual);
}

/* After the call, one reference is still needed and the other is not. */
static void a_call_maps_the_live_references(void **state UNUSED) {
  const Code *code =
      compile_text("b0:\n v0:L = parameter #0\n v1:L = parameter #1\n v2:J = parameter #2\n"
                   "v3:J = call v2 T.callee(J)J {m after 1: v2}\n return v1",
                   NULL);
  SiteRecord site = record_of_site_at(code, 0);
  assert_int_equal(site.action, ACTION_CALL);
  assert_int_equal(record_number(&site.references), 0); /* no register outlasts a call */
  assert_int_equal(record_number(&site.references), 1);
  int64_t offset = unzigzag(record_number(&site.references)) * WORD_BYTES;
  assert_in_range(-offset, WORD_BYTES, code->frame_bytes);
}

int main(void) {
  generated_code_init();
  replace_trap_stub();
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_type_is_found_in_registers_and_constants),
      cmocka_unit_test(spilled_values_are_found_in_their_slots),
      cmocka_unit_test(inlined_activations_share_their_callers_state),
      cmocka_unit_test(a_virtual_object_is_described_once),
      cmocka_unit_test(a_call_maps_the_live_references),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
