/* Resolution, with the stock JVM's messages. The pool cache holds what depends on the constant
 * alone (JVMS 5.4.3.1 to 5.4.3.4). The checks that depend on the instruction are cheap, and are
 * made each time.
 *
 * Each function here also serves the compilers, with a NULL thread: it then gives up where it would
 * load a class or throw. */
#include "runtime/classes/link/resolve.h"

#include "runtime/classes/link/member_access.h"
#include "runtime/classes/link/package_access.h"
#include "runtime/classes/link/pool_cache.h"
#include "runtime/classes/link/signature_polymorphic.h"
#include "runtime/classes/load/built_in.h"
#include "runtime/classes/load/constraints.h"
#include "runtime/classes/load/loader.h"
#include "runtime/classes/modules/class_access.h"
#include "runtime/classes/modules/describe.h"
#include "runtime/exception.h"
#include "runtime/metadata/class_links.h"
#include "runtime/metadata/subtypes.h"
#include "runtime/metadata/versions.h"
#include "runtime/select.h"

typedef void *Resolver(Thread *thread, Class *from, uint32_t index);

static ALWAYS_INLINE void *resolve_once(Thread *thread, Class *from, uint32_t index,
                                        Resolver *resolver) {
  PoolKey key = pool_key(index);
  void *result = pool_cache_get(from, key);
  if (LIKELY(result)) return result;
  if (!thread) return pool_cache_record_now(from, key, resolver(NULL, from, index));
  if (pool_cache_rethrow(thread, from, key)) return NULL;
  return pool_cache_record(thread, from, key, resolver(thread, from, index));
}

/* ---- Classes ---- */

static void *find_class(Thread *thread, Class *from, uint32_t index) {
  Symbol *name = pool_class_name(from->file, index);
  Class *class = NULL;
  if (thread) {
    class = loader_load(thread, from->loader, name);
    if (class && !loader_check_package_access(thread, from->loader, class, from)) return NULL;
  } else if (from->loader->kind == LOADER_BOOT || !has_security_manager()) {
    class = loader_find_visible(from->loader, name);
    /* Any loader that defines a class has been asked for its direct supertypes by then. */
    if (!class && from->links->is_dormant) class = class_direct_supertype(from, name);
  }
  return class && access_check_class(thread, from, class) ? class : NULL;
}

Class *resolve_class(Thread *thread, Class *from, uint32_t index) {
  return index == from->file->this_class ? class_of_pool(from)
                                         : resolve_once(thread, from, index, find_class);
}

Class *resolve_class_now(Class *from, uint32_t index) { return resolve_class(NULL, from, index); }

/* ---- What fields and methods share ---- */

MemberQuery member_query(Class *from, uint32_t index, Class *named) {
  if (!named) return (MemberQuery){0};
  return (MemberQuery){.class = named,
                       .name = pool_member_name(from->file, index),
                       .descriptor = pool_member_descriptor(from->file, index),
                       .caller = class_of_pool(from),
                       .checks_access = true,
                       .checks_loaders = true};
}

static MemberQuery query_of(Thread *thread, Class *from, uint32_t index) {
  return member_query(from, index, resolve_class(thread, from, pool_first(from->file, index)));
}

static const char *visibility(uint16_t access) {
  return access & ACC_PROTECTED ? "protected " : access & ACC_PRIVATE ? "private " : "";
}

static bool is_accessible(Thread *thread, const MemberQuery *query, Class *holder,
                          uint16_t access) {
  return !query->caller || !query->checks_access ||
         access_allows_member(thread, query->caller, query->class, holder, access);
}

/* `what` describes the member. */
static COLD void reject_access(Thread *thread, const Class *caller, const Class *holder,
                               uint16_t access, Name what) {
  throw_format(thread, KNOWN_IllegalAccessError, "class %s tried to access %s%s%s (%s)%s",
               class_java_name(caller).text, access & ACC_ABSTRACT ? "abstract " : "",
               visibility(access), what.text, class_describe_places(caller, holder).text,
               access & ACC_PRIVATE ? access_nest_obstacle(caller, holder).text : "");
}

/* A dormant class, which a snapshot holds in reserve, has no real loader to constrain yet. None is
 * needed within one of the JDK's loaders, as the class will be defined in no other. */
static bool may_need_constraints(const Class *dormant, const Class *holder) {
  return holder != dormant &&
         !(holder->loader == dormant->loader && loader_is_built_in(holder->loader));
}

/* Imposes the loader constraints. Returns the class name on which the loaders differ, if any. */
static const Symbol *constrain(const MemberQuery *query, const Class *holder) {
  const Class *caller = query->caller;
  if (!caller || !query->checks_loaders || caller->flags & CLASS_MAGIC_ACCESSOR) return NULL;
  if (caller->links->is_dormant && may_need_constraints(caller, holder) &&
      constraints_concern(query->descriptor))
    return query->descriptor; /* so the caller gives up, as it would for a conflict */
  return constraints_impose(query->descriptor, caller->loader, holder->loader);
}

/* ---- Fields ---- */

static COLD void reject_field_type(Thread *thread, const Class *caller, const Field *field,
                                   const Symbol *type) {
  const Class *holder = field->holder;
  throw_format(thread, KNOWN_LinkageError,
               "loader constraint violation: when resolving field \"%s\" of type %s, the class "
               "loader %s of the current class, %s, and the class loader %s for the field's "
               "defining %s, %s, have different Class objects for type %s (%s; %s)",
               field->name->text, name_with_dots(type).text, loader_describe(caller->loader).text,
               class_java_name(caller).text, loader_describe(holder->loader).text,
               name_of_kind(holder), class_java_name(holder).text, name_with_dots(type).text,
               name_place_and_parent(caller).text, name_place_and_parent(holder).text);
}

static COLD void reject_field_access(Thread *thread, const Class *caller, const Field *field) {
  reject_access(thread, caller, field->holder, field->access & (ACC_PRIVATE | ACC_PROTECTED),
                name_format("field %s.%s", class_java_name(field->holder).text, field->name->text));
}

static COLD void reject_missing_field(Thread *thread, const MemberQuery *query) {
  if (jdk_is(JDK_17)) {
    fail_with(thread, KNOWN_NoSuchFieldError, "%s", query->name->text);
  } else {
    fail_with(thread, KNOWN_NoSuchFieldError, "Class %s does not have member field '%s %s'",
              class_java_name(query->class).text, name_of_type(query->descriptor).text,
              query->name->text);
  }
}

Field *resolve_field_query(Thread *thread, const MemberQuery *query) {
  Field *field = class_find_field(query->class, query->name, query->descriptor);
  if (!field) {
    reject_missing_field(thread, query);
    return NULL;
  }
  if (!is_accessible(thread, query, field->holder, field->access)) {
    if (thread && !exception_pending(thread)) reject_field_access(thread, query->caller, field);
    return NULL;
  }
  const Symbol *type = constrain(query, field->holder);
  if (type && thread) reject_field_type(thread, query->caller, field, type);
  return type ? NULL : field;
}

static void *find_field(Thread *thread, Class *from, uint32_t index) {
  MemberQuery query = query_of(thread, from, index);
  return query.class ? resolve_field_query(thread, &query) : NULL;
}

static const char *staticness(bool is_static) { return is_static ? "static" : "non-static"; }

static COLD Field *reject_staticness(Thread *thread, const Class *named, const Field *field) {
  fail_with(thread, KNOWN_IncompatibleClassChangeError, "Expected %s field %s.%s",
            staticness(!field_is_static(field)), class_java_name(named).text, field->name->text);
  return NULL;
}

static bool may_store_final(const Method *from, const Field *field) {
  return field->holder == from->holder &&
         (method_initializes(from, field) || !class_has_strict_finals(method_pool(from)));
}

static COLD bool reject_final_store(Thread *thread, const Method *from, const Class *named,
                                    const Field *field) {
  bool is_static = field_is_static(field);
  if (field->holder != from->holder)
    return fail_with(
        thread, KNOWN_IllegalAccessError,
        "Update to %s final field %s.%s attempted from a different class (%s) than the "
        "field's declaring class",
        staticness(is_static), class_java_name(named).text, field->name->text,
        class_java_name(from->holder).text);
  return fail_with(thread, KNOWN_IllegalAccessError,
                   "Update to %s final field %s.%s attempted from a different method (%s) than the "
                   "initializer method %s ",
                   staticness(is_static), class_java_name(named).text, field->name->text,
                   from->name->text, is_static ? "<clinit>" : "<init>");
}

/* The class that a member reference names, once that has been resolved. */
static Class *named_class(Class *from, uint32_t index) {
  return resolve_class_now(from, pool_first(from->file, index));
}

Field *resolve_field(Thread *thread, Method *from, uint32_t index, Opcode opcode) {
  Class *class = method_pool(from);
  Field *field = resolve_once(thread, class, index, find_field);
  if (!field) return NULL;
  if (field_is_static(field) != (opcode == OP_getstatic || opcode == OP_putstatic))
    return reject_staticness(thread, named_class(class, index), field);
  bool is_store = opcode == OP_putfield || opcode == OP_putstatic;
  if (!is_store || !(field->access & ACC_FINAL) || may_store_final(from, field)) return field;
  reject_final_store(thread, from, named_class(class, index), field);
  return NULL;
}

Field *resolve_field_now(Method *from, uint32_t index, Opcode opcode) {
  return resolve_field(NULL, from, index, opcode);
}

/* ---- Methods ---- */

/* For the errors whose message is a method between two pieces of text. */
static COLD Method *reject_method(Thread *thread, KnownClass error, const char *before,
                                  const MemberQuery *query, const char *after) {
  fail_with(thread, error, "%s'%s'%s", before,
            name_of_method(query->class, query->name, query->descriptor).text, after);
  return NULL;
}

static COLD void reject_signature(Thread *thread, const MemberQuery *query, const Class *holder,
                                  const Symbol *type) {
  const Class *caller = query->caller;
  throw_format(thread, KNOWN_LinkageError,
               "loader constraint violation: when resolving %smethod '%s' the class loader %s of "
               "the current class, %s, and the class loader %s for the method's defining class, "
               "%s, have different Class objects for the type %s used in the signature (%s; %s)",
               class_is_interface(query->class) ? "interface " : "",
               name_of_method(query->class, query->name, query->descriptor).text,
               loader_describe(caller->loader).text, caller->name->text,
               loader_describe(holder->loader).text, holder->name->text, type->text,
               name_place_and_parent(caller).text, name_place_and_parent(holder).text);
}

static COLD void reject_method_access(Thread *thread, const Class *caller, const Method *method) {
  reject_access(thread, caller, method->holder, method->access,
                name_format("method '%s'", method_java_name(method).text));
}

static Method *look_up_method(Thread *thread, const MemberQuery *query) {
  Method *method = class_find_method(query->class, query->name, query->descriptor);
  if (!method) method = polymorphic_declaration(query->class, query->name);
  if (!method) return reject_method(thread, KNOWN_NoSuchMethodError, "", query, "");
  /* An array's clone is public (JLS 10.7). */
  bool is_array_clone = class_is_array(query->class) && method->name == SYMBOL("clone");
  if (!is_array_clone && !is_accessible(thread, query, method->holder, method->access)) {
    if (thread && !exception_pending(thread)) reject_method_access(thread, query->caller, method);
    return NULL;
  }
  const Symbol *type = constrain(query, method->holder);
  if (type && thread) reject_signature(thread, query, method->holder, type);
  return type ? NULL : method;
}

static void *find_method(Thread *thread, Class *from, uint32_t index) {
  MemberQuery query = query_of(thread, from, index);
  return query.class ? look_up_method(thread, &query) : NULL;
}

static COLD bool reject_class_kind(Thread *thread, const Class *named, bool is_interface) {
  return fail_with(thread, KNOWN_IncompatibleClassChangeError, "Found %s %s, but %s was expected",
                   is_interface ? "interface" : "class", class_java_name(named).text,
                   is_interface ? "class" : "interface");
}

static bool check_class_kind(Thread *thread, const Class *named, ReferenceKind kind) {
  bool is_interface = class_is_interface(named);
  if (kind != (is_interface ? REF_invokeVirtual : REF_invokeInterface)) return true;
  return reject_class_kind(thread, named, is_interface);
}

static COLD Method *reject_constructor(Thread *thread, const MemberQuery *query) {
  fail_with(thread, KNOWN_NoSuchMethodError, "%s: method '%s' not found",
            class_java_name(query->class).text,
            name_of_method(NULL, query->name, query->descriptor).text);
  return NULL;
}

static COLD Method *reject_indirect(Thread *thread, const MemberQuery *query) {
  return reject_method(
      thread, KNOWN_IncompatibleClassChangeError, "Interface method reference: ", query,
      name_format(", is in an indirect superinterface of %s", class_java_name(query->caller).text)
          .text);
}

static Method *link_special(Thread *thread, const MemberQuery *query, Method *method) {
  const Class *named = query->class, *caller = query->caller;
  if (method->name->text[0] == '<' && method->holder != named)
    return reject_constructor(thread, query);
  if (caller && class_is_interface(named) && !(caller->flags & CLASS_MAGIC_ACCESSOR) &&
      caller != named && class_direct_supertype(caller, named->name) != named)
    return reject_indirect(thread, query);
  Method *selected = select_special(thread, caller, named, method);
  const Symbol *type = selected && selected != method ? constrain(query, selected->holder) : NULL;
  if (type && thread) reject_signature(thread, query, selected->holder, type);
  return type ? NULL : selected;
}

/* The instruction's own checks of the method that has been resolved. */
static Method *link_method(Thread *thread, const MemberQuery *query, Method *method) {
  ReferenceKind kind = query->kind;
  if (method_is_static(method) != (kind == REF_invokeStatic)) {
    const char *expectation = kind == REF_invokeStatic    ? "Expected static method "
                              : kind == REF_invokeVirtual ? "Expecting non-static method "
                                                          : "Expected instance not static method ";
    MemberQuery found = *query;
    found.class = method->holder;
    return reject_method(thread, KNOWN_IncompatibleClassChangeError, expectation, &found, "");
  }
  bool is_special = kind == REF_invokeSpecial || kind == REF_newInvokeSpecial;
  return is_special ? link_special(thread, query, method) : method;
}

ReferenceKind reference_kind_of_call(Opcode opcode) {
  switch (opcode) {
  case OP_invokevirtual: return REF_invokeVirtual;
  case OP_invokespecial: return REF_invokeSpecial;
  case OP_invokestatic: return REF_invokeStatic;
  default: return REF_invokeInterface;
  }
}

Method *resolve_method(Thread *thread, Class *from, uint32_t index, Opcode opcode) {
  MemberQuery query = query_of(thread, from, index);
  query.kind = reference_kind_of_call(opcode);
  if (!query.class || !check_class_kind(thread, query.class, query.kind)) return NULL;
  bool is_interface = class_is_interface(query.class);
  if (is_interface != (pool_tag(from->file, index) == CONSTANT_InterfaceMethodref))
    return reject_method(thread, KNOWN_IncompatibleClassChangeError, "Method ", &query,
                         is_interface ? " must be InterfaceMethodref constant"
                                      : " must be Methodref constant");
  Method *method = resolve_once(thread, from, index, find_method);
  return method ? link_method(thread, &query, method) : NULL;
}

Method *resolve_method_now(Class *from, uint32_t index, Opcode opcode) {
  return resolve_method(NULL, from, index, opcode);
}

Method *resolve_method_query(Thread *thread, const MemberQuery *query) {
  if (!check_class_kind(thread, query->class, query->kind)) return NULL;
  Method *method = look_up_method(thread, query);
  return method ? link_method(thread, query, method) : NULL;
}
