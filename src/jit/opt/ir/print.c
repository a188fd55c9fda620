/* Prints a graph with no addresses, so that runs can be compared. Unit tests read it back. */
#include "jit/opt/ir/ir.h"

#include <ctype.h>
#include <inttypes.h>

static const char *const comparison_names[] = {"==", "!=", "<",   ">=", ">",
                                               "<=", "u<", "u>=", "u>", "u<="};

static const char *const reason_names[] = {
#define X(name, description) #name,
    DEOPT_REASONS(X)
#undef X
};

static void print_lower(FILE *out, const char *name) {
  for (; *name; name++) fputc(tolower(*name), out);
}

static void print_constant(FILE *out, const Node *node) {
  switch (node->type) {
  case TYPE_REFERENCE: fputs("null", out); break;
  case TYPE_FLOAT: fprintf(out, "%gf", ir_floating_value(node)); break;
  case TYPE_DOUBLE: fprintf(out, "%gd", ir_floating_value(node)); break;
  default: fprintf(out, "%" PRId64 "%s", node->bits, node->type == TYPE_LONG ? "L" : "");
  }
}

static void print_value(FILE *out, Node *node) {
  node = ir_resolve(node);
  if (!node) {
    fputc('_', out);
  } else if (ir_is_constant(node) && node->type == TYPE_WORD &&
             is_in_metadata((uint64_t)node->bits)) {
    fputs("metadata", out);
  } else if (ir_is_constant(node)) {
    print_constant(out, node);
  } else if (node->op == IR_VIRTUAL) {
    fprintf(out, "virtual(%s)", class_source_name(node->virtual->class).text);
  } else {
    fprintf(out, "%s%u", node->op == IR_OBJECT ? "object" : "v", node->id);
  }
}

static void print_values(FILE *out, Node *const *values, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) {
    fputc(' ', out);
    print_value(out, values[i]);
  }
}

static void print_state(FILE *out, const FrameState *state) {
  static const char *const modes[] = {"at", "after", "entry"};
  for (; state; state = state->caller) {
    fprintf(out, " {%s %s %u:", state->method->name->text, modes[state->resume], state->bci);
    print_values(out, state->values, state->slot_count + (state_lock(state) != NULL));
    for (Node *held = state_elided_locks(state); held; held = held->inputs[ELIDED_OLDER]) {
      fputs(" locked ", out);
      print_value(out, held->inputs[ELIDED_OBJECT]);
    }
    fputc('}', out);
  }
}

static const char *short_type_name(Type type) {
  return type == TYPE_REFERENCE ? "ref" : type == TYPE_VECTOR ? "vector" : type_name(type);
}

static void print_lanes(FILE *out, LaneWork work) {
  static const char *const names[] = {
#define X(name) [LANES_##name] = #name,
      LANE_OPERATIONS(X)
#undef X
  };
  fputc(' ', out);
  print_lower(out, names[work.op] ?: ir_operations[IR_ADD + work.op].name);
  fprintf(out, " %s", type_name(work.type));
  if (work.operand) fprintf(out, " %u", work.operand);
  const uint8_t *literal = meta_address(work.literal);
  for (uint32_t i = 0; literal && i < MAX_VECTOR_BYTES; i++)
    fprintf(out, "%s%02x", i % sizeof(int64_t) ? "" : " ", literal[i]);
}

static void print_access(FILE *out, Access access) {
  const Field *field = meta_address(access.field);
  if (field) {
    fprintf(out, " %s", field->name->text);
  } else {
    fprintf(out, " %s+%d", short_type_name(access.type), access.offset);
  }
  if (access.is_ordered) fputs(" ordered", out);
  if (access.needs_barrier) fputs(" barrier", out);
}

static void print_claim(FILE *out, Claim claim) {
  static const char *const kinds[] = {"", "not zero", "instance", "array", "index", "initialized"};
  fprintf(out, " %s", kinds[claim.kind]);
  bool has_element = claim.element && claim.element != TYPE_VOID;
  if (has_element) fprintf(out, " %s", short_type_name(claim.element));
  if (claim.class) fprintf(out, " %s", class_source_name(meta_address(claim.class)).text);
}

static void print_payload(FILE *out, const Node *node) {
  static const char *const dispatches[] = {"", "virtual ", "interface "};
  static const char *const fences[] = {"acquire", "release", "stores", "full"};
  switch (node->op) {
  case IR_PARAMETER:
  case IR_OSR_VALUE:
  case IR_COUNT: fprintf(out, " #%u", node->index); break;
  case IR_TICK: fprintf(out, " every %u", 1U << node->tick.sampling.notify_shift); break;
  case IR_NARROW: fprintf(out, " %s", type_name(node->small_type)); break;
  case IR_LOAD ... IR_ATOMIC_SWAP: print_access(out, node->access); break;
  case IR_VECTOR: print_lanes(out, node->lanes); break;
  case IR_FENCE: fprintf(out, " %s", fences[node->fence]); break;
  case IR_PROOF: print_claim(out, node->claim); break;
  case IR_CALL:
    fprintf(out, " %s%s", dispatches[node->call.dispatch],
            method_full_name(node->call.method).text);
    break;
  case IR_SELECT:
  case IR_GUARD:
  case IR_BRANCH:
    fprintf(out, " %s%s", comparison_names[node->test.comparison],
            node->test.holds_if_unordered ? "?" : "");
    break;
  default: break;
  }
  if (node->op == IR_GUARD || node->op == IR_DEOPTIMIZE) {
    fputs(" else ", out);
    print_lower(out, reason_names[node->test.cause.reason]);
  }
}

static void print_node(FILE *out, const Node *node) {
  fputs("  ", out);
  if (node->type != TYPE_VOID)
    fprintf(out, "v%u:%c = ", node->id, node->type == TYPE_VECTOR ? 'X' : type_letter(node->type));
  if (node->op == IR_PROOF) fprintf(out, "v%u = ", node->id);
  print_lower(out, ir_operations[node->op].name);
  print_values(out, node->inputs, node->input_count);
  print_payload(out, node);
  if (node->dependence) fprintf(out, " by v%u", ir_resolve(node->dependence)->id);
  if (ir_is(node, IR_ENDS)) {
    for (uint32_t i = 0; i < node->block->successors.count; i++)
      fprintf(out, "%s b%u", i ? "," : " ->", node->block->successors.items[i]->id);
  }
  print_state(out, node->state);
  fputc('\n', out);
}

void ir_print(FILE *out, const Graph *graph) {
  for (uint32_t i = 0; i < graph->blocks.count; i++) {
    const IrBlock *block = graph->blocks.items[i];
    fprintf(out, "b%u:", block->id);
    for (uint32_t j = 0; j < block->predecessors.count; j++)
      fprintf(out, "%s b%u", j ? "," : " from", block->predecessors.items[j]->id);
    if (block->loop) fprintf(out, " in loop b%u", block->loop->header->id);
    fprintf(out, " (%.2g%s)\n", (double)block->frequency, block->is_cold ? ", cold" : "");
    for (const Node *node = block->first; node; node = node->next) print_node(out, node);
  }
}
