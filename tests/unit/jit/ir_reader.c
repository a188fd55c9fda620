#include "ir_reader.h"

#include "base/os/address_space.h"
#include "jit/opt/ir/facts.h"
#include "jit/opt/ir/locations.h"
#include "jit/opt/passes/passes.h"

#include <ctype.h>
#include <setjmp.h>
#include <strings.h>

#include <cmocka.h>

enum { MAX_VALUES = 128 };

TestClass test_class;

/* ---- The class ---- */

static Field new_field(Class *holder, const char *name, const char *descriptor, uint32_t index) {
  return (Field){.holder = holder,
                 .name = symbol_from_text(name),
                 .descriptor = symbol_from_text(descriptor),
                 .offset = (uint32_t)sizeof(Object) + index * (uint32_t)sizeof(int32_t),
                 .type = (uint8_t)type_from_letter(*descriptor)};
}

static Method *new_method(Class *holder, const char *name, const char *descriptor) {
  MethodState *state = META_NEW(&immortal_arena, MethodState, 1);
  state->baseline = META_NEW(&immortal_arena, Code, 1);
  Method *method = META_NEW(&immortal_arena, Method, 1);
  *method = (Method){.holder = holder,
                     .name = symbol_from_text(name),
                     .descriptor = symbol_from_text(descriptor),
                     .state = meta_ref(state),
                     .access = ACC_STATIC};
  return method;
}

static Class *new_class(const char *name, Class *super, uint16_t field_count) {
  Class *class = META_NEW(&immortal_arena, Class, 1);
  *class = (Class){.shape = {.instance_bytes = 24, .kind = SHAPE_INSTANCE},
                   .type = TYPE_REFERENCE,
                   .state = CLASS_INITIALIZED,
                   .name = symbol_from_text(name),
                   .super = super,
                   .check_offset = offsetof(Class, display),
                   .display = {meta_ref(class)},
                   .fields = META_NEW(&immortal_arena, Field, field_count),
                   .field_count = field_count,
                   .lifetime = META_NEW(&immortal_arena, Lifetime, 1)};
  class->lifetime->is_immortal = true;
  return class;
}

/* It comes with int[], the class of its payload. */
static Class *new_vector_class(void) {
  Class *object = new_class("java/lang/Object", NULL, 0), *array = new_class("[I", object, 0);
  array->shape = (Shape){sizeof(Array), SHAPE_PRIMITIVE_ARRAY, .element_shift = 2};
  array->component = primitive_classes[TYPE_INT] = new_class("int", NULL, 0);
  array->component->type = TYPE_INT;
  array->component->array_class = array;
  Class *vector = new_class("jdk/incubator/vector/Int256Vector", object, 1);
  vector->flags = CLASS_PRIVILEGED;
  vector->fields[0] = new_field(vector, "payload", "Ljava/lang/Object;", 0);
  return vector;
}

void ir_reader_init(void) {
  static Thread thread;
  address_space_reserve(0, 0);
  current_thread = &thread;
  Class *class = new_class("T", NULL, 3);
  class->fields[0] = new_field(class, "a", "I", 0);
  class->fields[1] = new_field(class, "b", "I", 1);
  class->fields[2] = new_field(class, "next", "LT;", 2);
  test_class = (TestClass){class, new_vector_class(), new_method(class, "m", "()V"),
                           new_method(class, "callee", "(J)J")};
}

/* ---- Words ---- */

typedef struct Reader {
  Graph *graph;
  Node **named;   /* by the number after `v` */
  IrBlock *block; /* the one being read */
  char *rest;     /* of the line */
  char word[64];  /* the next one, which is empty at the end of the line */
} Reader;

/* A brace is a word of its own. Commas, colons and parentheses only separate words. */
static void advance(Reader *r) {
  r->rest += strspn(r->rest, " ,:()");
  size_t length = *r->rest == '{' || *r->rest == '}' ? 1 : strcspn(r->rest, " ,:(){}");
  snprintf(r->word, sizeof r->word, "%.*s", (int)length, r->rest);
  r->rest += length;
}

static bool take(Reader *r, const char *word) {
  if (strcasecmp(r->word, word) != 0) return false;
  advance(r);
  return true;
}

static void expect(Reader *r, const char *word) {
  if (!take(r, word)) fail_msg("expected '%s' before '%s%s'", word, r->word, r->rest);
}

static uint32_t take_one_of(Reader *r, const char *const *words, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) {
    if (take(r, words[i])) return i;
  }
  fail_msg("did not expect '%s%s'", r->word, r->rest);
  return 0;
}

#define TAKE_ONE_OF(r, words) take_one_of(r, words, COUNT_OF(words))

static bool is_numbered(const Reader *r, char prefix) {
  return r->word[0] == prefix && isdigit(r->word[1]);
}

/* The number in a word such as 7, v7, b7 or #7. */
static uint32_t take_number(Reader *r) {
  uint32_t number = (uint32_t)strtoul(r->word + !isdigit(r->word[0]), NULL, 10);
  advance(r);
  return number;
}

/* TYPE_VOID if `name` names none. */
static Type type_named(const char *name) {
  if (strcmp(name, "ref") == 0) return TYPE_REFERENCE;
  Type type = TYPE_BOOLEAN;
  while (type < TYPE_VOID && strcmp(name, type_name(type)) != 0) type++;
  return type;
}

static Type take_type(Reader *r) {
  Type type = type_named(r->word);
  if (type != TYPE_VOID) advance(r);
  return type;
}

/* ---- Values and blocks ---- */

/* A phi may name a node before that is defined, so the first mention makes it. */
static Node *take_named(Reader *r) {
  uint32_t id = take_number(r);
  if (!r->named[id]) r->named[id] = ARENA_NEW(r->graph->arena, Node, 1);
  r->named[id]->id = id;
  return r->named[id];
}

static Node *take_constant(Reader *r) {
  char suffix = r->word[strlen(r->word) - 1];
  Type type = suffix == 'L'   ? TYPE_LONG
              : suffix == 'f' ? TYPE_FLOAT
              : suffix == 'd' ? TYPE_DOUBLE
                              : TYPE_INT;
  int64_t bits = type == TYPE_FLOAT    ? (Value){.f = strtof(r->word, NULL)}.i
                 : type == TYPE_DOUBLE ? (Value){.d = strtod(r->word, NULL)}.j
                                       : strtoll(r->word, NULL, 10);
  advance(r);
  return ir_constant(r->graph, type, bits);
}

static bool take_value(Reader *r, Node **value) {
  *value = NULL;
  if (is_numbered(r, 'v')) {
    *value = take_named(r);
  } else if (isdigit(r->word[0]) || is_numbered(r, '-')) {
    *value = take_constant(r);
  } else if (take(r, "null")) {
    *value = ir_constant(r->graph, TYPE_REFERENCE, 0);
  } else if (take(r, "metadata")) {
    *value = ir_word(r->graph, test_class.class);
  }
  return *value || take(r, "_");
}

static uint32_t take_values(Reader *r, Node ***values) {
  *values = ARENA_NEW(r->graph->arena, Node *, MAX_VALUES);
  uint32_t count = 0;
  while (count < MAX_VALUES && take_value(r, &(*values)[count])) count++;
  return count;
}

static IrBlock *take_block(Reader *r) {
  uint32_t id = take_number(r);
  while (r->graph->blocks.count <= id) ir_new_block(r->graph)->frequency = 1;
  return r->graph->blocks.items[id];
}

/* Loops and cold blocks are found again, so what the text says of them is passed over. */
static void read_block_heading(Reader *r) {
  IrBlock *block = r->block = take_block(r);
  if (take(r, "from")) {
    while (is_numbered(r, 'b')) LIST_PUSH(r->graph->arena, &block->predecessors, take_block(r));
  }
  if (take(r, "in")) {
    expect(r, "loop");
    take_block(r);
  }
  if (*r->word) block->frequency = strtof(r->word, NULL);
}

/* ---- Nodes ---- */

static FrameState *take_state(Reader *r) {
  static const char *const modes[] = {"at", "after", "entry"};
  if (!take(r, "{")) return NULL;
  expect(r, test_class.method->name->text);
  uint32_t resume = TAKE_ONE_OF(r, modes), bci = take_number(r);
  Node **values = NULL;
  FrameState *state = ir_new_state(r->graph, take_values(r, &values));
  memcpy(state->values, values, state->slot_count * sizeof(Node *));
  state->method = test_class.method;
  state->resume = (uint8_t)resume;
  state->bci = (uint16_t)bci;
  expect(r, "}");
  state->caller = take_state(r);
  return state;
}

/* A field's name, or a type and an offset: that of an array's length, or of its elements. */
static Access take_place(Reader *r, const Node *index) {
  for (uint32_t i = 0; i < test_class.class->field_count; i++) {
    const Field *field = &test_class.class->fields[i];
    if (take(r, field->name->text)) return access_of_field(field);
  }
  char *plus = strchrnul(r->word, '+');
  if (!*plus) fail_msg("T has no field '%s'", r->word);
  *plus = '\0';
  Access access = access_of_elements(type_named(r->word));
  access.offset = (int32_t)strtol(plus + 1, NULL, 10);
  advance(r);
  if (index) return access;
  access.shift = 0;
  if (access.offset == offsetof(Array, length)) access.location = LOCATION_LENGTH;
  return access;
}

static void read_access(Reader *r, Node *node) {
  node->access = take_place(r, node->inputs[1]);
  node->access.is_ordered = take(r, "ordered");
  node->access.needs_barrier = take(r, "barrier");
}

static void read_claim(Reader *r, Claim *claim) {
  static const char *const kinds[] = {"nothing", "not",   "instance",
                                      "array",   "index", "initialized"};
  claim->kind = (uint16_t)TAKE_ONE_OF(r, kinds);
  if (claim->kind == CLAIM_NOT_ZERO) expect(r, "zero");
  if (claim->kind == CLAIM_ARRAY || claim->kind == CLAIM_INDEX)
    claim->element = (uint16_t)take_type(r);
  if (take(r, "T")) claim->class = meta_ref(test_class.class);
  if (take(r, class_source_name(test_class.vector).text))
    claim->class = meta_ref(test_class.vector);
  r->graph->proof_count++;
}

static void read_comparison(Reader *r, Test *test) {
  static const char *const names[] = {"==", "!=", "<", ">=", ">", "<=", "u<", "u>=", "u>", "u<="};
  char *mark = strchr(r->word, '?');
  if (mark) *mark = '\0';
  test->holds_if_unordered = mark != NULL;
  test->comparison = (uint8_t)TAKE_ONE_OF(r, names);
}

static void read_reason(Reader *r, DeoptCause *cause) {
#define X(name, description) #name,
  static const char *const names[] = {DEOPT_REASONS(X)};
#undef X
  expect(r, "else");
  cause->reason = (uint8_t)TAKE_ONE_OF(r, names);
}

static void read_lanes(Reader *r, LaneWork *work) {
  const char *names[LANE_OPERATION_COUNT] = {
#define X(name) [LANES_##name] = #name,
      LANE_OPERATIONS(X)
#undef X
  };
  for (uint32_t op = 0; op <= ARITH_XOR; op++) names[op] = ir_operations[IR_ADD + op].name;
  work->op = (uint8_t)TAKE_ONE_OF(r, names);
  work->type = (uint8_t)take_type(r);
  r->graph->has_vectors = true;
}

static void read_payload(Reader *r, Node *node) {
  switch (node->op) {
  case IR_PARAMETER: node->index = take_number(r); break;
  case IR_NARROW: node->small_type = (uint8_t)take_type(r); break;
  case IR_LOAD ... IR_ATOMIC_SWAP: read_access(r, node); break;
  case IR_VECTOR: read_lanes(r, &node->lanes); break;
  case IR_VECTOR_UNBOX:
  case IR_VECTOR_BOX: node->vector_class = test_class.vector; break;
  case IR_PROOF: read_claim(r, &node->claim); break;
  case IR_SELECT:
  case IR_GUARD:
  case IR_BRANCH: read_comparison(r, &node->test); break;
  case IR_CALL:
    expect(r, "T.callee");
    expect(r, "J");
    expect(r, "J");
    node->call.method = test_class.callee;
    break;
  default: break;
  }
  if (node->op == IR_GUARD || node->op == IR_DEOPTIMIZE) read_reason(r, &node->test.cause);
}

/* The node that the line defines, with its type and operation. */
static Node *take_definition(Reader *r) {
#define X(name, flags) #name,
  static const char *const names[] = {IR_OPERATIONS(X)};
#undef X
  bool is_named = is_numbered(r, 'v');
  Node *node = is_named ? take_named(r) : ir_new(r->graph, IR_JUMP, TYPE_VOID, 0);
  node->type = TYPE_VOID;
  if (is_named && !take(r, "=")) {
    node->type = (uint8_t)(*r->word == 'X' ? TYPE_VECTOR : type_from_letter(*r->word));
    advance(r);
    expect(r, "=");
  }
  node->op = (uint8_t)TAKE_ONE_OF(r, names);
  return node;
}

/* What the printer leaves out, and the parser would have set. */
static void add_implied(Reader *r, Node *node) {
  if (node->op == IR_POLL) r->block->state = node->state;
  if (node->op == IR_NEW || node->op == IR_VECTOR_BOX) {
    Class *class = node->op == IR_NEW ? test_class.class : test_class.vector;
    facts_add(r->graph, NULL, node, (Fact){.class = class, .is_exact = true, .is_not_null = true});
  }
  if (node->state && (node->op == IR_GUARD || node->op == IR_DEOPTIMIZE)) {
    node->test.cause.method = meta_ref(test_class.method);
    node->test.cause.bci = node->state->bci;
  }
}

static void read_node(Reader *r) {
  if (!r->block) fail_msg("a node comes before the first block");
  Node *node = take_definition(r);
  node->input_count = (uint16_t)take_values(r, &node->inputs);
  read_payload(r, node);
  if (take(r, "by")) node->dependence = take_named(r);
  if (take(r, "->")) {
    while (is_numbered(r, 'b')) LIST_PUSH(r->graph->arena, &r->block->successors, take_block(r));
  }
  node->state = take_state(r);
  expect(r, "");
  add_implied(r, node);
  ir_append(r->block, node);
}

/* ---- Graphs ---- */

/* Constants and unnamed nodes get the ids that come after those in the text. */
static uint32_t count_named(const char *text) {
  uint32_t count = 0;
  for (; (text = strchr(text, 'v')); text++) {
    if (isdigit(text[1])) count = MAX(count, (uint32_t)strtoul(text + 1, NULL, 10) + 1);
  }
  return count;
}

Compilation *ir_read(const char *text) {
  Compilation *c = checked_calloc(1, sizeof *c);
  c->mode = MODE_FULL;
  c->graph = (Graph){.arena = &c->arena,
                     .method = test_class.method,
                     .osr_bci = NO_OSR,
                     .node_count = count_named(text),
                     .compilation = c};
  Reader r = {.graph = &c->graph, .named = ARENA_NEW(&c->arena, Node *, c->graph.node_count + 1)};
  char *lines = strcpy(arena_alloc(&c->arena, strlen(text) + 1), text); /* NOLINT: it fits */
  while ((r.rest = strsep(&lines, "\n"))) {
    advance(&r);
    if (*r.word) (is_numbered(&r, 'b') ? read_block_heading : read_node)(&r);
  }
  order_blocks(&c->graph);
  ir_verify(&c->graph, "reading");
  return c;
}

void ir_free(Compilation *c) {
  arena_free(&c->arena);
  free(c);
}

char *ir_text(const Graph *graph) {
  char *text = NULL;
  size_t length = 0;
  FILE *out = open_memstream(&text, &length);
  ir_print(out, graph);
  fclose(out);
  return text;
}
