/* Builds allocations and field loads, and notes the facts of declared types and final fields. */
#include "jit/opt/build/builder.h"
#include "runtime/classes/load/loader.h"

/* NULL if the class is not loaded, or is an interface, which the verifier does not vouch for. */
static Class *declared_class(const Class *context, const char *descriptor) {
  if (*descriptor == '[') {
    const Class *component = declared_class(context, descriptor + 1);
    return component ? LOAD_ACQUIRE(&component->array_class) : NULL;
  }
  if (*descriptor != 'L') return class_primitive(type_from_letter(*descriptor));
  Symbol *name = symbol_find(descriptor + 1, strcspn(descriptor + 1, ";"));
  Class *class = name ? loader_find_loaded(context->loader, name) : NULL;
  return class && !class_is_interface(class) ? class : NULL;
}

void declare_type(Builder *b, Node *value, const Class *context, const char *descriptor) {
  if (value->type != TYPE_REFERENCE || ir_is(value, IR_NO_BLOCK)) return;
  facts_add(b->graph, NULL, value, (Fact){.class = declared_class(context, descriptor)});
}

void note_final(Builder *b, Node *object, const Field *field, Node *value) {
  value = put_narrow(&b->at, field->type, value);
  LIST_PUSH(b->graph->arena, &b->final_stores,
            (FinalStore){object, value, meta_ref(field), b->at.block});
}

void forget_finals(Builder *b, const Class *class) {
  uint32_t kept_count = 0;
  for (uint32_t i = 0; i < b->final_stores.count; i++) {
    const Field *field = meta_address(b->final_stores.items[i].field);
    if (field->holder != class) b->final_stores.items[kept_count++] = b->final_stores.items[i];
  }
  b->final_stores.count = kept_count;
}

/* The value known to be in a final field. So calls on what a lambda captured can be inlined. */
static Node *stored_in_final(const Builder *b, const Node *object, const Field *field) {
  for (uint32_t i = b->final_stores.count; i-- > 0;) {
    const FinalStore *store = &b->final_stores.items[i];
    if (store->object != object || store->field != meta_ref(field)) continue;
    return ir_dominates(store->block, b->at.block) ? store->value : NULL;
  }
  return NULL;
}

static bool is_referent(const Field *field) {
  return field->holder == known_class_now(KNOWN_Reference) &&
         field->offset == known_offset(KNOWN_Reference_referent);
}

Node *put_field_load(Builder *b, Node *object, const Field *field) {
  Access access = access_of_field(field);
  Node *value = access.is_final ? stored_in_final(b, object, field) : NULL;
  if (value) return value;
  access.is_ordered |= is_referent(field); /* the collector clears it */
  value = put_load(&b->at, type_on_stack(field->type), object, NULL, access);
  if (ir_is(value, IR_NO_BLOCK)) return value; /* it has folded to a constant */
  declare_type(b, value, field->holder, field->descriptor->text);
  if (field->access & ACC_VOLATILE) put_fence(&b->at, FENCE_ACQUIRE);
  return value;
}

Node *as_new(Builder *b, Node *object, const Node *class) {
  Fact fact = {
      .class = constant_class(class), .is_exact = ir_is_constant(class), .is_not_null = true};
  facts_add(b->graph, NULL, object, fact);
  put_object_count(b, object); /* in a counting run */
  return object;
}

Node *put_new(Builder *b, Node *class) {
  return as_new(b, put_with_state(b, IR_NEW, class, state_before(b)), class);
}

Node *put_new_array(Builder *b, Node *class, Type element, Node *length) {
  Node *array = IR_NODE(b->graph, IR_NEW_ARRAY, TYPE_REFERENCE, class, length);
  array->small_type = (uint8_t)element;
  array->state = state_before(b);
  put_as_is(&b->at, array);
  return as_new(b, array, class);
}

static bool holds_commoner_object(const Scope *s, float frequency) {
  for (; s; s = s->caller) {
    for (uint32_t slot = 0; slot < s->local_count + s->depth; slot++) {
      const Node *value = s->slots[slot];
      if (value && ir_makes_object(value) && ir_is_rare_beside(frequency, value)) return true;
    }
  }
  return false;
}

void put_checkpoint_if_rare(Builder *b, uint32_t bci) {
  Scope *s = b->scope;
  const IrBlock *block = b->at.block;
  bool starts_path = block->predecessors.count == 1 && !s->region->block->is_header;
  if (!starts_path || !holds_commoner_object(s, block->frequency)) return;
  if (b->compilation->mode != MODE_QUICK) {
    put_with_state(b, IR_CHECKPOINT, NULL, capture_state(b, s, RESUME_AT, bci, s->depth));
  } else {
    b->compilation->needs_full = true;
  }
}
