/* How HotSpotDiagnosticMXBean reads the VM's -XX flags, and writes the manageable ones. */
#include "jdk/management/management.h"
#include "jdk/options/flag_values.h"
#include "jdk/reflect/reflect.h"
#include "runtime/objects/strings.h"

#include <inttypes.h>

/* libmanagement's description of a flag. */
typedef struct FlagReport {
  jstring name;
  jvalue value;
  int type, origin;
  unsigned is_writable : 1;
  unsigned is_external : 1;
  void *reserved[2];
} FlagReport;

static bool find_flag(const Object *name, FlagValue *out) {
  char *text = string_to_text(name);
  bool exists = flag_values_find(text, out);
  free(text);
  return exists;
}

static FlagReport describe(Thread *thread, Object *name, FlagValue flag) {
  FlagReport report = {to_jni(thread, name), .type = flag.type, .origin = flag.origin,
                       .is_writable = flag.is_manageable, .is_external = true};
  if (flag.type == FLAG_SWITCH) report.value.z = flag.number != 0;
  if (flag.type == FLAG_NUMBER) report.value.j = (jlong)flag.number;
  if (flag.type == FLAG_TEXT) report.value.l = to_jni(thread, string_from_text(thread, flag.text));
  return report;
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
    FlagValue flag;
    if (require_non_null(thread, name) && find_flag(name, &flag))
      out[count++] = describe(thread, name, flag);
    if (exception_pending(thread)) return 0;
  }
  return count;
}

/* The caller frees the text. */
static char *value_to_text(FlagType type, jvalue value) {
  if (type == FLAG_TEXT) return value.l ? string_to_text(from_jni(value.l)) : checked_strdup("");
  return checked_format("%" PRId64, type == FLAG_SWITCH ? (int64_t)(value.z != 0) : value.j);
}

static void set_flag(JNIEnv *env, jstring name, jvalue value) {
  ENTER_VM(thread, env);
  FlagValue flag;
  if (!require_non_null(thread, name)) return;
  if (!find_flag(from_jni(name), &flag)) {
    throw_format(thread, KNOWN_IllegalArgumentException, "Flag does not exist.");
    return;
  }
  char *text = value_to_text(flag.type, value);
  char *fault = flag_values_set_text(flag.name, text, FLAG_FROM_MANAGEMENT);
  if (fault) throw_format(thread, KNOWN_IllegalArgumentException, "%s", fault);
  free(text);
  free(fault);
}

void management_add_flags(const void **table) {
  table[SLOT_FLAG_NAMES] = flag_names;
  table[SLOT_FLAGS] = report_flags;
  table[SLOT_SET_FLAG] = set_flag;
}
