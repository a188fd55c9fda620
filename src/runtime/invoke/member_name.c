/* Resolves and fills in java.lang.invoke.MemberNames, by which method handles name members. */
#include "runtime/invoke/member_name.h"

#include "runtime/class_loading.h"
#include "runtime/classes/link/signature_polymorphic.h"
#include "runtime/classes/load/lifetime.h"
#include "runtime/exception.h"
#include "runtime/invoke/method_type.h"
#include "runtime/invoke/polymorphic.h"
#include "runtime/objects/known_calls.h"
#include "runtime/objects/strings.h"

/* MemberName.flags, above the member's modifiers. */
enum {
  IS_METHOD = 0x10000,
  IS_CONSTRUCTOR = 0x20000,
  IS_FIELD = 0x40000,
  IS_CALLER_SENSITIVE = 0x100000,
  IS_TRUSTED_FINAL = 0x200000,
  KIND_SHIFT = 24,
  KIND_MASK = 0xf,
};

ReferenceKind member_name_kind(const Object *member) {
  return KNOWN_FIELD(uint32_t, member, KNOWN_MemberName_flags) >> KIND_SHIFT & KIND_MASK;
}

/* ---- Filling in ---- */

static void describe(Object *member, const Class *class, uint32_t flags, ReferenceKind kind) {
  known_set(member, KNOWN_MemberName_clazz, class->mirror);
  KNOWN_FIELD(uint32_t, member, KNOWN_MemberName_flags) = flags | (uint32_t)kind << KIND_SHIFT;
}

static void fill_field(Object *member, const Field *field, bool is_setter) {
  ReferenceKind getter = field_is_static(field) ? REF_getStatic : REF_getField;
  ReferenceKind setter = field_is_static(field) ? REF_putStatic : REF_putField;
  uint32_t flags = IS_FIELD | (field_is_trusted_final(field) ? IS_TRUSTED_FINAL : 0);
  describe(member, field->holder, flags | field_modifiers(field), is_setter ? setter : getter);
  KNOWN_FIELD(MetaRef, member, KNOWN_MemberName_vm_field) = meta_ref(field);
}

void member_name_set_field(Object *member, const Field *field) { fill_field(member, field, false); }

/* How to call `method` when a search that starts at `searched` finds it. */
static ReferenceKind call_kind(const Class *searched, const Method *method) {
  if (method_is_static(method)) return REF_invokeStatic;
  if ((method->access & (ACC_PRIVATE | ACC_FINAL)) || (method->holder->access & ACC_FINAL) ||
      method->name == SYMBOL("<init>"))
    return REF_invokeSpecial;
  return class_is_interface(searched) && class_is_interface(method->holder) ? REF_invokeInterface
                                                                            : REF_invokeVirtual;
}

Object *resolved_method_new(Thread *thread, const Method *method) {
  Object *resolved = known_allocate(thread, KNOWN_ResolvedMethodName);
  if (!resolved) return NULL;
  method_pin(method); /* a StackFrame may name old code */
  KNOWN_FIELD(MetaRef, resolved, KNOWN_ResolvedMethodName_vm_method) = meta_ref(method);
  known_set(resolved, KNOWN_ResolvedMethodName_vm_holder, method->holder->mirror);
  return resolved;
}

uint32_t member_name_method_flags(const Method *method) {
  uint32_t flags = method->name == SYMBOL("<init>") ? IS_CONSTRUCTOR : IS_METHOD;
  if (method->annotations & ANNOTATION_CALLER_SENSITIVE) flags |= IS_CALLER_SENSITIVE;
  return flags | method_modifiers(method);
}

static bool fill_method(Thread *thread, Object *member, const Method *method, const Class *searched,
                        ReferenceKind kind) {
  Object *resolved = resolved_method_new(thread, method);
  if (!resolved) return false;
  known_set(member, KNOWN_MemberName_method, resolved);
  /* Java code expects a class, never an interface, beside REF_invokeVirtual. */
  bool is_inherited = kind == REF_invokeVirtual && class_is_interface(method->holder);
  describe(member, is_inherited ? searched : method->holder, member_name_method_flags(method),
           kind);
  return true;
}

bool member_name_set_method(Thread *thread, Object *member, const Method *method) {
  return fill_method(thread, member, method, method->holder, call_kind(method->holder, method));
}

/* ---- Resolution ---- */

static bool is_field_kind(ReferenceKind kind) { return kind <= REF_putStatic; }

static bool reject_unresolved(Thread *thread, ReferenceKind kind) {
  return is_field_kind(kind)
             ? fail_with(thread, KNOWN_NoSuchFieldError, "field resolution failed")
             : fail_with(thread, KNOWN_NoSuchMethodError, "method resolution failed");
}

/* An array's members are Object's. Java code checks the access to fields itself. */
static bool prepare_query(Thread *thread, MemberQuery *query) {
  if (class_is_array(query->class)) query->class = known_class_now(KNOWN_Object);
  query->checks_access = query->caller && !is_field_kind(query->kind);
  if (class_is_primitive(query->class) || !query->name || !query->descriptor ||
      query->name == SYMBOL("<clinit>"))
    return reject_unresolved(thread, query->kind);
  return class_link(thread, query->class);
}

static const Method *find_method(Thread *thread, const MemberQuery *query, bool is_speculative) {
  if (!polymorphic_is_named(query->class->name, query->name)) {
    /* Each lambda form is first looked for among the pregenerated ones, so misses must be cheap. */
    if (is_speculative && !class_find_method(query->class, query->name, query->descriptor))
      return NULL;
    return resolve_method_query(thread, query);
  }
  if (polymorphic_kind(query->name) == METHOD_DECLARED) { /* not invokeBasic or linkTo* */
    reject_unresolved(thread, query->kind);
    return NULL;
  }
  const DynamicLink *link = polymorphic_primitive(thread, query);
  return link ? link->target : NULL;
}

bool member_name_check(Thread *thread, MemberQuery query) {
  if (!prepare_query(thread, &query)) return false;
  if (is_field_kind(query.kind)) return resolve_field_query(thread, &query) != NULL;
  return polymorphic_is_named(query.class->name, query.name) ||
         resolve_method_query(thread, &query) != NULL;
}

bool member_name_resolve(Thread *thread, Object *member, MemberLookup lookup) {
  if (member_name_method(member) || member_name_field(member)) return true;
  const Object *mirror = known_get(member, KNOWN_MemberName_clazz);
  const Object *name = known_get(member, KNOWN_MemberName_name);
  const Object *type = known_get(member, KNOWN_MemberName_type);
  if (!mirror || !name || !type)
    return fail_with(thread, KNOWN_IllegalArgumentException, "nothing to resolve");
  if (!metadata_ensure_room(thread)) return false;
  MemberQuery query = {.class = mirror_class(mirror),
                       .name = string_to_symbol(name),
                       .descriptor = method_type_descriptor(type),
                       .kind = member_name_kind(member),
                       .caller = lookup.caller,
                       .checks_loaders = lookup.checks_loaders};
  if (!prepare_query(thread, &query)) return false;

  if (is_field_kind(query.kind)) {
    const Field *field = resolve_field_query(thread, &query);
    if (field) fill_field(member, field, query.kind >= REF_putField);
    return field != NULL;
  }
  const Method *method = find_method(thread, &query, lookup.is_speculative);
  if (!method) return false;
  ReferenceKind kind =
      query.kind == REF_invokeSpecial ? query.kind : call_kind(query.class, method);
  return fill_method(thread, member, method, query.class, kind);
}

/* ---- Expansion ---- */

static bool supply_text(Thread *thread, Object *member, KnownField field, const Symbol *text) {
  if (known_get(member, field)) return true;
  Object *string = string_from_symbol(thread, text);
  if (string) known_set(member, field, string);
  return string != NULL;
}

/* Java code makes the type from its descriptor if it needs to. */
static bool supply(Thread *thread, Object *member, const Class *holder, const Symbol *name,
                   const Symbol *descriptor) {
  if (!known_get(member, KNOWN_MemberName_clazz))
    known_set(member, KNOWN_MemberName_clazz, holder->mirror);
  return supply_text(thread, member, KNOWN_MemberName_name, name) &&
         supply_text(thread, member, KNOWN_MemberName_type, descriptor);
}

bool member_name_expand(Thread *thread, Object *member) {
  const Method *method = member_name_method(member);
  if (method) return supply(thread, member, method->holder, method->name, method->descriptor);
  const Field *field = member_name_field(member);
  if (field) return supply(thread, member, field->holder, field->name, field->descriptor);
  return fail_with(thread, KNOWN_InternalError, "nothing to expand");
}
