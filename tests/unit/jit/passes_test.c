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
 * before it is compared. With UPDATE_GOLDEN=1 in the environment, the expected graphs are
 * rewritten. */
#include "ir_reader.h"
#include "jit/opt/loops/loops.h"
#include "jit/opt/passes/passes.h"

#include <glob.h>
#include <setjmp.h>

#include <cmocka.h>

#define EXPECT "expect:\n"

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
                PASS(remove_needless_polls), PASS(elide_locks)};
  for (size_t i = 0; i < COUNT_OF(passes); i++) {
    if (strcmp(name, passes[i].name) == 0) return passes[i].run;
  }
  fail_msg("there is no pass '%s'", name);
  return NULL;
}

static char *read_file(const char *path) {
  FILE *file = fopen(path, "r");
  assert_non_null(file);
  char *text = NULL;
  assert_true(getdelim(&text, &(size_t){0}, '\0', file) > 0);
  fclose(file);
  return text;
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

static void rewrite(const char *path, size_t kept_bytes, const char *result) {
  char *text = read_file(path);
  FILE *file = fopen(path, "w");
  assert_non_null(file);
  fprintf(file, "%.*s" EXPECT "%s", (int)kept_bytes, text, result);
  fclose(file);
  free(text);
}

/* Reading what the printer wrote must give the same text again. The reader knows no virtual object
 * or elided lock.
 */
static void check_round_trip(const char *printed) {
  if (strstr(printed, "virtual(") || strstr(printed, " locked ")) return;
  Compilation *c = ir_read(printed);
  char *again = ir_text(&c->graph);
  assert_string_equal(again, printed);
  free(again);
  ir_free(c);
}

static void run_case(void **state) {
  const char *path = *state;
  char *text = read_file(path), *script = strstr(text, "run: "), *expected = strstr(text, EXPECT);
  assert_true(script && expected);
  *expected = '\0';
  char *result = run_script(script + strlen("run: "));
  if (getenv("UPDATE_GOLDEN")) {
    rewrite(path, (size_t)(expected - text), result);
  } else if (strcmp(result, expected + strlen(EXPECT)) != 0) {
    fail_msg("%s gave\n%s", path, result);
  }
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
