/* Finding a function in one of the JDK's libraries. */
#include "runtime/classes/find/jdk_library.h"

#include "base/base.h"

#include <dlfcn.h>

static char *home;

void jdk_library_init(const char *java_home) { home = checked_strdup(java_home); }

void *jdk_library_function(const char *library, const char *name) {
  char *path = checked_format("%s/lib/lib%s.so", home, library);
  void *handle = dlopen(path, RTLD_LAZY);
  void *function = handle ? dlsym(handle, name) : NULL;
  if (!function) fatal("cannot find %s in %s: %s", name, path, dlerror());
  free(path);
  return function;
}
