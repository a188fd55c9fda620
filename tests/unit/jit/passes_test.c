/* Runs the cases in passes/. Each file has a comment, the passes to run, a graph and what becomes
 * of it:
 *
 *     ; what the case shows
 *     run: simplify
 *     b0: ...
 *     expect:
 *     b0: ...
 *
 * The graph is verified after each pass. Unused nodes are dropped, and the rest numbered anew,
 * before it is compared. See golden.h. */
#include "golden.h"
#include "ir_reader.h"
#include "jit/opt/loops/loops.h"
#include "jit/opt/passes/passes.h"
#include "jit/opt/vectors/boxes.h"

#include <glob.h>
#include <setjmp.h>

#include <cmocka.h>

typedef void Pass(Graph *graph);

static Pass *pass_named(const char *name) {
#define PASS(function) \
  { #function, function }
  static const struct {
    const char *name;
    Pass *run;
  } passes[] = {PASS(order_blocks),          PASS(remove_redundant_phis),
                PASS(remove_dead_nodes),     PASS(simplify),
                PASS(simplify_and_lower),    PASS(convert_ifs),
                PASS(replace_scalars),       PASS(fully_unroll_loops),
                PASS(hoist_invariants),      PASS(predicate_range_checks),
                PASS(skip_empty_loops),      PASS(unroll_loops),
                PASS(remove_needless_polls), PASS(elide_locks),
                PASS(join_range_tests),      PASS(remove_vector_boxes)};
  for (size_t i = 0; i < COUNT_OF(passes); i++) {
    if (strcmp(name, passes[i].name) == 0) return passes[i].run;
  }
  fail_msg("there is no pass '%s'", name);
  return NULL;
}

/* `script` is the names of the passes on one line, and then the graph. It is overwritten. */
static char *run_script(char *script) {
  char *names = strsep(&script, "\n");
  Compilation *c = ir_read(script);
  for (const char *name = NULL; (name = strsep(&names, " "));) {
    pass_named(name)(&c->graph);
    ir_verify(&c->graph, name);
  }
  assert_int_equal(c->bailout, BAILOUT_NONE);
  finish_graph(&c->graph);
  char *result = ir_text(&c->graph);
  ir_free(c);
  return result;
}

/* Reading what the printer wrote must give the same text again, if the reader knows all of it. */
static void check_round_trip(const char *printed) {
  if (strstr(printed, "virtual(") || strstr(printed, " locked ") || strstr(printed, "new_array"))
    return;
  Compilation *c = ir_read(printed);
  char *again = ir_text(&c->graph);
  assert_string_equal(again, printed);
  free(again);
  ir_free(c);
}

static void run_case(void **state) {
  const char *path = *state;
  char *text = golden_input(path), *script = strstr(text, "run: ");
  assert_non_null(script);
  char *result = run_script(script + strlen("run: "));
  golden_check(path, result);
  check_round_trip(result);
  free(result);
  free(text);
}

int main(void) {
  ir_reader_init();
  glob_t cases;
  if (glob(TEST_SOURCE_DIR "/passes/*.ir", 0, NULL, &cases) != 0) return 1;
  struct CMUnitTest tests[cases.gl_pathc];
  for (size_t i = 0; i < cases.gl_pathc; i++) {
    char *path = cases.gl_pathv[i];
    tests[i] = (struct CMUnitTest){
        .name = strrchr(path, '/') + 1, .test_func = run_case, .initial_state = path};
  }
  return cmocka_run_group_tests(tests, NULL, NULL);
}
