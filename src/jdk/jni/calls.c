/* JNI's calls into Java: 90 ways to call a method, and three to construct an object. */
#include "base/fault_injection.h"
#include "base/options.h"
#include "jdk/jni/table.h"
#include "jdk/jvalue.h"
#include "jdk/reflect/reflect.h"
#include "runtime/accounting.h"
#include "runtime/execution.h"
#include "runtime/frame_clearing.h"
#include "runtime/select.h"

typedef enum CallKind { CALL_VIRTUAL, CALL_NONVIRTUAL, CALL_STATIC, CALL_NEW } CallKind;

/* One of the two is given. */
typedef struct Arguments {
  const jvalue *array;
  va_list *list;
} Arguments;

/* The method to run; for CALL_NEW, `*receiver` changes from the class to its new instance. */
static Method *prepare(Thread *thread, CallKind kind, Object **receiver, Method *method) {
  /* Getting the ID has begun the class's initialization. The call does not wait for that to end, as
   * the initializer may itself be waiting for a native thread that calls back. */
  if (kind == CALL_STATIC) return method;
  if (!require_non_null(thread, *receiver)) return NULL;
  if (kind == CALL_NEW) {
    *receiver = reflect_instantiate(thread, mirror_class(*receiver));
    return *receiver ? method : NULL;
  }
  if (kind == CALL_VIRTUAL && method->name != SYMBOL("<init>"))
    return select_method(thread, object_class(*receiver), method);
  if (!(method->access & ACC_ABSTRACT)) return method;
  throw_abstract_method(thread, object_class(*receiver), method);
  return NULL;
}

/* -Xtally:fail starts to count requests for a resource at the launcher's call of main. The
 * allocation buffer and the stack limit are reset, so that the next requests take the slow path. */
static COLD void inject_faults_from_main(Thread *thread, const Method *method) {
  if (!method_is_static(method) || method->name != SYMBOL("main")) return;
  fault_injection_start((FaultPlan){options.fail, options.fail_at, options.fail_count});
  heap_retire(&thread->allocator);
  thread_request(thread, 0); /* asks for nothing, but raises the limit */
}

/* `subject` is the receiver, or the class. */
static jvalue call(JNIEnv *env, CallKind kind, jobject subject, jmethodID id, Arguments arguments) {
  ENTER_JNI(thread, env);
  Object *receiver = from_jni(subject);
  Method *method = prepare(thread, kind, &receiver, (Method *)id);
  if (!method) return (jvalue){.j = 0};
  const Signature *signature = method_signature(method);
  CLEARED_ARRAY(Value, values, 1U + signature->parameter_count);
  values[0].object = receiver;
  for (uint32_t i = 0; i < signature->parameter_count; i++) {
    Type type = signature->parameters[i];
    jvalue given = arguments.list ? jvalue_from_list(arguments.list, type) : arguments.array[i];
    values[1 + i] = value_from_jni(type, given);
  }
  if (UNLIKELY(options.fail)) inject_faults_from_main(thread, method);
  /* What an agent has run, such as an expression for a debugger, is not the program's work. */
  bool is_for_agent = thread->callback_depth > 0 || thread->agent_body;
  Value result = (UNLIKELY(is_for_agent) ? accounting_call_as_vm : execution_call)(
      thread, method, values + method_is_static(method));
  if (exception_pending(thread)) return (jvalue){.j = 0};
  if (kind == CALL_NEW) return (jvalue){.l = to_jni(thread, receiver)};
  return value_to_jni(thread, signature->result, result);
}

/* A va_list may be an array, so only a local copy has an address of the right type. */
static jvalue call_with_list(JNIEnv *env, CallKind kind, jobject subject, jmethodID id,
                             va_list given) {
  va_list list;
  va_copy(list, given);
  jvalue result = call(env, kind, subject, id, (Arguments){.list = &list});
  va_end(list);
  return result;
}

/* The three spellings of one call. `...` is the parameters between the JNIEnv and the method. */
#define CALL_FORMS(name, kind, Result, member, ...)                                    \
  static Result name(JNIEnv *env, __VA_ARGS__, jmethodID id, ...) {                    \
    va_list list;                                                                      \
    va_start(list, id);                                                                \
    jvalue result = call(env, kind, subject, id, (Arguments){.list = &list});          \
    va_end(list);                                                                      \
    return (Result)result.member;                                                      \
  }                                                                                    \
  static Result name##V(JNIEnv *env, __VA_ARGS__, jmethodID id, va_list list) {        \
    return (Result)call_with_list(env, kind, subject, id, list).member;                \
  }                                                                                    \
  static Result name##A(JNIEnv *env, __VA_ARGS__, jmethodID id, const jvalue *array) { \
    return (Result)call(env, kind, subject, id, (Arguments){.array = array}).member;   \
  }

#define X(Name, Result, type, member)                                                        \
  CALL_FORMS(Call##Name##Method, CALL_VIRTUAL, Result, member, jobject subject)              \
  CALL_FORMS(CallStatic##Name##Method, CALL_STATIC, Result, member, jclass subject)          \
  CALL_FORMS(CallNonvirtual##Name##Method, CALL_NONVIRTUAL, Result, member, jobject subject, \
             UNUSED jclass class)
JNI_RESULTS(X)
#undef X

CALL_FORMS(NewObject, CALL_NEW, jobject, l, jclass subject)

static jobject AllocObject(JNIEnv *env, jclass class) {
  ENTER_JNI(thread, env);
  return to_jni(thread, reflect_instantiate(thread, class_from_jni(class)));
}

#define ADD_FORMS(table, name) \
  (table)->name = name;        \
  (table)->name##V = name##V;  \
  (table)->name##A = name##A;

void jni_add_calls(JniTable *table) {
#define X(Name, ...)                         \
  ADD_FORMS(table, Call##Name##Method)       \
  ADD_FORMS(table, CallStatic##Name##Method) \
  ADD_FORMS(table, CallNonvirtual##Name##Method)
  JNI_RESULTS(X)
#undef X
  ADD_FORMS(table, NewObject)
  table->AllocObject = AllocObject;
}
