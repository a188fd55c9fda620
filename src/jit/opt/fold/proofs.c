/* A PROOF node marks where a claim (not null, of some class, in bounds) is known to hold. Loads and
 * the like depend on one, so that no pass moves them above their checks. This file says what claim
 * each node requires, makes the PROOFs, and tests a claim anew so that its PROOF can move. */
#include "jit/opt/fold/proofs.h"

static const Requirement nothing = {0};

static Node *input_of(const Node *node, uint32_t i) { return ir_resolve(node->inputs[i]); }

/* ---- What nodes require ---- */

/* Facts that hold everywhere are enough only for a value that no pass replaces by another. */
static bool is_plainly_instance(const Node *object, const Class *class) {
  if (object->op != IR_PARAMETER && object->op != IR_OBJECT && object->op != IR_NEW) return false;
  Fact fact = facts_at(NULL, object);
  return fact.is_not_null && (!class || (fact.class && class_is_subtype(fact.class, class)));
}

static Requirement instance(Node *object, const Class *class) {
  if (is_plainly_instance(object, class)) return nothing;
  return (Requirement){{.kind = CLAIM_INSTANCE, .class = meta_ref(class)}, object, NULL};
}

static Requirement array(Node *object, Type element) {
  return (Requirement){{.kind = CLAIM_ARRAY, .element = (uint8_t)element}, object, NULL};
}

/* Objects and mirrors always have a Class. A Class's superclass or component may be missing. */
static Requirement not_zero(Node *value) {
  bool is_class_of_object = value->op == IR_LOAD && input_of(value, 0)->type == TYPE_REFERENCE &&
                            location_is_fixed(value->access.location) && value->type == TYPE_WORD;
  if ((ir_is_constant(value) && value->bits) || value->op == IR_THREAD || is_class_of_object)
    return nothing;
  return (Requirement){{.kind = CLAIM_NOT_ZERO}, value, NULL};
}

static Requirement of_field(Node *object, const Field *field) {
  if (!field_is_static(field)) return instance(object, field->holder);
  if (class_is_initialized(field->holder)) return nothing;
  return (Requirement){{.kind = CLAIM_INITIALIZED, .class = meta_ref(field->holder)}, NULL, NULL};
}

static Requirement of_element(Graph *graph, const Node *node) {
  Access access = node->access;
  int32_t folded_index = (access.offset - (int32_t)sizeof(Array)) >> type_size_shift(access.type);
  return (Requirement){{.kind = CLAIM_INDEX, .element = (uint8_t)access.location},
                       input_of(node, 0),
                       input_of(node, 1) ?: ir_constant(graph, TYPE_INT, folded_index)};
}

static Requirement of_access(Graph *graph, const Node *node) {
  Node *base = input_of(node, 0);
  if (node->access.is_raw) return nothing; /* Unsafe's, which never moves */
  if (base->type != TYPE_REFERENCE) return not_zero(base);
  if (node->access.field) return of_field(base, meta_address(node->access.field));
  switch (node->access.location) {
  case LOCATION_ANY: /* the header's flags */
  case LOCATION_CLASS: return instance(base, NULL);
  case LOCATION_LENGTH: return array(base, TYPE_VOID);
  case LOCATION_FIXED: return instance(base, known_class_now(KNOWN_Class));
  default: return of_element(graph, node);
  }
}

Requirement requirement_of(Graph *graph, const Node *node) {
  switch (node->op) {
  case IR_LOAD ... IR_ATOMIC_SWAP: return of_access(graph, node);
  case IR_VECTOR_UNBOX: return instance(input_of(node, 0), node->vector_class);
  case IR_DIVIDE:
  case IR_REMAINDER: return type_is_floating(node->type) ? nothing : not_zero(input_of(node, 1));
  case IR_IS_SUBTYPE:
  case IR_IS_INSTANCE: return not_zero(input_of(node, 1));
  case IR_PROOF:
    return node->claim.kind == CLAIM_INDEX ? array(input_of(node, 0), node->claim.element)
                                           : nothing;
  default: return nothing;
  }
}

bool proof_meets(const Node *proof, Requirement requirement) {
  Claim wanted = requirement.claim;
  if (wanted.kind == CLAIM_NOTHING) return true;
  return proof && proof->op == IR_PROOF && proof->claim.kind == wanted.kind &&
         proof->claim.class == wanted.class && proof->claim.element == wanted.element &&
         input_of(proof, 0) == requirement.subject && input_of(proof, 1) == requirement.index;
}

/* ---- Making proofs ---- */

/* Most claims have been proved already, so the search comes before a node is made. */
static Node *put_proof(Cursor *at, Requirement requirement) {
  Node *inputs[] = {requirement.subject, requirement.index};
  Node like = {.op = IR_PROOF, .type = TYPE_VOID, .input_count = 2, .inputs = inputs};
  like.payload[0] = like.payload[1] = 0;
  like.claim = requirement.claim;
  Node *earlier = node_table_find(&at->values, &like, at->block);
  if (earlier) return earlier;
  at->graph->proof_count++;
  return put(at, ir_copy(at->graph, &like));
}

void proof_attach(Cursor *at, Node *node) { /* once the graph is lowered, nothing moves */
  Requirement requirement = at->graph->is_lowered ? nothing : requirement_of(at->graph, node);
  node->dependence = requirement.claim.kind == CLAIM_NOTHING ? NULL : put_proof(at, requirement);
}

void proof_learn(Cursor *at, const Node *proof) {
  Node *subject = input_of(proof, 0);
  if (proof->claim.kind == CLAIM_INDEX) {
    facts_add(at->graph, at->block, input_of(proof, 1), (Fact){.min = 0, .max = INT32_MAX - 1});
  } else if (subject && subject->type == TYPE_REFERENCE && !ir_is(subject, IR_NO_BLOCK)) {
    facts_add(at->graph, at->block, subject,
              (Fact){.class = meta_address(proof->claim.class), .is_not_null = true});
  }
}

/* ---- Testing claims anew ---- */

static Predicate is_not_zero(Cursor *at, Node *value) {
  return predicate(value, IF_NOT_EQUAL, zero_constant(at, value->type));
}

static Predicate is_instance(Cursor *at, Node *object, const Class *class) {
  return is_not_zero(at, put_is_instance(at, object, ir_word(at->graph, class), false));
}

/* baload serves boolean arrays too. Where nothing tells which it is, the test is for bytes. */
static const Class *array_class_of(Type element, const Class *known) {
  if (element == TYPE_REFERENCE) return known_class_now(KNOWN_Object)->array_class;
  bool is_boolean = element == TYPE_BYTE && known == class_primitive_array(TYPE_BOOLEAN);
  return class_primitive_array(is_boolean ? TYPE_BOOLEAN : element);
}

/* The test that `object`, which is not null, is an array of `element`. */
static Predicate is_array(Cursor *at, Node *object, Type element) {
  const Class *known = facts_at(at->block, object).class;
  if (element != TYPE_VOID) return is_instance(at, object, array_class_of(element, known));
  return is_array_class(at, put_class_of(at, object));
}

bool proof_test(Cursor *at, const Node *proof, Tester *test, void *context) {
  Node *subject = input_of(proof, 0);
  const Class *class = meta_address(proof->claim.class);
  switch ((ClaimKind)proof->claim.kind) {
  case CLAIM_NOT_ZERO: return test(context, is_not_zero(at, subject));
  case CLAIM_INSTANCE:
    return test(context, is_not_zero(at, subject)) &&
           (!class || test(context, is_instance(at, subject, class)));
  case CLAIM_ARRAY:
    return test(context, is_not_zero(at, subject)) &&
           test(context, is_array(at, subject, proof->claim.element));
  case CLAIM_INDEX:
    return test(context, predicate(input_of(proof, 1), IF_BELOW, put_length_of(at, subject)));
  /* Code that runs while a class is initialized is not worth the trouble. */
  case CLAIM_INITIALIZED:
  case CLAIM_NOTHING: break;
  }
  return false;
}
