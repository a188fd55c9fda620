/* The barriers in AArch64's code. An emulator on x86-64 would run it just as well without them. */
#include "arch/aarch64/operands.h"
#include "base/cpu/cpu.h"
#include "jit/emit/fast_paths.h"
#include "oracle.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static const Binutils binutils = {"aarch64-linux-gnu", "-march=armv8.1-a", ""};

/* In place of the host's: a processor with every extension. */
uint64_t cpu_features(void) { return UINT64_MAX; }

static void fences(void **state) {
  Oracle *o = *state;
  const char *const expected[] = {[FENCE_ACQUIRE] = "ishld",
                                  [FENCE_RELEASE] = "ish",
                                  [FENCE_STORES] = "ishst",
                                  [FENCE_FULL] = "ish"};
  for (Fence fence = 0; fence < COUNT_OF(expected); fence++) {
    assert_true(masm_needs_fence(fence));
    masm_fence(&o->masm, fence);
    oracle_expect(o, "dmb %s", expected[fence]);
  }
  oracle_check(o, &binutils);
}

static void emit_atomics(Masm *m) {
  Label failed = masm_label(m);
  masm_compare_and_swap(m, TYPE_INT, at(R(1), 4), R(2), R(3), failed);
  masm_bind(m, failed);
  masm_atomic_add(m, TYPE_LONG, R(0), at(R(1), 0), R(2), R(3));
  masm_atomic_swap(m, TYPE_INT, R(0), at(R(1), 0), R(2));
}

static void exclusive_loops_are_full_fences(void **state) {
  Oracle *o = *state;
  emit_atomics(&o->masm);
  oracle_expect(o, "add x16, x1, 4; 1: ldaxr w17, [x16]; cmp w17, w2; b.ne 2f");
  oracle_expect(o, "stlxr w18, w3, [x16]; cbnz w18, 1b; 2: dmb ish; b.ne . + 4");
  oracle_expect(o, "1: ldaxr x0, [x1]; add x3, x0, x2; stlxr w18, x3, [x1]; cbnz w18, 1b; dmb ish");
  oracle_expect(o, "1: ldaxr w0, [x1]; stlxr w18, w2, [x1]; cbnz w18, 1b; dmb ish");
  oracle_check(o, &binutils);
}

static void atomic_instructions_acquire_and_release(void **state) {
  Oracle *o = *state;
  o->masm.is_tuned_for_cpu = true;
  emit_atomics(&o->masm);
  oracle_expect(o, "add x16, x1, 4; mov w17, w2; casal w17, w3, [x16]; cmp w17, w2; b.ne . + 4");
  oracle_expect(o, "ldaddal x2, x0, [x1]; swpal w2, w0, [x1]");
  oracle_check(o, &binutils);
}

static bool keep_classes(uint32_t classes, void *context) {
  *(uint32_t *)context = classes;
  return true;
}

/* The hot section's stores and barriers in order: s for a store, S for a barrier between stores and
 * F for a full one. */
static const char *ordering_of(Oracle *o) {
  const char *text = "";
  for (const uint8_t *at = o->masm.section.start; at < o->masm.section.next;
       at += INSTRUCTION_BYTES) {
    uint32_t word = 0;
    uint32_t classes = 0;
    memcpy(&word, at, sizeof word);
    target_classify(at, sizeof word, keep_classes, &classes);
    text = arena_format(&o->arena, "%s%s%s%s", text, classes & INSTRUCTION_STORE ? "s" : "",
                        word == a64_encode(A64_dmb_stores, false, 0) ? "S" : "",
                        word == a64_encode(A64_dmb, false, 0) ? "F" : "");
  }
  masm_init(&o->masm, &o->arena, KB);
  return text;
}

static void a_header_is_stored_before_its_object_can_be_published(void **state) {
  Oracle *o = *state;
  Masm *m = &o->masm;
  emit_new_instance(m, R(1), in_reg(R(2)), target.temps, masm_label(m));
  assert_string_equal(ordering_of(o), "ssS");
  emit_new_array(m, R(1), in_reg(R(2)), TYPE_INT, in_reg(R(3)), target.temps, masm_label(m));
  assert_string_equal(ordering_of(o), "sssS");
}

static void locking_and_unlocking_are_full_fences(void **state) {
  Oracle *o = *state;
  emit_lock(&o->masm, R(1), target.temps, masm_label(&o->masm));
  assert_string_equal(ordering_of(o), "sFss");
  emit_unlock(&o->masm, R(1), target.temps, masm_label(&o->masm));
  assert_string_equal(ordering_of(o), "sFs");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, oracle_set_up, oracle_tear_down)

int main(void) {
  const struct CMUnitTest tests[] = {TEST(fences), TEST(exclusive_loops_are_full_fences),
                                     TEST(atomic_instructions_acquire_and_release),
                                     TEST(a_header_is_stored_before_its_object_can_be_published),
                                     TEST(locking_and_unlocking_are_full_fences)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
