/* Finding the JDK, setting the VM's properties, and the JVM_ functions that hand them over. */
#include "jdk/boot/properties.h"

#include "base/files/jdk_release.h"
#include "base/options.h"
#include "jdk/diagnostics/diagnostics.h"
#include "jdk/entry.h"
#include "jdk/options/arguments.h"
#include "runtime/exception.h"
#include "runtime/objects/objects.h"
#include "runtime/objects/strings.h"

#include <dlfcn.h>
#include <errno.h>
#include <sys/utsname.h>

typedef struct JavaHome {
  const char *path;
  const char *origin;
} JavaHome;

/* The folder `levels` above a file, if it is known. Takes over `path`. */
static char *ancestor(char *path, int levels) {
  for (char *slash; path && levels > 0 && (slash = strrchr(path, '/')); levels--) *slash = '\0';
  return path;
}

static const char *file_of(const void *address) {
  Dl_info place;
  return address && dladdr(address, &place) ? place.dli_fname : NULL;
}

/* The launcher does not say where the JDK is, but its own library lies there. An embedder has no
 * such library, but may have loaded this one as lib/server/libjvm.so of a `tally home`. */
static JavaHome find_java_home(void) {
  const char *launcher = file_of(dlsym(RTLD_DEFAULT, "JLI_Launch"));
  const char *path = launcher ? ancestor(realpath(launcher, NULL), 2) : NULL;
  if (path) return (JavaHome){path, "the launcher's place"};
  path = arguments_property("java.home");
  if (path) return (JavaHome){path, "-Djava.home"};
  char *around = ancestor(checked_strdup(file_of(find_java_home)), 3);
  if (jdk_release_read(around)) return (JavaHome){around, "libjvm.so's place"};
  free(around);
  path = getenv("JAVA_HOME");
  if (path && *path) return (JavaHome){checked_strdup(path), "JAVA_HOME"};
  fatal("no JDK found: pass -Djava.home to JNI_CreateJavaVM, or set JAVA_HOME to a "
        "JDK " SUPPORTED_JDKS);
}

/* Debian's folders and those of other systems. Ones that do not exist do no harm. */
static const char *library_path(void) {
  const char *own = getenv("LD_LIBRARY_PATH");
  struct utsname system = {0};
  uname(&system);
  return arena_format(&vm_arguments.arena,
                      "%s%s/usr/java/packages/lib:/usr/lib/%s-linux-gnu/jni:/lib/%s-linux-gnu:"
                      "/usr/lib/%s-linux-gnu:/usr/lib/jni:/usr/lib64:/lib64:/lib:/usr/lib",
                      own ? own : "", own ? ":" : "", system.machine, system.machine,
                      system.machine);
}

static void set_default(const char *key, const char *value) {
  if (!arguments_property(key)) arguments_set_property(key, value);
}

const char *properties_init(void) {
  JavaHome home = find_java_home();
  const char *release = jdk_release_read(home.path);
  if (!release)
    fatal("%s (from %s) is not a JDK: cannot read its release file: %s", home.path, home.origin,
          strerror(errno));
  const char *version = jdk_release_check(release, home.path, home.origin);
  jdk_feature = jdk_supported_feature(version);
  jdk_is_tallys = jdk_release_is_tallys(release);
  options.jlink |= jdk_is_tallys;
  Arena *arena = &vm_arguments.arena;

  set_default("java.home", home.path);
  set_default("sun.boot.library.path", arena_format(arena, "%s/lib", home.path));
  set_default("java.library.path", library_path());
  set_default("java.class.path", "");
  set_default("java.vm.info", "compiled mode, Tally " TALLY_VERSION);
  set_default("sun.management.compiler", "Tally");
  arguments_set_property("java.vm.specification.name", "Java Virtual Machine Specification");
  arguments_set_property("java.vm.specification.vendor", "Oracle Corporation");
  arguments_set_property("java.vm.specification.version", arena_format(arena, "%d", jdk_feature));
  arguments_set_property("java.vm.name", "Tally 64-Bit VM");
  arguments_set_property("java.vm.vendor", "Tally");
  /* The JDK's, because libraries parse this to learn which Java they run on. */
  arguments_set_property("java.vm.version", version);
  arguments_set_property("jdk.debug", "release");
  if (vm_arguments.boot_append_path)
    arguments_set_property("jdk.boot.class.path.append", vm_arguments.boot_append_path);
  return home.path;
}

/* ---- Handing them to the JDK ---- */

static Object *platform_strings(Thread *thread, const char *const *texts, uint32_t count) {
  Object *array = array_new_of(thread, known_class_now(KNOWN_String), (int32_t)count);
  for (uint32_t i = 0; array && i < count; i++) {
    Object *string = native_platform_string(thread, texts[i]);
    if (!string) return NULL;
    array_set(array, (int32_t)i, string);
  }
  return array;
}

_Static_assert(sizeof(Property) == 2 * sizeof(char *), "a list of them alternates keys and values");

EXPORT jobjectArray JVM_GetProperties(JNIEnv *env) {
  ENTER_VM(thread, env);
  const char *const *texts = (const char *const *)vm_arguments.properties.items;
  return to_jni(thread, platform_strings(thread, texts, 2 * vm_arguments.properties.count));
}

EXPORT jobjectArray JVM_GetVmArguments(JNIEnv *env) {
  ENTER_VM(thread, env);
  return to_jni(thread,
                platform_strings(thread, vm_arguments.given.items, vm_arguments.given.count));
}

static bool put_property(Thread *thread, Object *properties, const char *key, const char *value) {
  Object *key_string = string_from_text(thread, key);
  Object *value_string = key_string ? native_platform_string(thread, value ? value : "") : NULL;
  if (value_string)
    known_call(thread, KNOWN_Properties_setProperty, properties, key_string, value_string);
  return !exception_pending(thread);
}

/* The JDK sets this one from a constant, whatever the VM has passed to it. */
bool properties_name_vendor(Thread *thread) {
  Object *properties = known_get(known_class_now(KNOWN_System)->mirror, KNOWN_System_props);
  return !jdk_is_tallys || put_property(thread, properties, "java.vendor", "Tally");
}

EXPORT jobject JVM_InitAgentProperties(JNIEnv *env, jobject properties) {
  ENTER_VM(thread, env);
  char *joined = arguments_joined();
  Object *object = from_jni(properties);
  bool is_done =
      put_property(thread, object, "sun.java.command", arguments_property("sun.java.command")) &&
      put_property(thread, object, "sun.jvm.flags", "") &&
      put_property(thread, object, "sun.jvm.args", joined);
  free(joined);
  return is_done ? properties : NULL;
}

/* Only the tools that are about to look for other VMs ask for this. */
EXPORT jstring JVM_GetTemporaryDirectory(JNIEnv *env) {
  ENTER_VM(thread, env);
  diagnostics_await_older_vms(thread);
  return to_jni(thread, string_from_text(thread, P_tmpdir));
}
