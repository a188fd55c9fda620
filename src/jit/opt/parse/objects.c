/* Turns the bytecodes for fields, arrays, allocation, type tests and monitors into IR nodes. */
#include "base/options.h"
#include "jit/opt/parse/parser.h"
#include "jit/opt/passes/escape.h"

/* ---- Fields ---- */

static void put_field_store(Builder *b, Node *object, const Field *field, Node *value) {
  Access access = access_of_field(field);
  if (field->type == TYPE_BOOLEAN) value = put_narrow(&b->at, TYPE_BOOLEAN, value);
  if (access.is_ordered) put_fence(&b->at, FENCE_RELEASE); /* volatile */
  put_store(&b->at, object, NULL, access, value);
  if (access.is_ordered) put_fence(&b->at, FENCE_FULL);
  if (object->op == IR_NEW && access.is_final) note_final(b, object, field, value);
}

void parse_field(Builder *b, Opcode opcode) {
  const Field *field = resolve_field_now(b->scope->method, current_index(b), opcode);
  if (!field) {
    put_deoptimize(b, DEOPT_UNLINKED);
    return;
  }
  Node *value = opcode == OP_putfield || opcode == OP_putstatic ? pop(b) : NULL, *object = NULL;
  if (field_is_static(field)) {
    check_initialized(b, field->holder);
    object = compilation_object(b->compilation, field->holder->mirror);
  } else {
    object = pop(b);
    check_not_null(b, object);
  }
  if (value) {
    put_field_store(b, object, field, value);
  } else {
    push(b, put_field_load(b, object, field));
  }
}

/* ---- Elements ---- */

/* Most arrays have exactly their declared class, and a guard of that makes the check a constant. */
static void check_store(Builder *b, Node *array, Node *value) {
  if (ir_is_constant(value)) return; /* null */
  Cursor *at = &b->at;
  Class *declared = facts_at(at->block, array).class; /* a failed guard is not tried again */
  if (declared && class_is_array(declared) && !has_failed(b, DEOPT_RECEIVER)) {
    guard(b, predicate(put_class_of(at, array), IF_EQUAL, ir_word(b->graph, declared)),
          DEOPT_RECEIVER);
  }
  Node *component = put_component_of(at, put_class_of(at, array));
  check(b, is_true(b, put_is_instance(at, value, component, true)), DEOPT_CAST,
        (ThrowCall){CALL_slow_throw_store, {value}});
}

/* bastore serves boolean arrays too, which keep only the lowest bit. */
static Node *narrow_if_boolean(Builder *b, Node *array, Node *value) {
  Cursor *at = &b->at;
  Predicate is_boolean = predicate(put_class_of(at, array), IF_EQUAL,
                                   ir_word(b->graph, class_primitive_array(TYPE_BOOLEAN)));
  Fact range = facts_at(at->block, value);
  if (range.min >= 0 && range.max <= 1) return value;
  return put_binary(at, IR_AND, value,
                    put_select(at, is_boolean, int_constant(at, 1), int_constant(at, -1)));
}

void parse_element(Builder *b, Opcode opcode) { /* `check` deoptimizes or throws if it fails */
  bool stores = opcode >= OP_iastore;
  Type type = array_element_type(opcode);
  Node *value = stores ? pop(b) : NULL, *index = pop(b), *array = pop(b);
  check_not_null(b, array);
  check(b, predicate(index, IF_BELOW, put_length_of(&b->at, array)), DEOPT_BOUNDS,
        (ThrowCall){CALL_slow_throw_bounds, {array, index}});
  if (!stores) {
    push(b, put_load(&b->at, type_on_stack(type), array, index, access_of_elements(type)));
    return;
  }
  if (type == TYPE_REFERENCE) check_store(b, array, value);
  if (type == TYPE_BYTE) value = narrow_if_boolean(b, array, value);
  put_store(&b->at, array, index, access_of_elements(type), value);
}

/* ---- Allocation ---- */

void parse_new(Builder *b) {
  Class *class = resolve_class_now(current_pool(b), current_index(b));
  if (!class || (class->access & (ACC_ABSTRACT | ACC_INTERFACE))) {
    put_deoptimize(b, DEOPT_UNLINKED);
    return;
  }
  check_initialized(b, class);
  push(b, put_new(b, ir_word(b->graph, class)));
}

/* Whether it comes from a `new` of this activation, and nothing but its own slots knows of it. */
static bool is_untouched(Builder *b, const Node *object) {
  const Scope *s = b->scope;
  if (object->op != IR_NEW || object->state->caller != s->caller_state || s->subroutine ||
      object->id < b->latest_lock_id)
    return false;
  for (uint32_t slot = 0; slot < s->local_count + s->depth; slot++) {
    const Node *value = s->slots[slot];
    if (value && value->op == IR_PHI && value->id > object->id) return false;
  }
  return true;
}

static bool may_follow_safepoint(const Builder *b, const Node *object) {
  const Node *node = b->at.block->last;
  while (node && !ir_is(node, IR_SAFEPOINT)) node = node->previous;
  return node != object;
}

Node *allocate_late(Builder *b, Node *object) {
  if (!is_untouched(b, object) || !may_follow_safepoint(b, object)) return object;
  Class *class = constant_class(object->inputs[0]);
  if (class->shape.run_count == 0 || !escape_can_replace(b->graph->arena, class)) return object;
  if (b->compilation->mode == MODE_QUICK) {
    b->compilation->needs_full = true;
    return object;
  }
  Node *late = put_new(b, object->inputs[0]);
  Scope *s = b->scope;
  for (uint32_t slot = 0; slot < s->local_count + s->depth_before; slot++) {
    if (s->slots[slot] == object) s->slots[slot] = late;
  }
  s->state_before = NULL;
  return late;
}

void parse_new_array(Builder *b, Opcode opcode) {
  Type element = opcode == OP_newarray ? b->scope->bytes[b->scope->bci + 1] : TYPE_REFERENCE;
  const Class *component = opcode == OP_newarray
                               ? class_primitive(element)
                               : resolve_class_now(current_pool(b), current_index(b));
  const Class *class = component ? LOAD_ACQUIRE(&component->array_class) : NULL;
  if (!class) {
    put_deoptimize(b, DEOPT_UNLINKED);
    return;
  }
  Node *word = ir_word(b->graph, class), *length = pop(b);
  check(b, predicate(length, IF_GREATER_OR_EQUAL, int_constant(&b->at, 0)), DEOPT_BOUNDS,
        (ThrowCall){CALL_array_new, {word, length}});
  Node *array = put_new_array(b, word, element, length);
  put_array_count(b, array); /* in a counting run */
  push(b, array);
}

/* A few rows are allocated one by one, so that escape analysis may remove them. A counting run
 * leaves all to the runtime, which counts the whole tree. */
static bool parse_new_rows(Builder *b, const Class *class) {
  enum { MAX_ROWS = 8 };
  Scope *s = b->scope;
  const Node *rows = s->slots[s->local_count + s->depth - 2];
  if (options.count || !ir_is_constant(rows) || rows->bits < 0 || rows->bits > MAX_ROWS ||
      has_failed(b, DEOPT_BOUNDS))
    return false;
  Node *length = pop(b), *row_class = ir_word(b->graph, class->component);
  guard(b, predicate(length, IF_GREATER_OR_EQUAL, int_constant(&b->at, 0)), DEOPT_BOUNDS);
  Node *array = put_new_array(b, ir_word(b->graph, class), TYPE_REFERENCE, pop(b));
  for (int64_t i = 0; i < rows->bits; i++) {
    Node *index = int_constant(&b->at, i);
    put_store(&b->at, array, index, access_of_elements(TYPE_REFERENCE),
              put_new_array(b, row_class, class->component->component->type, length));
  }
  push(b, array);
  return true;
}

void parse_new_multi(Builder *b) {
  const Class *class = resolve_class_now(current_pool(b), current_index(b));
  if (!class) {
    put_deoptimize(b, DEOPT_UNLINKED);
    return;
  }
  uint32_t count = b->scope->bytes[b->scope->bci + 3];
  if (count == 2 && parse_new_rows(b, class)) return;
  Node *lengths = put_new_array(b, ir_word(b->graph, class_primitive_array(TYPE_INT)), TYPE_INT,
                                int_constant(&b->at, count));
  while (count-- > 0)
    put_store(&b->at, lengths, int_constant(&b->at, count), access_of_elements(TYPE_INT), pop(b));
  Node *word = ir_word(b->graph, class);
  push(b,
       as_new(b, put_runtime_call(b, CALL_slow_new_multi_of, TYPE_REFERENCE, word, lengths), word));
}

/* ---- Type tests and monitors ---- */

/* Null passes a cast, and is no instance, without the class being resolved (JVMS 6.5). */
void parse_type_test(Builder *b, Opcode opcode) {
  const Class *class = resolve_class_now(current_pool(b), current_index(b));
  Node *object = pop(b), *word = ir_word(b->graph, class), *is_instance = int_constant(&b->at, 0);
  if (class) {
    is_instance = put_is_instance(&b->at, object, word, opcode == OP_checkcast);
  } else {
    guard(b, predicate(object, IF_EQUAL, null_constant(b)), DEOPT_UNLINKED);
  }
  if (class && opcode == OP_checkcast) {
    check(b, is_true(b, is_instance), DEOPT_CAST,
          (ThrowCall){CALL_slow_throw_cast, {object, word}});
  }
  push(b, opcode == OP_checkcast ? object : is_instance);
}

void parse_monitor(Builder *b, Opcode opcode) {
  Node *object = pop(b);
  check_not_null(b, object);
  if (opcode == OP_monitorenter) {
    b->latest_lock_id = put_with_state(b, IR_LOCK, object, state_after(b))->id;
  } else {
    put_with_state(b, IR_UNLOCK, object, state_before(b));
  }
}
