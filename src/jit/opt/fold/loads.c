/* Folds the loads whose value is known: from metadata, from new objects, and from the final and
 * @Stable fields of constants, which turns method handles into direct calls. */
#include "jit/deopt/boxes.h"
#include "jit/opt/fold/cursor.h"
#include "jit/opt/ir/compilation.h"

void fold_address(Cursor *at, Node *node) { /* moves an index's constant part into the offset */
  Node *index = node->inputs[1], *rest = NULL;
  if (!index) return;
  if (at->graph->is_lowered && index->op == IR_ADD && ir_is_constant(index->inputs[1]) &&
      (index->type == TYPE_LONG || facts_at(at->block, index->inputs[0]).min >= 0)) {
    rest = index->inputs[0]; /* only in the last pass, when the graph is lowered */
    index = index->inputs[1];
  }
  if (!ir_is_constant(index) || index->bits < -INT16_MAX || index->bits > INT16_MAX) return;
  node->access.offset += (int32_t)index->bits * (1 << node->access.shift);
  node->inputs[1] = rest;
  if (!rest) node->access.shift = 0;
}

static Node *constant_at(Cursor *at, const void *address, Type type) {
  Value value = value_load(address, type);
  if (type == TYPE_REFERENCE) return compilation_object(at->graph->compilation, value.object);
  return ir_constant(at->graph, type_on_stack(type), type_slots(type) == 2 ? value.j : value.i);
}

/* A @Stable variable is constant once it is not zero, and then so are its arrays' elements. */
static Node *stable_at(Cursor *at, const void *address, Type type, uint32_t depth) {
  Node *value = constant_at(at, address, type);
  if (value->op == IR_OBJECT)
    facts_add(at->graph, NULL, value, (Fact){.stable_depth = (uint8_t)depth});
  return ir_is_value(value, 0) ? NULL : value;
}

static Node *field_of_constant(Cursor *at, const Node *base, Access access) {
  const Field *field = meta_address(access.field);
  Object *object = constant_object(base);
  const void *address = (const char *)object + field->offset;
  if (!field_is_static(field) && !object_is_instance(object, field->holder)) return NULL;
  if (field->holder == known_class_now(KNOWN_CallSite) &&
      field->offset == known_offset(KNOWN_CallSite_target))
    return assume_call_site_target(at->graph->compilation, base);
  uint32_t depth = 0;
  while (field->descriptor->text[depth] == '[') depth++;
  Node *stable = field->is_stable ? stable_at(at, address, field->type, depth) : NULL;
  bool is_settled =
      access.is_final && (!field_is_static(field) || class_is_initialized(field->holder));
  return stable || !is_settled ? stable : constant_at(at, address, field->type);
}

static Node *element_of_constant(Cursor *at, const Node *base, Access access) {
  const Object *array = constant_object(base);
  uint32_t depth = facts_at(NULL, base).stable_depth; /* the dimensions that are @Stable */
  const Class *component = object_class(array)->component;
  if (depth == 0 || !component || component->type != access.type || access.is_raw) return NULL;
  uint32_t index =
      (uint32_t)(access.offset - (int32_t)sizeof(Array)) >> type_size_shift(access.type);
  if (index >= (uint32_t)array_length(array)) return NULL;
  return stable_at(at, (const char *)array + access.offset, access.type, depth - 1);
}

static bool is_mirror_of_class(const Node *node) {
  return node->op == IR_LOAD && node->access.is_pointer &&
         node->access.location == LOCATION_FIXED && node->access.offset == offsetof(Class, mirror);
}

/* Folds a load of a Class's immutable field, or of the Class that a mirror stands for. */
static Node *fixed_value(Cursor *at, const Node *node, Node *base) {
  Access access = node->access;
  if (base->type == TYPE_REFERENCE && is_mirror_of_class(base)) return base->inputs[0];
  const char *address =
      base->type == TYPE_REFERENCE ? (char *)constant_object(base) : (char *)constant_class(base);
  if (!address || node->inputs[1]) return NULL;
  address += access.offset;
  if (access.is_pointer) /* a reference that is not compressed */
    return compilation_object(at->graph->compilation, *(Object *const *)address);
  if (node->type == TYPE_WORD && access.type == TYPE_INT)
    return ir_constant(at->graph, TYPE_WORD, *(const uint32_t *)address);
  return constant_at(at, address, access.type);
}

static bool is_unboxing(const Node *base, Access access) {
  return base->op == IR_BOX &&
         access.field == meta_ref(box_field(constant_class(base->inputs[BOX_CLASS])));
}

Node *fold_unboxing(Node *node) {
  Node *box = node->inputs[0];
  bool is_known = box->op == IR_VECTOR_BOX && box->vector_class == node->vector_class;
  return is_known ? ir_input(box, 0) : NULL;
}

Node *fold_load(Cursor *at, Node *node) {
  Node *base = node->inputs[0];
  switch (node->access.location) {
  case LOCATION_CLASS: {
    if (ir_is_allocation(base)) return ir_input(base, 0);
    Fact fact = facts_at(at->block, base);
    return fact.is_exact && fact.class ? ir_word(at->graph, fact.class) : NULL;
  }
  case LOCATION_LENGTH:
    if (base->op == IR_NEW_ARRAY) return ir_input(base, 1);
    if (base->op != IR_OBJECT || !class_is_array(object_class(constant_object(base)))) return NULL;
    return int_constant(at, array_length(constant_object(base)));
  case LOCATION_FIXED: return fixed_value(at, node, base);
  default:
    if (is_unboxing(base, node->access)) return ir_input(base, BOX_VALUE);
    if (base->op != IR_OBJECT || node->inputs[1]) return NULL;
    return (node->access.field ? field_of_constant : element_of_constant)(at, base, node->access);
  }
}
