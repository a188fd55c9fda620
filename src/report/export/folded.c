/* Exports folded stacks, as flame graph tools read them: a line `outer;inner count` for each. */
#include "report/export/export.h"

#include "report/profile/call_tree.h"

#include <inttypes.h>

void export_folded(const Report *report, FILE *out) {
  g_autoptr(GPtrArray) nodes = call_tree_build(report->profile);
  g_autoptr(GPtrArray) stack = g_ptr_array_new();
  FOR_EACH_POINTER(TreeNode, node, nodes) {
    uint64_t count = node->self.of[report->metric];
    if (count == 0) continue;
    for (TreeNode *frame = node; frame; frame = frame->parent) g_ptr_array_add(stack, frame);
    while (stack->len > 0) {
      const TreeNode *frame = g_ptr_array_steal_index(stack, stack->len - 1);
      for (const char *at = frame->name; *at; at++) putc_unlocked(*at == ';' ? ':' : *at, out);
      putc_unlocked(stack->len > 0 ? ';' : ' ', out);
    }
    fprintf(out, "%" PRIu64 "\n", count);
  }
}
