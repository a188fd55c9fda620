/* The JVM_ and jio_ functions that the JDK's C code uses in place of libc's: printing, locks,
 * libraries and signals. They touch no object, so they enter the VM only to throw. */
#include "jdk/entry.h"
#include "jdk/options/arguments.h"
#include "runtime/exception.h"
#include "runtime/faults/crash.h"
#include "runtime/faults/signals.h"

#include <dlfcn.h>

/* Unlike C's, it gives -1 if the text was cut short. */
EXPORT int jio_vsnprintf(char *buffer, size_t size, const char *format, va_list arguments) {
  if ((intptr_t)size <= 0) return -1;
  int length = vsnprintf(buffer, size, format, arguments);
  return length >= 0 && (size_t)length < size ? length : -1;
}

EXPORT int jio_snprintf(char *buffer, size_t size, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  int length = jio_vsnprintf(buffer, size, format, arguments);
  va_end(arguments);
  return length;
}

EXPORT int jio_vfprintf(FILE *stream, const char *format, va_list arguments) {
  return (vm_arguments.vfprintf_hook ? vm_arguments.vfprintf_hook : vfprintf)(stream, format,
                                                                              arguments);
}

EXPORT int jio_fprintf(FILE *stream, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  int length = jio_vfprintf(stream, format, arguments);
  va_end(arguments);
  return length;
}

EXPORT int jio_printf(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  int length = jio_vfprintf(stdout, format, arguments);
  va_end(arguments);
  return length;
}

EXPORT void *JVM_RawMonitorCreate(void) {
  Mutex *mutex = calloc(1, sizeof *mutex);
  if (mutex) mutex_set_rank(mutex, RANK_FOREIGN); /* exempt from the checks of lock order */
  return mutex;
}

EXPORT void JVM_RawMonitorDestroy(void *mutex) { free(mutex); }
EXPORT void JVM_RawMonitorExit(void *mutex) { mutex_unlock(mutex); }

EXPORT jint JVM_RawMonitorEnter(void *mutex) {
  mutex_lock(mutex);
  return 0;
}

EXPORT char *JVM_NativePath(char *path) { return path; }

EXPORT void *JVM_LoadLibrary(const char *path, jboolean throws) {
  /* A library that was linked with -ffast-math turns off subnormal numbers as it is loaded. */
  FloatMode mode = cpu_float_mode();
  void *library = dlopen(path, RTLD_LAZY);
  cpu_swap_float_mode(mode);
  if (!library && throws) {
    ENTER_VM(thread, thread_env(current_thread));
    throw_format(thread, KNOWN_UnsatisfiedLinkError, "%s: %s", path, dlerror());
  }
  return library;
}

/* The boot loader's copy, whose functions libjimage uses on a compressed image. */
EXPORT void *JVM_LoadZipLibrary(void) {
  char *path = checked_format("%s/libzip.so", arguments_property("sun.boot.library.path"));
  void *library = JVM_LoadLibrary(path, false);
  free(path);
  return library;
}

EXPORT jboolean JVM_IsStaticallyLinked(void) { return false; }
EXPORT void JVM_UnloadLibrary(void *library) { dlclose(library); }
EXPORT void *JVM_FindLibraryEntry(void *library, const char *name) { return dlsym(library, name); }

/* A host that installs its own handler for faults calls this first, and returns if it gives 1. */
EXPORT int JVM_handle_linux_signal(int number, siginfo_t *info, void *context, int must_be_known) {
  if (info && context && signals_handle_fault(number, info, context)) return 1;
  if (number == SIGPIPE || number == SIGXFSZ) return 1;
  if (must_be_known) crash_report(number, info, context);
  return 0;
}

EXPORT jint JVM_FindSignal(const char *name) { return signal_find(name); }
EXPORT jboolean JVM_RaiseSignal(jint number) { return signal_raise(number); }

EXPORT void *JVM_RegisterSignal(jint number, void *handler) {
  return (void *)signal_set_handler(number, (intptr_t)handler);
}
