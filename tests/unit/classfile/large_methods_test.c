/* Methods at the limits of the format. Memory grows in proportion to them, or they are refused. */
#include "classfile/refmap/frame_shapes.h"
#include "classfile/refmap/liveness.h"
#include "classfile/refmap/refmap.h"
#include "classfile/verify/verify.h"
#include "test_class.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum { FIRST_LOCAL = 300, SPREAD = 13, FULL_SIZE = 5000 };
enum { FRAME_FULL = 255, ITEM_TOP = 0, ITEM_NULL = 5 };

typedef void Shape(TestMethod *method, uint32_t size);

static uint32_t local(uint32_t index) { return FIRST_LOCAL + SPREAD * index; }

static void store_null(TestMethod *method, uint32_t slot) {
  emit(method, OP_aconst_null);
  emit_local(method, OP_astore, slot);
}

static void branch_to_next(TestMethod *method) {
  emit_branch(method, OP_goto, method->code.count + 3);
}

/* All the locals are live in all the blocks. */
static void many_locals_and_blocks(TestMethod *method, uint32_t size) {
  for (uint32_t i = 0; i < size; i++) store_null(method, local(i));
  for (uint32_t i = 0; i < size; i++) branch_to_next(method);
  for (uint32_t i = 0; i < size; i++) {
    emit_local(method, OP_aload, local(i));
    emit(method, OP_pop);
  }
  emit(method, OP_return);

  Bytes *map = &method->stack_map;
  put_u16(method, map, size);
  put_u8(method, map, FRAME_FULL);
  put_u16(method, map, 5 * size + 3);
  put_u16(method, map, local(size));
  for (uint32_t slot = 0; slot < local(size); slot++) {
    put_u8(method, map,
           slot >= FIRST_LOCAL && (slot - FIRST_LOCAL) % SPREAD == 0 ? ITEM_NULL : ITEM_TOP);
  }
  put_u16(method, map, 0);
  for (uint32_t i = 1; i < size; i++) put_u8(method, map, 2);
}

/* Liveness has to travel against the order of the blocks. */
static void chain_of_loops(TestMethod *method, uint32_t size) {
  for (uint32_t i = 0; i < size; i++) store_null(method, local(i));
  for (uint32_t i = 0, previous = method->code.count; i < size; i++) {
    uint32_t start = method->code.count;
    emit_local(method, OP_aload, local(i));
    emit_branch(method, OP_ifnull, previous);
    previous = start;
  }
  emit(method, OP_return);
}

static void nested_handlers(TestMethod *method, uint32_t size) {
  uint32_t count = 6 * size;
  for (uint32_t i = 0; i < 2 * count; i++) emit(method, OP_nop);
  emit(method, OP_return);
  emit(method, OP_athrow);
  for (uint32_t i = 0; i < count; i++) {
    Handler handler = {(uint16_t)i, (uint16_t)(2 * count - i), (uint16_t)(2 * count + 1), 0};
    LIST_PUSH(&method->arena, &method->handlers, handler);
  }
}

static void deep_stack(TestMethod *method, uint32_t size) {
  for (uint32_t i = 0; i < 6 * size; i++) emit(method, OP_aconst_null);
  for (uint32_t i = 0; i < 2 * size; i++) branch_to_next(method);
  emit(method, OP_return);
}

/* Local 0 is a reference only because of what follows the outermost call. */
static void nested_subroutines(TestMethod *method, uint32_t size) {
  store_null(method, 0);
  emit_branch(method, OP_jsr, method->code.count + 6);
  emit_local(method, OP_aload, 0);
  emit(method, OP_athrow);
  for (uint32_t i = 0; i < size; i++) {
    emit_local(method, OP_astore, local(i));
    if (i + 1 < size) emit_branch(method, OP_jsr, method->code.count + 7);
    emit_local(method, OP_ret, local(i));
  }
}

static void many_callers(TestMethod *method, uint32_t size) {
  uint32_t skip = emit_branch(method, OP_goto, 0);
  uint32_t entry = method->code.count;
  emit_local(method, OP_astore, 0);
  emit_local(method, OP_ret, 0);
  set_target(method, skip, method->code.count);
  for (uint32_t i = 0; i < size / 3; i++) {
    store_null(method, local(i));
    emit_branch(method, OP_jsr, entry);
    emit_local(method, OP_aload, local(i));
    emit(method, OP_pop);
  }
  emit(method, OP_return);
}

static Bytecode make(TestMethod *method, Shape *shape, uint32_t size) {
  *method = (TestMethod){.max_locals = local(size), .max_stack = 6 * size};
  shape(method, size);
  return test_method_finish(method);
}

static size_t bytes_to_map(Shape *shape, uint32_t size) {
  TestMethod method;
  Bytecode code = make(&method, shape, size);
  ClassFileError error;
  if (!refmap_build(&method.home, &code, &error)) fail_msg("%s", error.message);
  Arena scratch = {0};
  const Flow *flow = flow_build(&scratch, &code, &error);
  assert_non_null(
      liveness_of_references(&scratch, flow, frame_shapes_build(&scratch, flow, &error), &error));
  size_t size_bytes = scratch.total_bytes + method.home.total_bytes;
  arena_free(&scratch);
  test_method_free(&method);
  return size_bytes;
}

static void memory_is_in_proportion(UNUSED void **state) {
  Shape *const shapes[] = {many_locals_and_blocks, chain_of_loops, nested_handlers, deep_stack,
                           nested_subroutines,     many_callers};
  for (size_t i = 0; i < COUNT_OF(shapes); i++) {
    size_t small_bytes = bytes_to_map(shapes[i], FULL_SIZE / 10);
    size_t full_bytes = bytes_to_map(shapes[i], FULL_SIZE);
    print_message("shape %zu: %zu KB, then %zu KB\n", i, small_bytes / KB, full_bytes / KB);
    assert_in_range(full_bytes, 0, 12 * small_bytes);
  }
}

static void maps_resolve_through_any_depth(UNUSED void **state) {
  TestMethod method;
  Bytecode code = make(&method, nested_subroutines, FULL_SIZE);
  ClassFileError error;
  const RefMaps *maps = refmap_build(&method.home, &code, &error);
  assert_int_equal(refmap_subroutine_count(maps), FULL_SIZE);
  uint32_t *jsr_bcis = ARENA_NEW(&method.arena, uint32_t, FULL_SIZE);
  for (uint32_t bci = 0; bci < code.length; bci += instruction_length(code.bytes, bci)) {
    if (code.bytes[bci] != OP_jsr) continue;
    jsr_bcis[refmap_subroutine_index(maps, (Bci){branch_target(code.bytes, bci)})] = bci;
  }
  uint64_t *bits = ARENA_NEW(&method.arena, uint64_t, (code.max_locals + code.max_stack) / 64 + 1);
  refmap_resolve(maps, (Bci){code.length - 4}, jsr_bcis, bits);
  assert_int_equal(bits[0], 1);
  test_method_free(&method);
}

/* Each store changes a delta for each of the subroutines that the innermost can return from. */
static void returns_to_every_level(TestMethod *method, uint32_t size) {
  for (uint32_t i = 0; i < size; i++) {
    emit_branch(method, OP_jsr, method->code.count + 4);
    emit(method, OP_return);
    emit_local(method, OP_astore, local(i));
  }
  for (uint32_t i = 0; i < size; i++) {
    store_null(method, local(i) + 1);
    emit(method, OP_iconst_0);
    emit_branch(method, OP_ifeq, method->code.count + 7);
    emit_local(method, OP_ret, local(i));
  }
  emit(method, OP_return);
}

static void maps_past_the_limit_are_refused(UNUSED void **state) {
  TestMethod method;
  Bytecode code = make(&method, returns_to_every_level, 3000);
  ClassFileError error;
  assert_null(refmap_build(&method.home, &code, &error));
  assert_non_null(strstr(error.message, "T.m()V is too complex"));
  test_method_free(&method);
}

static QueryAnswer yes(UNUSED void *context, UNUSED const HierarchyQuery *query) {
  return ANSWER_YES;
}

static void large_frames_verify(UNUSED void **state) {
  TestMethod method;
  Bytecode code = make(&method, many_locals_and_blocks, FULL_SIZE);
  assert_int_equal(verify_class(code.file, &(Verification){.hierarchy = {yes, NULL}}),
                   VERDICT_ACCEPTED);
  test_method_free(&method);
}

/* Each store changes a type, which each handler then has to accept. */
static void stores_under_handlers(TestMethod *method, uint32_t size) {
  for (uint32_t i = 0; i < size; i++) store_null(method, local(i));
  emit(method, OP_return);
  uint16_t target = (uint16_t)method->code.count;
  emit(method, OP_return);
  for (uint32_t i = 0; i < size; i++)
    LIST_PUSH(&method->arena, &method->handlers, (Handler){0, target, target, 0});
  Bytes *map = &method->stack_map;
  put_u16(method, map, 1);
  put_u8(method, map, FRAME_FULL);
  put_u16(method, map, target);
  put_u16(method, map, 0);
  put_u16(method, map, 1);
  put_u8(method, map, ITEM_TOP);
}

static void verifying_past_the_limit_is_refused(UNUSED void **state) {
  Verification verification = {.hierarchy = {yes, NULL}};
  for (uint32_t size = FULL_SIZE / 2; size <= FULL_SIZE; size *= 2) {
    TestMethod method;
    Bytecode code = make(&method, stores_under_handlers, size);
    assert_int_equal(verify_class(code.file, &verification),
                     size < FULL_SIZE ? VERDICT_ACCEPTED : VERDICT_REJECTED);
    test_method_free(&method);
  }
  assert_non_null(strstr(verification.error.message, "Method is too complex"));
}

int main(void) {
  address_space_reserve(0, 0);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(memory_is_in_proportion),
      cmocka_unit_test(maps_resolve_through_any_depth),
      cmocka_unit_test(maps_past_the_limit_are_refused),
      cmocka_unit_test(large_frames_verify),
      cmocka_unit_test(verifying_past_the_limit_is_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
