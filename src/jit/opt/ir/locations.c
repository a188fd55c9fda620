/* Assigns alias classes (locations) to fields, and sums up which of them a piece of code writes. */
#include "jit/opt/ir/locations.h"

static bool has_prefix(const Symbol *name, const char *prefix) {
  return strncmp(name->text, prefix, strlen(prefix)) == 0;
}

/* Reflection can write most final fields, but not those of records and hidden classes, nor of the
 * packages that the JDK keeps closed. System's streams are set by the VM. */
static bool is_truly_final(const Field *field) {
  const Class *holder = field->holder;
  if (!(field->access & ACC_FINAL)) return false;
  if (field_is_static(field)) return holder != known_class_now(KNOWN_System);
  if (holder->flags & (CLASS_HIDDEN | CLASS_RECORD)) return true;
  if (!(holder->flags & CLASS_PRIVILEGED) || holder == known_class_now(KNOWN_CallSite))
    return false;
  return has_prefix(holder->name, "java/lang/") || has_prefix(holder->name, "sun/invoke/") ||
         has_prefix(holder->name, "jdk/internal/foreign/") ||
         has_prefix(holder->name, "jdk/internal/vm/vector/") ||
         has_prefix(holder->name, "jdk/incubator/vector/") ||
         has_prefix(holder->name, "java/util/concurrent/atomic/");
}

static uint16_t location_of_field(const Field *field) {
  uint32_t number = meta_ref(field) / sizeof(Field) % (LOCATION_COUNT - FIRST_FIELD_LOCATION);
  return (uint16_t)(FIRST_FIELD_LOCATION + number);
}

Access access_of_field(const Field *field) {
  return (Access){.offset = (int32_t)field->offset,
                  .location = location_of_field(field),
                  .type = field->type,
                  .is_ordered = field->access & ACC_VOLATILE,
                  .is_final = is_truly_final(field) && !field_is_rewritten(field),
                  .field = meta_ref(field)};
}

const Field *field_at_offset(const Class *class, int64_t offset) {
  for (; class; class = class->super) {
    for (uint32_t i = 0; i < class->field_count; i++) {
      const Field *field = &class->fields[i];
      if (!field_is_static(field) && field->offset == offset) return field;
    }
  }
  return NULL;
}

bool node_clobbers_memory(const Node *node) {
  switch (node->op) {
  case IR_FENCE: return node->fence == FENCE_ACQUIRE || node->fence == FENCE_FULL;
  case IR_CALL_LEAF: return node->leaf.writes_memory && node->leaf.location == LOCATION_ANY;
  case IR_STORE: return node->access.location == LOCATION_ANY; /* which overlaps all others */
  default: return ir_is(node, IR_CLOBBERS);
  }
}

const Class *node_constructs(const Node *node) { /* whose final fields the call may assign */
  bool is_constructor = node->op == IR_CALL && node->call.method->name == SYMBOL("<init>");
  return is_constructor ? node->call.method->holder : NULL;
}

static void add_location(Writes *writes, uint32_t location) {
  writes->locations[location / 64] |= 1ULL << (location % 64);
}

void writes_add(Writes *writes, const Node *node) {
  writes->has_call |= node_clobbers_memory(node);
  const Class *constructed = node_constructs(node);
  for (uint32_t i = 0; constructed && i < constructed->field_count; i++)
    add_location(writes, location_of_field(&constructed->fields[i]));
  if (node->op != IR_STORE && !(node->op == IR_CALL_LEAF && node->leaf.writes_memory)) return;
  uint32_t location = node->op == IR_STORE ? node->access.location : node->leaf.location;
  writes->has_store = true;
  writes->has_raw_store |= node->op == IR_STORE && location == LOCATION_ANY;
  add_location(writes, location);
}

bool writes_affect(const Writes *writes, Access load) {
  if (location_is_fixed(load.location)) return false; /* it never changes */
  if (writes->has_raw_store || (writes->has_call && !load.is_final)) return true;
  if (load.location == LOCATION_ANY) return writes->has_store;
  return writes->locations[load.location / 64] >> (load.location % 64) & 1;
}

Writes **writes_of_loops(Graph *graph) {
  Writes **all = ARENA_NEW(graph->arena, Writes *, graph->blocks.count);
  for (uint32_t i = 0; i < graph->blocks.count; i++) {
    const IrBlock *block = graph->blocks.items[i];
    if (!block->loop) continue;
    if (ir_is_header(block)) all[i] = ARENA_NEW(graph->arena, Writes, 1);
    FOR_EACH_NODE(node, block) {
      if (!ir_is(node, IR_EFFECT)) continue;
      for (const Loop *loop = block->loop; loop; loop = loop->outer)
        writes_add(all[loop->header->id], node);
    }
  }
  return all;
}
