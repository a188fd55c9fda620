/* Resolving the constants that are objects, and the operands of bootstrap methods. */
#include "runtime/invoke/constants.h"

#include "runtime/classes/link/pool_cache.h"
#include "runtime/classes/load/lifetime.h"
#include "runtime/exception.h"
#include "runtime/invoke/member_name.h"
#include "runtime/invoke/method_type.h"
#include "runtime/objects/objects.h"
#include "runtime/objects/strings.h"
#include "runtime/threads/safepoint.h"

/* ---- Specifiers: a bootstrap method with its name, type and arguments (JVMS 5.4.3.6) ---- */

/* Any loadable constant, boxed. NULL is a result too, so callers look for an exception. */
static Object *load_constant(Thread *thread, Class *from, uint32_t index) {
  const ClassFile *file = from->file;
  switch (pool_tag(file, index)) {
  case CONSTANT_Integer:
  case CONSTANT_Float:
    return value_box(thread, pool_value_type(file, index),
                     int_value((int32_t)pool_bits32(file, index)));
  case CONSTANT_Long:
  case CONSTANT_Double:
    return value_box(thread, pool_value_type(file, index),
                     long_value((int64_t)pool_bits64(file, index)));
  case CONSTANT_Class: {
    const Class *class = resolve_class(thread, from, index);
    return class ? class->mirror : NULL;
  }
  default: {
    const Ref *slot = resolve_constant(thread, from, index);
    return slot ? ref_load(slot) : NULL;
  }
  }
}

static Object *load_arguments(Thread *thread, Class *from, Bootstrap bootstrap) {
  if (bootstrap.argument_count == 0) return NULL;
  Object *arguments = array_new_of(thread, known_class_now(KNOWN_Object), bootstrap.argument_count);
  if (!arguments) return NULL;
  for (int32_t i = 0; i < bootstrap.argument_count; i++) {
    Object *argument = load_constant(thread, from, read_u16(bootstrap.arguments + (size_t)2 * i));
    if (exception_pending(thread)) return NULL;
    array_set(arguments, i, argument);
  }
  Object *only = bootstrap.argument_count == 1 ? array_get(arguments, 0) : NULL;
  return only && !class_is_array(object_class(only)) ? only : arguments;
}

static bool load_specifier(Thread *thread, Class *from, uint32_t index, Specifier *out) {
  const ClassFile *file = from->file;
  Bootstrap bootstrap = classfile_bootstrap(file, pool_first(file, index));
  out->method = load_constant(thread, from, bootstrap.method_handle);
  if (!out->method) return false;
  out->name = string_from_symbol(thread, pool_member_name(file, index));
  if (!out->name) return false;
  out->type = method_type_resolve(thread, from, pool_member_descriptor(file, index));
  if (!out->type) return false;
  out->arguments = load_arguments(thread, from, bootstrap);
  return !exception_pending(thread);
}

void specifier_wrap_exception(Thread *thread) {
  Object *cause = exception_take(thread);
  const Class *error = known_class(thread, KNOWN_Error);
  if (!error || object_is_instance(cause, error)) {
    throw_object(thread, cause);
    return;
  }
  Class *wrapper = known_class(thread, KNOWN_BootstrapMethodError);
  if (wrapper) throw_with_cause(thread, wrapper, NULL, cause);
}

bool specifier_resolve(Thread *thread, Class *from, uint32_t index, Specifier *out) {
  /* A constant among its own arguments recurses with no Java frame between, and must overflow the
   * stack as Java code would (JVMS 5.4.3.6). */
  thread_poll(thread, (uintptr_t)__builtin_frame_address(0));
  if (exception_pending(thread)) return false;
  if (load_specifier(thread, from, index, out)) return true;
  specifier_wrap_exception(thread);
  return false;
}

/* ---- Constants ---- */

static Object *new_dynamic(Thread *thread, Class *from, uint32_t index) {
  Specifier specifier = {0};
  if (!specifier_resolve(thread, from, index, &specifier)) return NULL;
  if (jdk_is(SINCE_21))
    return known_call(thread, KNOWN_MethodHandleNatives_linkDynamicConstant_21, from->mirror,
                      specifier.method, specifier.name, specifier.type, specifier.arguments)
        .object;
  return known_call(thread, KNOWN_MethodHandleNatives_linkDynamicConstant, from->mirror, index,
                    specifier.method, specifier.name, specifier.type, specifier.arguments)
      .object;
}

/* Java code is not told which kind of reference the handle was made from, so the VM checks it. */
static bool check_reference_tag(Thread *thread, const Class *from, uint32_t reference,
                                const Class *class) {
  PoolTag tag = pool_tag(from->file, reference);
  bool is_interface = class_is_interface(class);
  if (tag == CONSTANT_Fieldref || (tag == CONSTANT_InterfaceMethodref) == is_interface) return true;
  static const char *const tags[] = {"CONSTANT_MethodRef", "CONSTANT_InterfaceMethodRef"};
  return fail_with(
      thread, KNOWN_IncompatibleClassChangeError,
      "Inconsistent constant pool data in classfile for class %s. Method '%s%s' at index "
      "%u is %s and should be %s",
      class->name->text, pool_member_name(from->file, reference)->text,
      pool_member_descriptor(from->file, reference)->text, reference, tags[!is_interface],
      tags[is_interface]);
}

MemberQuery handle_constant_query(Thread *thread, Class *from, uint32_t index) {
  const ClassFile *file = from->file;
  uint32_t reference = pool_second(file, index); /* a handle's entry is a kind and a reference */
  Class *named = resolve_class(thread, from, pool_first(file, reference));
  MemberQuery query = member_query(from, reference, named);
  query.kind = (ReferenceKind)pool_first(file, index);
  query.checks_access = false;
  if (query.class && !check_reference_tag(thread, from, reference, query.class)) query.class = NULL;
  return query;
}

static Object *new_handle(Thread *thread, Class *from, uint32_t index) {
  MemberQuery query = handle_constant_query(thread, from, index);
  /* The member comes before its type (JVMS 5.4.3.5). Java code resolves it again, but would word
   * the errors as reflection does. */
  if (!query.class || !member_name_check(thread, query)) return NULL;
  Object *type = method_type_resolve(thread, from, query.descriptor);
  Object *name = type ? string_from_symbol(thread, query.name) : NULL;
  if (!name) return NULL;
  return known_call(thread, KNOWN_MethodHandleNatives_linkMethodHandleConstant, from->mirror,
                    (int32_t)query.kind, query.class->mirror, name, type)
      .object;
}

static Object *new_constant(Thread *thread, Class *from, uint32_t index) {
  const ClassFile *file = from->file;
  switch (pool_tag(file, index)) {
  case CONSTANT_String: return string_from_pool(thread, file, pool_first(file, index));
  case CONSTANT_MethodType:
    return method_type_resolve(thread, from, pool_utf8(file, pool_first(file, index)));
  case CONSTANT_MethodHandle: return new_handle(thread, from, index);
  case CONSTANT_Dynamic: return new_dynamic(thread, from, index);
  default: UNREACHABLE("constant %u of %s is no object", index, from->name->text);
  }
}

static const Ref *record(Thread *thread, Class *from, PoolKey key, Object *value) {
  const Ref *slot = exception_pending(thread) ? NULL : class_add_constant(thread, from, value);
  return pool_cache_record(thread, from, key, slot);
}

const Ref *resolve_constant(Thread *thread, Class *from, uint32_t index) {
  PoolKey key = pool_key(index);
  const Ref *slot = pool_cache_get(from, key);
  if (slot || pool_cache_rethrow(thread, from, key)) return slot;
  return record(thread, from, key, new_constant(thread, from, index));
}

const Ref *resolve_string(Thread *thread, Class *from, uint32_t index, uint32_t text_index) {
  PoolKey key = pool_key(index);
  return pool_cache_get(from, key)
             ?: record(thread, from, key, string_from_pool(thread, from->file, text_index));
}

const Ref *resolve_constant_now(Class *from, uint32_t index) {
  return pool_cache_get(from, pool_key(index));
}
