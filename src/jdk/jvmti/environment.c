/* JVMTI's environments and its table of functions, and the functions that concern JVMTI itself. */
#include "jdk/jvmti/environment.h"

#include "jdk/jvmti/events.h"

/* The table has this many places in every JDK. */
enum { FUNCTION_COUNT = sizeof(JvmtiTable) / sizeof(void *) };

extern void (*const __start_tally_jvmti[])(JvmtiPart *), (*const __stop_tally_jvmti[])(JvmtiPart *);

Mutex environment_lock = MUTEX(AGENTS);
_Atomic jvmtiPhase jvmti_phase = JVMTI_PHASE_PRIMORDIAL;

static Environment *oldest;
static JvmtiTable *table;
static JvmtiPart *parts;

/* ---- The table ---- */

static size_t part_count(void) { return (size_t)(__stop_tally_jvmti - __start_tally_jvmti); }

const JvmtiPart *jvmti_next_part(const JvmtiPart *previous) {
  const JvmtiPart *part = previous ? previous + 1 : parts;
  return part < parts + part_count() ? part : NULL;
}

static jvmtiError JNICALL not_available(void) { return JVMTI_ERROR_NOT_AVAILABLE; }

static void assemble_table(void) {
  table = checked_calloc(1, sizeof *table);
  for (int number = 1; number <= FUNCTION_COUNT; number++)
    LATER_JVMTI_FUNCTION(table, number) = not_available;
  parts = checked_calloc(part_count(), sizeof *parts);
  for (size_t i = 0; i < part_count(); i++) {
    parts[i].table = table;
    __start_tally_jvmti[i](&parts[i]);
  }
}

/* ---- Environments ---- */

Environment *environment_next(const Environment *previous) {
  Environment *environment = LOAD_ACQUIRE(previous ? &previous->next : &oldest);
  while (environment && LOAD_RELAXED(&environment->is_disposed))
    environment = LOAD_ACQUIRE(&environment->next);
  return environment;
}

/* Since JVMTI 9, the major version is the number of a JDK. */
static bool is_supported(jint version) {
  int major = (version & JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR;
  int minor = (version & JVMTI_VERSION_MASK_MINOR) >> JVMTI_VERSION_SHIFT_MINOR;
  if (major == 1) return minor <= 2;
  if (major == 9 || major == 11) return minor == 0;
  return major >= 13 && major <= jdk_feature;
}

jint environment_new(jint version, void **env) {
  if (!is_supported(version)) return JNI_EVERSION;
  if (!jvmti_is_in(IN_ONLOAD) && !(jvmti_is_in(IN_LIVE) && current_thread)) return JNI_EDETACHED;
  Environment *environment = checked_calloc(1, sizeof *environment);
  mutex_lock(&environment_lock);
  if (!table) assemble_table();
  *environment = (Environment){.functions = table, .version = version};
  Environment **link = &oldest;
  while (*link) link = &(*link)->next;
  STORE_RELEASE(link, environment);
  mutex_unlock(&environment_lock);
  if (jvmti_is_in(IN_LIVE)) STORE_RELAXED(&agents_watch_classes, true);
  *env = environment;
  return JNI_OK;
}

/* ---- Entering ---- */

jvmtiError jvmti_check(jvmtiEnv *env, Phases phases) {
  RETURN_UNLESS(jvmti_is_in(phases), WRONG_PHASE);
  RETURN_UNLESS(env && !LOAD_RELAXED(&environment_of(env)->is_disposed), INVALID_ENVIRONMENT);
  return JVMTI_ERROR_NONE;
}

JvmtiEntry jvmti_entry_begin(char *base) {
  Thread *thread = current_thread;
  JvmtiEntry entry = {.thread = thread};
  if (!thread) return entry;
  entry.was_running = thread->state == THREAD_RUNNING;
  if (!entry.was_running) entry.older_base = thread_enter_vm(thread, base);
  entry.exception = exception_take(thread);
  return entry;
}

void jvmti_entry_end(JvmtiEntry *entry) {
  if (!entry->thread) return;
  entry->thread->exception = entry->exception;
  if (!entry->was_running) thread_leave_vm(entry->thread, entry->older_base);
}

jvmtiError jvmti_class(jclass handle, Class **class) {
  const Object *mirror = from_jni(handle);
  RETURN_UNLESS(known_is_instance(mirror, KNOWN_Class), INVALID_CLASS);
  *class = mirror_class(mirror);
  return JVMTI_ERROR_NONE;
}

jvmtiError jvmti_thread(Thread *thread, jthread handle, Object **java_thread) {
  *java_thread = handle ? from_jni(handle) : event_thread(thread);
  RETURN_UNLESS(known_is_instance(*java_thread, KNOWN_Thread), INVALID_THREAD);
  return JVMTI_ERROR_NONE;
}

/* ---- Functions ---- */

static jvmtiError JNICALL DisposeEnvironment(jvmtiEnv *env) {
  ENTER_JVMTI_FROM_ANY_THREAD(thread, env, IN_ANY_PHASE);
  Environment *environment = environment_of(env);
  STORE_RELAXED(&environment->is_disposed, true);
  events_recompute(thread);
  for (const JvmtiPart *part = NULL; (part = jvmti_next_part(part));)
    if (part->disposed) part->disposed(thread, environment);
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL Allocate(jvmtiEnv *env, jlong size_bytes, unsigned char **memory) {
  RETURN_IF_ERROR(jvmti_check(env, IN_ANY_PHASE));
  RETURN_UNLESS(memory, NULL_POINTER);
  RETURN_UNLESS(size_bytes >= 0, ILLEGAL_ARGUMENT);
  *memory = size_bytes ? malloc((size_t)size_bytes) : NULL;
  RETURN_UNLESS(*memory || !size_bytes, OUT_OF_MEMORY);
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL Deallocate(jvmtiEnv *env, unsigned char *memory) {
  RETURN_IF_ERROR(jvmti_check(env, IN_ANY_PHASE));
  free(memory);
  return JVMTI_ERROR_NONE;
}

/* An agent that has not asked for the early VMStart does not see the start phase begin early. */
static jvmtiError JNICALL GetPhase(jvmtiEnv *env, jvmtiPhase *phase) {
  RETURN_IF_ERROR(jvmti_check(env, IN_ANY_PHASE));
  RETURN_UNLESS(phase, NULL_POINTER);
  *phase = events_phase_of(environment_of(env));
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL GetVersionNumber(jvmtiEnv *env, jint *version) {
  RETURN_IF_ERROR(jvmti_check(env, IN_ANY_PHASE));
  RETURN_UNLESS(version, NULL_POINTER);
  *version = JVMTI_VERSION_INTERFACE_JVMTI | jdk_feature << JVMTI_VERSION_SHIFT_MAJOR;
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL SetEnvironmentLocalStorage(jvmtiEnv *env, const void *data) {
  RETURN_IF_ERROR(jvmti_check(env, IN_ANY_PHASE));
  STORE_RELEASE(&environment_of(env)->storage, data);
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL GetEnvironmentLocalStorage(jvmtiEnv *env, void **data) {
  RETURN_IF_ERROR(jvmti_check(env, IN_ANY_PHASE));
  RETURN_UNLESS(data, NULL_POINTER);
  *data = (void *)LOAD_ACQUIRE(&environment_of(env)->storage);
  return JVMTI_ERROR_NONE;
}

static jvmtiError JNICALL GetJLocationFormat(jvmtiEnv *env, jvmtiJlocationFormat *format) {
  RETURN_IF_ERROR(jvmti_check(env, IN_ANY_PHASE));
  RETURN_UNLESS(format, NULL_POINTER);
  *format = JVMTI_JLOCATION_JVMBCI;
  return JVMTI_ERROR_NONE;
}

// clang-format off
#define ERRORS(X)                                                                                  \
  X(NONE) X(INVALID_THREAD) X(INVALID_THREAD_GROUP) X(INVALID_PRIORITY) X(THREAD_NOT_SUSPENDED)    \
  X(THREAD_SUSPENDED) X(THREAD_NOT_ALIVE) X(INVALID_OBJECT) X(INVALID_CLASS)                       \
  X(CLASS_NOT_PREPARED) X(INVALID_METHODID) X(INVALID_LOCATION) X(INVALID_FIELDID)                 \
  X(INVALID_MODULE) X(NO_MORE_FRAMES) X(OPAQUE_FRAME) X(TYPE_MISMATCH) X(INVALID_SLOT)             \
  X(DUPLICATE) X(NOT_FOUND) X(INVALID_MONITOR) X(NOT_MONITOR_OWNER) X(INTERRUPT)                   \
  X(INVALID_CLASS_FORMAT) X(CIRCULAR_CLASS_DEFINITION) X(FAILS_VERIFICATION)                       \
  X(UNSUPPORTED_REDEFINITION_METHOD_ADDED) X(UNSUPPORTED_REDEFINITION_SCHEMA_CHANGED)              \
  X(INVALID_TYPESTATE) X(UNSUPPORTED_REDEFINITION_HIERARCHY_CHANGED)                               \
  X(UNSUPPORTED_REDEFINITION_METHOD_DELETED) X(UNSUPPORTED_VERSION) X(NAMES_DONT_MATCH)            \
  X(UNSUPPORTED_REDEFINITION_CLASS_MODIFIERS_CHANGED)                                              \
  X(UNSUPPORTED_REDEFINITION_METHOD_MODIFIERS_CHANGED)                                             \
  X(UNSUPPORTED_REDEFINITION_CLASS_ATTRIBUTE_CHANGED) X(UNSUPPORTED_OPERATION)                     \
  X(UNMODIFIABLE_CLASS) X(UNMODIFIABLE_MODULE) X(NOT_AVAILABLE) X(MUST_POSSESS_CAPABILITY)         \
  X(NULL_POINTER) X(ABSENT_INFORMATION) X(INVALID_EVENT_TYPE) X(ILLEGAL_ARGUMENT) X(NATIVE_METHOD) \
  X(CLASS_LOADER_UNSUPPORTED) X(OUT_OF_MEMORY) X(ACCESS_DENIED) X(WRONG_PHASE) X(INTERNAL)         \
  X(UNATTACHED_THREAD) X(INVALID_ENVIRONMENT)
// clang-format on

static const char *error_name(int error) {
  switch (error) {
#define X(name) \
  case JVMTI_ERROR_##name: return "JVMTI_ERROR_" #name;
    ERRORS(X)
#undef X
  default: return NULL;
  }
}

static jvmtiError JNICALL GetErrorName(jvmtiEnv *env, jvmtiError error, char **name) {
  RETURN_IF_ERROR(jvmti_check(env, IN_ANY_PHASE));
  RETURN_UNLESS(name, NULL_POINTER);
  RETURN_UNLESS(error_name(error), ILLEGAL_ARGUMENT);
  *name = checked_strdup(error_name(error));
  return JVMTI_ERROR_NONE;
}

JVMTI_PART(part) {
  part->table->DisposeEnvironment = DisposeEnvironment;
  part->table->Allocate = Allocate;
  part->table->Deallocate = Deallocate;
  part->table->GetPhase = GetPhase;
  part->table->GetVersionNumber = GetVersionNumber;
  part->table->SetEnvironmentLocalStorage = SetEnvironmentLocalStorage;
  part->table->GetEnvironmentLocalStorage = GetEnvironmentLocalStorage;
  part->table->GetJLocationFormat = GetJLocationFormat;
  part->table->GetErrorName = GetErrorName;
}
