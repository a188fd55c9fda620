/* The JVM_ functions and direct natives that look at the calling thread's Java frames: a
 * Throwable's trace, the caller of a caller-sensitive method, and the protection domains that
 * AccessController checks. A direct native is a C function that compiled code calls without JNI. */
#include "classfile/analysis/null_message.h"
#include "jdk/entry.h"
#include "jdk/options/arguments.h"
#include "runtime/classes/load/origins.h"
#include "runtime/exception.h"
#include "runtime/objects/known_calls.h"
#include "runtime/objects/object_list.h"
#include "runtime/objects/strings.h"
#include "runtime/threads/stack_trace.h"

/* The parameters of AccessController.executePrivileged. */
enum { PRIVILEGED_CONTEXT_LOCAL = 1, PRIVILEGED_CALLER_LOCAL = 2 };

/* ---- Throwable ---- */

static Object *fill_in_stack_trace(Thread *thread, Object *throwable, UNUSED int32_t unused) {
  stack_fill_in_trace(thread, throwable);
  return throwable;
}

EXPORT void JVM_FillInStackTrace(JNIEnv *env, jobject throwable) {
  ENTER_VM(thread, env);
  stack_fill_in_trace(thread, from_jni(throwable));
}

/* JDK 17 passes the Throwable, and later ones its backtrace. */
EXPORT void JVM_InitStackTraceElementArray(JNIEnv *env, jobjectArray out, jobject source) {
  ENTER_VM(thread, env);
  const Object *elements = from_jni(out), *backtrace = from_jni(source);
  if (jdk_is(JDK_17)) backtrace = known_get(backtrace, KNOWN_Throwable_backtrace);
  Method *method = NULL;
  uint32_t bci = 0;
  for (int32_t i = 0; i < array_length(elements); i++) {
    if (!backtrace_frame(backtrace, (uint32_t)i, &method, &bci)) {
      throw_new(thread, KNOWN_IndexOutOfBoundsException);
      return;
    }
    if (!stack_describe_frame(thread, array_get(elements, i), method, bci)) return;
  }
}

EXPORT jstring JVM_GetExtendedNPEMessage(JNIEnv *env, jthrowable exception) {
  ENTER_VM(thread, env);
  Method *method = NULL;
  uint32_t bci = 0;
  Bytecode code;
  if (vm_arguments.plain_null_messages || !stack_trace_origin(from_jni(exception), &method, &bci) ||
      !method_bytecode(method, &code))
    return NULL;
  char *text = null_message(&code, bci);
  Object *message = text ? string_from_text(thread, text) : NULL;
  free(text);
  return to_jni(thread, message);
}

/* ---- Callers ---- */

static Object *caller_class(Thread *thread) {
  JavaFrame frame;
  if (!frames_first(thread, &frame) || !frames_next(&frame)) return NULL;
  if (UNLIKELY(!(frame.method->annotations & ANNOTATION_CALLER_SENSITIVE))) {
    throw_format(thread, KNOWN_InternalError, "CallerSensitive annotation expected at frame 1");
    return NULL;
  }
  while (frames_next(&frame)) /* past the frames of reflection and method handles */
    if (!method_is_call_adapter(frame.method)) return frame.method->holder->mirror;
  return NULL;
}

EXPORT jclass JVM_GetCallerClass(JNIEnv *env) {
  ENTER_VM(thread, env);
  return to_jni(thread, caller_class(thread));
}

EXPORT jobjectArray JVM_GetClassContext(JNIEnv *env) {
  ENTER_VM(thread, env);
  ObjectList mirrors = {0};
  JavaFrame frame;
  for (bool more = frames_first(thread, &frame); more; more = frames_next(&frame))
    if (!(frame.method->access & ACC_NATIVE) && !method_is_call_adapter(frame.method))
      object_list_add(thread, &mirrors, frame.method->holder->mirror);
  return to_jni(thread, object_list_to_array(thread, &mirrors, known_class_now(KNOWN_Class)));
}

EXPORT jobject JVM_LatestUserDefinedLoader(JNIEnv *env) {
  ENTER_VM(thread, env);
  JavaFrame frame;
  for (bool more = frames_first(thread, &frame); more; more = frames_next(&frame)) {
    const Class *class = frame.method->holder;
    if (class->loader->kind > LOADER_PLATFORM && !(class->flags & CLASS_MAGIC_ACCESSOR))
      return to_jni(thread, loader_object(class->loader));
  }
  return NULL;
}

/* ---- Access control ---- */

typedef struct StackContext {
  ObjectList domains;
  bool is_privileged;
  Object *privileged_context;
  const Class *lacking_domain; /* one whose domain is still to be made */
} StackContext;

static void add_domain(Thread *thread, StackContext *context, const Object *mirror) {
  if (!mirror) return;
  const Class *class = mirror_class(mirror);
  if (class_domain_is_deferred(class)) context->lacking_domain = class;
  Object *domain = class_domain_now(class);
  if (domain && !object_list_contains(&context->domains, domain))
    object_list_add(thread, &context->domains, domain);
}

/* The domains of all frames, down to the caller of the newest doPrivileged. */
static StackContext gather_context(Thread *thread) {
  const Class *controller = known_class_now(KNOWN_AccessController);
  StackContext context = {0};
  JavaFrame frame;
  for (bool more = frames_first(thread, &frame); more; more = frames_next(&frame)) {
    if (frame.method->holder == controller && frame.method->name == SYMBOL("executePrivileged")) {
      context.is_privileged = true;
      context.privileged_context = frame_local_object(&frame, PRIVILEGED_CONTEXT_LOCAL);
      add_domain(thread, &context, frame_local_object(&frame, PRIVILEGED_CALLER_LOCAL));
      break;
    }
    add_domain(thread, &context, frame.method->holder->mirror);
  }
  return context;
}

static Object *stack_access_context(Thread *thread) {
  Class *domain_class = known_class(thread, KNOWN_ProtectionDomain);
  if (!domain_class) return NULL;
  StackContext context = gather_context(thread);
  for (; context.lacking_domain; context = gather_context(thread)) {
    object_list_free(thread, &context.domains);
    if (!class_domain(thread, context.lacking_domain)) return NULL;
  }
  Object *domains = NULL;
  if (context.domains.handles.count > 0) {
    domains = object_list_to_array(thread, &context.domains, domain_class);
    if (!domains) return NULL;
  } else if (context.is_privileged && !context.privileged_context) {
    return NULL;
  }
  Object *result = known_allocate(thread, KNOWN_AccessControlContext);
  if (!result) return NULL;
  known_set(result, KNOWN_AccessControlContext_context, domains);
  known_set(result, KNOWN_AccessControlContext_privilegedContext, context.privileged_context);
  KNOWN_FIELD(bool, result, KNOWN_AccessControlContext_isPrivileged) = context.is_privileged;
  KNOWN_FIELD(bool, result, KNOWN_AccessControlContext_isAuthorized) = true;
  return result;
}

EXPORT jobject JVM_GetStackAccessControlContext(JNIEnv *env, UNUSED jclass class) {
  ENTER_VM(thread, env);
  return to_jni(thread, stack_access_context(thread));
}

EXPORT jobject JVM_GetInheritedAccessControlContext(JNIEnv *env, UNUSED jclass class) {
  ENTER_VM(thread, env);
  return to_jni(thread,
                known_get(thread->mounted_thread, KNOWN_Thread_inheritedAccessControlContext));
}

/* Being passed to a native method is all it takes for a local to stay in its frame. */
static void keep_in_frame(UNUSED Thread *thread, UNUSED Object *object) {}

EXPORT void JVM_EnsureMaterializedForStackWalk_func(UNUSED JNIEnv *env, UNUSED jobject class,
                                                    UNUSED jobject object) {}

DIRECT_NATIVES({"java/lang/Thread", "ensureMaterializedForStackWalk", NULL, keep_in_frame},
               {"java/lang/Throwable", "fillInStackTrace", "(I)Ljava/lang/Throwable;",
                fill_in_stack_trace},
               {"jdk/internal/reflect/Reflection", "getCallerClass", NULL, caller_class},
               {"java/security/AccessController", "ensureMaterializedForStackWalk", NULL,
                keep_in_frame});
