/* The optimizer's intrinsics for Object, Class, Reference and method handles. Each returns
 * its result, or NULL to leave the call as it is. A mirror is a java.lang.Class object. `require`
 * deoptimizes unless its test holds, and `may_guard` is false where one has failed before. */
#include "jit/opt/intrinsics/intrinsics.h"
#include "runtime/threads/stack_trace.h"

static Node *class_property(Builder *b, Node *class, Type type, size_t offset) {
  return put_load(&b->at, type_on_stack(type), class, NULL,
                  access_of_metadata(type, offset, LOCATION_FIXED));
}

Node *class_of_mirror(Builder *b, Node *mirror) {
  return put_load(&b->at, TYPE_WORD, mirror, NULL,
                  access_of_metadata(TYPE_INT, known_offset(KNOWN_Class_vm_class), LOCATION_FIXED));
}

static Node *class_flag(Builder *b, Node *class, uint32_t mask) {
  return put_with_constant(&b->at, IR_AND,
                           class_property(b, class, TYPE_CHAR, offsetof(Class, flags)), mask);
}

static Node *mirror_of(Builder *b, Node *class) {
  Node *mirror = class_property(b, class, TYPE_REFERENCE, offsetof(Class, mirror));
  facts_add(b->graph, NULL, mirror,
            (Fact){.class = known_class_now(KNOWN_Class), .is_not_null = true});
  return mirror;
}

/* For a native that remembers its answer: `result` if `memo` is not zero, and else a call. */
static Node *nonzero_or_call(Builder *b, const Invocation *call, Node *memo, Node *result) {
  Paths results = path_if(b, is_true(b, memo), 0.95F, result);
  add_path(b, &results, put_direct_call(b, call));
  return merge_values(b, &results, TYPE_INT);
}

/* ---- Objects ---- */

Node *intrinsic_construct(Builder *b, const Invocation *call) { /* Object's constructor */
  Node *has_finalizer =
      class_flag(b, put_class_of(&b->at, call->arguments[0]), CLASS_HAS_FINALIZER);
  if (ir_is_value(has_finalizer, 0)) return has_finalizer;
  if (ir_is_constant(has_finalizer) || !may_guard(b)) return put_direct_call(b, call);
  require(b, predicate_negate(is_true(b, has_finalizer)));
  return has_finalizer;
}

Node *intrinsic_get_class(Builder *b, const Invocation *call) {
  return mirror_of(b, put_class_of(&b->at, call->arguments[0]));
}

Node *intrinsic_identity_hash(Builder *b, const Invocation *call) {
  Node *object = call->arguments[0];
  if (!may_guard(b)) return NULL;
  require_object(b, object);
  Node *flags = put_load(&b->at, TYPE_INT, object, NULL,
                         access_of_metadata(TYPE_INT, offsetof(Object, flags), LOCATION_ANY));
  Node *hash = put_with_constant(&b->at, IR_SHIFT_RIGHT_UNSIGNED, flags, FLAGS_HASH_SHIFT);
  return nonzero_or_call(b, call, hash, hash);
}

static Node *clone_instance(Builder *b, Node *object) {
  Node *class = put_class_of(&b->at, object);
  require(b, predicate(class_flag(b, class, CLASS_CLONEABLE | CLASS_HAS_FINALIZER), IF_EQUAL,
                       int_constant(&b->at, CLASS_CLONEABLE)));
  require(b, predicate(class_property(b, class, TYPE_BYTE, offsetof(Class, shape.kind)), IF_EQUAL,
                       int_constant(&b->at, SHAPE_INSTANCE)));
  Node *copy = put_new(b, class);
  put_leaf(&b->at, TYPE_VOID, (LeafCall){object_copy_fields, true, LOCATION_ANY},
           (Node *[]){copy, object}, 2);
  put_fence(&b->at, FENCE_STORES);
  return copy;
}

Node *intrinsic_clone(Builder *b, const Invocation *call) {
  Node *object = call->arguments[0], *copy = NULL;
  Fact fact = facts_at(b->at.block, object);
  if (fact.class && class_is_array(fact.class)) {
    Type element = fact.class->component->type;
    copy = may_guard(b) ? clone_array(b, object, element) : put_direct_call(b, call);
  } else {
    copy = may_guard(b) ? clone_instance(b, object) : put_direct_call(b, call);
  }
  facts_add(b->graph, NULL, copy,
            (Fact){.class = fact.class, .is_exact = fact.is_exact, .is_not_null = true});
  return copy;
}

Node *intrinsic_keep_alive(Builder *b, const Invocation *call) {
  return put(&b->at, IR_NODE(b->graph, IR_KEEP_ALIVE, TYPE_VOID, call->arguments[0]));
}

Node *intrinsic_refers_to(Builder *b, const Invocation *call) {
  const Field *field =
      field_at_offset(known_class_now(KNOWN_Reference), known_offset(KNOWN_Reference_referent));
  return put_boolean(&b->at, predicate(put_field_load(b, call->arguments[0], field), IF_EQUAL,
                                       call->arguments[1]));
}

/* ---- Classes ---- */

Node *intrinsic_is_instance(Builder *b, const Invocation *call) {
  return put_is_instance(&b->at, call->arguments[1], class_of_mirror(b, call->arguments[0]), false);
}

Node *intrinsic_cast(Builder *b, const Invocation *call) {
  if (!may_guard(b)) return NULL;
  Node *object = call->arguments[1];
  require(
      b, is_true(b, put_is_instance(&b->at, object, class_of_mirror(b, call->arguments[0]), true)));
  return object;
}

Node *intrinsic_is_assignable_from(Builder *b, const Invocation *call) {
  if (!may_guard(b)) return NULL;
  require_object(b, call->arguments[1]);
  Node *super = class_of_mirror(b, call->arguments[0]);
  return put_binary(&b->at, IR_IS_SUBTYPE, class_of_mirror(b, call->arguments[1]), super);
}

Node *intrinsic_is_interface(Builder *b, const Invocation *call) {
  Node *access =
      class_property(b, class_of_mirror(b, call->arguments[0]), TYPE_CHAR, offsetof(Class, access));
  return put_boolean(&b->at, is_true(b, put_with_constant(&b->at, IR_AND, access, ACC_INTERFACE)));
}

Node *intrinsic_is_array(Builder *b, const Invocation *call) {
  return put_boolean(&b->at, is_array_class(&b->at, class_of_mirror(b, call->arguments[0])));
}

Predicate is_reference_class(Builder *b, Node *class) {
  return predicate(class_property(b, class, TYPE_BYTE, offsetof(Class, type)), IF_EQUAL,
                   int_constant(&b->at, TYPE_REFERENCE));
}

Node *intrinsic_is_primitive(Builder *b, const Invocation *call) {
  return put_boolean(
      &b->at, predicate_negate(is_reference_class(b, class_of_mirror(b, call->arguments[0]))));
}

Node *intrinsic_is_hidden(Builder *b, const Invocation *call) {
  Node *class = class_of_mirror(b, call->arguments[0]);
  return put_boolean(&b->at, is_true(b, class_flag(b, class, CLASS_HIDDEN)));
}

Node *intrinsic_get_superclass(Builder *b, const Invocation *call) {
  Node *class = class_of_mirror(b, call->arguments[0]), *none = zero_constant(&b->at, TYPE_WORD);
  Node *super = put_select(&b->at, is_true(b, intrinsic_is_interface(b, call)), none,
                           class_property(b, class, TYPE_WORD, offsetof(Class, super)));
  Paths mirrors = path_if(b, predicate(super, IF_EQUAL, none), 0.2F, null_constant(b));
  if (b->at.block) add_path(b, &mirrors, mirror_of(b, super));
  return merge_values(b, &mirrors, TYPE_REFERENCE);
}

/* The first call for each class fills in Class.modifiers. */
Node *intrinsic_get_modifiers(Builder *b, const Invocation *call) {
  Node *complement =
      put_load(&b->at, TYPE_INT, class_of_mirror(b, call->arguments[0]), NULL,
               access_of_metadata(TYPE_INT, offsetof(Class, modifiers), LOCATION_ANY));
  return nonzero_or_call(b, call, complement, put_with_constant(&b->at, IR_XOR, complement, -1));
}

/* Reflection.getCallerClass is a constant where the method that asks has been inlined. */
Node *intrinsic_caller_class(Builder *b, UNUSED const Invocation *call) {
  if (!(b->scope->method->annotations & ANNOTATION_CALLER_SENSITIVE)) return NULL;
  const Scope *caller = b->scope->caller;
  while (caller && method_is_call_adapter(caller->method)) caller = caller->caller;
  return caller ? compilation_object(b->compilation, caller->method->holder->mirror) : NULL;
}

Node *intrinsic_allocate_instance(Builder *b, const Invocation *call) {
  const Object *mirror = constant_object(call->arguments[1]);
  Class *class = mirror ? mirror_class(mirror) : NULL;
  bool is_plain = class && class->file && class_is_initialized(class) &&
                  !(class->access & (ACC_ABSTRACT | ACC_INTERFACE)) &&
                  class->shape.kind == SHAPE_INSTANCE;
  return is_plain ? put_new(b, ir_word(b->graph, class)) : NULL;
}

/* ---- Method handles ---- */

Node *intrinsic_is_compile_constant(Builder *b, const Invocation *call) {
  return int_constant(&b->at, ir_is(call->arguments[0], IR_NO_BLOCK)); /* constants have no block */
}

Node *intrinsic_first_argument(UNUSED Builder *b, const Invocation *call) {
  return call->arguments[0];
}
