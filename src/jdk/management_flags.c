/* The options that HotSpotDiagnosticMXBean reports: those that libraries ask about to size their
 * objects and buffers, or to learn which collector runs. None can be written. */
#include "base/options.h"
#include "jdk/arguments.h"
#include "jdk/management.h"
#include "jdk/reflect.h"
#include "runtime/out_of_memory.h"
#include "runtime/stack.h"
#include "runtime/strings.h"
#include "runtime/thread_list.h"

#include <stdlib.h>
#include <string.h>

enum { FLAG_SWITCH = 1, FLAG_NUMBER = 3, ORIGIN_DEFAULT = 1, ORIGIN_COMMAND_LINE = 2 };

/* The JDK's structure. */
typedef struct FlagReport {
  jstring name;
  jvalue value;
  int type, origin;
  unsigned is_writable : 1;
  unsigned is_external : 1;
  void *reserved[2];
} FlagReport;

static uint64_t direct_memory_limit(void) {
  const char *text = arguments_property("sun.nio.MaxDirectMemorySize");
  return text ? strtoull(text, NULL, 10) : 0;
}

/*  name, kind, value */
#define FLAGS(X)                                                                                   \
  X(UseCompressedOops, SWITCH, true)                                                               \
  X(UseCompressedClassPointers, SWITCH, true)                                                      \
  X(ObjectAlignmentInBytes, NUMBER, OBJECT_ALIGNMENT)                                              \
  X(CompactStrings, SWITCH, true)                                                                  \
  X(MaxHeapSize, NUMBER, heap_usage().max_bytes)                                                   \
  X(InitialHeapSize, NUMBER, vm_arguments.heap.initial_bytes)                                      \
  X(MaxDirectMemorySize, NUMBER, direct_memory_limit())                                            \
  X(MaxMetaspaceSize, NUMBER,                                                                      \
    options.max_metaspace_bytes ? options.max_metaspace_bytes : address_space.metadata.size_bytes) \
  X(ThreadStackSize, NUMBER, thread_default_stack_bytes / KB)                                      \
  X(MaxJavaStackTraceDepth, NUMBER, stack_trace_limit)                                             \
  X(ActiveProcessorCount, NUMBER,                                                                  \
    options.active_processor_count ? options.active_processor_count : -1)                          \
  X(UseContainerSupport, SWITCH, !options.ignores_cgroups)                                         \
  X(DisableExplicitGC, SWITCH, vm_arguments.ignore_explicit_gc)                                    \
  X(ExitOnOutOfMemoryError, SWITCH, out_of_memory_actions.exits)                                   \
  X(CrashOnOutOfMemoryError, SWITCH, out_of_memory_actions.crashes)                                \
  X(HeapDumpOnOutOfMemoryError, SWITCH, false)                                                     \
  X(OmitStackTraceInFastThrow, SWITCH, false)                                                      \
  X(UseSerialGC, SWITCH, false)                                                                    \
  X(UseParallelGC, SWITCH, false)                                                                  \
  X(UseG1GC, SWITCH, false)                                                                        \
  X(UseZGC, SWITCH, false)                                                                         \
  X(UseShenandoahGC, SWITCH, false)

static const char *const NAMES[] = {
#define X(name, kind, value) #name,
    FLAGS(X)
#undef X
};

int64_t management_flag_count(void) { return COUNT_OF(NAMES); }

static bool was_given(const char *name) {
  for (uint32_t i = 0; i < vm_arguments.given.count; i++) {
    const char *word = vm_arguments.given.items[i];
    if (strncmp(word, "-XX:", 4) == 0 && strstr(word, name)) return true;
  }
  return false;
}

static FlagReport new_report(const char *name, int type, jlong number) {
  return (FlagReport){.value =
                          type == FLAG_SWITCH ? (jvalue){.z = number != 0} : (jvalue){.j = number},
                      .type = type,
                      .origin = was_given(name) ? ORIGIN_COMMAND_LINE : ORIGIN_DEFAULT,
                      .is_external = true};
}

/* Its type is 0 if there is no such flag. */
static FlagReport find_flag(const char *wanted) {
#define X(name, kind, value) \
  if (strcmp(wanted, #name) == 0) return new_report(wanted, FLAG_##kind, (jlong)(value));
  FLAGS(X)
#undef X
  return (FlagReport){0};
}

static jobjectArray flag_names(JNIEnv *env) {
  ENTER_VM(thread, env);
  Object *names = reflect_new_array(thread, KNOWN_String, COUNT_OF(NAMES));
  for (int32_t i = 0; i < management_flag_count() && !exception_pending(thread); i++)
    array_set(names, i, string_from_text(thread, NAMES[i]));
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
