/* Binding native methods to the JNI functions of libraries: by RegisterNatives, or by looking for
 * the function's name at the first call. runtime/native.h and entry.h declare the entries. */
#include "base/options.h"
#include "base/os/os.h"
#include "jdk/entry.h"
#include "runtime/class_events.h"
#include "runtime/exception.h"
#include "runtime/execution.h"
#include "runtime/metadata/loader_data.h"
#include "runtime/metadata/versions.h"
#include "runtime/native.h"
#include "runtime/objects/known_calls.h"
#include "runtime/objects/strings.h"

#include <dlfcn.h>

/* ---- Bindings ----
 *
 * A function's address holds for one process only, so metadata has just a place in this table: a
 * class gets a run of places, one for each of its methods, when the first is bound. The table's
 * pages are made as they are first written. */

enum { MAX_BINDINGS = 64 << 20, PAGE_BINDINGS = 1 << 17 };

static const void **binding_pages[MAX_BINDINGS / PAGE_BINDINGS];
static PERSISTENT uint32_t binding_count = 1;
static Mutex binding_lock;
static void *libjava;

void native_libraries_init(const char *java_home) {
  char *path = checked_format("%s/lib/libjava.so", java_home);
  libjava = dlopen(path, RTLD_LAZY);
  if (!libjava) fatal("cannot load the JDK's native library: %s", dlerror());
  free(path);
}

void *native_libjava_symbol(const char *name) { return dlsym(libjava, name); }

/* Only libjava knows the encoding. */
Object *native_platform_string(Thread *thread, const char *text) {
  const char *end = text;
  while (*end && (unsigned char)*end < 0x80) end++;
  if (!*end) return string_from_text(thread, text);
  jstring (*decode)(JNIEnv *, const char *) = native_libjava_symbol("JNU_NewStringPlatform");
  VmSegment segment;
  thread_begin_safe(thread, &segment); /* as for any native code: collections may run */
  jstring string = decode(thread_env(thread), text);
  thread_end_safe(thread, &segment);
  return exception_pending(thread) ? NULL : from_jni(string);
}

/* The versions of a redefined method share one binding. */
void native_bind(Method *method, const void *function) {
  Class *class = method->holder;
  if (function && agents_want(AGENT_EVENT_NATIVE_METHOD_BIND))
    function = agents_post_native_bind(current_thread, method, function);
  method = method_declared(method);
  if (method->is_version) { /* redefinition has added it */
    STORE_RELEASE(&method_history(method)->function, function);
    return;
  }
  mutex_lock(&binding_lock);
  if (!class->first_binding) {
    if (binding_count + class->method_count > MAX_BINDINGS)
      fatal("more than %d methods in classes with native methods", MAX_BINDINGS);
    STORE_RELEASE(&class->first_binding, binding_count);
    binding_count += class->method_count;
  }
  uint32_t place = class->first_binding + method->index;
  const void ***page = &binding_pages[place / PAGE_BINDINGS];
  if (!*page) {
    const void **fresh = os_reserve(PAGE_BINDINGS * sizeof *fresh);
    if (!fresh) fatal_no_memory("the table of native methods");
    STORE_RELEASE(page, fresh);
  }
  STORE_RELEASE(&(*page)[place % PAGE_BINDINGS], function);
  mutex_unlock(&binding_lock);
}

/* ---- Finding a function by name (JNI specification, "Resolving Native Method Names") ---- */

enum { MAX_ESCAPE_LENGTH = sizeof "_0abcd" - 1 };

/* Appends the escaped form of the UTF from `text` up to `stop`, and returns the new end. Returns
 * NULL for a name that would read as an escape: it has no JNI name. */
static char *mangle(char *out, const char *text, char stop) {
  static const char escaped[] = "_;[";
  bool follows_separator = true;
  for (const uint8_t *at = (const uint8_t *)text; *at != stop;) {
    uint32_t c = *at++;
    if (c >= 0xc0) c &= c >= 0xe0 ? 0x0f : 0x1f;
    while ((*at & 0xc0) == 0x80) c = c << 6 | (*at++ & 0x3f);
    if (follows_separator && c >= '0' && c <= '3') return NULL;
    follows_separator = c == '/';
    const char *escape = c && c < 0x80 ? strchr(escaped, (int)c) : NULL;
    if ((c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z')) {
      *out++ = (char)c;
    } else if (c == '/') {
      *out++ = '_';
    } else if (escape) {
      *out++ = '_';
      *out++ = (char)('1' + (escape - escaped));
    } else {
      out += snprintf(out, MAX_ESCAPE_LENGTH + 1, "_0%04x", c & 0xffff);
    }
  }
  *out = '\0';
  return out;
}

/* JDK 25 warns of a module that has no leave to use native code, and names the method. */
static Value call_find_native(Thread *thread, const Method *method, Object *symbol) {
  const Class *class = method->holder;
  Object *loader = loader_object(class->loader);
  if (jdk_is(UNTIL_21)) return known_call(thread, KNOWN_ClassLoader_findNative, loader, symbol);
  Object *name = string_from_symbol(thread, method->name);
  if (!name) return long_value(0);
  return known_call(thread, KNOWN_ClassLoader_findNative_25, loader, class->mirror, symbol, name);
}

static const void *find_symbol(Thread *thread, const Method *method, const char *name) {
  bool is_boot = method->holder->loader == loader_boot();
  const void *function = is_boot ? native_libjava_symbol(name) : NULL;
  if (function) return function;
  Object *symbol = string_from_text(thread, name);
  if (symbol) function = (const void *)(uintptr_t)call_find_native(thread, method, symbol).j;
  return function || exception_pending(thread) ? function : agents_find_symbol(name);
}

/* Tries the short name, and then the one with the parameters. */
static const void *find_by_name(Thread *thread, const Method *method, const char *name,
                                char *buffer) {
  char *end = mangle(stpcpy(buffer, "Java_"), method->holder->name->text, '\0');
  if (end) end = mangle(stpcpy(end, "_"), name, '\0');
  if (!end) return NULL;
  const void *function = find_symbol(thread, method, buffer);
  if (function || exception_pending(thread)) return function;
  if (!mangle(stpcpy(end, "__"), method->descriptor->text + 1, ')')) return NULL;
  return find_symbol(thread, method, buffer);
}

/* The classes whose natives are parts of HotSpot that Tally has no counterpart of. */
static const char *missing_feature(const Class *class) {
  static const struct {
    const char *prefix, *feature;
  } features[] = {
      {"jdk/vm/ci/", "JVMCI"},
      {"jdk/internal/foreign/abi/", "the incubating foreign linker"},
      {"jdk/internal/invoke/NativeEntryPoint", "the incubating foreign linker"},
  };
  if (class->loader != loader_boot()) return NULL;
  for (size_t i = 0; i < COUNT_OF(features); i++)
    if (starts_with(class->name->text, features[i].prefix)) return features[i].feature;
  return NULL;
}

static void throw_unsatisfied(Thread *thread, const Method *method) {
  const char *feature = missing_feature(method->holder);
  if (feature) {
    throw_format(thread, KNOWN_UnsatisfiedLinkError, "Tally does not support %s: '%s'", feature,
                 method_java_name(method).text);
  } else {
    throw_format(thread, KNOWN_UnsatisfiedLinkError, "'%s'", method_java_name(method).text);
  }
}

/* ---- Initializers ----
 *
 * The JDK's C code keeps field IDs and the like in its own variables, which no snapshot holds.
 * Classes fill them by calling a native such as initIDs, so a snapshot lists those calls to be made
 * again. */

typedef struct Initializer {
  Method *method;
  bool is_in_libjava;
  struct Initializer *next;
} Initializer;

static PERSISTENT Initializer *initializers;
static bool notes_initializers;
SNAPSHOT_HOOK(SNAPSHOT_PLANNED) { notes_initializers = true; }

static void note_if_initializer(Method *method, const void *function) {
  const char *name = method->name->text;
  if (!method_is_static(method) || method_signature(method)->parameter_count > 0 ||
      (!starts_with(name, "init") && strcmp(name, "registerNatives") != 0))
    return;
  Initializer **link = &initializers;
  for (; *link; link = &(*link)->next)
    if ((*link)->method == method) return;
  Dl_info place;
  *link = META_NEW(&immortal_arena, Initializer, 1);
  **link = (Initializer){method, dladdr(function, &place) && strstr(place.dli_fname, "/libjava.so"),
                         NULL};
}

bool native_repeat_initializers(Thread *thread, bool in_libjava) {
  for (const Initializer *next = initializers; next && !exception_pending(thread);
       next = next->next)
    if (next->is_in_libjava == in_libjava) execution_call(thread, next->method, NULL);
  return !exception_pending(thread);
}

/* An agent may have renamed the method in order to wrap it: see jvmti/native_methods.c. */
static const void *find_by_wrapper(Thread *thread, const Method *method, char *buffer) {
  const char *name = agents_strip_prefixes(method->name->text);
  const Symbol *symbol = name == method->name->text ? NULL : symbol_find(name, strlen(name));
  const Method *wrapper =
      symbol ? class_declared_method(method->holder, symbol, method->descriptor) : NULL;
  if (!wrapper || method_running(wrapper)->access & ACC_NATIVE) return NULL;
  return find_by_name(thread, method, name, buffer);
}

static const void *bound_function(const Method *method) {
  method = method_declared(method);
  if (UNLIKELY(method->is_version)) return LOAD_ACQUIRE(&method_history(method)->function);
  uint32_t first = LOAD_ACQUIRE(&method->holder->first_binding), place = first + method->index;
  const void **page = first ? LOAD_ACQUIRE(&binding_pages[place / PAGE_BINDINGS]) : NULL;
  return page ? LOAD_ACQUIRE(&page[place % PAGE_BINDINGS]) : NULL;
}

static NOINLINE const void *bind_by_name(Thread *thread, Method *method) {
  size_t length = (size_t)method->holder->name->length + method->name->length +
                  method->descriptor->length + sizeof "Java____";
  char *buffer = checked_calloc(length, MAX_ESCAPE_LENGTH);
  const void *function = find_by_name(thread, method, method->name->text, buffer);
  if (!function && !exception_pending(thread)) function = find_by_wrapper(thread, method, buffer);
  free(buffer);
  if (function) {
    native_bind(method, function);
    if (notes_initializers) note_if_initializer(method, function);
  } else if (!exception_pending(thread)) {
    throw_unsatisfied(thread, method);
  }
  return function ? bound_function(method) ?: function : NULL; /* an agent may have replaced it */
}

const void *native_find_jni(Thread *thread, Method *method) {
  const void *function = bound_function(method);
  return LIKELY(function) ? function : bind_by_name(thread, method);
}
