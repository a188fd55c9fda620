/* The natives of java.lang.invoke.MethodHandleNatives, through which Java code resolves a
 * MemberName, finds a field's offset, and changes the target of a CallSite. */
#include "jdk/entry.h"
#include "jdk/natives/replacements.h"
#include "jdk/reflect/reflect.h"
#include "runtime/classes/link/signature_polymorphic.h"
#include "runtime/execution.h"
#include "runtime/invoke/member_name.h"
#include "runtime/objects/objects.h"

/* MethodHandles.Lookup.UNCONDITIONAL: the public lookup, whose class stands for no loader. */
enum { LOOKUP_UNCONDITIONAL = 0x20 };

/* ---- MemberName ---- */

/* Java code recognizes a polymorphic method by its staying unresolved. */
static void init(Thread *thread, Object *member, Object *reflected) {
  if (object_class(reflected) == known_class_now(KNOWN_Field)) {
    member_name_set_field(member, reflect_field_of(reflected));
    return;
  }
  const Method *method = reflect_method_of(reflected);
  if (!polymorphic_is_named(method->holder->name, method->name))
    member_name_set_method(thread, member, method);
}

static void expand(Thread *thread, Object *member) { member_name_expand(thread, member); }

static Object *resolve(Thread *thread, Object *member, Object *caller, int32_t modes,
                       bool is_speculative) {
  MemberLookup lookup = {.caller = caller ? mirror_class(caller) : NULL,
                         .checks_loaders = caller && !(modes & LOOKUP_UNCONDITIONAL),
                         .is_speculative = is_speculative};
  if (member_name_resolve(thread, member, lookup)) return member;
  if (is_speculative && known_is_instance(thread->exception, KNOWN_LinkageError))
    exception_take(thread);
  return NULL;
}

static const Field *require_field(Thread *thread, const Object *member) {
  const Field *field = member_name_field(member);
  if (!field) throw_format(thread, KNOWN_InternalError, "not a resolved field");
  return field;
}

static int64_t field_offset(Thread *thread, Object *member) {
  const Field *field = require_field(thread, member);
  return field ? field->offset : 0;
}

static Object *static_field_base(Thread *thread, Object *member) {
  const Field *field = require_field(thread, member);
  return field ? field->holder->mirror : NULL;
}

/* For the JDK's assertions: an offset or index, negative for a call that needs no dispatch, and the
 * field's class or the member itself. */
static Object *member_vm_info(Thread *thread, Object *member) {
  const Field *field = member_name_field(member);
  const Method *method = member_name_method(member);
  ReferenceKind kind = member_name_kind(member);
  int64_t index = field ? (int64_t)field->offset : -1;
  if (method && (kind == REF_invokeVirtual || kind == REF_invokeInterface)) index = method->index;
  Object *boxed_index = value_box(thread, TYPE_LONG, long_value(index));
  Object *info = boxed_index ? reflect_new_array(thread, KNOWN_Object, 2) : NULL;
  if (!info) return NULL;
  array_set(info, 0, boxed_index);
  array_set(info, 1, field ? field->holder->mirror : member);
  return info;
}

/* The JDK's assertions compare its constants with as many as the VM cares to name. */
static int32_t no_named_constant(void) { return 0; }

/* ---- Call sites and handles ---- */

static void set_target(Thread *thread, Object *site, Object *target) {
  known_set(site, KNOWN_CallSite_target, target);
  atomic_thread_fence(memory_order_seq_cst);
  execution_call_site_changed(thread, site);
}

/* Only reflection and JNI reach the declarations of these two. */
static void refuse_invoke(Thread *thread) {
  throw_format(thread, KNOWN_UnsupportedOperationException,
               "MethodHandle.invoke cannot be invoked reflectively");
}

static void refuse_invoke_exact(Thread *thread) {
  throw_format(thread, KNOWN_UnsupportedOperationException,
               "MethodHandle.invokeExact cannot be invoked reflectively");
}

void refuse_access_mode(Thread *thread) {
  throw_format(thread, KNOWN_UnsupportedOperationException,
               "VarHandle access mode methods cannot be invoked reflectively");
}

#define NATIVE(name, function) \
  { "java/lang/invoke/MethodHandleNatives", name, NULL, function }

DIRECT_NATIVES(NATIVE("registerNatives", native_do_nothing), NATIVE("init", init),
               NATIVE("expand", expand), NATIVE("resolve", resolve),
               NATIVE("objectFieldOffset", field_offset), NATIVE("staticFieldOffset", field_offset),
               NATIVE("staticFieldBase", static_field_base),
               NATIVE("getMemberVMInfo", member_vm_info), NATIVE("getNamedCon", no_named_constant),
               NATIVE("setCallSiteTargetNormal", set_target),
               NATIVE("setCallSiteTargetVolatile", set_target),
               NATIVE("clearCallSiteContext", native_do_nothing),
               {"java/lang/invoke/MethodHandle", "invoke", NULL, refuse_invoke},
               {"java/lang/invoke/MethodHandle", "invokeExact", NULL, refuse_invoke_exact});
