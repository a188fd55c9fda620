/* Looks for source files by package in folders, then anywhere in the Maven and Gradle projects
 * among those folders, and then in an index of the archives' members. */
#include "report/profile/sources.h"

#include "report/profile/project.h"
#include "report/text/message.h"
#include "report/text/text.h"

#include <sys/stat.h>
#include <zip.h>

enum { MISSING_FILES_NAMED = 5 };

static const char usual_folders[] =
    ".:src:src/main/java:src/test/java:src/main/kotlin:src/test/kotlin:src/main/scala";

typedef struct {
  zip_t *archive;
  zip_uint64_t index;
} Member;

struct Sources {
  GPtrArray *folders;
  GPtrArray *projects;
  GPtrArray *archives;
  GHashTable *members; /* by path */
};

static void add_member(Sources *sources, const char *path, Member member) {
  if (!g_hash_table_contains(sources->members, path))
    g_hash_table_insert(sources->members, g_strdup(path), g_memdup2(&member, sizeof member));
}

static bool add_archive(Sources *sources, const char *path) {
  if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) return false;
  zip_t *archive = zip_open(path, ZIP_RDONLY, NULL);
  if (!archive) return false;
  g_ptr_array_add(sources->archives, archive);
  for (zip_int64_t i = 0; i < zip_get_num_entries(archive, 0); i++) {
    const char *name = zip_get_name(archive, i, 0);
    if (!name) continue;
    /* The JDK puts each module, such as java.base, in a folder. No package has a dot there. */
    const char *slash = strchr(name, '/');
    if (slash && memchr(name, '.', slash - name)) name = slash + 1;
    add_member(sources, name, (Member){archive, i});
  }
  return true;
}

static void archive_close(void *archive) { zip_discard(archive); }

static void add_folder(Sources *sources, const char *path, bool is_named_by_user) {
  char *folder = g_canonicalize_filename(path, NULL);
  g_ptr_array_add(sources->folders, folder);
  if (!project_is_in(folder)) return;
  g_autofree char *root = is_named_by_user ? g_strdup(folder) : project_root_of(folder);
  g_ptr_array_add(sources->projects, project_open(root));
}

Sources *sources_open(const char *search_path, const Profile *profile) {
  Sources *sources = g_new(Sources, 1);
  *sources = (Sources){g_ptr_array_new_with_free_func(g_free),
                       g_ptr_array_new_with_free_func(project_close),
                       g_ptr_array_new_with_free_func(archive_close),
                       g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
  g_auto(GStrv) entries = g_strsplit(search_path ? search_path : usual_folders, ":", 0);
  for (char **entry = entries; *entry; entry++) {
    if (g_file_test(*entry, G_FILE_TEST_IS_DIR))
      add_folder(sources, *entry, search_path != NULL);
    else if (search_path && !add_archive(sources, *entry))
      message_fail("in the source path, '%s' is neither a folder nor a zip file", *entry);
  }
  const char *java_home = profile->stamps[PROFILE_STAMP_JAVA_HOME];
  g_autofree char *jdk_sources = g_build_filename(java_home, "lib", "src.zip", NULL);
  if (*java_home) add_archive(sources, jdk_sources);
  return sources;
}

void sources_close(Sources *sources) {
  g_ptr_array_unref(sources->folders);
  g_ptr_array_unref(sources->projects);
  g_ptr_array_unref(sources->archives);
  g_hash_table_unref(sources->members);
  g_free(sources);
}

static char *find_in_folders(const Sources *sources, const char *path) {
  FOR_EACH_POINTER(char, folder, sources->folders) {
    g_autofree char *candidate = g_build_filename(folder, path, NULL);
    struct stat status;
    if (stat(candidate, &status) == 0 && S_ISREG(status.st_mode) &&
        status.st_size <= SOURCE_LIMIT_BYTES)
      return g_steal_pointer(&candidate);
  }
  FOR_EACH_POINTER(Project, project, sources->projects) {
    char *found = project_find(project, path);
    if (found) return found;
  }
  return NULL;
}

char *sources_locate(const Sources *sources, const char *path) {
  g_autofree char *found = find_in_folders(sources, path);
  return found ? text_printable(found) : NULL;
}

static char *read_member(const Member *member) {
  zip_stat_t status;
  if (zip_stat_index(member->archive, member->index, 0, &status) != 0) return NULL;
  if (status.size > SOURCE_LIMIT_BYTES) return NULL;
  zip_file_t *file = zip_fopen_index(member->archive, member->index, 0);
  if (!file) return NULL;
  g_autofree char *bytes = g_malloc0(status.size + 1);
  zip_int64_t length = zip_fread(file, bytes, status.size);
  zip_fclose(file);
  return length < 0 ? NULL : g_utf8_make_valid(bytes, length);
}

char *sources_read(const Sources *sources, const char *path) {
  /* A profile may name any file as a source, and the page may be published. */
  if (!project_is_source_code(path)) return NULL;
  g_autofree char *found = find_in_folders(sources, path);
  g_autofree char *bytes = NULL;
  gsize length;
  if (found && g_file_get_contents(found, &bytes, &length, NULL))
    return g_utf8_make_valid(bytes, (gssize)length);
  const Member *member = g_hash_table_lookup(sources->members, path);
  return member ? read_member(member) : NULL;
}

void sources_warn_missing(const GPtrArray *paths, const char *consequence) {
  if (paths->len == 0) return;
  g_autoptr(GString) list = g_string_new(paths->pdata[0]);
  for (guint i = 1; i < MIN(paths->len, MISSING_FILES_NAMED); i++)
    g_string_append_printf(list, ", %s", (const char *)paths->pdata[i]);
  if (paths->len > MISSING_FILES_NAMED)
    g_string_append_printf(list, " and %u more", paths->len - MISSING_FILES_NAMED);
  message_warn("found no source for %s; %s", list->str, consequence);
}
