/* The sets of references that confinement.h describes, by union-find. */
#include "jit/opt/passes/confinement.h"

#include "jit/opt/ir/facts.h"
#include "jit/opt/ir/locations.h"

typedef struct AliasSet {
  struct AliasSet *parent; /* NULL in the set's representative, which alone has contents */
  struct Contents *contents;
} AliasSet;

typedef struct Contents {
  struct Contents *next;
  MetaRef field; /* zero for an array's elements */
  AliasSet set;
} Contents;

struct Confinement {
  Arena *arena;
  AliasSet shared; /* is always a representative, and is its own contents */
  AliasSet *by_id;
};

static AliasSet *find(AliasSet *set) {
  for (; set->parent; set = set->parent) set->parent = set->parent->parent ?: set->parent;
  return set;
}

static AliasSet *set_of(Confinement *c, const Node *node) {
  return node->op == IR_OBJECT ? &c->shared : find(&c->by_id[node->id]);
}

static AliasSet *contents_of(Confinement *c, AliasSet *holder, MetaRef field) {
  holder = find(holder);
  if (holder == &c->shared) return holder;
  Contents **link = &holder->contents;
  while (*link && (*link)->field != field) link = &(*link)->next;
  if (!*link) {
    *link = ARENA_NEW(c->arena, Contents, 1);
    (*link)->field = field;
  }
  return &(*link)->set;
}

/* Keeps `a` if it can. A set that is new comes second, or else a cycle would be copied for ever. */
static void unite(Confinement *c, AliasSet *a, AliasSet *b) {
  a = find(a);
  b = find(b);
  if (a == b) return;
  AliasSet *kept = b == &c->shared ? b : a, *merged = kept == a ? b : a;
  merged->parent = kept;
  for (Contents *it = merged->contents; it; it = it->next)
    unite(c, &it->set, contents_of(c, kept, it->field));
}

static bool may_be_object(const Node *node) {
  return node && node->type == TYPE_REFERENCE && !ir_is_constant(node);
}

static void put_in(Confinement *c, AliasSet *set, const Node *node) {
  if (may_be_object(node)) unite(c, set, set_of(c, node));
}

/* The collector hands a Reference to another thread. */
static bool is_born_confined(const Node *node) {
  const Class *class = node->op == IR_NEW ? constant_class(node->inputs[0]) : NULL;
  return node->op == IR_NEW_ARRAY || (class && class->shape.kind == SHAPE_INSTANCE);
}

/* Whether it is sure which field or elements of an object a load or store is of. */
static bool is_plain_access(Node *node) {
  Access access = node->access;
  return may_be_object(ir_input(node, 0)) && !access.is_raw && access.location != LOCATION_ANY &&
         (access.type != TYPE_REFERENCE || access.field ||
          access.location == location_of_elements(TYPE_REFERENCE));
}

static void visit_access(Confinement *c, Node *node) {
  Node *value = node->op == IR_LOAD ? node : ir_input(node, 2);
  if (may_be_object(value))
    put_in(c, contents_of(c, set_of(c, node->inputs[0]), node->access.field), value);
}

static void put_inputs_in(Confinement *c, AliasSet *set, Node *node, uint32_t first) {
  for (uint32_t i = first; i < node->input_count; i++) put_in(c, set, ir_input(node, i));
}

static void visit(Confinement *c, Node *node) {
  switch (node->op) {
  case IR_PHI: put_inputs_in(c, set_of(c, node), node, 0); return;
  case IR_SELECT: put_inputs_in(c, set_of(c, node), node, 2); return;
  case IR_LOAD:
  case IR_STORE:
    if (!is_plain_access(node)) break;
    visit_access(c, node);
    return;
  case IR_IS_INSTANCE:
  case IR_PROOF:
  case IR_GUARD:
  case IR_BRANCH:
  case IR_LOCK:
  case IR_UNLOCK: return;
  default: break;
  }
  put_inputs_in(c, &c->shared, node, 0);
  if (!is_born_confined(node)) put_in(c, &c->shared, node);
}

Confinement *confinement_analyze(Graph *graph) {
  Confinement *c = ARENA_NEW(graph->arena, Confinement, 1);
  c->arena = graph->arena;
  c->by_id = ARENA_NEW(graph->arena, AliasSet, graph->node_count);
  FOR_EACH_GRAPH_NODE(node, graph) visit(c, node);
  return c;
}

bool is_confined(Confinement *confinement, const Node *object) {
  return may_be_object(object) && set_of(confinement, object) != &confinement->shared;
}
