/* The beans of threads, memory, collectors and options. Nearly every method is one call through the
 * VM's management table, whose positions and structures the JDK fixes. */
#include "jdk/management/numbers.h"
#include "stand_in.h"

#include <unistd.h>

Function *const *JVM_GetManagement(jint version);

/* The table's function at `slot`, which takes the JNIEnv and then parameters of the given types. */
#define FUNCTION(slot, result, ...) \
  ((result(*)(JNIEnv *, ##__VA_ARGS__))JVM_GetManagement(INTERFACE_VERSION_3)[SLOT_##slot])

#define LONG_ATTRIBUTE(type, name, id) \
  NATIVE(type, name) { return (type)FUNCTION(LONG_ATTRIBUTE, jlong, jobject, int)(env, NULL, id); }

#define BOOLEAN_ATTRIBUTE(name, id) \
  NATIVE(jboolean, name) { return FUNCTION(BOOLEAN_ATTRIBUTE, jboolean, int)(env, id); }

static jobject new_object(JNIEnv *env, const char *name, const char *descriptor, ...) {
  jclass class = (*env)->FindClass(env, name);
  va_list arguments;
  va_start(arguments, descriptor);
  jobject object = (*env)->NewObjectV(
      env, class, (*env)->GetMethodID(env, class, "<init>", descriptor), arguments);
  va_end(arguments);
  return object;
}

/* ---- The VM and its process ---- */

EMPTY(java_lang_ProcessHandleImpl_initNative)
NATIVE(jlong, java_lang_ProcessHandleImpl_getCurrentPid0) { return getpid(); }

/* 0 is alive since an unknown time. */
NATIVE(jlong, java_lang_ProcessHandleImpl_isAlive0, jlong id) { return id == getpid() ? 0 : -1; }

NATIVE(jstring, sun_management_VMManagementImpl_getVersion0) {
  return (*env)->NewStringUTF(env, "3.0");
}

/* They are bit fields, which begin at the top of the word on a big-endian processor. */
NATIVE(void, sun_management_VMManagementImpl_initOptionalSupportFields) {
  static const char *const fields[] = {
      "gcNotificationSupport", /* for low memory detection */
      "compTimeMonitoringSupport",    "threadContentionMonitoringSupport",
      "currentThreadCpuTimeSupport",  "otherThreadCpuTimeSupport",
      "objectMonitorUsageSupport",    "synchronizerUsageSupport",
      "threadAllocatedMemorySupport", "remoteDiagnosticCommandsSupport"};
  unsigned bits = 0;
  FUNCTION(OPTIONAL_SUPPORT, jint, unsigned *)(env, &bits);
  for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
    jfieldID field = (*env)->GetStaticFieldID(env, self, fields[i], "Z");
    (*env)->SetStaticBooleanField(env, self, field, bits >> (31 - i) & 1);
  }
}

LONG_ATTRIBUTE(jlong, sun_management_VMManagementImpl_getStartupTime, START_TIME_MS)
LONG_ATTRIBUTE(jlong, sun_management_VMManagementImpl_getTotalCompileTime, COMPILATION_MS)
LONG_ATTRIBUTE(jint, sun_management_VMManagementImpl_getProcessId, PROCESS_ID)

/* ---- Threads ---- */

LONG_ATTRIBUTE(jlong, sun_management_VMManagementImpl_getTotalThreadCount, THREADS_STARTED)
LONG_ATTRIBUTE(jint, sun_management_VMManagementImpl_getLiveThreadCount, THREADS_LIVE)
LONG_ATTRIBUTE(jint, sun_management_VMManagementImpl_getPeakThreadCount, THREADS_PEAK)
LONG_ATTRIBUTE(jint, sun_management_VMManagementImpl_getDaemonThreadCount, THREADS_DAEMON)
BOOLEAN_ATTRIBUTE(sun_management_VMManagementImpl_isThreadCpuTimeEnabled, MEASURES_CPU_TIME)
BOOLEAN_ATTRIBUTE(sun_management_VMManagementImpl_isThreadAllocatedMemoryEnabled,
                  MEASURES_ALLOCATION)

#define THREADS(result, name, ...) NATIVE(result, sun_management_ThreadImpl_##name, ##__VA_ARGS__)

THREADS(void, getThreadInfo1, jlongArray ids, jint depth, jobjectArray out) {
  FUNCTION(THREAD_INFO, jint, jlongArray, jint, jobjectArray)(env, ids, depth, out);
}

THREADS(jobject, dumpThreads0, jlongArray ids, jboolean monitors, jboolean locks, jint depth) {
  return FUNCTION(DUMP_THREADS, jobject, jlongArray, jboolean, jboolean, jint)(env, ids, monitors,
                                                                               locks, depth);
}

THREADS(jobject, findMonitorDeadlockedThreads0) {
  return FUNCTION(MONITOR_DEADLOCKS, jobject)(env);
}
THREADS(jobject, findDeadlockedThreads0) {
  return FUNCTION(DEADLOCKS, jobject, jboolean)(env, false);
}
THREADS(jlong, getThreadAllocatedMemory0, jlong id) {
  return FUNCTION(ONE_THREAD_ALLOCATED, jlong, jlong)(env, id);
}

THREADS(jlong, getThreadTotalCpuTime0, jlong id) {
  return FUNCTION(THREAD_CPU_TIME, jlong, jlong, jboolean)(env, id, true);
}

THREADS(jlong, getThreadUserCpuTime0, jlong id) {
  return FUNCTION(THREAD_CPU_TIME, jlong, jlong, jboolean)(env, id, false);
}

THREADS(void, setThreadContentionMonitoringEnabled0, jboolean is_on) {
  FUNCTION(SET_BOOLEAN_ATTRIBUTE, jboolean, int, jboolean)(env, MEASURES_CONTENTION, is_on);
}

THREADS(void, resetContentionTimes0, jlong id) {
  FUNCTION(RESET_STATISTIC, jboolean, jvalue, int)(env, (jvalue){.j = id}, RESET_CONTENTION_TIME);
}

/* ---- Memory ---- */

enum { COLLECTED_HIGH = 903 }; /* a kind of threshold */

#define MEMORY(name, ...) NATIVE(jobject, sun_management_MemoryImpl_##name, ##__VA_ARGS__)
#define POOL(result, name, ...) NATIVE(result, sun_management_MemoryPoolImpl_##name, ##__VA_ARGS__)

MEMORY(getMemoryPools0) { return FUNCTION(MEMORY_POOLS, jobject, jobject)(env, NULL); }
MEMORY(getMemoryManagers0) { return FUNCTION(MEMORY_MANAGERS, jobject, jobject)(env, NULL); }
MEMORY(getMemoryUsage0, jboolean is_heap) {
  return FUNCTION(MEMORY_USAGE, jobject, jboolean)(env, is_heap);
}
POOL(jobject, getMemoryManagers0) { return FUNCTION(MEMORY_MANAGERS, jobject, jobject)(env, self); }
POOL(jobject, getUsage0) { return FUNCTION(POOL_USAGE, jobject, jobject)(env, self); }
POOL(jobject, getPeakUsage0) { return FUNCTION(PEAK_POOL_USAGE, jobject, jobject)(env, self); }

POOL(void, setPoolCollectionSensor, jobject sensor) {
  FUNCTION(SET_POOL_SENSOR, void, jobject, jint, jobject)(env, self, COLLECTED_HIGH, sensor);
}

POOL(void, setCollectionThreshold0, jlong old, jlong bytes) {
  FUNCTION(SET_POOL_THRESHOLD, jlong, jobject, jint, jlong)(env, self, COLLECTED_HIGH, bytes);
}

/* ---- Collectors, each of which has one attribute of its own, a long ---- */

#define INTERNAL(result, name, ...) \
  NATIVE(result, com_sun_management_internal_##name, ##__VA_ARGS__)

INTERNAL(void, GarbageCollectorExtImpl_setNotificationEnabled, jobject collector, jboolean is_on) {
  FUNCTION(SET_COLLECTOR_NOTIFICATION, void, jobject, jboolean)(env, collector, is_on);
}

LONG_ATTRIBUTE(jint, com_sun_management_internal_GcInfoBuilder_getNumGcExtAttributes,
               COLLECTOR_ATTRIBUTE_COUNT)

INTERNAL(void, GcInfoBuilder_fillGcAttributeInfo, jobject collector, jint count, jobjectArray names,
         jcharArray types, jobjectArray descriptions) {
  struct {
    const char *name;
    char type;
    const char *description;
  } attribute;
  FUNCTION(COLLECTOR_ATTRIBUTES, jint, jobject, void *, jint)(env, collector, &attribute, 1);
  (*env)->SetObjectArrayElement(env, names, 0, (*env)->NewStringUTF(env, attribute.name));
  (*env)->SetCharArrayRegion(env, types, 0, 1, &(jchar){(jchar)attribute.type});
  (*env)->SetObjectArrayElement(env, descriptions, 0,
                                (*env)->NewStringUTF(env, attribute.description));
}

INTERNAL(jobject, GcInfoBuilder_getLastGcInfo0, jobject collector, jint count, jobjectArray values,
         jcharArray types, jobjectArray before, jobjectArray after) {
  jvalue value;
  struct {
    jlong index, start_ms, end_ms;
    jobjectArray before, after;
    jint capacity;
    jvalue *values;
    jint count;
  } last = {.before = before, .after = after, .capacity = 1, .values = &value};
  FUNCTION(LAST_COLLECTION, void, jobject, void *)(env, collector, &last);
  if (last.index == 0) return NULL;
  (*env)->SetObjectArrayElement(env, values, 0, new_object(env, "java/lang/Long", "(J)V", value.j));
  return new_object(env, "com/sun/management/GcInfo",
                    "(Lcom/sun/management/internal/GcInfoBuilder;JJJ"
                    "[Ljava/lang/management/MemoryUsage;[Ljava/lang/management/MemoryUsage;"
                    "[Ljava/lang/Object;)V",
                    self, last.index, last.start_ms, last.end_ms, before, after, values);
}

/* ---- Options, which are reported with no origin ---- */

enum { FLAG_SWITCH = 1 };

typedef struct Flag {
  jstring name;
  jvalue value;
  int type, origin;
  unsigned is_writable : 1;
  unsigned is_external : 1;
  void *reserved[2];
} Flag;

EMPTY(com_sun_management_internal_Flag_initialize)
LONG_ATTRIBUTE(jint, com_sun_management_internal_Flag_getInternalFlagCount, FLAG_COUNT)

static jobject new_flag(JNIEnv *env, const Flag *flag) {
  jobject value = flag->type == FLAG_SWITCH
                      ? new_object(env, "java/lang/Boolean", "(Z)V", flag->value.z)
                      : new_object(env, "java/lang/Long", "(J)V", flag->value.j);
  return new_object(env, "com/sun/management/internal/Flag",
                    "(Ljava/lang/String;Ljava/lang/Object;ZZLcom/sun/management/VMOption$Origin;)V",
                    flag->name, value, flag->is_writable, flag->is_external, NULL);
}

INTERNAL(jint, Flag_getFlags, jobjectArray names, jobjectArray out, jint capacity) {
  Flag flags[capacity];
  jint count = FUNCTION(FLAGS, jint, jobjectArray, Flag *, jint)(env, names, flags, capacity);
  for (jint i = 0; i < count; i++)
    (*env)->SetObjectArrayElement(env, out, i, new_flag(env, &flags[i]));
  return count;
}
