/* Makes reflection's accessors on JDK 21 and later, in place of MethodHandleAccessorFactory.
 *
 * The JDK's accessors call a method handle, which the factory adapts to a generic type by
 * generating lambda forms. The first of those costs a short program a third of its time. So the VM
 * makes the handle itself, in one piece (jdk/reflect/accessor_forms.h). The accessors are still the
 * JDK's, and with them the checks, the messages and the frames. Their calls need no test of the
 * handle's type (runtime/call_sites/call_sites.c), so such a handle usually has none. */
#include "jdk/natives/replacements.h"
#include "jdk/reflect/accessor_forms.h"
#include "jdk/reflect/reflect.h"
#include "runtime/classes/load/loader.h"
#include "runtime/invoke/member_name.h"
#include "runtime/objects/named_calls.h"
#include "runtime/objects/objects.h"

/* The accessors pass this many arguments one by one, and more in their array. */
enum { MAX_SEPARATE_ARGUMENTS = 3 };

/* ---- Handles ---- */

static Object *new_member_name(Thread *thread, const Method *method) {
  Object *member = known_allocate(thread, KNOWN_MemberName);
  return member && member_name_set_method(thread, member, method) ? member : NULL;
}

static void set_own_field(Object *handle, uint32_t position, const Object *value) {
  object_set(handle, object_class(handle)->fields[position].offset, value);
}

/* Its form counts as customized, because the JDK could not compile it again. */
static Object *new_handle(Thread *thread, const AccessorForm *form, const Class *holder) {
  Class *class = accessor_form_class(thread, form);
  Object *entry = class ? new_member_name(thread, &class->methods[0]) : NULL;
  Object *lambda_form = entry ? known_allocate(thread, KNOWN_LambdaForm) : NULL;
  Object *handle = lambda_form ? object_allocate(thread, class) : NULL;
  if (!handle) return NULL;
  known_set(lambda_form, KNOWN_LambdaForm_vmentry, entry);
  known_set(lambda_form, KNOWN_LambdaForm_customized, handle);
  known_set(handle, KNOWN_MethodHandle_form, lambda_form);
  set_own_field(handle, HANDLE_HOLDER, holder->mirror);
  return handle;
}

static Conversion conversion_to(const Object *mirror) {
  const Class *class = mirror_class(mirror);
  return (Conversion){class->type, !class_is_primitive(class) && !known_is(class, KNOWN_Object)};
}

/* Throws if the initializer does, from the frames that the JDK's own factory would show. */
static bool initialize(Thread *thread, const Class *class) {
  known_call(thread, KNOWN_MethodHandleAccessorFactory_ensureClassInitialized, class->mirror);
  return !exception_pending(thread);
}

/* ---- Methods and constructors ---- */

static Object *new_call_handle(Thread *thread, const Method *method, const Object *parameters,
                               bool always_spreads) {
  Object *member = new_member_name(thread, method);
  if (!member) return NULL;
  bool is_constructor = method->name == SYMBOL("<init>");
  AccessorForm form = {
      .kind = is_constructor ? REF_newInvokeSpecial : member_name_kind(member),
      .awaits_class = method_is_static(method) && !class_is_initialized(method->holder),
      .is_spread = always_spreads || array_length(parameters) > MAX_SEPARATE_ARGUMENTS,
      .result = method_signature(method)->result,
      .count = (uint32_t)array_length(parameters)};
  for (int32_t i = 0; i < array_length(parameters); i++)
    form.values[i] = conversion_to(array_get(parameters, i));
  Object *handle = new_handle(thread, &form, method->holder);
  if (!handle) return NULL;
  set_own_field(handle, HANDLE_MEMBER, member);
  for (int32_t i = 0; i < array_length(parameters); i++)
    set_own_field(handle, HANDLE_FIRST_CLASS + (uint32_t)i, array_get(parameters, i));
  return handle;
}

/* A caller-sensitive method's handle is called through an invoker, which does test its type. */
Object *reflect_method_handle(Thread *thread, Object *reflected, bool is_caller_sensitive) {
  Object *handle =
      new_call_handle(thread, reflect_method_of(reflected),
                      known_get(reflected, KNOWN_Method_parameterTypes), is_caller_sensitive);
  if (handle && is_caller_sensitive) {
    known_set(handle, KNOWN_MethodHandle_type,
              known_call(thread, KNOWN_MethodType_genericMethodType, 1, true).object);
  }
  return handle;
}

Object *reflect_constructor(Thread *thread, Object *reflected) {
  const Method *constructor = reflect_method_of(reflected);
  if (known_call(thread, KNOWN_MethodHandleAccessorFactory_useNativeAccessor, reflected).i)
    return known_construct(thread, KNOWN_DirectConstructorHandleAccessor$NativeAccessor_new,
                           reflected);
  if (exception_pending(thread) || !initialize(thread, constructor->holder)) return NULL;
  Object *handle = new_call_handle(thread, constructor,
                                   known_get(reflected, KNOWN_Constructor_parameterTypes), false);
  return handle
             ? known_construct(thread, KNOWN_DirectConstructorHandleAccessor_new, reflected, handle)
             : NULL;
}

/* ---- Fields ---- */

static Object *new_field_handle(Thread *thread, const Object *reflected, bool is_setter) {
  const Field *field = reflect_field_of(reflected);
  const Object *type = known_get(reflected, KNOWN_Field_type);
  bool is_static = field_is_static(field);
  ReferenceKind getter = is_static ? REF_getStatic : REF_getField;
  ReferenceKind setter = is_static ? REF_putStatic : REF_putField;
  AccessorForm form = {.kind = is_setter ? setter : getter,
                       .is_volatile = field->access & ACC_VOLATILE,
                       .awaits_class = is_static && !class_is_initialized(field->holder),
                       .result = TYPE_VOID,
                       .count = 1,
                       .values = {conversion_to(type)}};
  Object *handle = new_handle(thread, &form, field->holder);
  if (!handle) return NULL;
  FIELD_AT(int64_t, handle, object_class(handle)->fields[HANDLE_OFFSET].offset) = field->offset;
  set_own_field(handle, HANDLE_FIRST_CLASS, type);
  return handle;
}

/* The JDK has a class of accessors for each type. */
static Object *allocate_field_accessor(Thread *thread, Type type) {
  const char *box = known_name(type == TYPE_REFERENCE ? KNOWN_Object : box_class(type))->text;
  char name[sizeof(Name)];
  snprintf(name, sizeof name, "jdk/internal/reflect/MethodHandle%sFieldAccessorImpl",
           strrchr(box, '/') + 1);
  Class *class = named_class(thread, name);
  return class ? object_allocate(thread, class) : NULL;
}

Object *reflect_field(Thread *thread, Object *reflected, bool is_read_only) {
  const Field *field = reflect_field_of(reflected);
  if (!initialize(thread, field->holder)) return NULL;
  Object *getter = new_field_handle(thread, reflected, false);
  Object *setter = getter && !is_read_only ? new_field_handle(thread, reflected, true) : NULL;
  Object *accessor = allocate_field_accessor(thread, field->type);
  named_call(thread, accessor, "<init>",
             "(Ljava/lang/reflect/Field;Ljava/lang/invoke/MethodHandle;"
             "Ljava/lang/invoke/MethodHandle;ZZ)V",
             reflected, getter, setter, is_read_only, field_is_static(field));
  return accessor;
}
