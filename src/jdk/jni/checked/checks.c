/* The checks of -Xcheck:jni: of the thread's state, and of handles, objects and IDs. */
#include "jdk/jni/checked/checks.h"

#include "classfile/syntax.h"
#include "jdk/jvalue.h"
#include "runtime/execution.h"
#include "runtime/faults/error_actions.h"
#include "runtime/metadata/versions.h"

static _Thread_local int critical_depth;

/* ---- Reporting ---- */

static void report(const JniCall *call, const char *severity, const char *message) {
  fprintf(stderr, "tally: -Xcheck:jni: a faulty call of %s\n", call->function);
  jni_report(call->thread, severity, message);
}

void call_fail(const JniCall *call, const char *message) {
  report(call, "FATAL ERROR", message);
  error_actions_abort();
}

void check_that(const JniCall *call, bool condition, const char *message) {
  if (!condition) call_fail(call, message);
}

/* ---- The state of the thread ---- */

JniCall call_begin(JNIEnv *env, const char *function) {
  JniCall call = {current_thread, function};
  if (!call.thread) {
    puts("FATAL ERROR in native method: Using JNIEnv in non-Java thread");
    fflush(stdout);
    error_actions_abort();
  }
  if (env != thread_env(call.thread)) {
    ENTER_VM(thread, thread_env(call.thread));
    call_fail(&call, "Using JNIEnv in the wrong thread");
  }
  return call;
}

void check_allowed(const JniCall *call, Allowance allowance) {
  Thread *thread = call->thread;
  if (critical_depth > 0 && !(allowance & WITHIN_CRITICAL))
    report(call, "WARNING",
           "Calling other JNI functions in the scope of "
           "Get/ReleasePrimitiveArrayCritical or Get/ReleaseStringCritical");
  if (allowance & WITH_EXCEPTION) return; /* the function may be called with one pending */
  if (exception_pending(thread)) report(call, "WARNING", "JNI call made with exception pending");
  if (!thread->unchecked_jni_call) return; /* an earlier call that may have thrown */
  char *message =
      checked_format("JNI call made without checking exceptions when required to from %s",
                     thread->unchecked_jni_call);
  report(call, "WARNING", message);
  free(message);
  thread->unchecked_jni_call = NULL;
}

void check_count_critical(int change) { critical_depth += change; }

/* ---- Handles ---- */

/* A native method's references lie just below its frame pointer: the receiver or class, and then a
 * slot for each parameter. See jit/emit/native_stub.c. */
static bool is_argument_of(const JavaFrame *frame, jobject handle) {
  const Signature *signature = method_signature(frame->method);
  Object **slots = (Object **)frame->fp - 1;
  if ((Handle)handle == slots) return true;
  for (uint32_t i = 0; i < signature->parameter_count; i++)
    if ((Handle)handle == slots - 1 - i) return signature->parameters[i] == TYPE_REFERENCE;
  return false;
}

static bool is_argument(const Thread *thread, jobject handle) {
  if ((char *)handle < thread->stack_low || (char *)handle >= thread->stack_high) return false;
  JavaFrame frame;
  for (bool more = frames_first(thread, &frame); more; more = frames_next(&frame))
    if ((frame.method->access & ACC_NATIVE) && is_argument_of(&frame, handle)) return true;
  return false;
}

Object *check_nullable(const JniCall *call, jobject handle) {
  check_that(call,
             !handle || is_argument(call->thread, handle) ||
                 handle_is_live(call->thread, (Handle)handle),
             "Bad global or local ref passed to JNI");
  return from_jni(handle);
}

Object *check_object(const JniCall *call, jobject handle) {
  Object *object = check_nullable(call, handle);
  check_that(call, object, "Null object passed to JNI");
  return object;
}

void check_handle_kind(const JniCall *call, jobject handle, jobjectRefType kind) {
  if (!handle) return;
  check_nullable(call, handle);
  bool is_global = handle_is_global((Handle)handle), is_weak = handle_is_weak((Handle)handle);
  if (kind == JNIGlobalRefType) {
    check_that(call, is_global, "Invalid global JNI handle passed to DeleteGlobalRef");
  } else if (kind == JNIWeakGlobalRefType) {
    check_that(call, is_weak, "Invalid weak global JNI handle passed to DeleteWeakGlobalRef");
  } else {
    check_that(call, !is_global && !is_weak, "Invalid local JNI handle passed to DeleteLocalRef");
  }
}

/* ---- The types of objects ---- */

Object *check_instance(const JniCall *call, jobject handle, KnownClass class) {
  Object *object = check_object(call, handle);
  check_that(call, known_is_instance(object, class), "JNI received an object of the wrong class");
  return object;
}

Object *check_string(const JniCall *call, jstring handle) {
  Object *string = check_nullable(call, handle);
  check_that(call, known_is_instance(string, KNOWN_String),
             "JNI string operation received a non-string");
  return string;
}

Class *check_class(const JniCall *call, jclass handle) {
  const Object *mirror = check_nullable(call, handle);
  check_that(call, mirror, "JNI received a null class");
  check_that(call, known_is_instance(mirror, KNOWN_Class),
             "JNI received a class argument that is not a class");
  return mirror_class(mirror);
}

Class *check_reference_class(const JniCall *call, jclass handle) {
  Class *class = check_class(call, handle);
  check_that(call, !class_is_primitive(class), "JNI received a class argument that is not a class");
  return class;
}

void check_throwable_class(const JniCall *call, const Class *class) {
  check_that(call, class_is_subtype(class, known_class_now(KNOWN_Throwable)),
             "JNI Throw or ThrowNew received a class argument that is not a Throwable or Throwable "
             "subclass");
}

Object *check_any_array(const JniCall *call, jarray handle) {
  Object *array = check_nullable(call, handle);
  check_that(call, array && class_is_array(object_class(array)),
             "Non-array passed to JNI array operations");
  return array;
}

Object *check_array(const JniCall *call, jarray handle, Type element) {
  Object *array = check_any_array(call, handle);
  Type actual = object_class(array)->component->type;
  if (element == TYPE_REFERENCE) {
    check_that(call, actual == element,
               "Object array expected but not received for JNI array operation");
    return array;
  }
  check_that(call, actual != TYPE_REFERENCE,
             "Primitive type array expected but not received for JNI array operation");
  check_that(call, element == ANY_PRIMITIVE || actual == element,
             "Array element type mismatch in JNI");
  return array;
}

/* ---- Methods and fields ---- */

static bool is_element(const void *id, const void *first, size_t count, size_t size_bytes) {
  uintptr_t offset = (uintptr_t)id - (uintptr_t)first;
  return offset < count * size_bytes && offset % size_bytes == 0;
}

/* An ID may be any pointer, so it is looked for among the members before it is followed. */
static bool has_member(const Class *class, const void *id, bool is_method) {
  for (; class; class = class->super) {
    if (is_method ? is_element(id, class->methods, class->method_count, sizeof(Method))
                  : is_element(id, class->fields, class->field_count, sizeof(Field)))
      return true;
    for (uint32_t i = 0; is_method && class_is_redefined(class) &&
                         i < version_method_count(class, class_newest_version(class));
         i++)
      if (id == version_method(class, class_newest_version(class), i)) return true;
    for (uint32_t i = 0; i < class->interface_count; i++)
      if (has_member(class->interfaces[i], id, is_method)) return true;
  }
  return false;
}

const Method *check_method(const JniCall *call, const Class *class, jmethodID id, bool is_static) {
  check_that(call, has_member(class, id, true),
             "Wrong object class or methodID passed to JNI call");
  const Method *method = (const Method *)id;
  check_that(call, method_is_static(method) == is_static,
             is_static ? "Non-static method ID passed to JNI" : "Static method ID passed to JNI");
  return method;
}

const Field *check_field(const JniCall *call, const Class *class, jfieldID id, bool is_static) {
  check_that(call, has_member(class, id, false),
             is_static ? "Wrong static field ID passed to JNI" : "Wrong field ID passed to JNI");
  const Field *field = (const Field *)id;
  check_that(call, field_is_static(field) == is_static,
             is_static ? "Non-static field ID passed to JNI" : "Static field ID passed to JNI");
  return field;
}

void check_field_type(const JniCall *call, const Field *field, Type type) {
  check_that(call, field->type == type,
             field_is_static(field)
                 ? "Field type (static) mismatch in JNI get/set field operations"
                 : "Field type (instance) mismatch in JNI get/set field operations");
}

void check_argument_array(const JniCall *call, const Method *method, const jvalue *arguments) {
  if (!method) return;
  const Signature *signature = method_signature(method);
  if (!arguments && signature->parameter_count > 0)
    call_fail(call, "Null arguments passed to JNI call");
  for (uint32_t i = 0; i < signature->parameter_count; i++)
    if (signature->parameters[i] == TYPE_REFERENCE) check_nullable(call, arguments[i].l);
}

void check_argument_list(const JniCall *call, const Method *method, va_list arguments) {
  if (!method) return;
  const Signature *signature = method_signature(method);
  va_list copy;
  va_copy(copy, arguments);
  for (uint32_t i = 0; i < signature->parameter_count; i++) {
    jvalue argument = jvalue_from_list(&copy, signature->parameters[i]);
    if (signature->parameters[i] == TYPE_REFERENCE) check_nullable(call, argument.l);
  }
  va_end(copy);
}

void check_class_name(const JniCall *call, const char *name) {
  enum { STRICT_CLASS_FILE_VERSION = 61 };
  if (!name) return;
  size_t length = strlen(name);
  check_that(call, syntax_is_utf8((Text){name, name + length}, STRICT_CLASS_FILE_VERSION),
             "JNI class name is not a valid UTF8 string");
  if (name[0] == 'L' && name[length - 1] == ';')
    report(call, "WARNING", "JNI FindClass received a bad class descriptor; leave out its L and ;");
}
