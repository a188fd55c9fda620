/* Adapts a JDK that was saved in a start-up snapshot to this process. System.initPhase1 and
 * initPhase3 simply run again, which renews the properties, the standard streams and the signal
 * handlers. Phase 2, which builds the module graph, is done (STAGE_BOOTED) or yet to come. What
 * remains here is where the JDK keeps a copy of something that belongs to one run. */
#include "jdk/boot/resume.h"

#include "base/options.h"
#include "base/os/os.h"
#include "counters/session.h"
#include "counters/thread/thread_counters.h"
#include "jdk/entry.h"
#include "jdk/options/arguments.h"
#include "runtime/classes/load/loader.h"
#include "runtime/exception.h"
#include "runtime/execution.h"
#include "runtime/objects/known_calls.h"
#include "runtime/objects/strings.h"
#include "runtime/threads/java_thread.h"

#include <fcntl.h>

/* VM.initLevel when the module system is ready. */
enum { MODULES_LEVEL = 2 };

/* The initializers of these classes capture the clock, entropy, the environment or the working
 * folder, and are not renewed here. Booting leaves them alone, unless an option makes it do
 * otherwise. */
static const char *const unrenewed_classes[] = {
    "java/io/File$TempDirectory",
    "java/io/FilePermission",
    "java/lang/ProcessEnvironment",
    "java/security/Security",
    "java/util/Random",
    "java/util/TimeZone",
    "java/util/concurrent/ForkJoinPool",
    "java/util/concurrent/ThreadLocalRandom",
};

const char *resume_obstacle(void) {
  for (size_t i = 0; i < COUNT_OF(unrenewed_classes); i++) {
    const Class *class = loader_find_loaded(loader_boot(), symbol_from_text(unrenewed_classes[i]));
    if (class && class->state > CLASS_LINKED)
      return checked_format("booting initializes %s", class_java_name(class).text);
  }
  return NULL;
}

/* The mirror, which holds the static fields, if the class is initialized. */
static Object *statics_of(KnownClass known) {
  const Class *class = known_class_now(known);
  return class && class_is_initialized(class) ? class->mirror : NULL;
}

static bool initialize_again(Thread *thread, KnownClass known) {
  if (!statics_of(known)) return true;
  execution_call(thread,
                 class_declared_method(known_class_now(known), SYMBOL("<clinit>"), SYMBOL("()V")),
                 NULL);
  return !exception_pending(thread);
}

/* ---- The machine ---- */

/* The salt sets the order in which Set.of and Map.of iterate, and not where their elements lie. */
static void renew_salt(void) {
  uint32_t salt = (uint32_t)((uint64_t)os_monotonic_ns() * 0x9e3779b97f4a7c15 >> 32);
  Object *collections = statics_of(KNOWN_ImmutableCollections);
  if (!collections) return;
  KNOWN_FIELD(int64_t, collections, KNOWN_ImmutableCollections_SALT32L) = salt;
  KNOWN_FIELD(bool, collections, KNOWN_ImmutableCollections_REVERSE) = salt & 1;
}

static void renew_machine_facts(void) {
  KNOWN_FIELD(int32_t, statics_of(KNOWN_ConcurrentHashMap), KNOWN_ConcurrentHashMap_NCPU) =
      session_processor_count();
  if (!options.count) renew_salt(); /* a run that counts must repeat exactly */
  static const KnownField streams[] = {KNOWN_FileDescriptor_in, KNOWN_FileDescriptor_out,
                                       KNOWN_FileDescriptor_err};
  for (int file = 0; file < (int)COUNT_OF(streams); file++) {
    int flags = fcntl(file, F_GETFL);
    Object *descriptor = known_get(statics_of(KNOWN_FileDescriptor), streams[file]);
    KNOWN_FIELD(bool, descriptor, KNOWN_FileDescriptor_append) = flags != -1 && (flags & O_APPEND);
  }
}

/* ---- Native libraries ---- */

/* libjimage served only to map the JDK's image, which the VM does itself. */
static bool is_still_needed(const Object *path) {
  char *text = string_to_text(path);
  bool is_needed = !strstr(text, "/libjimage.so");
  free(text);
  return is_needed;
}

static Object *libraries_by_path(void) {
  Object *owner = known_get(statics_of(KNOWN_BootLoader), KNOWN_BootLoader_NATIVE_LIBS);
  return known_get(owner, KNOWN_NativeLibraries_libraries);
}

/* Sets the handles of the boot loader's libraries to 0, and returns the libraries, if any. */
static Object *drop_library_handles(Thread *thread) {
  if (!statics_of(KNOWN_BootLoader)) return NULL;
  Object *values = known_call(thread, KNOWN_Map_values, libraries_by_path()).object;
  Object *libraries = values ? known_call(thread, KNOWN_Collection_toArray, values).object : NULL;
  for (int32_t i = 0; libraries && i < array_length(libraries); i++)
    KNOWN_FIELD(int64_t, array_get(libraries, i), KNOWN_NativeLibraries$NativeLibraryImpl_handle) =
        0;
  return libraries;
}

static bool reopen_libraries(Thread *thread) {
  Object *libraries = drop_library_handles(thread);
  for (int32_t i = 0; libraries && !exception_pending(thread) && i < array_length(libraries); i++) {
    Object *library = array_get(libraries, i);
    Object *path = known_get(library, KNOWN_NativeLibraries$NativeLibraryImpl_name);
    if (is_still_needed(path)) {
      known_call(thread, KNOWN_NativeLibraries$NativeLibraryImpl_open, library);
    } else {
      known_call(thread, KNOWN_Map_remove, libraries_by_path(), path);
    }
  }
  return !exception_pending(thread);
}

bool resume_prepare_saving(Thread *thread) {
  drop_library_handles(thread);
  return !exception_pending(thread);
}

/* ---- The phases ---- */

/* JDK 17's first phase ends by adding the main thread to its group. */
static void take_from_group(const Object *java_thread) {
  Object *group = known_get(java_thread, KNOWN_Thread_group);
  KNOWN_FIELD(int32_t, group, KNOWN_ThreadGroup_nthreads)--;
  KNOWN_FIELD(int32_t, group, KNOWN_ThreadGroup_nUnstartedThreads)++;
}

static bool repeat_first_phase(Thread *thread, BootStage stage) {
  Object *vm = statics_of(KNOWN_VM);
  KNOWN_FIELD(int32_t, vm, KNOWN_VM_initLevel) = 0;
  known_set(vm, KNOWN_VM_savedProps, NULL);
  known_set(statics_of(KNOWN_Terminator), KNOWN_Terminator_handler, NULL);
  if (jdk_is(JDK_17)) take_from_group(thread->java_thread);
  if (stage == STAGE_BOOTED) arguments_forget_module_options(); /* as the second phase would have */
  java_thread_call_without_starts(thread, KNOWN_System_initPhase1);
  if (stage == STAGE_BOOTED) KNOWN_FIELD(int32_t, vm, KNOWN_VM_initLevel) = MODULES_LEVEL;
  return !exception_pending(thread) && initialize_again(thread, KNOWN_StaticProperty) &&
         initialize_again(thread, KNOWN_NativeLibraries$LibraryPaths);
}

/* A shipped snapshot may have been moved with its JDK. */
static void renew_home(void) {
  const Object *home = known_get(statics_of(KNOWN_StaticProperty), KNOWN_StaticProperty_JAVA_HOME);
  if (statics_of(KNOWN_BootLoader))
    known_set(statics_of(KNOWN_BootLoader), KNOWN_BootLoader_JAVA_HOME, home);
  if (jdk_is(JDK_17) && statics_of(KNOWN_File))
    known_set(known_get(statics_of(KNOWN_File), KNOWN_File_fs), KNOWN_UnixFileSystem_javaHome,
              home);
}

static bool renew_working_folder(Thread *thread) {
  if (!statics_of(KNOWN_File)) return true;
  Object *folder = known_get(statics_of(KNOWN_StaticProperty), KNOWN_StaticProperty_USER_DIR);
  known_set(known_get(statics_of(KNOWN_File), KNOWN_File_fs), KNOWN_UnixFileSystem_userDir, folder);
  if (!statics_of(KNOWN_DefaultFileSystemProvider)) return true;
  /* Its constructor can run again, as it only fills in fields. */
  Object *system = known_call(thread, KNOWN_DefaultFileSystemProvider_theFileSystem).object;
  Object *provider =
      system ? known_call(thread, KNOWN_LinuxFileSystem_provider, system).object : NULL;
  if (provider) known_call(thread, KNOWN_LinuxFileSystem_new, system, provider, folder);
  return !exception_pending(thread);
}

static bool renew_class_path(Thread *thread) {
  Object *name = string_from_text(thread, "java.class.path");
  Object *path = name ? known_call(thread, KNOWN_System_getProperty, name).object : NULL;
  if (!path) return false;
  if (!arguments_class_path()) path = NULL;
  Object *class_path = known_construct(thread, KNOWN_URLClassPath_new, path, false);
  if (class_path)
    known_set(loader_object(loader_built_in(LOADER_APPLICATION)), KNOWN_BuiltinClassLoader_ucp,
              class_path);
  return class_path != NULL;
}

static bool repeat_third_phase(Thread *thread) {
  known_set(statics_of(KNOWN_ClassLoader), KNOWN_ClassLoader_scl, NULL);
  known_call(thread, KNOWN_System_initPhase3);
  return !exception_pending(thread);
}

/* libjava is initialized before the properties are set up; other libraries read them, so after. */
bool resume_jdk(Thread *thread, BootStage stage) {
  renew_machine_facts();
  bool is_done =
      native_repeat_initializers(thread, true) && repeat_first_phase(thread, stage) &&
      reopen_libraries(thread) && native_repeat_initializers(thread, false) &&
      renew_working_folder(thread) &&
      (stage != STAGE_BOOTED || (renew_class_path(thread) && repeat_third_phase(thread)));
  renew_home();
  thread_counters_reset(thread);
  return is_done;
}
