#include "jdk/cache/class_path.h"

#include "base/options.h"
#include "jdk/arguments.h"
#include "runtime/exception.h"
#include "runtime/loader.h"
#include "runtime/strings.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* A folder stands for every class of the class path, which it either holds or could come to hide.
 */
static void add_entry(const char *path, void *context) {
  Witnesses *witnesses = context;
  struct stat status;
  if (stat(path, &status) != 0 || !S_ISDIR(status.st_mode)) {
    witnesses_add(witnesses, path);
    return;
  }
  const Loader *loader = loader_built_in(LOADER_APPLICATION);
  uint32_t cursor = 0;
  for (const Class *class; (class = loader_next_class(loader, &cursor));) {
    if (class->loader != loader || class_is_array(class) || class_is_in_named_module(class))
      continue;
    witnesses_add(witnesses,
                  arena_format(&witnesses->arena, "%s/%s.class", path, class->name->text));
  }
}

/* As they were given, so that a symbolic link that moves on to another jar is noticed. */
static void add_given_entries(Witnesses *witnesses) {
  char *entries = arena_format(&witnesses->arena, "%s", arguments_property("java.class.path"));
  for (const char *entry; (entry = strsep(&entries, ":"));)
    if (*entry) add_entry(entry, witnesses);
}

/* `url` is a URL, or the text of one. */
static void add_url(Thread *thread, Witnesses *witnesses, Object *url) {
  Object *encoded = known_call(thread, KNOWN_Object_toString, url).object;
  Object *decoded = encoded ? known_call(thread, KNOWN_ParseUtil_decode, encoded).object : NULL;
  if (!decoded) return;
  char *text = string_to_text(decoded);
  add_entry(strchr(text, ':') + 1, witnesses);
  free(text);
}

static void add_urls(Thread *thread, Witnesses *witnesses, const Object *urls) {
  for (int32_t i = 0; urls && i < array_length(urls) && !exception_pending(thread); i++)
    add_url(thread, witnesses, array_get(urls, i));
}

static Object *to_array(Thread *thread, Object *collection) {
  return collection ? known_call(thread, KNOWN_Collection_toArray, collection).object : NULL;
}

/* A jar brings in others through its manifest, where they may be absent, or through its index. */
bool class_path_retire(Thread *thread, Witnesses *witnesses) {
  add_given_entries(witnesses);
  if (options.count) {
    loader_leave_class_path(add_entry, witnesses);
    return true;
  }
  Object *path =
      known_get(loader_object(loader_built_in(LOADER_APPLICATION)), KNOWN_BuiltinClassLoader_ucp);
  Object *opened =
      known_call(thread, KNOWN_Map_keySet, known_get(path, KNOWN_URLClassPath_lmap)).object;
  add_urls(thread, witnesses, to_array(thread, opened));
  if (exception_pending(thread)) return false;
  const Object *loaders = to_array(thread, known_get(path, KNOWN_URLClassPath_loaders));
  for (int32_t i = 0; !exception_pending(thread) && i < array_length(loaders); i++)
    add_urls(
        thread, witnesses,
        known_call(thread, KNOWN_URLClassPath$Loader_getClassPath, array_get(loaders, i)).object);
  if (!exception_pending(thread)) known_call(thread, KNOWN_URLClassPath_closeLoaders, path);
  return !exception_pending(thread);
}
