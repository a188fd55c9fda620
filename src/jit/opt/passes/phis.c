/* Removes the phis that can have only one value. The parser gives a loop a phi for every local that
 * it assigns, and folding makes more needless. Removing one may expose another, so this repeats. */
#include "jit/opt/passes/passes.h"

/* The phi's one input other than itself, or NULL if there are several. */
static Node *only_value(Node *phi) {
  Node *value = NULL;
  for (uint32_t i = 0; i < phi->input_count; i++) {
    Node *input = ir_input(phi, i);
    if (input == phi || input == value) continue;
    if (value) return NULL;
    value = input;
  }
  return value;
}

void remove_redundant_phis(Graph *graph) {
  for (bool again = true; again;) {
    again = false;
    for (uint32_t i = 0; i < graph->blocks.count; i++) {
      FOR_EACH_PHI(phi, graph->blocks.items[i]) {
        Node *value = only_value(phi);
        if (!value) continue;
        ir_replace(phi, value);
        again = graph->loops.count > 0;
      }
    }
  }
}
