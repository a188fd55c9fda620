/* A build leaves the user's classes in folders and in jars of its own, and keeps libraries in
 * well-known places. So whatever lies in no such place is the user's. */
#include "runtime/classes/find/user_code.h"

#include "base/options.h"
#include "runtime/metadata/class_links.h"
#include "runtime/metadata/loader_data.h"
#include "runtime/metadata/names.h"

#include <fnmatch.h>

/* Shell patterns for the path of a jar. The first that matches decides. */
static const struct {
  const char *pattern;
  bool is_users;
} jar_places[] = {
    {"*!/*lib/*", false},       /* within another jar */
    {"*/build/libs/*", true},   /* built by Gradle */
    {"*-SNAPSHOT/*", true},     /* a module that was installed locally */
    {"*/usr/share/*", false},   /* the system's */
    {"*/.m2/*", false},         /* Maven's */
    {"*/.gradle/*", false},     /* Gradle's */
    {"*/files-2.1/*", false},   /* the same, in a home of another name */
    {"*/lib/plugins/*", false}, /* Gradle itself */
    {"*/.ivy2/*", false},       /* Ant's and sbt's */
    {"*/coursier/*", false},    /* sbt's and Mill's */
};

/* The folders into which builds and distributions copy their libraries. */
static const char *const library_folders[] = {"lib", "libs", "dependency", "dependencies"};

/* Cuts the last name off the path, and returns it. */
static const char *cut_last_name(char *path) {
  char *slash = strrchr(path, '/');
  if (!slash) return "";
  *slash = '\0';
  return slash + 1;
}

/* A Maven repository may be anywhere, but it keeps a jar as NAME/VERSION/NAME-VERSION*.jar. */
static bool is_in_repository(const char *jar, const char *version, const char *name) {
  size_t length = strlen(name);
  return length && starts_with(jar, name) && jar[length] == '-' &&
         starts_with(jar + length + 1, version);
}

static bool is_users_jar(char *path) {
  for (size_t i = 0; i < COUNT_OF(jar_places); i++)
    if (fnmatch(jar_places[i].pattern, path, 0) == 0) return jar_places[i].is_users;
  const char *jar = cut_last_name(path), *folder = cut_last_name(path);
  for (size_t i = 0; i < COUNT_OF(library_folders); i++)
    if (strcmp(folder, library_folders[i]) == 0) return false;
  return !is_in_repository(jar, folder, cut_last_name(path));
}

/* Of nested jars, as in jar:file:/shop.jar!/BOOT-INF/lib/json.jar!/, the innermost decides. */
bool user_code_lies_at(const char *place) {
  if (!place || !strstr(place, ":/")) return false; /* the class was generated */
  const char *suffix = NULL;
  for (const char *next = place; (next = strstr(next, ".jar")); next++)
    if (strchr("!/", next[strlen(".jar")])) suffix = next;
  if (!suffix) return true;
  char *path = checked_format("%.*s", (int)(suffix - place), place);
  bool is_users = is_users_jar(path);
  free(path);
  return is_users;
}

static bool is_named(const Class *class) {
  Name name = name_with_dots(class->name);
  const OptionTexts *pattern = options.count_user_code;
  while (pattern && fnmatch(pattern->text, name.text, FNM_NOESCAPE) != 0) pattern = pattern->next;
  return pattern != NULL;
}

bool user_code_includes(const Class *draft, const char *place) {
  if (!options.count || draft->loader->kind <= LOADER_PLATFORM) return false;
  if (draft->super && draft->super->links->kind.is_users) return true;
  if (draft->links->kind.is_hidden) return false;
  if (options.count_user_code) return is_named(draft);
  return !class_is_in_jdk_module(draft) && user_code_lies_at(place);
}
