/* JVMTI's functions on the VM as a whole: its properties, its class paths, time and processors. */
#include "base/log/configuration.h"
#include "base/os/os.h"
#include "jdk/jvmti/environment.h"
#include "jdk/options/arguments.h"
#include "runtime/classes/find/boot_path.h"
#include "runtime/classes/find/jar.h"
#include "runtime/classes/load/loader.h"
#include "runtime/execution.h"
#include "runtime/objects/known_calls.h"

/* ---- Properties. These are the ones that the VM starts the JDK with. ---- */

static bool is_set_again_later(uint32_t index) {
  const Property *items = vm_arguments.properties.items;
  return arguments_property(items[index].key) != items[index].value;
}

static jvmtiError JNICALL GetSystemProperties(jvmtiEnv *env, jint *count, char ***keys) {
  RETURN_IF_ERROR(jvmti_check(env, IN_ONLOAD_OR_LIVE));
  RETURN_UNLESS(count && keys, NULL_POINTER);
  *keys = JVMTI_NEW(char *, vm_arguments.properties.count);
  *count = 0;
  for (uint32_t i = 0; i < vm_arguments.properties.count; i++)
    if (!is_set_again_later(i))
      (*keys)[(*count)++] = checked_strdup(vm_arguments.properties.items[i].key);
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL GetSystemProperty(jvmtiEnv *env, const char *key, char **value) {
  RETURN_IF_ERROR(jvmti_check(env, IN_ONLOAD_OR_LIVE | IN_START));
  RETURN_UNLESS(key && value, NULL_POINTER);
  RETURN_UNLESS(arguments_property(key), NOT_AVAILABLE);
  *value = checked_strdup(arguments_property(key));
  return JVMTI_ERROR_NONE;
}

static bool is_writable(const char *key) {
  return arguments_property(key) &&
         (!starts_with(key, "java.vm.") || strcmp(key, "java.vm.info") == 0);
}

/* With no value, this only says whether the property can be set. */
static jvmtiError JNICALL SetSystemProperty(jvmtiEnv *env, const char *key, const char *value) {
  RETURN_IF_ERROR(jvmti_check(env, IN_ONLOAD));
  RETURN_UNLESS(key, NULL_POINTER);
  RETURN_UNLESS(is_writable(key), NOT_AVAILABLE);
  Arena *arena = &vm_arguments.arena;
  if (value)
    arguments_set_property(arena_format(arena, "%s", key), arena_format(arena, "%s", value));
  return JVMTI_ERROR_NONE;
}

/* ---- Class paths ---- */

static const char *append_to_path(const char *path, const char *segment) {
  bool is_empty = !path || !*path;
  return arena_format(&vm_arguments.arena, "%s%s%s", is_empty ? "" : path, is_empty ? "" : ":",
                      segment);
}

static jvmtiError JNICALL AddToBootstrapClassLoaderSearch(jvmtiEnv *env, const char *segment) {
  ENTER_JVMTI_FROM_ANY_THREAD(thread, env, IN_ONLOAD_OR_LIVE);
  RETURN_UNLESS(segment, NULL_POINTER);
  if (jvmti_is_in(IN_ONLOAD)) {
    vm_arguments.boot_append_path = append_to_path(vm_arguments.boot_append_path, segment);
    arguments_set_property("jdk.boot.class.path.append", vm_arguments.boot_append_path);
    return JVMTI_ERROR_NONE;
  }
  RETURN_UNLESS(thread, UNATTACHED_THREAD);
  RETURN_UNLESS(boot_path_append_jar(thread, segment), ILLEGAL_ARGUMENT);
  return JVMTI_ERROR_NONE;
}

static jvmtiError append_to_system_loader(Thread *thread, const char *path) {
  RETURN_UNLESS(jar_is_readable(path), ILLEGAL_ARGUMENT);
  Object *loader = known_get(known_class_now(KNOWN_ClassLoader)->mirror, KNOWN_ClassLoader_scl);
  const Method *append =
      class_find_method(object_class(loader), SYMBOL("appendToClassPathForInstrumentation"),
                        SYMBOL("(Ljava/lang/String;)V"));
  RETURN_UNLESS(append && !method_is_static(append), CLASS_LOADER_UNSUPPORTED);
  Object *string = native_platform_string(thread, path);
  RETURN_UNLESS(string, OUT_OF_MEMORY);
  execution_call(thread, (Method *)append, (Value[]){object_value(loader), object_value(string)});
  RETURN_UNLESS(!exception_pending(thread), INTERNAL);
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL AddToSystemClassLoaderSearch(jvmtiEnv *env, const char *segment) {
  ENTER_JVMTI_FROM_ANY_THREAD(thread, env, IN_ONLOAD_OR_LIVE);
  RETURN_UNLESS(segment, NULL_POINTER);
  if (jvmti_is_in(IN_ONLOAD)) {
    arguments_set_property("java.class.path",
                           append_to_path(arguments_property("java.class.path"), segment));
    return JVMTI_ERROR_NONE;
  }
  RETURN_UNLESS(thread, UNATTACHED_THREAD);
  return append_to_system_loader(thread, segment);
}

/* ---- The machine ---- */

static jvmtiError JNICALL GetTimerInfo(jvmtiEnv *env, jvmtiTimerInfo *info) {
  RETURN_IF_ERROR(jvmti_check(env, IN_ANY_PHASE));
  RETURN_UNLESS(info, NULL_POINTER);
  *info = (jvmtiTimerInfo){.max_value = -1, .kind = JVMTI_TIMER_ELAPSED};
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL GetTime(jvmtiEnv *env, jlong *time_ns) {
  RETURN_IF_ERROR(jvmti_check(env, IN_ANY_PHASE));
  RETURN_UNLESS(time_ns, NULL_POINTER);
  *time_ns = os_monotonic_ns();
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL GetAvailableProcessors(jvmtiEnv *env, jint *count) {
  RETURN_IF_ERROR(jvmti_check(env, IN_ANY_PHASE));
  RETURN_UNLESS(count, NULL_POINTER);
  *count = os_cpu_count_now();
  return JVMTI_ERROR_NONE;
}

/* Tally has nothing to say under the other two flags. */
static jvmtiError JNICALL SetVerboseFlag(jvmtiEnv *env, jvmtiVerboseFlag flag, jboolean is_on) {
  RETURN_IF_ERROR(jvmti_check(env, IN_ANY_PHASE));
  switch (flag) {
  case JVMTI_VERBOSE_CLASS: log_set_verbose_classes(is_on); break;
  case JVMTI_VERBOSE_GC: log_set_verbose(LOG_GC, is_on); break;
  case JVMTI_VERBOSE_JNI:
  case JVMTI_VERBOSE_OTHER: break;
  default: return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  }
  return JVMTI_ERROR_NONE;
}

JVMTI_PART(part) {
  JvmtiTable *table = part->table;
  table->GetSystemProperties = GetSystemProperties;
  table->GetSystemProperty = GetSystemProperty;
  table->SetSystemProperty = SetSystemProperty;
  table->AddToBootstrapClassLoaderSearch = AddToBootstrapClassLoaderSearch;
  table->AddToSystemClassLoaderSearch = AddToSystemClassLoaderSearch;
  table->GetTimerInfo = GetTimerInfo;
  table->GetTime = GetTime;
  table->GetAvailableProcessors = GetAvailableProcessors;
  table->SetVerboseFlag = SetVerboseFlag;
}
