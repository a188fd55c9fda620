/* Lists the source files under a project's folder, and finds one by its name and package. */
#include "report/profile/project.h"

#include "report/profile/profile.h"
#include "report/text/message.h"
#include "report/text/text.h"

#include <sys/stat.h>

struct Project {
  GHashTable *files; /* for each base name a GPtrArray of paths, the shallowest first */
  GRegex *package_declaration;
};

static bool holds(const char *folder, const char *name) {
  g_autofree char *path = g_build_filename(folder, name, NULL);
  return g_file_test(path, G_FILE_TEST_EXISTS);
}

bool project_is_in(const char *folder) {
  static const char *const build_files[] = {"pom.xml", "settings.gradle", "settings.gradle.kts",
                                            "build.gradle", "build.gradle.kts"};
  for (size_t i = 0; i < G_N_ELEMENTS(build_files); i++)
    if (holds(folder, build_files[i])) return true;
  return false;
}

/* Modules are often grouped in a folder that has no build file, so the search goes on past one
 * such. It ends at the top of a repository. */
char *project_root_of(const char *folder) {
  char *root = g_strdup(folder);
  g_autofree char *current = g_strdup(folder);
  for (int misses = 0; misses < 2 && !holds(current, ".git") && strcmp(current, "/") != 0;) {
    g_autofree char *child = current;
    current = g_path_get_dirname(child);
    misses = project_is_in(current) ? 0 : misses + 1;
    if (misses > 0) continue;
    g_free(root);
    root = g_strdup(current);
  }
  return root;
}

bool project_is_source_code(const char *name) {
  static const char *const suffixes[] = {".java", ".kt",   ".kts", ".scala", ".groovy", ".gradle",
                                         ".clj",  ".cljc", ".rb",  ".py",    ".js",     ".j"};
  const char *suffix = strrchr(name, '.');
  return suffix && text_find_word(suffix, suffixes, G_N_ELEMENTS(suffixes)) >= 0;
}

static void add_file(Project *project, const char *name, const char *path) {
  GPtrArray *paths = g_hash_table_lookup(project->files, name);
  if (!paths) {
    paths = g_ptr_array_new_with_free_func(g_free);
    g_hash_table_insert(project->files, g_strdup(name), paths);
  }
  g_ptr_array_add(paths, g_strdup(path));
}

/* Sorted, so that a report does not depend on the file system's order. */
static GPtrArray *visible_names_in(const char *folder) {
  GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
  for (const char *name; listing && (name = g_dir_read_name(listing));)
    if (name[0] != '.' && strcmp(name, "node_modules") != 0) g_ptr_array_add(names, g_strdup(name));
  g_ptr_array_sort(names, text_compare_pointers);
  return names;
}

/* Links are not followed: they may lead out of the project, or in a circle. */
static void list_folder(Project *project, const char *folder, GQueue *subfolders) {
  g_autoptr(GPtrArray) names = visible_names_in(folder);
  FOR_EACH_POINTER(char, name, names) {
    g_autofree char *path = g_build_filename(folder, name, NULL);
    struct stat status;
    if (lstat(path, &status) != 0) continue;
    if (S_ISDIR(status.st_mode))
      g_queue_push_tail(subfolders, g_steal_pointer(&path));
    else if (S_ISREG(status.st_mode) && status.st_size <= SOURCE_LIMIT_BYTES &&
             project_is_source_code(name))
      add_file(project, name, path);
  }
}

static void paths_free(void *paths) { g_ptr_array_unref(paths); }

Project *project_open(const char *folder) {
  Project *project = g_new(Project, 1);
  project->files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, paths_free);
  /* The first alternative passes over comments and strings. */
  project->package_declaration = g_regex_new(
      "(?://[^\\r\\n]*|/\\*.*?\\*/|\"[^\"\\n]*\")(*SKIP)(*FAIL)|(?<![\\w.])package\\s+([^\\s;/{]+)",
      G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
  GQueue folders = G_QUEUE_INIT;
  for (char *next = g_strdup(folder); next; next = g_queue_pop_head(&folders)) {
    list_folder(project, next, &folders);
    g_free(next);
  }
  return project;
}

void project_close(void *pointer) {
  Project *project = pointer;
  g_hash_table_unref(project->files);
  g_regex_unref(project->package_declaration);
  g_free(project);
}

/* `package_folder` is as in java/util, or "." for the unnamed package. */
static bool declares(const Project *project, const char *text, const char *package_folder) {
  g_autoptr(GMatchInfo) match = NULL;
  if (!g_regex_match(project->package_declaration, text, 0, &match))
    return strcmp(package_folder, ".") == 0;
  g_autofree char *package = g_match_info_fetch(match, 1);
  return strcmp(g_strdelimit(package, ".", '/'), package_folder) == 0;
}

char *project_find(const Project *project, const char *path) {
  g_autofree char *name = g_path_get_basename(path), *package_folder = g_path_get_dirname(path);
  const GPtrArray *candidates = g_hash_table_lookup(project->files, name);
  if (!candidates) return NULL;
  const char *found = NULL;
  g_autofree char *found_text = NULL;
  FOR_EACH_POINTER(char, candidate, candidates) {
    g_autofree char *text = NULL;
    if (!g_file_get_contents(candidate, &text, NULL, NULL)) continue;
    if (!declares(project, text, package_folder)) continue;
    if (!found) {
      found = candidate;
      found_text = g_steal_pointer(&text);
    } else if (strcmp(text, found_text) != 0) {
      message_warn("%s is used, and not %s; --source-path can choose", found, candidate);
      break;
    }
  }
  return g_strdup(found);
}
