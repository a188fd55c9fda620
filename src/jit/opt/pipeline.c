/* The order of the optimizer's passes, and the printing and verifying between them. A compilation
 * is in quick mode, which inlines little and runs few passes, or else runs them all. */
#include "jit/opt/pipeline.h"

#include "base/options.h"
#include "jit/opt/loops/loops.h"
#include "jit/opt/parse/parser.h"
#include "jit/opt/passes/passes.h"
#include "jit/opt/vectors/boxes.h"

typedef enum When { ALWAYS, IN_FULL, WITH_LOOPS /* and in full */ } When;

typedef struct Pass {
  const char *name;
  void (*run)(Graph *graph);
  When when;
} Pass;

#define PASS(function, when) \
  { #function, function, when }

/* clang-format off */
static const Pass passes[] = {
    PASS(remove_redundant_phis, ALWAYS),
    PASS(simplify, IN_FULL),
    PASS(remove_redundant_phis, IN_FULL),
    PASS(remove_dead_nodes, IN_FULL),
    PASS(fully_unroll_loops, WITH_LOOPS),
    PASS(replace_scalars, IN_FULL),
    PASS(remove_vector_boxes, ALWAYS),
    PASS(elide_locks, IN_FULL),
    PASS(convert_ifs, IN_FULL),
    PASS(hoist_invariants, WITH_LOOPS),
    PASS(simplify, WITH_LOOPS),
    PASS(predicate_range_checks, WITH_LOOPS),
    PASS(remove_dead_nodes, WITH_LOOPS),
    PASS(skip_empty_loops, WITH_LOOPS),
    PASS(unroll_loops, WITH_LOOPS),
    PASS(simplify_and_lower, ALWAYS),
    PASS(join_range_tests, IN_FULL),
    PASS(remove_needless_polls, ALWAYS),
    PASS(hoist_constants, WITH_LOOPS),
    PASS(remove_redundant_phis, ALWAYS),
    PASS(finish_graph, ALWAYS),
};
/* clang-format on */

/* For quick mode that has inlined all that full mode would. TICKs, its profile counters, go. */
static void promote(Compilation *c) {
  c->mode = MODE_FULL;
  FOR_EACH_GRAPH_NODE(node, &c->graph) {
    if (node->op == IR_TICK) ir_remove(node);
  }
}

static void finish_step(Compilation *c, const char *name, const char *shown_by) {
  const Method *method = c->graph.method;
  if (options.verify_ir) ir_verify(&c->graph, name);
  if (options_prints(shown_by, method->holder->name->text, method->name->text)) {
    printf("ir of %s, %s\n", method_full_name(method).text, name);
    ir_print(stdout, &c->graph);
    fflush(stdout);
  }
  compilation_yield(c);
}

void pipeline_make_graph(Compilation *c) {
  build_graph(c);
  if (c->bailout) return;
  if (c->mode == MODE_QUICK && !c->needs_full) promote(c);
  finish_step(c, "build_graph", "passes");
  for (const Pass *pass = passes; pass < passes + COUNT_OF(passes); pass++) {
    if ((pass->when != ALWAYS && c->mode == MODE_QUICK) ||
        (pass->when == WITH_LOOPS && !c->graph.loops.count))
      continue;
    pass->run(&c->graph);
    if (c->bailout) return;
    finish_step(c, pass->name, "passes");
  }
  if (options.count) defer_counts(&c->graph);
  finish_step(c, mode_name(c->mode), "ir");
}
