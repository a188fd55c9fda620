/* Checks how src/jit/opt/lanes/ composes the operations that a unit (made_up_unit.c) lacks, against
 * lanes.txt. tests/e2e/test_vectors.py checks what they compute. */
#include "golden.h"
#include "ir_reader.h"
#include "jit/opt/lanes/lanes.h"
#include "jit/opt/passes/passes.h"

#include <setjmp.h>

#include <cmocka.h>

/* The lanes' type and count, and an expression of the vectors `a` and `b` and the int `n`. */
#define CASES(X)                                                          \
  X(INT, 8, lanes_binary(l, ARITH_MULTIPLY, a, b))                        \
  X(BYTE, 32, lanes_binary(l, ARITH_MULTIPLY, a, b))                      \
  X(LONG, 4, lanes_binary(l, ARITH_MULTIPLY, a, b))                       \
  X(LONG, 4, lanes_binary(l, LANES_MIN_UNSIGNED, a, b))                   \
  X(INT, 8, lanes_binary(l, LANES_ADD_SATURATING, a, b))                  \
  X(INT, 8, lanes_binary(l, LANES_SUBTRACT_SATURATING_UNSIGNED, a, b))    \
  X(LONG, 4, lanes_abs(l, a))                                             \
  X(FLOAT, 8, lanes_negate(l, a))                                         \
  X(INT, 8, lanes_compare(l, IF_LESS_OR_EQUAL, a, b))                     \
  X(FLOAT, 8, lanes_compare(l, IF_LESS_OR_EQUAL, a, b))                   \
  X(BYTE, 32, lanes_shift(l, ARITH_SHIFT_LEFT, a, n))                     \
  X(LONG, 4, lanes_shift(l, ARITH_SHIFT_RIGHT, a, int_constant(l.at, 3))) \
  X(SHORT, 16, lanes_shift(l, ARITH_SHIFT_LEFT, a, b))                    \
  X(INT, 8, lanes_rotate(l, true, a, int_constant(l.at, 5)))              \
  X(SHORT, 16, lanes_bit_count(l, a))                                     \
  X(INT, 8, lanes_reverse_bytes(l, a))                                    \
  X(INT, 8, lanes_extract(l, a, 5))                                       \
  X(INT, 8, lanes_insert(l, a, 2, n))                                     \
  X(INT, 8, lanes_reduce(l, ARITH_ADD, a, b))                             \
  X(DOUBLE, 2, lanes_reduce(l, ARITH_ADD, a, NULL))                       \
  X(BYTE, 32, lanes_rearrange(l, a, b))                                   \
  X(SHORT, 16, lanes_mask_bits(l, a))                                     \
  X(INT, 4, lanes_padded(l, a))                                           \
  X(INT, 8, lanes_convert(l, TYPE_SHORT, a))                              \
  X(FLOAT, 8, lanes_convert(l, TYPE_INT, a))                              \
  X(LONG, 4, lanes_convert(l, TYPE_DOUBLE, a))

static Compilation *begin_graph(Cursor *at) {
  Compilation *c = ir_read("b0:\n v0:X = parameter #0\n v1:X = parameter #1\n"
                           " v2:I = parameter #2\n return v2\n");
  IrBlock *block = c->graph.blocks.items[0];
  *at = (Cursor){.graph = &c->graph, .block = block, .before = block->last};
  return c;
}

/* Puts the nodes in an order that does not depend on the one in which C evaluates arguments. */
static void move_to_end(Node *node, bool *has_moved) {
  if (!node->block || node->op == IR_PARAMETER || has_moved[node->id]) return;
  has_moved[node->id] = true;
  for (uint32_t i = 0; i < node->input_count; i++) move_to_end(node->inputs[i], has_moved);
  Node *end = node->block->last;
  ir_remove(node);
  ir_insert_before(end, node);
}

/* Prints the nodes after the parameters. */
static void end_graph(FILE *out, Compilation *c, Node *result) {
  assert_non_null(result);
  c->graph.blocks.items[0]->last->inputs[0] = result;
  move_to_end(result, ARENA_NEW(&c->arena, bool, c->graph.node_count));
  finish_graph(&c->graph);
  char *text = ir_text(&c->graph);
  fputs(strchr(strstr(text, "#2"), '\n'), out);
  free(text);
  ir_free(c);
}

static void test_compositions(UNUSED void **state) {
  char *text = NULL;
  size_t length = 0;
  FILE *out = open_memstream(&text, &length);
  Cursor at;
#define X(lane, count, expression)                                    \
  {                                                                   \
    Compilation *c = begin_graph(&at);                                \
    Lanes l = {&at, TYPE_##lane, count};                              \
    UNUSED Node *a = at.block->first, *b = a->next, *n = b->next;     \
    fprintf(out, "\n%d %ss: " #expression, count, type_name(l.type)); \
    end_graph(out, c, expression);                                    \
  }
  CASES(X)
#undef X
  fclose(out);
  golden_check(TEST_SOURCE_DIR "/lanes.txt", text);
  free(text);
}

int main(void) {
  ir_reader_init();
  const struct CMUnitTest tests[] = {cmocka_unit_test(test_compositions)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
