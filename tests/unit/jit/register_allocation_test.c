/* Runs graphs that are hard on the register allocator, and compares their results with C's. */
#include "generated_code.h"

#include <setjmp.h>

#include <cmocka.h>

/* More than any target has registers of one kind. */
enum { MANY = 40 };

typedef struct Text {
  char bytes[16 * KB];
} Text;

static PRINTF_LIKE(2, 3) void add_line(Text *text, const char *format, ...) {
  size_t used = strlen(text->bytes);
  va_list arguments;
  va_start(arguments, format);
  used += (size_t)vsnprintf(text->bytes + used, sizeof text->bytes - used, format, arguments);
  va_end(arguments);
  assert_true(used + 1 < sizeof text->bytes);
  text->bytes[used] = '\n';
}

/* Defines v100 and the following as v0 ^ 1, v0 ^ 2, and so on. */
static void define_values(Text *text, int count) {
  add_line(text, "b0:\n v0:J = parameter #0\n v1:J = parameter #1");
  for (int i = 0; i < count; i++) add_line(text, "v%d:J = xor v0 %dL", 100 + i, i + 1);
}

/* Uses each of them after `seed`, in a way that depends on their order. */
static void return_hash(Text *text, int count, int seed) {
  for (int i = 0; i < count; i++) {
    add_line(text, "v%d:J = multiply v%d 31L", 200 + i, i ? 300 + i - 1 : seed);
    add_line(text, "v%d:J = add v%d v%d", 300 + i, 200 + i, 100 + i);
  }
  add_line(text, "return v%d", 300 + count - 1);
}

static int64_t expected_hash(int64_t value, int count, int64_t seed) {
  uint64_t hash = (uint64_t)seed;
  for (int i = 0; i < count; i++) hash = hash * 31 + (uint64_t)(value ^ (i + 1));
  return (int64_t)hash;
}

static const Code *compile_hash(int count) {
  Text text = {0};
  define_values(&text, count);
  return_hash(&text, count, 1);
  return compile_text(text.bytes, NULL);
}

static void values_are_spilled_only_under_pressure(void **state UNUSED) {
  const Code *few = compile_hash(4), *many = compile_hash(MANY);
  assert_int_equal(run_code(few, 1000, 7, 0), expected_hash(1000, 4, 7));
  assert_int_equal(run_code(many, 1000, 7, 0), expected_hash(1000, MANY, 7));
  assert_int_equal(few->frame_bytes, convention_frame_bytes(WORD_BYTES, 0));
  assert_in_range(many->frame_bytes, 8 * WORD_BYTES, MANY * WORD_BYTES);
}

static void values_that_are_never_live_together_share_slots(void **state UNUSED) {
  Text text = {0};
  add_line(&text, "b0:\n v0:J = parameter #0");
  for (int i = 0; i < MANY; i++) {
    add_line(&text, "v%d:J = call v%d T.callee(J)J {m after 0:}", 100 + i, i);
    add_line(&text, "v%d:J = add v%d v%d", i + 1, i, 100 + i);
  }
  add_line(&text, "return v%d", MANY);
  test_class.callee->entry = compile_text("b0:\n return 3L", NULL)->instructions;
  const Code *code = compile_text(text.bytes, NULL);
  assert_int_equal(run_code(code, 5, 0, 0), 5 + 3 * MANY);
  assert_in_range(code->frame_bytes, WORD_BYTES, 4 * WORD_BYTES);
}

/* The callee overwrites every register, and only the rare path calls it. */
static void values_outlast_a_call_on_one_path(void **state UNUSED) {
  Text callee = {0}, text = {0};
  define_values(&callee, MANY);
  return_hash(&callee, MANY, 0);
  test_class.callee->entry = compile_text(callee.bytes, NULL)->instructions;
  define_values(&text, 8);
  add_line(
      &text,
      "branch v1 0L == -> b1, b2\n b1: from b0\n jump -> b3\n b2: from b0 (0.001)\n"
      "v2:J = call v1 T.callee(J)J {m after 0:}\n jump -> b3\n b3: from b1, b2\n v3:J = phi 1L v2");
  return_hash(&text, 8, 3);
  const Code *code = compile_text(text.bytes, NULL);
  assert_int_equal(run_code(code, 99, 0, 0), expected_hash(99, 8, 1));
  assert_int_equal(run_code(code, 99, 5, 0), expected_hash(99, 8, expected_hash(5, MANY, 5)));
}

/* Each iteration moves every phi to the next, which is one cycle of moves. */
static const Code *compile_rotation(int count) {
  Text text = {0};
  add_line(&text,
           "b0:\n v0:J = parameter #0\n jump -> b1\n b1: from b0, b2 (100)\n v1:J = phi 0L v2");
  for (int i = 0; i < count; i++)
    add_line(&text, "v%d:J = phi %dL v%d", 100 + i, i + 1, 100 + (i + 1) % count);
  add_line(
      &text,
      "branch v1 v0 < -> b2, b3\n b2: from b1 (99)\n v2:J = add v1 1L\n jump -> b1\n b3: from b1");
  return_hash(&text, count, 1);
  return compile_text(text.bytes, NULL);
}

static void cycles_of_phis_are_moved_at_once(void **state UNUSED) {
  for (int count = 2; count <= MANY; count++) {
    const Code *code = compile_rotation(count);
    for (int turns = 0; turns < 4; turns++) {
      uint64_t hash = (uint64_t)turns;
      for (int i = 0; i < count; i++) hash = hash * 31 + (uint64_t)((i + turns) % count + 1);
      assert_int_equal(run_code(code, turns, 0, 0), hash);
    }
  }
}

/* On x86-64 these instructions need particular registers, which hold other values by then. */
static void division_and_shifts_keep_other_values(void **state UNUSED) {
  for (int count = 1; count <= MANY; count++) {
    Text text = {0};
    define_values(&text, count);
    add_line(&text,
             "v2 = proof v1 _ not zero\n v3:J = divide v0 v1 by v2\n v4:J = remainder v0 v1 by v2\n"
             "v5:I = convert v4\n v6:J = shift_left v3 v5");
    return_hash(&text, count, 6);
    assert_int_equal(run_code(compile_text(text.bytes, NULL), 1003, 10, 0),
                     expected_hash(1003, count, 100 << 3));
  }
}

static void floating_values_are_spilled_too(void **state UNUSED) {
  Text text = {0};
  add_line(&text, "b0:\n v0:J = parameter #0\n v200:D = convert v0");
  for (int i = 0; i < MANY; i++) add_line(&text, "v%d:D = multiply v200 %d.5d", 100 + i, i);
  double sum = 6;
  for (int i = 0; i < MANY; i++) {
    add_line(&text, "v%d:D = subtract v%d v%d", 201 + i, 100 + i, 200 + i);
    sum = 6 * (i + 0.5) - sum;
  }
  add_line(&text, "v1:J = convert v%d\n return v1", 200 + MANY);
  const Code *code = compile_text(text.bytes, NULL);
  assert_int_equal(run_code(code, 6, 0, 0), (int64_t)sum);
  assert_true(code->frame_bytes > 8 * WORD_BYTES);
}

int main(void) {
  generated_code_init();
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(values_are_spilled_only_under_pressure),
      cmocka_unit_test(values_that_are_never_live_together_share_slots),
      cmocka_unit_test(values_outlast_a_call_on_one_path),
      cmocka_unit_test(cycles_of_phis_are_moved_at_once),
      cmocka_unit_test(division_and_shifts_keep_other_values),
      cmocka_unit_test(floating_values_are_spilled_too),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
