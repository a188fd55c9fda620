/* How HotSpotDiagnosticMXBean reads the VM's -XX flags. None can be written. */
#include "jdk/management/management.h"
#include "jdk/options/flag_values.h"
#include "jdk/reflect/reflect.h"
#include "runtime/objects/strings.h"

enum { FLAG_SWITCH = 1, FLAG_NUMBER = 3, ORIGIN_DEFAULT = 1, ORIGIN_COMMAND_LINE = 2 };

/* libmanagement's description of a flag. */
typedef struct FlagReport {
  jstring name;
  jvalue value;
  int type, origin;
  unsigned is_writable : 1;
  unsigned is_external : 1;
  void *reserved[2];
} FlagReport;

/* The result's type is 0 if there is no such flag. */
static FlagReport find_flag(const char *wanted) {
  for (uint32_t i = 0; i < hotspot_reported_flag_count; i++) {
    FlagValue flag = flag_values_get(i);
    if (strcmp(flag.name, wanted) != 0) continue;
    return (FlagReport){.value = flag.is_switch ? (jvalue){.z = flag.number != 0}
                                                : (jvalue){.j = (jlong)flag.number},
                        .type = flag.is_switch ? FLAG_SWITCH : FLAG_NUMBER,
                        .origin = flag.was_given ? ORIGIN_COMMAND_LINE : ORIGIN_DEFAULT,
                        .is_external = true};
  }
  return (FlagReport){0};
}

static jobjectArray flag_names(JNIEnv *env) {
  ENTER_VM(thread, env);
  Object *names = reflect_new_array(thread, KNOWN_String, (int32_t)hotspot_reported_flag_count);
  for (int32_t i = 0; i < (int32_t)hotspot_reported_flag_count && !exception_pending(thread); i++)
    array_set(names, i, string_from_text(thread, flag_values_get(i).name));
  return to_jni(thread, names);
}

/* Reports the flags named, or all of them, and returns how many exist. */
static jint report_flags(JNIEnv *env, jobjectArray names, FlagReport *out, jint capacity) {
  if (!names) names = flag_names(env);
  ENTER_VM(thread, env);
  jint count = 0;
  for (jint i = 0; names && i < MIN(capacity, array_length(from_jni(names))); i++) {
    Object *name = array_get(from_jni(names), i);
    if (!require_non_null(thread, name)) return 0;
    char *text = string_to_text(name);
    out[count] = find_flag(text);
    free(text);
    if (out[count].type) out[count++].name = to_jni(thread, name);
  }
  return count;
}

void management_add_flags(const void **table) {
  table[SLOT_FLAG_NAMES] = flag_names;
  table[SLOT_FLAGS] = report_flags;
}
