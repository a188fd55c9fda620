/* Branches across more code than the short forms of any target reach. tests/cross/unit runs this on
 * the other targets. */
#include "base/os/os.h"
#include "jit/asm/masm_optional.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { NOT_TAKEN = 1, TAKEN = 2 };

typedef int64_t Function(int64_t value);

static void emit_return(Masm *m, int64_t result) {
  masm_move(m, TYPE_WORD, target.c_result, constant(result));
  masm_return_to_c(m);
}

static void emit_test(Masm *m, int64_t compared, Label taken) {
  masm_branch(m, IF_EQUAL, TYPE_WORD, in_reg(target.c_arguments[0]), constant(compared), taken);
  emit_return(m, NOT_TAKEN);
}

static Function *generate(int64_t compared, uint32_t distance, bool is_backward) {
  Arena arena = {0};
  Masm masm;
  Masm *m = &masm;
  masm_init(m, &arena, distance);
  Label test = masm_label(m);
  Label taken = masm_label(m);
  masm_enter_from_c(m, C_ENTRY_SAVE_BYTES);
  if (is_backward) {
    masm_jump(m, test);
  } else {
    emit_test(m, compared, taken);
    masm_pad(m, distance);
  }
  masm_bind(m, taken);
  emit_return(m, TAKEN);
  if (is_backward) {
    masm_pad(m, distance);
    masm_bind(m, test);
    emit_test(m, compared, taken);
  }
  masm_place(m, (uint8_t *)address_space.code.start);
  arena_free(&arena);
  return (Function *)address_space.code.start;
}

/* A comparison with zero may be an instruction of its own, with a shorter reach. */
static void branches_reach_either_way(UNUSED void **state) {
  const uint32_t distances[] = {16, 128 * KB - 64, 128 * KB, MB - 64, MB, 3 * MB};
  for (uint32_t i = 0; i < 4 * COUNT_OF(distances); i++) {
    int64_t compared = i & 1;
    Function *function = generate(compared, distances[i / 4], i & 2);
    assert_int_equal(function(compared), TAKEN);
    assert_int_equal(function(compared + 1), NOT_TAKEN);
  }
}

int main(void) {
  address_space_reserve(0, 0);
  if (!range_commit(&address_space.code, 4 * MB)) return 1;
  const struct CMUnitTest tests[] = {cmocka_unit_test(branches_reach_either_way)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
