/* The verifier's types: making them from descriptors, and deciding which is assignable to which. */
#include "classfile/verify/verifier.h"

/* No class has this name. A hidden class goes by it, as its own name means another class. */
#define HIDDEN_NAME ".hidden"

enum { FIRST_TABLE_SIZE = 64 };

void vtypes_init(Verifier *v) {
  const ClassFile *file = v->file;
  v->this_type = vtype_named(v->request->is_hidden ? SYMBOL(HIDDEN_NAME)
                                                   : pool_class_name(file, file->this_class));
  v->object_type = vtype_named(SYMBOL("java/lang/Object"));
  v->descriptors = ARENA_NEW(&v->arena, const Descriptor *, file->pool_count);
  v->query_table = ARENA_NEW(&v->arena, uint32_t, FIRST_TABLE_SIZE);
  v->query_mask = FIRST_TABLE_SIZE - 1;
}

/* ---- Making types ---- */

VType vtype_of_class(const Verifier *v, uint32_t index) {
  return index == v->file->this_class ? v->this_type : vtype_named(pool_class_name(v->file, index));
}

VType vtype_of_text(const char *descriptor) {
  size_t length = (size_t)(descriptor_skip(descriptor) - descriptor);
  switch (*descriptor) {
  case 'L': return vtype_named(symbol_intern(descriptor + 1, length - 2));
  case '[': return vtype_named(symbol_intern(descriptor, length));
  case 'F': return VTYPE_FLOAT;
  case 'J': return VTYPE_LONG;
  case 'D': return VTYPE_DOUBLE;
  case 'V': return VTYPE_TOP;
  default: return VTYPE_INT;
  }
}

const Descriptor *vtypes_of_descriptor(Verifier *v, uint32_t index) {
  if (v->descriptors[index]) return v->descriptors[index];
  Symbol *symbol = pool_utf8(v->file, index);
  const char *at = symbol->text;
  uint32_t slot_count = *at == '(' ? signature_of(symbol)->slot_count : 0;
  Descriptor *types = arena_alloc(&v->arena, sizeof *types + slot_count * sizeof(VType));
  if (*at == '(') {
    for (at++; *at != ')'; at = descriptor_skip(at)) {
      VType type = types->slots[types->slot_count++] = vtype_of_text(at);
      if (vtype_has_half(type)) types->slots[types->slot_count++] = VTYPE_HALF;
    }
    at++;
  }
  types->result = vtype_of_text(at);
  return v->descriptors[index] = types;
}

const Descriptor *vtypes_of_member(Verifier *v, uint32_t index) {
  return vtypes_of_descriptor(v, pool_second(v->file, pool_second(v->file, index)));
}

VType vtype_array_of(Verifier *v, VType component) {
  const Symbol *name = vtype_name(component);
  if (name->length > SYMBOL_MAX_LENGTH - strlen("[L;")) return VTYPE_TOP;
  char *text =
      arena_format(&v->method.arena, vtype_is_array(component) ? "[%s" : "[L%s;", name->text);
  return vtype_named(symbol_from_text(text));
}

const char *vtype_text(Verifier *v, VType type) {
  static const char names[][sizeof "reference type"] = {
      "integer", "float", "long", "double", "second half", "null", "reference type"};
  if (type == VTYPE_TOP) return "top";
  if (type == VTYPE_UNINITIALIZED_THIS) return "uninitializedThis";
  if (vtype_is_uninitialized(type))
    return arena_format(&v->arena, "uninitialized %u", vtype_new_bci(type));
  if (!vtype_is_named(type)) return names[type / 4]; /* the simple types are 1, 5, 9 and so on */
  Symbol *name =
      type == v->this_type ? pool_class_name(v->file, v->file->this_class) : vtype_name(type);
  return arena_format(&v->arena, "'%s'", name->text);
}

/* ---- Queries about other classes ---- */

static bool is_same_query(const HierarchyQuery *a, const HierarchyQuery *b) {
  return a->kind == b->kind && a->class_name == b->class_name && a->other == b->other &&
         a->descriptor == b->descriptor;
}

/* The hash table's entry for the query, which is 0 if the query is new. */
static uint32_t *table_entry(const Verifier *v, const HierarchyQuery *query) {
  uint64_t key = ((uint64_t)meta_ref(query->class_name) << 24) + meta_ref(query->other) +
                 31ULL * meta_ref(query->descriptor);
  for (uint32_t probe = (uint32_t)(key * 0x9E3779B97F4A7C15U >> 40);; probe++) {
    uint32_t *entry = &v->query_table[probe & v->query_mask];
    if (!*entry || is_same_query(&v->queries.items[*entry - 1].query, query)) return entry;
  }
}

static void remember(Verifier *v, AnsweredQuery answered) {
  LIST_PUSH(&v->arena, &v->queries, answered);
  uint32_t first_new = v->queries.count - 1;
  if (2 * v->queries.count > v->query_mask) {
    v->query_mask = 4 * v->query_mask + 3;
    v->query_table = ARENA_NEW(&v->arena, uint32_t, v->query_mask + 1);
    first_new = 0;
  }
  for (uint32_t i = first_new; i < v->queries.count; i++)
    *table_entry(v, &v->queries.items[i].query) = i + 1;
}

static bool ask(Verifier *v, HierarchyQuery query) {
  if (v->verdict != VERDICT_ACCEPTED) return false; /* verifying has already failed */
  uint32_t known = *table_entry(v, &query);
  if (known) return v->queries.items[known - 1].answer == ANSWER_YES;
  QueryAnswer answer = v->request->hierarchy.answer(v->request->hierarchy.context, &query);
  if (answer == ANSWER_FAILED) v->verdict = VERDICT_UNANSWERED;
  remember(v, (AnsweredQuery){query, answer});
  return answer == ANSWER_YES;
}

static Symbol *name_in_query(const Verifier *v, VType type) {
  return type == v->this_type ? NULL : vtype_name(type);
}

bool vtype_is_protected(Verifier *v, uint32_t index) {
  Symbol *owner = name_in_query(v, vtype_of_class(v, pool_first(v->file, index)));
  return owner && owner->text[0] != '[' &&
         ask(v, (HierarchyQuery){QUERY_IS_SUPERCLASS, .class_name = owner}) &&
         ask(v, (HierarchyQuery){QUERY_IS_PROTECTED, owner, pool_member_name(v->file, index),
                                 pool_member_descriptor(v->file, index)});
}

/* ---- Subtyping ---- */

static bool accepts_array(Verifier *v, VType to, VType from) {
  const Symbol *name = vtype_name(to);
  if (!vtype_is_array(to))
    return name == SYMBOL("java/lang/Cloneable") || name == SYMBOL("java/io/Serializable");
  /* The dimensions that both have say nothing. */
  const char *to_text = name->text;
  const char *from_text = vtype_name(from)->text;
  for (; *to_text == '[' && *from_text == '['; to_text++) from_text++;
  VType to_component = vtype_of_text(to_text);
  return vtype_is_named(to_component) && vtype_accepts(v, to_component, vtype_of_text(from_text));
}

bool vtype_accepts_other(Verifier *v, VType to, VType from) {
  if (to == VTYPE_TOP) return true;
  if (to == VTYPE_ANY_REFERENCE) return vtype_is_reference(from);
  if (!vtype_is_named(to)) return false; /* a named type is a class or an array */
  if (!vtype_is_named(from)) return from == VTYPE_NULL;
  if (to == v->object_type) return true;
  if (vtype_is_array(from)) return accepts_array(v, to, from);
  return !vtype_is_array(to) && ask(v, (HierarchyQuery){QUERY_ACCEPTS, name_in_query(v, to),
                                                        name_in_query(v, from), NULL});
}

bool vtype_expect(Verifier *v, VType to, VType from, const char *place, uint32_t index) {
  if (vtype_accepts(v, to, from)) return true;
  v->reason = arena_format(&v->arena, "Type %s (current frame, %s[%u]) is not assignable to %s",
                           vtype_text(v, from), place, index, vtype_text(v, to));
  return false;
}
