/* Searching the class path. The order is URLClassPath's: a jar is opened when a search first
 * reaches it, and the entries of its Class-Path then follow it. What is rare is left to that class:
 * checking signatures, following an index to other jars, URLs that are more than a path, jars that
 * jar.h can't read, malformed manifests, and names that are not ASCII. */
#include "runtime/classes/find/application_path.h"

#include "base/jdk_version.h"
#include "runtime/classes/find/manifest.h"
#include "runtime/threads/safepoint.h"

#include <limits.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

enum { OLDEST_VERSIONED_RELEASE = 8 };

/* A folder or jar of the class path. */
typedef struct Entry {
  struct Entry *next;
  const char *path; /* a folder's ends with a slash */
  Origin origin;    /* what its classes' URL, domain and packages are made from */
  Jar *jar;
  bool was_absent; /* when the VM started, so that its canonical path is not known */
  bool is_opened, is_multi_release, is_signed;
  bool ends_search; /* Java must take over here */
} Entry;

static Mutex lock = MUTEX(CLASS_PATH); /* guards what follows; its holder lets collections pass */
static Arena arena;
static Entry *first_entry;

static bool is_folder(const Entry *entry) {
  return !entry->was_absent && entry->path[strlen(entry->path) - 1] == '/';
}

static bool is_plain_path(const char *path) {
  size_t length = 0;
  while (path[length] > 0 && path[length] < 0x7f) length++;
  return !path[length] && length < PATH_MAX;
}

/* Inserts a copy of `like`, and returns the link that follows it. */
static Entry **insert(Entry **place, Entry like) {
  Entry *entry = ARENA_NEW(&arena, Entry, 1);
  *entry = like;
  entry->next = *place;
  entry->ends_search = !is_plain_path(like.path) || !is_plain_path(like.origin.location);
  *place = entry;
  return &entry->next;
}

/* ---- Opening jars ---- */

static char *decode_percents(char *text) {
  char *out = text;
  for (const char *in = text; *in; in++) {
    bool is_escape = in[0] == '%' && strspn(in + 1, "0123456789abcdefABCDEF") >= 2;
    *out++ = is_escape ? (char)strtol((char[]){in[1], in[2], '\0'}, NULL, 16) : *in;
    in += is_escape ? 2 : 0;
  }
  *out = '\0';
  return text;
}

/* A URL loses its "." and ".." by its text, whatever links the path has. */
static char *remove_dot_segments(char *path) {
  for (char *dot; (dot = strstr(path, "/./"));) memmove(dot, dot + 2, strlen(dot + 2) + 1);
  for (char *dots; (dots = strstr(path, "/../")) && dots > path;) {
    char *parent = memrchr(path, '/', (size_t)(dots - path));
    memmove(parent, dots + 3, strlen(dots + 3) + 1);
  }
  return path;
}

/* The file that a URL in `jar` names. NULL if it has another protocol, a host, a query or a
 * fragment, or ends in a dot. */
static char *resolve_url(const Entry *jar, const char *url) {
  if (strncasecmp(url, "file:", strlen("file:")) == 0) url += strlen("file:");
  if (!*url || url[strcspn(url, ":?#")] || strstr(url, "//") || url[strlen(url) - 1] == '.')
    return NULL;
  int folder_length = *url == '/' ? 0 : (int)(strrchr(jar->path, '/') + 1 - jar->path);
  char *decoded = decode_percents(arena_format(&arena, "%s", url));
  return remove_dot_segments(arena_format(&arena, "%.*s%s", folder_length, jar->path, decoded));
}

static void add_class_path(Entry *jar, const char *manifest) {
  char *urls = manifest_attribute(&arena, manifest, "Class-Path");
  Entry **place = &jar->next;
  for (const char *url; (url = strsep(&urls, " \t\f"));) {
    if (!*url) continue;
    const char *path = resolve_url(jar, url);
    if (path) place = insert(place, (Entry){.path = path, .origin = {url, &jar->origin}});
    jar->ends_search |= !path;
  }
}

static bool is_same_file(const char *path, const struct stat *file) {
  struct stat status;
  return !stat(path, &status) && status.st_ino == file->st_ino && status.st_dev == file->st_dev;
}

/* Whether a jar's INDEX.LIST names another jar. Most indexes describe only their own. */
static bool leads_elsewhere(const Entry *jar, char *index) {
  for (const char *line; (line = strsep(&index, "\r\n"));) {
    const char *suffix = strrchr(line, '.');
    const char *path = suffix && strcmp(suffix, ".jar") == 0 ? resolve_url(jar, line) : NULL;
    struct stat named;
    if (path && !stat(path, &named) && !is_same_file(jar->path, &named)) return true;
  }
  return false;
}

static void read_manifest(Entry *entry, PathFile manifest, bool has_index) {
  const char *text = (const char *)manifest.bytes;
  entry->origin.manifest = (Extent){manifest.bytes, manifest.length};
  entry->ends_search |= !text || !manifest_is_well_formed(text, manifest.length);
  if (entry->ends_search) return;
  entry->is_signed = manifest_may_sign(text);
  entry->is_multi_release = !strcasecmp(manifest_attribute(&arena, text, "Multi-Release"), "true");
  if (!has_index) add_class_path(entry, text);
}

/* Whether an earlier entry is the same jar, as it often is when jars name one another. */
static bool is_repeated(const Entry *entry) {
  for (const Entry *earlier = first_entry; earlier != entry; earlier = earlier->next)
    if (earlier->jar && strcmp(earlier->path, entry->path) == 0) return true;
  return false;
}

static void open_entry(Entry *entry) {
  entry->is_opened = true;
  if (entry->ends_search || is_folder(entry) || is_repeated(entry)) return;
  entry->jar = entry->was_absent ? NULL : jar_open(entry->path);
  if (!entry->jar) {
    entry->ends_search = access(entry->path, F_OK) == 0;
    return;
  }
  /* Later JDKs ignore the index. */
  PathFile index = jdk_is(JDK_17)
                       ? jar_read(entry->jar, jar_find(entry->jar, "META-INF/INDEX.LIST"))
                       : (PathFile){0};
  entry->ends_search = index.bytes && leads_elsewhere(entry, (char *)index.bytes);
  JarEntry manifest = jar_find_manifest(entry->jar);
  if (manifest.exists) read_manifest(entry, jar_read(entry->jar, manifest), index.bytes);
  free(index.bytes);
}

/* ---- Searching ---- */

static JarEntry find_in_jar(const Entry *entry, const char *name) {
  JarEntry found = {0};
  for (int release = jdk_feature;
       entry->is_multi_release && release >= OLDEST_VERSIONED_RELEASE && !found.exists; release--) {
    char *versioned = checked_format("META-INF/versions/%d/%s", release, name);
    found = jar_find(entry->jar, versioned);
    free(versioned);
  }
  return found.exists ? found : jar_find(entry->jar, name);
}

static PathFind search(const char *name) {
  for (Entry *entry = first_entry; entry; entry = entry->next) {
    if (!entry->is_opened) open_entry(entry);
    if (entry->ends_search) break;
    PathFind found = {.origin = &entry->origin, .path = entry->path, .jar = entry->jar};
    if (entry->jar) found.entry = find_in_jar(entry, name);
    if (is_folder(entry)) found.file = folder_read(entry->path, name);
    if (found.entry.exists || found.file.bytes) return entry->is_signed ? (PathFind){0} : found;
  }
  return (PathFind){0};
}

PathFind application_path_find(Thread *thread, const Symbol *class_name) {
  /* A name with a dot is no class's, and could lead out of a folder. */
  if (!first_entry || strchr(class_name->text, '.') || !is_plain_path(class_name->text))
    return (PathFind){0};
  VmSegment segment;
  thread_begin_safe(thread, &segment); /* collections may run meanwhile */
  char *name = checked_format("%s.class", class_name->text);
  mutex_lock(&lock);
  PathFind found = search(name);
  mutex_unlock(&lock);
  free(name);
  thread_end_safe(thread, &segment);
  return found;
}

PathFile application_path_read(Thread *thread, const PathFind *found) {
  if (!found->jar) return found->file;
  VmSegment segment;
  thread_begin_safe(thread, &segment);
  PathFile file = jar_read(found->jar, found->entry);
  thread_end_safe(thread, &segment);
  return file;
}

/* ---- The whole path ---- */

/* Returns NULL if there is no such file or folder. */
static const char *canonical_path(const char *given) {
  char *path = realpath(*given ? given : ".", NULL);
  struct stat status;
  bool needs_slash = path && path[1] && !stat(path, &status) && S_ISDIR(status.st_mode);
  const char *result = path ? arena_format(&arena, "%s%s", path, needs_slash ? "/" : "") : NULL;
  free(path);
  return result;
}

void application_path_init(const char *class_path) {
  char *rest = arena_format(&arena, "%s", class_path);
  Entry **place = &first_entry;
  for (const char *given; (given = strsep(&rest, ":"));) {
    const char *path = canonical_path(given);
    Entry entry = {.path = path ?: given, .origin.location = path ?: given, .was_absent = !path};
    if (*entry.path) place = insert(place, entry);
  }
}
