/* How agents get between Java code and native code: by replacing the function that a native method
 * is bound to, by wrapping the method, or by replacing JNI's own functions.
 *
 * To wrap the native method `foo`, an agent renames it to `prefix_foo` and adds a plain `foo` that
 * calls it. The VM has to know the prefix, as the C function is still named after `foo`. */
#include "jdk/jvmti/events.h"
#include "jdk/jvmti/members.h"
#include "runtime/class_events.h"
#include "runtime/threads/thread_list.h"

/* ---- NativeMethodBind ---- */

const void *agents_post_native_bind(Thread *thread, Method *method, const void *function) {
  jmethodID id = jvmti_method_id(method);
  for (Delivery it = delivery_begin(thread, AGENT_EVENT_NATIVE_METHOD_BIND); delivery_next(&it);) {
    bool has_jni = events_phase_of(it.environment) != JVMTI_PHASE_PRIMORDIAL;
    void *replacement = (void *)function;
    DELIVER(&it, jvmtiEventNativeMethodBind, has_jni ? it.jni : NULL,
            has_jni ? it.java_thread : NULL, id, (void *)function, &replacement);
    if (replacement) function = replacement;
  }
  return function;
}

/* ---- Prefixes ---- */

/* An environment's prefixes, in the order in which its transformers put them on. A list is
 * read without a lock, even by the compilers, and so is never changed or freed. */
typedef struct NativePrefixes {
  uint32_t count;
  char *texts[];
} NativePrefixes;

/* The prefixes of all environments, as one list. */
static const char *prefix_at(uint32_t index) {
  for (Environment *environment = NULL; (environment = environment_next(environment));) {
    const NativePrefixes *prefixes = LOAD_ACQUIRE(&environment->prefixes);
    if (prefixes && index < prefixes->count) return prefixes->texts[index];
    index -= prefixes ? prefixes->count : 0;
  }
  return NULL;
}

const char *agents_strip_prefixes(const char *name) {
  uint32_t count = 0;
  while (prefix_at(count)) count++;
  while (count-- > 0) {
    const char *prefix = prefix_at(count);
    if (prefix && starts_with(name, prefix)) name += strlen(prefix);
  }
  return name;
}

/* An agent need not have wrapped every method, so each prefix may be there or not. */
Method *agents_find_wrapped_native(const Method *wrapper) {
  Method *method = (Method *)wrapper;
  for (uint32_t i = 0; !(method_running(method)->access & ACC_NATIVE); i++) {
    const char *prefix = prefix_at(i);
    if (!prefix) return NULL;
    char *text = checked_format("%s%s", prefix, method->name->text);
    const Symbol *name = symbol_find(text, strlen(text));
    free(text);
    if (name) method = class_declared_method(method->holder, name, method->descriptor) ?: method;
  }
  return method;
}

static jvmtiError JNICALL SetNativeMethodPrefixes(jvmtiEnv *env, jint count, char **texts) {
  RETURN_IF_ERROR(jvmti_check(env, IN_ANY_PHASE));
  RETURN_UNLESS_CAPABLE(env, can_set_native_method_prefix);
  RETURN_UNLESS(count >= 0, ILLEGAL_ARGUMENT);
  for (jint i = 0; i < count; i++) RETURN_UNLESS(texts && texts[i], NULL_POINTER);
  NativePrefixes *prefixes = checked_calloc(1, sizeof *prefixes + (size_t)count * sizeof(char *));
  for (jint i = 0; i < count; i++) prefixes->texts[prefixes->count++] = checked_strdup(texts[i]);
  STORE_RELEASE(&environment_of(env)->prefixes, prefixes);
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL SetNativeMethodPrefix(jvmtiEnv *env, const char *prefix) {
  return SetNativeMethodPrefixes(env, prefix != NULL, (char **)&prefix);
}

/* ---- JNI's table ---- */

/* The agent's table has as many functions as that of the JDK that it runs on. */
static size_t jni_table_bytes(void) {
  size_t later_count = jdk_is(JDK_17) ? 0 : jdk_is(JDK_21) ? 1 : 2;
  return offsetof(WholeJniTable, later) + later_count * sizeof(void *);
}

/* Native code may be calling through the table, so each word is stored whole. */
static jvmtiError JNICALL SetJNIFunctionTable(jvmtiEnv *env, const jniNativeInterface *table) {
  ENTER_JVMTI(thread, env, IN_START_OR_LIVE);
  RETURN_UNLESS(table, NULL_POINTER);
  void **functions = (void **)thread_jni_functions;
  for (size_t i = 0; i < jni_table_bytes() / sizeof(void *); i++)
    STORE_RELEASE(&functions[i], ((void *const *)table)[i]);
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL GetJNIFunctionTable(jvmtiEnv *env, jniNativeInterface **table) {
  ENTER_JVMTI(thread, env, IN_START_OR_LIVE);
  RETURN_UNLESS(table, NULL_POINTER);
  *table = memcpy(JVMTI_NEW(WholeJniTable, 1), thread_jni_functions, sizeof(WholeJniTable));
  return JVMTI_ERROR_NONE;
}

JVMTI_PART(part) {
  part->table->SetNativeMethodPrefix = SetNativeMethodPrefix;
  part->table->SetNativeMethodPrefixes = SetNativeMethodPrefixes;
  part->table->SetJNIFunctionTable = SetJNIFunctionTable;
  part->table->GetJNIFunctionTable = GetJNIFunctionTable;
  part->always.named.can_set_native_method_prefix = true;
  part->always.named.can_generate_native_method_bind_events = true;
}
