/* The optimizer's intrinsics for Unsafe's loads, stores, atomic updates and fences, on which
 * VarHandles rest. A method's name is parsed as a verb, a type and an ordering. */
#include "jit/opt/intrinsics/intrinsics.h"

typedef enum Ordering { PLAIN, UNALIGNED, OPAQUE, ACQUIRE, RELEASE, VOLATILE } Ordering;

typedef struct Verb {
  const char *text;
  Operation op;
  uint32_t value_count; /* the arguments after the base and the offset */
  bool gives_success;   /* it returns whether it swapped, and not the old value */
} Verb;

static const Verb verbs[] = {
    {"getAndAdd", IR_ATOMIC_ADD, 1, false},
    {"getAndSet", IR_ATOMIC_SWAP, 1, false},
    {"get", IR_LOAD, 0, false},
    {"put", IR_STORE, 1, false},
    {"compareAndSet", IR_COMPARE_AND_SWAP, 2, true},
    {"weakCompareAndSet", IR_COMPARE_AND_SWAP, 2, true},
    {"compareAndExchange", IR_COMPARE_AND_SWAP, 2, false},
};

static const char *const type_words[] = {
    [TYPE_BOOLEAN] = "Boolean", [TYPE_CHAR] = "Char", [TYPE_FLOAT] = "Float",
    [TYPE_DOUBLE] = "Double",   [TYPE_BYTE] = "Byte", [TYPE_SHORT] = "Short",
    [TYPE_INT] = "Int",         [TYPE_LONG] = "Long", [TYPE_REFERENCE] = "Reference"};

static const char *const ordering_words[] = {"",        "Unaligned", "Opaque",
                                             "Acquire", "Release",   "Volatile"};

static bool skip_word(const char **text, const char *word) {
  size_t length = strlen(word);
  bool matches = strncmp(*text, word, length) == 0;
  if (matches) *text += length;
  return matches;
}

typedef struct Request {
  const Verb *verb;
  Type type;
  Ordering ordering;
} Request;

static bool parse(const char *name, Request *out) {
  out->verb = verbs;
  while (out->verb < verbs + COUNT_OF(verbs) && !skip_word(&name, out->verb->text)) out->verb++;
  out->type = TYPE_BOOLEAN;
  while (out->type < TYPE_VOID && !skip_word(&name, type_words[out->type])) out->type++;
  out->ordering = PLAIN;
  while (out->ordering <= VOLATILE && strcmp(name, ordering_words[out->ordering]) != 0)
    out->ordering++;
  return out->verb < verbs + COUNT_OF(verbs) && out->type < TYPE_VOID && out->ordering <= VOLATILE;
}

static const Field *static_field_at(const Object *mirror, int64_t offset) {
  const Class *class = mirror_class(mirror);
  for (uint32_t i = 0; i < class->field_count; i++) {
    const Field *field = &class->fields[i];
    if (field_is_static(field) && field->offset == offset) return field;
  }
  return NULL;
}

static const Field *field_of(const Builder *b, const Node *base, const Node *offset) {
  const Class *class = facts_at(b->at.block, base).class;
  if (!ir_is_constant(offset) || !class) return NULL;
  const Field *field = field_at_offset(class, offset->bits);
  bool is_mirror = base->op == IR_OBJECT && class == known_class_now(KNOWN_Class);
  return field || !is_mirror ? field : static_field_at(constant_object(base), offset->bits);
}

/* Sets the node's base, index and access. A known field or element gets its own location. */
static void locate(Builder *b, Node *node, Node *base, Node *offset, Type type) {
  Fact fact = facts_at(b->at.block, base);
  const Field *field = field_of(b, base, offset);
  node->inputs[0] = base;
  if (field && field->type == type) {
    node->access = access_of_field(field);
    node->access.is_raw = !fact.is_not_null; /* no check covers a raw access, so it never moves */
    return;
  }
  node->access = (Access){.type = (uint8_t)type, .is_raw = true};
  if (ir_is_constant(base)) { /* null, so the offset is an address */
    node->inputs[0] = offset;
    if (node->op == IR_STORE) node->access.location = LOCATION_OFF_HEAP;
    return;
  }
  node->inputs[1] = offset;
  /* Without its array, a store is outside the heap, where only loads of any location look. */
  if (fact.class && (fact.is_not_null || node->op == IR_STORE) && class_is_array(fact.class))
    node->access.location = location_of_elements(fact.class->component->type);
}

void locate_raw_access(Builder *b, Node *node, Node *base, Node *offset, Type type) {
  locate(b, node, base, offset, type);
  /* With a null base this may be a mapped file, which may have been cut short. */
  if (!facts_at(b->at.block, base).is_not_null && type != TYPE_REFERENCE)
    node->state = state_before(b);
}

static bool is_supported(Request request) {
  if (request.verb->op == IR_LOAD || request.verb->op == IR_STORE)
    return request.ordering != UNALIGNED || ir_is_supported(request.verb->op, request.type);
  return request.type == TYPE_INT || request.type == TYPE_LONG || request.type == TYPE_REFERENCE;
}

static Node *build_access(Builder *b, const Invocation *call, Request request) {
  Cursor *at = &b->at;
  Operation op = request.verb->op;
  Node *node = ir_new(b->graph, op, call->result, 2 + request.verb->value_count);
  locate_raw_access(b, node, call->arguments[1], call->arguments[2], request.type);
  for (uint32_t i = 2; i < node->input_count; i++) node->inputs[i] = call->arguments[i + 1];
  node->access.is_ordered = request.ordering >= OPAQUE;
  node->access.gives_success = request.verb->gives_success;
  node->access.needs_barrier = request.type == TYPE_REFERENCE && op != IR_LOAD;
  if (op == IR_STORE && request.ordering > OPAQUE) put_fence(at, FENCE_RELEASE);
  Node *result = put(at, node);
  if (op == IR_STORE && request.ordering == VOLATILE) put_fence(at, FENCE_FULL);
  if (op == IR_LOAD && request.ordering > OPAQUE) put_fence(at, FENCE_ACQUIRE);
  if (request.verb->gives_success) facts_add(b->graph, NULL, result, fact_of_type(TYPE_BOOLEAN));
  return op == IR_LOAD && request.type == TYPE_BOOLEAN ? put_boolean(at, is_true(b, result))
                                                       : result;
}

/* The methods that are neither native nor marked are left to the inliner. */
Node *intrinsic_unsafe_access(Builder *b, const Invocation *call) {
  static const char *const fence_names[] = {[FENCE_ACQUIRE] = "loadFence",
                                            [FENCE_RELEASE] = "storeFence",
                                            [FENCE_STORES] = "storeStoreFence",
                                            [FENCE_FULL] = "fullFence"};
  if (!(call->method->access & ACC_NATIVE) &&
      !(call->method->annotations & (ANNOTATION_INTRINSIC_CANDIDATE | ANNOTATION_FORCE_INLINE)))
    return NULL;
  const char *name = call->method->name->text;
  for (Fence fence = 0; fence < COUNT_OF(fence_names); fence++) {
    if (strcmp(name, fence_names[fence]) != 0) continue;
    put_fence(&b->at, fence);
    return call->arguments[0]; /* any node will do, as NULL would leave the call as it is */
  }
  Request request;
  bool has_base = call->count >= 3 && call->arguments[1]->type == TYPE_REFERENCE;
  if (!has_base || !parse(name, &request) || call->count != 3 + request.verb->value_count)
    return NULL;
  return is_supported(request) && !has_failed(b, DEOPT_FAULT) ? build_access(b, call, request)
                                                              : NULL;
}
