/* Methods of the JDK that become a few nodes. One that has a rare or failing case guards against
 * it, and is an ordinary call wherever that guard has failed. */
#include "jit/opt/builder.h"

#include "jit/leaves/leaves.h"
#include "jit/opt/backend.h"
#include "jit/opt/locations.h"
#include "runtime/known/known.h"
#include "runtime/loader.h"
#include "runtime/stack.h"

#include <string.h>

enum { MAX_INLINE_COPIES = 8 };

typedef Node *Intrinsic(Builder *b, const Invocation *call, int variant);

static bool may_guard(const Builder *b) { return !has_failed(b, DEOPT_INTRINSIC); }
static void require(Builder *b, Predicate p) { guard(b, p, DEOPT_INTRINSIC); }

static void require_object(Builder *b, Node *object) {
  require(b, predicate(object, IF_NOT_EQUAL, null_constant(b)));
}

static Node *class_property(Builder *b, Node *class, Type type, size_t offset) {
  return put_load(&b->at, type_on_stack(type), class, NULL,
                  access_of_metadata(type, offset, LOCATION_FIXED));
}

static Node *class_of_mirror(Builder *b, Node *mirror) {
  return put_load(&b->at, TYPE_WORD, mirror, NULL,
                  access_of_metadata(TYPE_INT, known_offset(KNOWN_Class_vm_class), LOCATION_FIXED));
}

static Node *mirror_of(Builder *b, Node *class) {
  Node *mirror = class_property(b, class, TYPE_REFERENCE, offsetof(Class, mirror));
  facts_add(b->graph, NULL, mirror,
            (Fact){.class = known_class_now(KNOWN_Class), .is_not_null = true});
  return mirror;
}

/* ---- Objects ---- */

static Node *construct(Builder *b, const Invocation *call, UNUSED int variant) {
  Node *flags = class_property(b, put_class_of(&b->at, call->arguments[0]), TYPE_CHAR,
                               offsetof(Class, flags));
  Node *has_finalizer = put_with_constant(&b->at, IR_AND, flags, CLASS_HAS_FINALIZER);
  if (ir_is_value(has_finalizer, 0)) return flags;
  if (ir_is_constant(has_finalizer) || !may_guard(b)) return put_direct_call(b, call);
  require(b, predicate_negate(is_true(b, has_finalizer)));
  return flags;
}

static Node *get_class(Builder *b, const Invocation *call, UNUSED int variant) {
  return mirror_of(b, put_class_of(&b->at, call->arguments[0]));
}

static Node *identity_hash(Builder *b, const Invocation *call, UNUSED int variant) {
  Node *object = call->arguments[0];
  if (!may_guard(b)) return NULL;
  require_object(b, object);
  Node *flags = put_load(&b->at, TYPE_INT, object, NULL,
                         access_of_metadata(TYPE_INT, offsetof(Object, flags), LOCATION_ANY));
  Node *hash = put_with_constant(&b->at, IR_SHIFT_RIGHT_UNSIGNED, flags, FLAGS_HASH_SHIFT);
  Fork fork = fork_on(b, is_true(b, hash), 0.95F);
  Paths hashes = {0};
  b->at.block = fork.holds;
  add_path(b, &hashes, hash);
  b->at.block = fork.fails;
  add_path(b, &hashes, put_direct_call(b, call));
  return merge_values(b, &hashes, TYPE_INT);
}

static void copy_elements(Object *to, const Object *from) {
  const Shape *shape = object_shape(from);
  size_t length = (size_t)array_length(from);
  if (shape->kind == SHAPE_REFERENCE_ARRAY) {
    refs_move(ELEMENTS(Ref, to), ELEMENTS(Ref, from), length);
  } else {
    memcpy(ELEMENTS(char, to), ELEMENTS(char, from), length << shape->element_shift);
  }
}

static Node *clone_array(Builder *b, Node *array, Type element) {
  Cursor *at = &b->at;
  Node *length = put_length_of(at, array);
  Node *copy = put_new_array(b, put_class_of(at, array), element, length);
  if (ir_is_constant(length) && length->bits <= MAX_INLINE_COPIES) {
    Access access = access_of_elements(element);
    for (int64_t i = 0; i < length->bits; i++) {
      Node *index = int_constant(at, i);
      put_store(at, copy, index, access,
                put_load(at, type_on_stack(element), array, index, access));
    }
  } else {
    Node *call = ir_new(b->graph, IR_CALL_LEAF, TYPE_VOID, 2);
    call->inputs[0] = copy;
    call->inputs[1] = array;
    call->leaf.function = (const void *)copy_elements;
    call->leaf.writes_memory = true;
    put_as_is(at, call);
  }
  return copy;
}

static Node *clone_object(Builder *b, const Invocation *call, UNUSED int variant) {
  Fact fact = facts_at(b->at.block, call->arguments[0]);
  const Class *component = fact.class ? fact.class->component : NULL;
  Node *copy = component
                   ? clone_array(b, call->arguments[0],
                                 component->type == TYPE_BOOLEAN ? TYPE_BYTE : component->type)
                   : put_direct_call(b, call);
  facts_add(b->graph, NULL, copy,
            (Fact){.class = fact.class, .is_exact = fact.is_exact, .is_not_null = true});
  return copy;
}

static Node *keep_alive_until_here(Builder *b, const Invocation *call, UNUSED int variant) {
  Node *node = ir_new(b->graph, IR_KEEP_ALIVE, TYPE_VOID, 1);
  node->inputs[0] = call->arguments[0];
  return put(&b->at, node);
}

static Node *refers_to(Builder *b, const Invocation *call, UNUSED int variant) {
  const Field *field =
      field_at_offset(known_class_now(KNOWN_Reference), known_offset(KNOWN_Reference_referent));
  return put_boolean(&b->at, predicate(put_field_load(b, call->arguments[0], field), IF_EQUAL,
                                       call->arguments[1]));
}

static Node *running_thread(Builder *b, UNUSED const Invocation *call, UNUSED int variant) {
  Node *thread = put(&b->at, ir_new(b->graph, IR_THREAD, TYPE_WORD, 0));
  Node *object = class_property(b, thread, TYPE_REFERENCE, offsetof(Thread, java_thread));
  facts_add(b->graph, NULL, object,
            (Fact){.class = known_class_now(KNOWN_Thread), .is_not_null = true});
  return object;
}

/* ---- Classes ---- */

static Node *is_instance(Builder *b, const Invocation *call, UNUSED int variant) {
  return put_is_instance(&b->at, call->arguments[1], class_of_mirror(b, call->arguments[0]), false);
}

static Node *cast(Builder *b, const Invocation *call, UNUSED int variant) {
  if (!may_guard(b)) return NULL;
  Node *object = call->arguments[1];
  require(
      b, is_true(b, put_is_instance(&b->at, object, class_of_mirror(b, call->arguments[0]), true)));
  return object;
}

static Node *is_assignable_from(Builder *b, const Invocation *call, UNUSED int variant) {
  if (!may_guard(b)) return NULL;
  require_object(b, call->arguments[1]);
  Node *super = class_of_mirror(b, call->arguments[0]);
  return put_binary(&b->at, IR_IS_SUBTYPE, class_of_mirror(b, call->arguments[1]), super);
}

static Node *is_interface(Builder *b, const Invocation *call, UNUSED int variant) {
  Node *access =
      class_property(b, class_of_mirror(b, call->arguments[0]), TYPE_CHAR, offsetof(Class, access));
  return put_boolean(&b->at, is_true(b, put_with_constant(&b->at, IR_AND, access, ACC_INTERFACE)));
}

static Node *is_array(Builder *b, const Invocation *call, UNUSED int variant) {
  Node *component = class_property(b, class_of_mirror(b, call->arguments[0]), TYPE_WORD,
                                   offsetof(Class, component));
  return put_boolean(&b->at, predicate(component, IF_NOT_EQUAL, zero_constant(&b->at, TYPE_WORD)));
}

static Predicate is_reference_class(Builder *b, Node *class) {
  return predicate(class_property(b, class, TYPE_BYTE, offsetof(Class, type)), IF_EQUAL,
                   int_constant(&b->at, TYPE_REFERENCE));
}

static Node *is_primitive(Builder *b, const Invocation *call, UNUSED int variant) {
  return put_boolean(
      &b->at, predicate_negate(is_reference_class(b, class_of_mirror(b, call->arguments[0]))));
}

/* Known where the method that asks has been inlined. */
static Node *caller_class(Builder *b, UNUSED const Invocation *call, UNUSED int variant) {
  if (!(b->scope->method->annotations & ANNOTATION_CALLER_SENSITIVE)) return NULL;
  const Scope *caller = b->scope->caller;
  while (caller && method_is_plumbing(caller->method)) caller = caller->caller;
  return caller ? compilation_object(b->compilation, caller->method->holder->mirror) : NULL;
}

/* ---- Allocation and arrays ---- */

static Node *allocate_instance(Builder *b, const Invocation *call, UNUSED int variant) {
  const Object *mirror = constant_object(call->arguments[1]);
  Class *class = mirror ? mirror_class(mirror) : NULL;
  bool is_plain = class && class->file && class_is_initialized(class) &&
                  !(class->access & (ACC_ABSTRACT | ACC_INTERFACE)) &&
                  class->shape.kind == SHAPE_INSTANCE;
  return is_plain ? put_new(b, class) : NULL;
}

static Node *new_array(Builder *b, const Invocation *call, UNUSED int variant) {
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

static Node *check_index(Builder *b, const Invocation *call, UNUSED int variant) {
  if (!may_guard(b)) return NULL;
  Node *index = call->arguments[0], *length = call->arguments[1];
  require(b, predicate(length, IF_GREATER_OR_EQUAL, zero_constant(&b->at, length->type)));
  require(b, predicate(index, IF_BELOW, length));
  return index;
}

/* A char of a byte array. The callers have checked its index. */
static Node *string_char(Builder *b, const Invocation *call, UNUSED int variant) {
  if (!may_guard(b)) return NULL;
  Node *bytes = call->arguments[0], *index = call->arguments[1];
  require_object(b, bytes);
  Access access = access_of_elements(TYPE_CHAR);
  access.location = location_of_elements(TYPE_BYTE);
  access.is_raw = true;
  if (call->count == 2) return put_load(&b->at, TYPE_INT, bytes, index, access);
  put_store(&b->at, bytes, index, access, call->arguments[2]);
  return index;
}

/* ---- Numbers ---- */

static Node *operation(Builder *b, const Invocation *call, int op) {
  if (!backend_supports(op, call->arguments[0]->type)) return NULL;
  Node *node = ir_new(b->graph, op, call->result, call->count);
  memcpy(node->inputs, call->arguments, call->count * sizeof(Node *));
  return put(&b->at, node);
}

/* ---- Method handles ---- */

static Node *is_compile_constant(Builder *b, const Invocation *call, UNUSED int variant) {
  return int_constant(&b->at, ir_is(call->arguments[0], IR_FLOATS));
}

static Node *first_argument(UNUSED Builder *b, const Invocation *call, UNUSED int variant) {
  return call->arguments[0];
}

/* ---- The list ---- */

typedef struct Entry {
  const char *class, *name; /* all overloads */
  Intrinsic *build;
  int variant;
} Entry;

#define BIT_OPERATIONS(class)                                           \
  {class, "bitCount", operation, IR_BIT_COUNT},                         \
      {class, "numberOfLeadingZeros", operation, IR_LEADING_ZEROS},     \
      {class, "numberOfTrailingZeros", operation, IR_TRAILING_ZEROS}, { \
    class, "reverseBytes", operation, IR_REVERSE_BYTES                  \
  }

static const Entry entries[] = {
    {"java/lang/Object", "<init>", construct, 0},
    {"java/lang/Object", "getClass", get_class, 0},
    {"java/lang/Object", "hashCode", identity_hash, 0},
    {"java/lang/Object", "clone", clone_object, 0},
    {"java/lang/System", "identityHashCode", identity_hash, 0},
    {"java/lang/Thread", "currentThread", running_thread, 0},
    {"java/lang/ref/Reference", "refersTo0", refers_to, 0},
    {"java/lang/ref/Reference", "reachabilityFence", keep_alive_until_here, 0},
    {"java/security/AccessController", "ensureMaterializedForStackWalk", keep_alive_until_here, 0},
    {"java/lang/Class", "isInstance", is_instance, 0},
    {"java/lang/Class", "cast", cast, 0},
    {"java/lang/Class", "isAssignableFrom", is_assignable_from, 0},
    {"java/lang/Class", "isInterface", is_interface, 0},
    {"java/lang/Class", "isArray", is_array, 0},
    {"java/lang/Class", "isPrimitive", is_primitive, 0},
    {"jdk/internal/reflect/Reflection", "getCallerClass", caller_class, 0},
    {"jdk/internal/misc/Unsafe", "allocateInstance", allocate_instance, 0},
    {"java/lang/reflect/Array", "newArray", new_array, 0},
    {"jdk/internal/util/Preconditions", "checkIndex", check_index, 0},
    {"java/lang/StringUTF16", "getChar", string_char, 0},
    {"java/lang/StringUTF16", "putChar", string_char, 0},
    {"java/lang/Math", "abs", operation, IR_ABS},
    {"java/lang/Math", "min", operation, IR_MIN},
    {"java/lang/Math", "max", operation, IR_MAX},
    {"java/lang/Math", "sqrt", operation, IR_SQRT},
    {"java/lang/StrictMath", "sqrt", operation, IR_SQRT},
    {"java/lang/Math", "floor", operation, IR_FLOOR},
    {"java/lang/Math", "ceil", operation, IR_CEIL},
    {"java/lang/Math", "rint", operation, IR_RINT},
    {"java/lang/Math", "fma", operation, IR_FUSED_MULTIPLY_ADD},
    {"java/lang/Math", "multiplyHigh", operation, IR_MULTIPLY_HIGH},
    {"java/lang/Float", "floatToRawIntBits", operation, IR_REINTERPRET},
    {"java/lang/Float", "intBitsToFloat", operation, IR_REINTERPRET},
    {"java/lang/Double", "doubleToRawLongBits", operation, IR_REINTERPRET},
    {"java/lang/Double", "longBitsToDouble", operation, IR_REINTERPRET},
    BIT_OPERATIONS("java/lang/Integer"),
    BIT_OPERATIONS("java/lang/Long"),
    {"java/lang/invoke/MethodHandleImpl", "isCompileConstant", is_compile_constant, 0},
    {"java/lang/invoke/MethodHandleImpl", "profileBoolean", first_argument, 0},
};

static Node *call_leaf(Builder *b, const Invocation *call, const Leaf *leaf) {
  if (!may_guard(b)) return NULL;
  Node *node = ir_new(b->graph, IR_CALL_LEAF, TYPE_INT, call->count);
  memcpy(node->inputs, call->arguments, call->count * sizeof(Node *));
  node->leaf.function = leaf->function;
  node->leaf.writes_memory = leaf->writes_memory;
  node = put(&b->at, node);
  require(b, predicate(node, IF_NOT_EQUAL, int_constant(&b->at, LEAF_DECLINED)));
  return node;
}

Node *build_intrinsic(Builder *b, const Invocation *call) {
  const Leaf *leaf = leaf_find(call->method);
  if (leaf) return call_leaf(b, call, leaf);
  const Method *method = call->method;
  bool is_marked = method->annotations & (ANNOTATION_INTRINSIC_CANDIDATE | ANNOTATION_FORCE_INLINE);
  if (method->holder->loader != loader_boot() || !(is_marked || (method->access & ACC_NATIVE)))
    return NULL;
  for (uint32_t i = 0; i < COUNT_OF(entries); i++) {
    const Entry *entry = &entries[i];
    if (strcmp(entry->name, method->name->text) == 0 &&
        strcmp(entry->class, method->holder->name->text) == 0) {
      return entry->build(b, call, entry->variant);
    }
  }
  return method->holder->name == SYMBOL("jdk/internal/misc/Unsafe") ? build_unsafe_access(b, call)
                                                                    : NULL;
}
