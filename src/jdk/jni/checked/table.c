/* The JNI functions of -Xcheck:jni. Each checks its arguments, and then calls its counterpart in
 * the `plain` table. Macros define them from rows that give their signatures and checks. */
#include "jdk/jni/checked/table.h"

#include "jdk/jni/checked/buffers.h"
#include "runtime/objects/strings.h"

static const JniTable *plain;

#define ALL(...) __VA_ARGS__

/* Runs `checks`, which are statements that may use `call`. */
#define CHECK_CALL(name, allowance, checks)                    \
  do {                                                         \
    const JniCall *call = (JniCall[]){call_begin(env, #name)}; \
    ENTER_VM(thread, env);                                     \
    check_allowed(call, allowance);                            \
    checks;                                                    \
  } while (0)

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types, lists and statements.

/* ---- Functions that only need their arguments checked ---- */

/* result, name, when it is allowed, parameters after the JNIEnv, the same as arguments, checks */
#define SIMPLE_FUNCTIONS(X)                                                                        \
  X(jint, GetVersion, ORDINARY, (), (), )                                                          \
  X(jint, GetJavaVM, ORDINARY, (, JavaVM * *vm), (, vm), )                                         \
  X(jclass, DefineClass, ORDINARY,                                                                 \
    (, const char *name, jobject loader, const jbyte *bytes, jsize length),                        \
    (, name, loader, bytes, length), check_class_name(call, name);                                 \
    if (loader) check_instance(call, loader, KNOWN_ClassLoader))                                   \
  X(jclass, FindClass, ORDINARY, (, const char *name), (, name), check_class_name(call, name))     \
  X(jclass, GetSuperclass, ORDINARY, (, jclass class), (, class), check_class(call, class))        \
  X(jboolean, IsAssignableFrom, ORDINARY, (, jclass from, jclass to), (, from, to),                \
    check_class(call, from);                                                                       \
    check_class(call, to))                                                                         \
  X(jobject, GetModule, ORDINARY, (, jclass class), (, class), check_nullable(call, class))        \
  X(jmethodID, FromReflectedMethod, ORDINARY, (, jobject method), (, method),                      \
    check_executable(call, method))                                                                \
  X(jfieldID, FromReflectedField, ORDINARY, (, jobject field), (, field),                          \
    check_instance(call, field, KNOWN_Field))                                                      \
  X(jobject, ToReflectedMethod, ORDINARY, (, jclass class, jmethodID id, jboolean is_static),      \
    (, class, id, is_static), check_method(call, check_class(call, class), id, is_static))         \
  X(jobject, ToReflectedField, ORDINARY, (, jclass class, jfieldID id, jboolean is_static),        \
    (, class, id, is_static), check_field(call, check_class(call, class), id, is_static))          \
  X(jint, RegisterNatives, ORDINARY, (, jclass class, const JNINativeMethod *methods, jint count), \
    (, class, methods, count), check_reference_class(call, class))                                 \
  X(jint, UnregisterNatives, ORDINARY, (, jclass class), (, class),                                \
    check_reference_class(call, class))                                                            \
  X(jint, Throw, ORDINARY, (, jthrowable exception), (, exception),                                \
    check_throwable_class(call, object_class(check_object(call, exception))))                      \
  X(jint, ThrowNew, ORDINARY, (, jclass class, const char *message), (, class, message),           \
    check_throwable_class(call, check_class(call, class)))                                         \
  X(jthrowable, ExceptionOccurred, WITH_EXCEPTION, (), (), thread->unchecked_jni_call = NULL)      \
  X(jboolean, ExceptionCheck, WITH_EXCEPTION, (), (), thread->unchecked_jni_call = NULL)           \
  X(void, ExceptionClear, WITH_EXCEPTION, (), (), thread->unchecked_jni_call = NULL)               \
  X(void, ExceptionDescribe, WITH_EXCEPTION, (), (), thread->unchecked_jni_call = NULL)            \
  X(void, FatalError, WITH_EXCEPTION, (, const char *message), (, message), )                      \
  X(jint, PushLocalFrame, WITH_EXCEPTION, (, jint capacity), (, capacity),                         \
    check_that(call, capacity >= 0, "negative capacity"))                                          \
  X(jint, EnsureLocalCapacity, ORDINARY, (, jint capacity), (, capacity),                          \
    check_that(call, capacity >= 0, "negative capacity"))                                          \
  X(jobject, PopLocalFrame, WITH_EXCEPTION, (, jobject result), (, result),                        \
    check_nullable(call, result))                                                                  \
  X(jobject, NewLocalRef, ORDINARY, (, jobject object), (, object), check_nullable(call, object))  \
  X(jobject, NewGlobalRef, ORDINARY, (, jobject object), (, object), check_nullable(call, object)) \
  X(jweak, NewWeakGlobalRef, ORDINARY, (, jobject object), (, object),                             \
    check_nullable(call, object))                                                                  \
  X(void, DeleteLocalRef, WITH_EXCEPTION, (, jobject object), (, object),                          \
    check_handle_kind(call, object, JNILocalRefType))                                              \
  X(void, DeleteGlobalRef, WITH_EXCEPTION, (, jobject object), (, object),                         \
    check_handle_kind(call, object, JNIGlobalRefType))                                             \
  X(void, DeleteWeakGlobalRef, WITH_EXCEPTION, (, jweak object), (, object),                       \
    check_handle_kind(call, object, JNIWeakGlobalRefType))                                         \
  X(jobjectRefType, GetObjectRefType, ORDINARY, (, jobject object), (, object),                    \
    check_nullable(call, object))                                                                  \
  X(jboolean, IsSameObject, ORDINARY, (, jobject first, jobject second), (, first, second),        \
    check_nullable(call, first);                                                                   \
    check_nullable(call, second))                                                                  \
  X(jobject, AllocObject, ORDINARY, (, jclass class), (, class),                                   \
    check_reference_class(call, class))                                                            \
  X(jclass, GetObjectClass, ORDINARY, (, jobject object), (, object), check_object(call, object))  \
  X(jboolean, IsInstanceOf, ORDINARY, (, jobject object, jclass class), (, object, class),         \
    check_nullable(call, object);                                                                  \
    check_class(call, class))                                                                      \
  X(jint, MonitorEnter, ORDINARY, (, jobject object), (, object), check_nullable(call, object))    \
  X(jint, MonitorExit, WITH_EXCEPTION, (, jobject object), (, object),                             \
    check_nullable(call, object))                                                                  \
  X(jstring, NewString, ORDINARY, (, const jchar *chars, jsize length), (, chars, length), )       \
  X(jstring, NewStringUTF, ORDINARY, (, const char *text), (, text), )                             \
  X(jsize, GetStringLength, ORDINARY, (, jstring string), (, string), check_string(call, string))  \
  X(jsize, GetStringUTFLength, ORDINARY, (, jstring string), (, string),                           \
    check_string(call, string))                                                                    \
  X(void, GetStringRegion, ORDINARY, (, jstring string, jsize start, jsize count, jchar * out),    \
    (, string, start, count, out), check_string(call, string))                                     \
  X(void, GetStringUTFRegion, ORDINARY, (, jstring string, jsize start, jsize count, char *out),   \
    (, string, start, count, out), check_string(call, string))                                     \
  X(jsize, GetArrayLength, ORDINARY, (, jarray array), (, array), check_any_array(call, array))    \
  X(jobjectArray, NewObjectArray, ORDINARY, (, jsize length, jclass class, jobject initial),       \
    (, length, class, initial), check_reference_class(call, class);                                \
    check_nullable(call, initial))                                                                 \
  X(jobject, GetObjectArrayElement, ORDINARY, (, jobjectArray array, jsize index),                 \
    (, array, index), check_array(call, array, TYPE_REFERENCE))                                    \
  X(void, SetObjectArrayElement, ORDINARY, (, jobjectArray array, jsize index, jobject value),     \
    (, array, index, value), check_array(call, array, TYPE_REFERENCE);                             \
    check_nullable(call, value))                                                                   \
  X(jobject, NewDirectByteBuffer, ORDINARY, (, void *address, jlong capacity),                     \
    (, address, capacity), )                                                                       \
  X(void *, GetDirectBufferAddress, ORDINARY, (, jobject buffer), (, buffer),                      \
    check_nullable(call, buffer))                                                                  \
  X(jlong, GetDirectBufferCapacity, ORDINARY, (, jobject buffer), (, buffer),                      \
    check_nullable(call, buffer))                                                                  \
  ID_FUNCTION(X, jmethodID, GetMethodID)                                                           \
  ID_FUNCTION(X, jmethodID, GetStaticMethodID)                                                     \
  ID_FUNCTION(X, jfieldID, GetFieldID)                                                             \
  ID_FUNCTION(X, jfieldID, GetStaticFieldID)

#define ID_FUNCTION(X, Result, name)                                                      \
  X(Result, name, ORDINARY, (, jclass class, const char *member, const char *descriptor), \
    (, class, member, descriptor), check_reference_class(call, class))

#define FIELD_FUNCTIONS(X, Name, C, type)                                              \
  X(C, Get##Name##Field, ORDINARY, (, jobject object, jfieldID id), (, object, id),    \
    check_access(call, object, id, type, false))                                       \
  X(C, GetStatic##Name##Field, ORDINARY, (, jclass class, jfieldID id), (, class, id), \
    check_access(call, class, id, type, true))                                         \
  X(void, Set##Name##Field, ORDINARY, (, jobject object, jfieldID id, C value),        \
    (, object, id, value), check_access(call, object, id, type, false);                \
    check_nullable(call, AS_HANDLE(value)))                                            \
  X(void, SetStatic##Name##Field, ORDINARY, (, jclass class, jfieldID id, C value),    \
    (, class, id, value), check_access(call, class, id, type, true);                   \
    check_nullable(call, AS_HANDLE(value)))

#define ARRAY_FUNCTIONS(X, Name, C, type)                                                         \
  X(jarray, New##Name##Array, ORDINARY, (, jsize length), (, length), )                           \
  X(void, Get##Name##ArrayRegion, ORDINARY, (, jarray array, jsize start, jsize count, C * out),  \
    (, array, start, count, out), check_array(call, array, type))                                 \
  X(void, Set##Name##ArrayRegion, ORDINARY,                                                       \
    (, jarray array, jsize start, jsize count, const C *values), (, array, start, count, values), \
    check_array(call, array, type))

#define AS_HANDLE(value) _Generic(value, jobject : (value), default : NULL)

static void check_executable(const JniCall *call, jobject handle) {
  bool is_method = object_class(check_object(call, handle)) == known_class_now(KNOWN_Method);
  if (!is_method) check_instance(call, handle, KNOWN_Constructor);
}

/* `subject` is the class if the member is static, and otherwise the object. */
static const Class *class_of_subject(const JniCall *call, jobject subject, bool is_static) {
  return is_static ? check_reference_class(call, subject)
                   : object_class(check_object(call, subject));
}

static void check_access(const JniCall *call, jobject subject, jfieldID id, Type type,
                         bool is_static) {
  check_field_type(
      call, check_field(call, class_of_subject(call, subject, is_static), id, is_static), type);
}

#define DEFINE_SIMPLE(Result, name, allowance, parameters, arguments, checks) \
  static Result name(JNIEnv *env ALL parameters) {                            \
    CHECK_CALL(name, allowance, checks);                                      \
    return plain->name(env ALL arguments);                                    \
  }
SIMPLE_FUNCTIONS(DEFINE_SIMPLE)
#define X(Name, C, type, member) FIELD_FUNCTIONS(DEFINE_SIMPLE, Name, C, type)
JNI_VALUES(X)
#undef X
#define X(Name, C, type, member) ARRAY_FUNCTIONS(DEFINE_SIMPLE, Name, C, type)
JNI_PRIMITIVES(X)
#undef X

/* ---- Calls into Java ---- */

static const Method *check_callee(const JniCall *call, jobject subject, jmethodID id,
                                  bool is_static) {
  if (!is_static && !check_nullable(call, subject)) return NULL; /* the call will throw */
  return check_method(call, class_of_subject(call, subject, is_static), id, is_static);
}

static const Method *check_nonvirtual(const JniCall *call, jobject object, jclass class,
                                      jmethodID id) {
  check_method(call, check_reference_class(call, class), id, false);
  return check_callee(call, object, id, false);
}

static const Method *check_constructor(const JniCall *call, jclass class, jmethodID id) {
  const Method *method = check_method(call, check_reference_class(call, class), id, false);
  check_that(call, method->name == SYMBOL("<init>"),
             "The methodID passed to NewObject is no constructor");
  return method;
}

typedef struct Invocation {
  Thread *thread;
  const char *function; /* NULL if its result shows whether it threw */
} Invocation;

/* This is a cleanup function, so that it runs after the call that a `return` makes. */
static void expect_exception_check(const Invocation *invocation) {
  if (invocation->function) invocation->thread->unchecked_jni_call = invocation->function;
}

#define INVOCATION(function)                              \
  UNUSED __attribute__((cleanup(expect_exception_check))) \
  const Invocation invocation = {env_thread(env), function}

static void end_list(va_list *list) { va_end(*list); }

/* The three spellings of one call. `callee` checks the other arguments and gives the Method. */
#define DEFINE_CALLS(Result, name, blamed, parameters, arguments, callee)                 \
  static Result name##A(JNIEnv *env, ALL parameters, jmethodID id, const jvalue *array) { \
    CHECK_CALL(name##A, ORDINARY, check_argument_array(call, callee, array));             \
    INVOCATION(blamed);                                                                   \
    return plain->name##A(env, ALL arguments, id, array);                                 \
  }                                                                                       \
  static Result name##V(JNIEnv *env, ALL parameters, jmethodID id, va_list list) {        \
    CHECK_CALL(name, ORDINARY, check_argument_list(call, callee, list));                  \
    INVOCATION(blamed);                                                                   \
    return plain->name##V(env, ALL arguments, id, list);                                  \
  }                                                                                       \
  static Result name(JNIEnv *env, ALL parameters, jmethodID id, ...) {                    \
    __attribute__((cleanup(end_list))) va_list list;                                      \
    va_start(list, id);                                                                   \
    return name##V(env, ALL arguments, id, list);                                         \
  }

#define X(Name, Result, ...)                                                                  \
  DEFINE_CALLS(Result, Call##Name##Method, "Call" #Name "Method", (jobject object), (object), \
               check_callee(call, object, id, false))                                         \
  DEFINE_CALLS(Result, CallStatic##Name##Method, "CallStatic" #Name "Method", (jclass class), \
               (class), check_callee(call, class, id, true))                                  \
  DEFINE_CALLS(Result, CallNonvirtual##Name##Method, "CallNonvirtual" #Name "Method",         \
               (jobject object, jclass class), (object, class),                               \
               check_nonvirtual(call, object, class, id))
JNI_RESULTS(X)
#undef X
DEFINE_CALLS(jobject, NewObject, NULL, (jclass class), (class), check_constructor(call, class, id))

/* ---- Buffers ---- */

static size_t bytes_of_array(const Object *array) {
  return (size_t)array_length(array) << object_shape(array)->element_shift;
}

/* Both of these count the zero at the end. */
static size_t bytes_of_chars(const Object *string) {
  return ((size_t)string_length(string) + 1) * sizeof(jchar);
}

static size_t bytes_of_utf(const Object *string) {
  return string_get_utf(string, 0, string_length(string), NULL) + 1;
}

static bool is_critical(BufferKind kind) {
  return kind == BUFFER_CRITICAL_ELEMENTS || kind == BUFFER_CRITICAL_CHARS;
}

static Allowance allowance_of(BufferKind kind) {
  return is_critical(kind) ? WITHIN_CRITICAL : ORDINARY;
}

/* `measure` checks `object`, and gives the size of its buffer. */
#define DEFINE_GET(Result, name, kind, measure)                                             \
  static Result *name(JNIEnv *env, jobject object, jboolean *is_copy) {                     \
    size_t size_bytes = 0;                                                                  \
    CHECK_CALL(name, allowance_of(kind), size_bytes = measure);                             \
    Result *copy = buffer_guard(kind, plain->name(env, object, NULL), size_bytes, is_copy); \
    check_count_critical(copy &&is_critical(kind));                                         \
    return copy;                                                                            \
  }

#define DEFINE_ARRAY_BUFFER(C, Name, kind, type)                                                   \
  DEFINE_GET(C, Get##Name, kind, bytes_of_array(check_array(call, object, type)))                  \
  static void Release##Name(JNIEnv *env, jarray array, C *buffer, jint mode) {                     \
    CHECK_CALL(Release##Name, WITH_EXCEPTION | allowance_of(kind), check_array(call, array, type); \
               buffer = buffer_release(call, kind, buffer, mode));                                 \
    check_count_critical(-is_critical(kind));                                                      \
    plain->Release##Name(env, array, buffer, mode);                                                \
  }

/* A null buffer, from a Get that failed, may be released. */
#define DEFINE_STRING_BUFFER(C, Name, kind, measure)                                           \
  DEFINE_GET(const C, Get##Name, kind, measure(check_string(call, object)))                    \
  static void Release##Name(JNIEnv *env, jstring string, const C *buffer) {                    \
    CHECK_CALL(Release##Name, WITH_EXCEPTION | allowance_of(kind), check_string(call, string); \
               if (buffer) buffer = buffer_release(call, kind, buffer, JNI_ABORT));            \
    check_count_critical(-(buffer && is_critical(kind)));                                      \
    plain->Release##Name(env, string, buffer);                                                 \
  }

#define X(Name, C, type, member) DEFINE_ARRAY_BUFFER(C, Name##ArrayElements, BUFFER_ELEMENTS, type)
JNI_PRIMITIVES(X)
#undef X
DEFINE_ARRAY_BUFFER(void, PrimitiveArrayCritical, BUFFER_CRITICAL_ELEMENTS, ANY_PRIMITIVE)
DEFINE_STRING_BUFFER(jchar, StringChars, BUFFER_CHARS, bytes_of_chars)
DEFINE_STRING_BUFFER(jchar, StringCritical, BUFFER_CRITICAL_CHARS, bytes_of_chars)
DEFINE_STRING_BUFFER(char, StringUTFChars, BUFFER_UTF, bytes_of_utf)

// NOLINTEND(bugprone-macro-parentheses)

/* ---- The functions of later JDKs ---- */

static jboolean IsVirtualThread(JNIEnv *env, jobject object) {
  CHECK_CALL(IsVirtualThread, ORDINARY, check_nullable(call, object));
  return jni_later_functions(plain)->IsVirtualThread(env, object);
}

static jlong GetStringUTFLengthAsLong(JNIEnv *env, jstring string) {
  CHECK_CALL(GetStringUTFLengthAsLong, ORDINARY, check_string(call, string));
  return jni_later_functions(plain)->GetStringUTFLengthAsLong(env, string);
}

/* ---- The table ---- */

#define ADD_SIMPLE(Result, name, ...) .name = (name),
#define ADD_FIELDS(Name, C, type, member) FIELD_FUNCTIONS(ADD_SIMPLE, Name, C, type)
#define ADD_BUFFER(Name) .Get##Name = Get##Name, .Release##Name = Release##Name,
#define ADD_ARRAYS(Name, C, type, member) \
  ARRAY_FUNCTIONS(ADD_SIMPLE, Name, C, type) ADD_BUFFER(Name##ArrayElements)
#define ADD_FORMS(name) .name = (name), .name##V = name##V, .name##A = name##A,
#define ADD_CALLS(Name, ...)    \
  ADD_FORMS(Call##Name##Method) \
  ADD_FORMS(CallStatic##Name##Method) ADD_FORMS(CallNonvirtual##Name##Method)

const JniTable *checked_jni_make_table(const JniTable *unchecked) {
  /* Filled here, as an initializer would give every run 230 relocations to make. */
  static WholeJniTable whole;
  // clang-format off
  whole.table = (JniTable){
      SIMPLE_FUNCTIONS(ADD_SIMPLE) JNI_VALUES(ADD_FIELDS) JNI_PRIMITIVES(ADD_ARRAYS)
      JNI_RESULTS(ADD_CALLS) ADD_FORMS(NewObject) ADD_BUFFER(PrimitiveArrayCritical)
      ADD_BUFFER(StringChars) ADD_BUFFER(StringCritical) ADD_BUFFER(StringUTFChars)};
  // clang-format on
  whole.later = (LaterJniFunctions){IsVirtualThread, GetStringUTFLengthAsLong};
  plain = unchecked;
  return &whole.table;
}
