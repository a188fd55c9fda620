/* The optimizer's intrinsics that make, copy, sort and index arrays. Each returns its result, or
 * NULL to leave the call as it is. `require` deoptimizes unless its test holds, and Java code then
 * runs. */
#include "jit/opt/intrinsics/intrinsics.h"
#include "jit/routines/routines.h"
#include "runtime/objects/objects.h"

/* So few elements are copied one by one, which lets escape analysis see where each goes. */
enum { MAX_INLINE_COPIES = 8 };

static bool is_few(const Node *count) {
  return ir_is_constant(count) && count->bits >= 0 && count->bits <= MAX_INLINE_COPIES;
}

/* The element at which a copy starts. */
typedef struct Place {
  Node *array, *index;
} Place;

/* All loads come first, as the two may overlap. */
static void copy_few(Cursor *at, Type element, Place from, Place to, int64_t count) {
  Access access = access_of_elements(element == TYPE_BOOLEAN ? TYPE_BYTE : element);
  Node *values[MAX_INLINE_COPIES];
  for (int64_t i = 0; i < count; i++) {
    values[i] = put_load(at, type_on_stack(element), from.array,
                         put_with_constant(at, IR_ADD, from.index, i), access);
  }
  for (int64_t i = 0; i < count; i++)
    put_store(at, to.array, put_with_constant(at, IR_ADD, to.index, i), access, values[i]);
}

Node *clone_array(Builder *b, Node *array, Type element) {
  Cursor *at = &b->at;
  Node *length = put_length_of(at, array), *zero = int_constant(at, 0);
  /* The copy has no safepoint, so a long one is left to the runtime. */
  int32_t most = (int32_t)(UNPOLLED_COPY_BYTES >> type_size_shift(element));
  require(b, predicate(length, IF_LESS_OR_EQUAL, int_constant(at, most)));
  Node *copy = put_new_array(b, put_class_of(at, array), element, length);
  if (is_few(length)) {
    copy_few(at, element, (Place){array, zero}, (Place){copy, zero}, length->bits);
  } else {
    put_leaf(at, TYPE_VOID, (LeafCall){array_copy_elements, true, location_of_elements(element)},
             (Node *[]){copy, array}, 2);
  }
  return copy;
}

/* The type of the elements, if that is known; else TYPE_VOID. */
static Type element_type(const Builder *b, const Node *array) {
  const Class *class = facts_at(b->at.block, array).class;
  return class && class_is_array(class) ? class->component->type : TYPE_VOID;
}

static void require_range(Builder *b, Place place, Node *count) {
  Node *last_start = put_binary(&b->at, IR_SUBTRACT, put_length_of(&b->at, place.array), count);
  require(b, predicate(place.index, IF_GREATER_OR_EQUAL, int_constant(&b->at, 0)));
  require(b, predicate(place.index, IF_LESS_OR_EQUAL, last_start));
}

static void require_array_of(Builder *b, Node *array, Type element) {
  require_object(b, array);
  require(b, predicate(put_class_of(&b->at, array), IF_EQUAL,
                       ir_word(b->graph, class_primitive_array(element))));
}

/* The class of either array usually tells what is copied, and so what memory is left alone. */
Node *intrinsic_arraycopy(Builder *b, const Invocation *call) {
  if (!may_guard(b)) return NULL; /* a `require` has failed here before */
  Place from = {call->arguments[0], call->arguments[1]};
  Place to = {call->arguments[2], call->arguments[3]};
  Node *count = call->arguments[4];
  Type element = element_type(b, to.array);
  if (element == TYPE_VOID) element = element_type(b, from.array);
  LeafCall leaf = {routine_for_copy(element), true, /* a C function, which writes memory */
                   element == TYPE_VOID ? LOCATION_ANY : location_of_elements(element)};
  if (element == TYPE_VOID || element == TYPE_REFERENCE) return put_declining_leaf(b, call, leaf);
  require_array_of(b, from.array, element);
  require_array_of(b, to.array, element);
  if (!is_few(count)) return put_declining_leaf(b, call, leaf);
  require_range(b, from, count);
  require_range(b, to, count);
  copy_few(&b->at, element, from, to, count->bits);
  return count;
}

/* The parameters of DualPivotQuicksort's `sort` and `partition`. Only the second has pivots. */
enum { SORT_ARRAY = 1, SORT_LOW = 3, SORT_HIGH, SORT_FIRST_PIVOT, SORT_SECOND_PIVOT };

Node *intrinsic_sort(Builder *b, const Invocation *call) {
  LeafCall leaf = {target_routine(ROUTINE_SORT), true, LOCATION_ANY};
  if (!leaf.function || !may_guard(b)) return NULL;
  Node **given = call->arguments;
  Node *arguments[] = {given[SORT_ARRAY], given[SORT_LOW], given[SORT_HIGH]};
  return put_declining_leaf(b, &(Invocation){.arguments = arguments, .count = COUNT_OF(arguments)},
                            leaf);
}

/* The routine has no safepoint, so a long range is left to the Java code. */
Node *intrinsic_partition(Builder *b, const Invocation *call) {
  LeafCall leaf = {target_routine(ROUTINE_PARTITION), true, LOCATION_ANY};
  if (!leaf.function || !may_guard(b)) return NULL;
  Node **given = call->arguments;
  Node *count = put_binary(&b->at, IR_SUBTRACT, given[SORT_HIGH], given[SORT_LOW]);
  Node *most = int_constant(&b->at, UNPOLLED_COPY_BYTES / sizeof(int32_t));
  Fork fork = fork_on(b, predicate(count, IF_GREATER, most), THROW_PROBABILITY);
  Paths results = {0};
  if ((b->at.block = fork.holds)) add_path(b, &results, put_direct_call(b, call));
  if ((b->at.block = fork.fails)) {
    Node *bounds = put_new_array(b, ir_word(b->graph, class_primitive_array(TYPE_INT)), TYPE_INT,
                                 int_constant(&b->at, 2));
    Node *arguments[] = {given[SORT_ARRAY],       given[SORT_LOW],          given[SORT_HIGH],
                         given[SORT_FIRST_PIVOT], given[SORT_SECOND_PIVOT], bounds};
    put_declining_leaf(b, &(Invocation){.arguments = arguments, .count = COUNT_OF(arguments)},
                       leaf);
    add_path(b, &results, bounds);
  }
  return merge_values(b, &results, TYPE_REFERENCE);
}

Node *intrinsic_get_length(Builder *b, const Invocation *call) {
  if (!may_guard(b)) return NULL;
  Node *array = call->arguments[0];
  require_object(b, array);
  require(b, is_array_class(&b->at, put_class_of(&b->at, array)));
  return put_length_of(&b->at, array);
}

Node *intrinsic_new_array(Builder *b, const Invocation *call) {
  if (!may_guard(b)) return NULL;
  Cursor *at = &b->at;
  Node *mirror = call->arguments[0], *length = call->arguments[1];
  require_object(b, mirror);
  require(b, predicate(length, IF_GREATER_OR_EQUAL, int_constant(at, 0)));
  Node *component = class_of_mirror(b, mirror);
  const Class *known = constant_class(component),
              *class = known ? LOAD_ACQUIRE(&known->array_class) : NULL;
  if (class) return put_new_array(b, ir_word(b->graph, class), known->type, length);
  require(b, is_reference_class(b, component));
  Node *word = put_load(at, TYPE_WORD, component, NULL,
                        access_of_metadata(TYPE_WORD, offsetof(Class, array_class), LOCATION_ANY));
  require(b, predicate(word, IF_NOT_EQUAL, zero_constant(at, TYPE_WORD)));
  return put_new_array(b, word, TYPE_REFERENCE, length);
}

Node *intrinsic_check_index(Builder *b, const Invocation *call) {
  if (!may_guard(b)) return NULL;
  Node *index = call->arguments[0], *length = call->arguments[1];
  require(b, predicate(length, IF_GREATER_OR_EQUAL, zero_constant(&b->at, length->type)));
  require(b, predicate(index, IF_BELOW, length));
  return index;
}

/* A char of a byte array. The callers have checked its index. */
Node *intrinsic_string_char(Builder *b, const Invocation *call) {
  if (!may_guard(b)) return NULL;
  Node *bytes = call->arguments[0], *index = call->arguments[1];
  require_object(b, bytes);
  Access access = access_of_elements(TYPE_CHAR);
  access.location = location_of_elements(TYPE_BYTE);
  access.is_raw = true; /* no check is known to cover it, so it never moves */
  if (call->count == 2) return put_load(&b->at, TYPE_INT, bytes, index, access);
  put_store(&b->at, bytes, index, access, call->arguments[2]);
  return index;
}
