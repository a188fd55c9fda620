/* The natives of jdk.jfr.internal.JVM. Many are instance methods until JDK 21, and static after.
 * JNI passes both kinds the same arguments, so these are JNI functions, which `registerNatives`
 * binds. Only the three that each event calls are direct natives. */
#include "base/log/log.h"
#include "base/os/cgroup.h"
#include "jdk/entry.h"
#include "jdk/options/arguments.h"
#include "jdk/recorder/adaptation.h"
#include "jdk/recorder/buffers.h"
#include "jdk/recorder/chunk.h"
#include "jdk/recorder/event_classes.h"
#include "jdk/recorder/logging.h"
#include "jdk/recorder/periodic.h"
#include "jdk/recorder/runtime_events.h"
#include "jdk/recorder/sampler.h"
#include "jdk/recorder/stack_filters.h"
#include "jdk/reflect/reflect.h"
#include "runtime/classes/load/built_in.h"
#include "runtime/objects/named_calls.h"
#include "runtime/objects/objects.h"
#include "runtime/objects/strings.h"
#include "runtime/recording.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/sysinfo.h>
#include <unistd.h>

/* The first two parameters of each function: the second is the class, or its one instance. */
#define JNI_CALL UNUSED JNIEnv *env, UNUSED jobject jvm

static char *text_or_null(jstring string) {
  return string ? string_to_text(from_jni(string)) : NULL;
}

/* ---- The recorder and its recordings ---- */

static jboolean create(JNI_CALL, jboolean simulates_failure) {
  ENTER_VM(thread, env);
  if (recorder_exists) return true;
  if (vm_arguments.lacks_recorder)
    return fail_with(thread, KNOWN_IllegalStateException,
                     "-XX:-FlightRecorder has switched the recorder off");
  if (simulates_failure || !sampler_start())
    return fail_with(thread, KNOWN_IllegalStateException, "Unable to start Jfr");
  runtime_events_init();
  recorder_exists = true;
  return true;
}

static void begin_recording(JNI_CALL) {
  ENTER_VM(thread, env);
  chunk_begin_recording(thread);
  runtime_events_follow_recording();
  sampler_wake();
}

static void end_recording(JNI_CALL) {
  ENTER_VM(thread, env);
  chunk_end_recording(thread);
  runtime_events_follow_recording();
}

static jboolean is_available(JNI_CALL) { return !vm_arguments.lacks_recorder; }
static jboolean is_recording(JNI_CALL) { return recording_is_on; }

static void store_metadata(JNI_CALL, jbyteArray description) {
  static bool has_schema; /* The JDK holds a lock of its own. */
  ENTER_VM(thread, env);
  size_t size_bytes = (size_t)array_length(from_jni(description));
  uint8_t *copy =
      memcpy(checked_realloc(NULL, size_bytes), ELEMENTS(char, from_jni(description)), size_bytes);
  if (!has_schema) {
    schema_load(copy);
    vm_events_find_types();
    has_schema = true;
  }
  chunk_set_metadata(thread, copy, size_bytes);
}

static void set_output(JNI_CALL, jstring path) {
  ENTER_VM(thread, env);
  chunk_set_output(thread, text_or_null(path));
}

static void flush_chunk(JNI_CALL) {
  ENTER_VM(thread, env);
  chunk_flush(thread);
}

static jboolean should_rotate(JNI_CALL) { return chunk_is_full(); }
static jlong chunk_start(JNI_CALL) { return chunk_start_wall_ns(); }

/* The JDK has just made this folder for the chunks. */
static void set_repository(JNI_CALL, jstring folder) {
  ENTER_VM(thread, env);
  char *path = text_or_null(folder);
  if (path) chmod(path, 0700);
  free(path);
}

static void give_up(JNI_CALL, jstring message) {
  ENTER_VM(thread, env);
  fatal("the flight recorder cannot go on: %s", text_or_null(message) ?: "it gives no reason");
}

/* ---- Settings ---- */

static void set_chunk_size(JNI_CALL, jlong size_bytes) { chunk_max_file_bytes = size_bytes; }
static void set_memory_size(JNI_CALL, jlong size_bytes) { chunk_max_memory_bytes = size_bytes; }

static void set_stack_depth(JNI_CALL, jint depth) {
  enum { MAX_DEPTH = 2048 };
  constants_stack_depth = (uint32_t)MIN(MAX(depth, 1), MAX_DEPTH);
}

static void set_enabled(JNI_CALL, jlong type, jboolean is_on) {
  vm_events_settings_of(type)->is_enabled = is_on;
  sampler_wake();
}

static void set_stack_trace(JNI_CALL, jlong type, jboolean is_on) {
  vm_events_settings_of(type)->has_stack_trace = is_on;
}

static jboolean set_threshold(JNI_CALL, jlong type, jlong ticks) {
  vm_events_settings_of(type)->threshold_ns = ticks;
  return true;
}

static int64_t limited_ns(jlong period_ms) { return MIN(MAX(period_ms, 0), INT32_MAX) * NS_PER_MS; }

static void set_sampling_period(JNI_CALL, jlong type, jlong period_ms) {
  vm_events_settings_of(type)->period_ns = limited_ns(period_ms);
  vm_events_settings_of(type)->is_enabled = period_ms > 0;
  sampler_wake();
}

/* A negative count is no limit. */
static jboolean set_throttle(JNI_CALL, jlong type, jlong count, jlong period_ms) {
  vm_events_settings_of(type)->period_ns = count < 0 ? 0
                                           : count   ? limited_ns(period_ms) / count
                                                     : limited_ns(INT32_MAX);
  return true;
}

/* Where the stock JVM leaves a recording when it crashes. Tally only remembers it. */
static Handle dump_path;

static void set_dump_path(JNI_CALL, jstring path) {
  ENTER_VM(thread, env);
  STORE_RELEASE(&dump_path, handle_new_global(from_jni(path)));
}

static jstring get_dump_path(JNI_CALL) {
  ENTER_VM(thread, env);
  return to_jni(thread, handle_get(LOAD_ACQUIRE(&dump_path)) ?: string_from_text(thread, ""));
}

static void warn_of(const char *feature) {
  log_text(LOG_JFR, LEVEL_WARNING, name_format("Tally does not record %s", feature).text);
}

static void set_cpu_rate(JNI_CALL, jdouble rate) {
  if (rate > 0) warn_of("jdk.CPUTimeSample; jdk.ExecutionSample serves instead");
}

static void set_cpu_period(JNI_CALL, jlong period_ns) { set_cpu_rate(env, jvm, (double)period_ns); }

static jlongArray no_traced_methods(JNI_CALL) { return NULL; }

static jlongArray set_method_filters(JNI_CALL) {
  warn_of("jdk.MethodTrace or jdk.MethodTiming");
  return NULL;
}

static void emit_old_objects(JNI_CALL, jlong cutoff_ticks) {
  if (cutoff_ticks > 0) warn_of("paths to GC roots; a heap dump has them");
}

/* ---- The program's events ---- */

static int64_t read_clock(void) { return chunk_ticks(os_monotonic_ns()); }

static jobject new_writer(JNI_CALL) {
  ENTER_VM(thread, env);
  return to_jni(thread, buffers_new_writer(thread));
}

/* On JDK 17 the result says whether to call this again at the event's end. */
static jboolean flush_writer(JNI_CALL, jobject writer, jint used_bytes, jint wanted_bytes) {
  ENTER_VM(thread, env);
  buffers_make_room(from_jni(writer), (size_t)used_bytes, (uint32_t)wanted_bytes);
  chunk_relieve(thread);
  return false;
}

static jlong filtered_stack_trace(JNI_CALL, jint skip_count, jlong filter) {
  ENTER_VM(thread, env);
  return recording_is_on ? stack_filters_trace(thread, skip_count, filter) : 0;
}

static jlong stack_trace(JNI_CALL, jint skip_count) {
  return filtered_stack_trace(env, jvm, skip_count, NO_STACK_FILTER);
}

static jlong add_stack_filter(JNI_CALL, jobjectArray classes, jobjectArray methods) {
  ENTER_VM(thread, env);
  return stack_filters_add(from_jni(classes), from_jni(methods));
}

static void remove_stack_filter(JNI_CALL, jlong id) {
  ENTER_VM(thread, env);
  stack_filters_remove(id);
}

static jlong class_id(JNI_CALL, jclass class) {
  ENTER_VM(thread, env);
  mutex_lock(&recorder_lock);
  int64_t id = constants_class(class_from_jni(class));
  mutex_unlock(&recorder_lock);
  return id;
}

static jlong thread_id(JNI_CALL, jobject java_thread) {
  ENTER_VM(thread, env);
  mutex_lock(&recorder_lock);
  int64_t id = constants_thread(from_jni(java_thread));
  mutex_unlock(&recorder_lock);
  return id;
}

static jboolean add_string(JNI_CALL, jlong id, jstring string) {
  ENTER_VM(thread, env);
  mutex_lock(&recorder_lock);
  constants_add_string(id, from_jni(string));
  mutex_unlock(&recorder_lock);
  return true;
}

static jboolean emit_periodic(JNI_CALL, jlong type, jlong ticks) {
  ENTER_VM(thread, env);
  periodic_emit(vm_event_of(type), uptime_start_ns + ticks);
  return true;
}

static void exclude_thread(JNI_CALL, jobject java_thread) {
  ENTER_VM(thread, env);
  buffers_exclude(from_jni(java_thread), true);
}

static void include_thread(JNI_CALL, jobject java_thread) {
  ENTER_VM(thread, env);
  buffers_exclude(from_jni(java_thread), false);
}

static jboolean is_thread_excluded(JNI_CALL, jobject java_thread) {
  ENTER_VM(thread, env);
  mutex_lock(&recorder_lock);
  bool is_excluded = buffers_is_excluded(from_jni(java_thread));
  mutex_unlock(&recorder_lock);
  return is_excluded;
}

/* ---- Event classes ---- */

static jlong type_id_of_class(JNI_CALL, jclass class) {
  ENTER_VM(thread, env);
  return event_classes_type_id(class_from_jni(class));
}

static jlong type_id_of_name(JNI_CALL, jstring name) {
  ENTER_VM(thread, env);
  char *text = text_or_null(name);
  int64_t id = schema_basic_id(text ?: "");
  free(text);
  return id;
}

static jobject list_event_classes(JNI_CALL) {
  ENTER_VM(thread, env);
  return to_jni(thread, event_classes_list(thread));
}

static jlong unloaded_count(JNI_CALL) {
  ENTER_VM(thread, env);
  return event_classes_unloaded_count();
}

static jobject get_configuration(JNI_CALL, jclass class) {
  ENTER_VM(thread, env);
  const Ref *slot = event_classes_configuration(thread, class_from_jni(class));
  return slot ? to_jni(thread, ref_load(slot)) : NULL;
}

static jboolean set_configuration(JNI_CALL, jclass class, jobject configuration) {
  ENTER_VM(thread, env);
  Ref *slot = event_classes_configuration(thread, class_from_jni(class));
  if (slot) ref_store(slot, from_jni(configuration));
  return slot != NULL;
}

static void retransform(JNI_CALL, jobjectArray classes) {
  ENTER_VM(thread, env);
  event_classes_instrument(thread, from_jni(classes));
}

/* ---- Logs, and facts ---- */

static void subscribe_log(JNI_CALL, jobject tag, jint id) {
  ENTER_VM(thread, env);
  logging_subscribe(from_jni(tag), id);
}

static void print_log(JNI_CALL, jint id, jint level, jstring message) {
  ENTER_VM(thread, env);
  logging_print(id, level, from_jni(message));
}

static void print_event(JNI_CALL, jint level, jobjectArray lines, jboolean is_system) {
  ENTER_VM(thread, env);
  logging_print_event(level, from_jni(lines), is_system);
}

static void print_uncaught(JNI_CALL, UNUSED jobject java_thread, jthrowable exception) {
  ENTER_VM(thread, env);
  log_text(LOG_JFR_SYSTEM, LEVEL_ERROR, "The recorder's shutdown hook has failed");
  known_call(thread, KNOWN_Throwable_printStackTrace, from_jni(exception));
}

static jstring process_id(JNI_CALL) {
  ENTER_VM(thread, env);
  return to_jni(thread, string_from_text(thread, name_format("%d", getpid()).text));
}

static jlong host_memory(JNI_CALL) {
  struct sysinfo host;
  return sysinfo(&host) == 0 ? (jlong)host.totalram * host.mem_unit : -1;
}

static jlong host_swap(JNI_CALL) {
  struct sysinfo host;
  return sysinfo(&host) == 0 ? (jlong)host.totalswap * host.mem_unit : -1;
}

static jboolean is_in_container(JNI_CALL) {
  return cgroup_memory_limit("") < (uint64_t)host_memory(env, jvm) ||
         cgroup_cpu_limit("") != CGROUP_UNLIMITED;
}

static jlong ticks_per_second(JNI_CALL) { return NS_PER_SECOND; }
static jdouble ticks_per_ns(JNI_CALL) { return 1; }
static jlong wall_ns(JNI_CALL) { return os_wall_ns(); }
static jboolean answer_yes(JNI_CALL) { return true; }
static jboolean answer_no(JNI_CALL) { return false; }

/* ---- Binding ---- */

/*  name, what its descriptor starts with, function */
#define NATIVES(X)                                                        \
  X("createJFR", "", create)                                              \
  X("destroyJFR", "", answer_yes) /* only ever as the process ends */     \
  X("isAvailable", "", is_available)                                      \
  X("isProduct", "", answer_yes)                                          \
  X("beginRecording", "", begin_recording)                                \
  X("endRecording", "", end_recording)                                    \
  X("isRecording", "", is_recording)                                      \
  X("storeMetadataDescriptor", "", store_metadata)                        \
  X("setOutput", "", set_output)                                          \
  X("flush", "()", flush_chunk)                                           \
  X("markChunkFinal", "", chunk_mark_final)                               \
  X("shouldRotateDisk", "", should_rotate)                                \
  X("getChunkStartNanos", "", chunk_start)                                \
  X("setRepositoryLocation", "", set_repository)                          \
  X("abort", "", give_up)                                                 \
  X("setFileNotification", "", set_chunk_size)                            \
  X("setMemorySize", "", set_memory_size)                                 \
  X("setStackDepth", "", set_stack_depth)                                 \
  X("setEnabled", "", set_enabled)                                        \
  X("setStackTraceEnabled", "", set_stack_trace)                          \
  X("setThreshold", "", set_threshold)                                    \
  X("setMethodSamplingPeriod", "", set_sampling_period)                   \
  X("setThrottle", "", set_throttle)                                      \
  X("setDumpPath", "", set_dump_path)                                     \
  X("getDumpPath", "", get_dump_path)                                     \
  X("setCPURate", "", set_cpu_rate)                                       \
  X("setCPUPeriod", "", set_cpu_period)                                   \
  X("setMethodTraceFilters", "", set_method_filters)                      \
  X("drainStaleMethodTracerIds", "", no_traced_methods)                   \
  X("emitOldObjectSamples", "", emit_old_objects)                         \
  X("newEventWriter", "", new_writer)                                     \
  X("flush", "(L", flush_writer)                                          \
  X("getStackTraceId", "(I)", stack_trace)                                \
  X("getStackTraceId", "(IJ)", filtered_stack_trace)                      \
  X("registerStackFilter", "", add_stack_filter)                          \
  X("unregisterStackFilter", "", remove_stack_filter)                     \
  X("getClassId", "", class_id)                                           \
  X("getThreadId", "", thread_id)                                         \
  X("addStringConstant", "", add_string)                                  \
  X("emitEvent", "", emit_periodic)                                       \
  X("exclude", "", exclude_thread)                                        \
  X("include", "", include_thread)                                        \
  X("isExcluded", "(Ljava/lang/Thread;", is_thread_excluded)              \
  X("isExcluded", "(Ljava/lang/Class;", answer_no)                        \
  X("isInstrumented", "", answer_no) /* as it was loaded, that is */      \
  X("getAllowedToDoEventRetransforms", "", answer_yes)                    \
  X("retransformClasses", "", retransform)                                \
  X("getTypeId", "(Ljava/lang/Class;", type_id_of_class)                  \
  X("getTypeId", "(Ljava/lang/String;", type_id_of_name)                  \
  X("getAllEventClasses", "", list_event_classes)                         \
  X("getUnloadedEventClassCount", "", unloaded_count)                     \
  X("getHandler", "", get_configuration)                                  \
  X("getConfiguration", "", get_configuration)                            \
  X("setHandler", "", set_configuration)                                  \
  X("setConfiguration", "", set_configuration)                            \
  X("subscribeLogLevel", "", subscribe_log)                               \
  X("log", "", print_log)                                                 \
  X("logEvent", "", print_event)                                          \
  X("uncaughtException", "", print_uncaught)                              \
  X("getPid", "", process_id)                                             \
  X("hostTotalMemory", "", host_memory)                                   \
  X("hostTotalSwapMemory", "", host_swap)                                 \
  X("isContainerized", "", is_in_container)                               \
  X("getTicksFrequency", "", ticks_per_second)                            \
  X("getTimeConversionFactor", "", ticks_per_ns)                          \
  X("nanosNow", "", wall_ns)                                              \
  /* These tune HotSpot's buffers, or events that Tally does not emit. */ \
  X("setGlobalBufferCount", "", native_do_nothing)                        \
  X("setGlobalBufferSize", "", native_do_nothing)                         \
  X("setThreadBufferSize", "", native_do_nothing)                         \
  X("setSampleThreads", "", native_do_nothing)                            \
  X("setCompressedIntegers", "", native_do_nothing)                       \
  X("setForceInstrumentation", "", native_do_nothing)                     \
  X("setMiscellaneous", "", native_do_nothing)                            \
  X("emitDataLoss", "", native_do_nothing)                                \
  X("setCutoff", "", answer_yes)

static void bind(const Class *class, const char *name, const char *descriptor,
                 const void *function) {
  for (Method *method = class->methods; method < class->methods + class->method_count; method++)
    if (strcmp(method->name->text, name) == 0 && starts_with(method->descriptor->text, descriptor))
      native_bind(method, function);
}

#define JVM_CLASS "jdk/jfr/internal/JVM"

static void register_natives(Thread *thread) {
  const Class *class = named_class(thread, JVM_CLASS);
  vm_events_init();
#define X(name, descriptor, function) bind(class, name, descriptor, function);
  NATIVES(X)
#undef X
}

/* ---- The files of recordings ---- */

/* The name that the kernel knows a Path by, or NULL if it is of another file system. */
static char *system_path(Thread *thread, Object *path) {
  if (!path || object_class(path)->name != SYMBOL("sun/nio/fs/UnixPath")) return NULL;
  const Object *bytes = named_call(thread, path, "getByteArrayForSysCalls", "()[B").object;
  return bytes ? checked_format("%.*s", array_length(bytes), ELEMENTS(char, bytes)) : NULL;
}

/* Stands in for Files.newBufferedWriter: see adaptation.c. A new file is private from the start, so
 * that nobody can have it open already, unless a security manager has to be asked first. */
static Object *new_private_writer(Thread *thread, Object *path, Object *options) {
  char *name = system_path(thread, path);
  int file = name && !has_security_manager()
                 ? open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)
                 : -1;
  if (file >= 0) close(file);
  Object *writer = named_call_static(thread, "java/nio/file/Files", NEW_WRITER_NAME,
                                     NEW_WRITER_DESCRIPTOR, path, options)
                       .object;
  struct stat status;
  if (writer && name && stat(name, &status) == 0 && S_ISREG(status.st_mode))
    chmod(name, status.st_mode & S_IRWXU);
  free(name);
  return writer;
}

DIRECT_NATIVES({JVM_CLASS, "registerNatives", NULL, register_natives},
               {JVM_CLASS, "counterTime", NULL, read_clock},
               {JVM_CLASS, "getEventWriter", NULL, buffers_writer},
               {JVM_CLASS, "commit", NULL, buffers_commit},
               {"jdk/jfr/internal/WriteableUserPath", NEW_WRITER_NAME, NULL, new_private_writer},
               {"jdk/jfr/internal/WriteablePath", NEW_WRITER_NAME, NULL, new_private_writer});
