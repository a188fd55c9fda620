/* The VM's side of java.lang.management: the table of functions that the JDK's libmanagement asks
 * for, and those of them that give single numbers and switches, such as the uptime. */
#include "jdk/management/management.h"

#include "base/log/configuration.h"
#include "base/os/uptime.h"
#include "jdk/boot/boot.h"
#include "jdk/options/hotspot_flags.h"
#include "jit/policy/compile_queue.h"
#include "runtime/classes/load/lifetime.h"
#include "runtime/classes/load/listing.h"
#include "runtime/exception.h"
#include "runtime/threads/java_thread.h"
#include "runtime/threads/park.h"
#include "runtime/threads/thread_list.h"

#include <unistd.h>

/* The JDK declares these as bit fields too, so they fall as its own do in either byte order. */
typedef struct OptionalSupport {
  unsigned low_memory_detection : 1;
  unsigned compile_time : 1;
  unsigned contention : 1;
  unsigned own_cpu_time : 1;
  unsigned other_cpu_time : 1;
  unsigned monitor_usage : 1;
  unsigned synchronizer_usage : 1;
  unsigned allocated_memory : 1;
  unsigned diagnostic_commands : 1;
} OptionalSupport;

/* Both are always measured, at no cost; Java hides the figures while these are off. */
static bool measures_cpu_time = true, measures_allocation = true;

static jint version(UNUSED JNIEnv *env) {
  return jdk_is(JDK_17) ? INTERFACE_VERSION_3 : INTERFACE_VERSION_4;
}

static jint optional_support(UNUSED JNIEnv *env, OptionalSupport *out) {
  *out = (OptionalSupport){.low_memory_detection = 1,
                           .compile_time = 1,
                           .contention = 1,
                           .own_cpu_time = 1,
                           .other_cpu_time = 1,
                           .monitor_usage = 1,
                           .synchronizer_usage = 1,
                           .allocated_memory = 1,
                           .diagnostic_commands = 1};
  return 0;
}

static jlong long_attribute(JNIEnv *env, jobject subject, AttributeId id) {
  ENTER_VM(thread, env);
  switch (id) {
  case CLASSES_LOADED: return (jlong)listing_class_count();
  case CLASSES_UNLOADED: return (jlong)loader_class_counts().unloaded;
  case THREADS_STARTED: return (jlong)java_thread_counts().started;
  case THREADS_LIVE: return java_thread_counts().live;
  case THREADS_PEAK: return java_thread_counts().peak;
  case THREADS_DAEMON: return java_thread_counts().daemons;
  case START_TIME_MS: return boot_end_ms;
  case UPTIME_MS: return uptime_ns() / NS_PER_MS;
  case COMPILATION_MS: return compile_queue_busy_ns() / NS_PER_MS;
  case COLLECTION_MS: return management_collection_ms(from_jni(subject));
  case COLLECTION_COUNT: return management_collection_count(from_jni(subject));
  case COLLECTOR_ATTRIBUTE_COUNT: return 1;
  case FLAG_COUNT: return hotspot_reported_flag_count;
  case PROCESS_ID: return getpid();
  case PHYSICAL_BYTES: return (jlong)os_memory_bytes();
  default: return -1;
  }
}

static jboolean boolean_attribute(UNUSED JNIEnv *env, AttributeId id) {
  switch (id) {
  case VERBOSE_GC: return log_is_verbose(LOG_GC);
  case VERBOSE_CLASS: return log_is_verbose(LOG_CLASS_LOAD);
  case MEASURES_CONTENTION: return thread_times_waits;
  case MEASURES_CPU_TIME: return measures_cpu_time;
  case MEASURES_ALLOCATION: return measures_allocation;
  default: return false;
  }
}

static jboolean set_boolean_attribute(JNIEnv *env, AttributeId id, jboolean is_on) {
  jboolean before = boolean_attribute(env, id);
  if (id == VERBOSE_GC) log_set_verbose(LOG_GC, is_on);
  if (id == VERBOSE_CLASS) log_set_verbose_classes(is_on);
  if (id == MEASURES_CONTENTION) thread_times_waits = is_on;
  if (id == MEASURES_CPU_TIME) measures_cpu_time = is_on;
  if (id == MEASURES_ALLOCATION) measures_allocation = is_on;
  return before;
}

/* Java asks for this of all threads at once, as it switches the measuring on. */
static void reset_wait_times(UNUSED void *context) {
  for (Thread *thread = NULL; (thread = thread_next(thread));)
    thread->blocked_ns = thread->waited_ns = 0;
}

static jboolean reset_statistic(JNIEnv *env, jvalue subject, AttributeId id) {
  ENTER_VM(thread, env);
  switch (id) {
  case RESET_PEAK_THREADS: java_thread_reset_peak(); return true;
  case RESET_CONTENTION_TIME: thread_stop_world(thread, reset_wait_times, NULL); return true;
  case RESET_PEAK_POOL_USAGE: management_reset_pool_peak(from_jni(subject.l)); return true;
  default: return false;
  }
}

static jlong other_function(JNIEnv *env) {
  ENTER_VM(thread, env);
  throw_format(thread, KNOWN_UnsupportedOperationException,
               "Tally does not support HotSpot's internal beans");
  return 0;
}

static const void *table[SLOT_COUNT] = {
    [SLOT_VERSION] = version,
    [SLOT_OPTIONAL_SUPPORT] = optional_support,
    [SLOT_LONG_ATTRIBUTE] = long_attribute,
    [SLOT_BOOLEAN_ATTRIBUTE] = boolean_attribute,
    [SLOT_SET_BOOLEAN_ATTRIBUTE] = set_boolean_attribute,
    [SLOT_RESET_STATISTIC] = reset_statistic,
};

/* Version 4 has one function at an earlier slot, and so all that follow at the next. */
static void change_to_version_4(void) {
  const void **inserted = &table[SLOT_ONE_THREAD_ALLOCATED];
  const void *function = table[SLOT_TOTAL_ALLOCATED];
  memmove(inserted + 1, inserted, (SLOT_COUNT - 1 - SLOT_ONE_THREAD_ALLOCATED) * sizeof *table);
  *inserted = function;
}

static void complete_table(void) {
  management_add_memory(table);
  management_add_threads(table);
  management_add_flags(table);
  management_add_commands(table);
  for (size_t i = 0; i < COUNT_OF(table); i++)
    if (!table[i]) table[i] = other_function;
  if (jdk_is(SINCE_21)) change_to_version_4();
}

EXPORT const void *JVM_GetManagement(jint wanted_version) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, complete_table);
  return wanted_version == version(NULL) ? table : NULL;
}
