/* The order is URLClassPath's: a jar is opened when a search first reaches it, and the entries of
 * its Class-Path then follow it. What is rare is left to that class: checking signatures, following
 * an index to other jars, URLs of other protocols, malformed manifests, and names that are not
 * ASCII. */
#include "runtime/classes/application_path.h"

#include "base/jdk_release.h"
#include "runtime/classes/manifest.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

enum { OLDEST_VERSIONED_RELEASE = 8 };

typedef struct Entry {
  struct Entry *next;
  const char *path; /* a folder's ends with a slash */
  Origin *origin;
  Jar *jar;
  bool is_opened, is_multi_release, is_signed;
  bool ends_search; /* Java must take over here */
} Entry;

/* By absolute path. Classes of a snapshot share theirs with those that are loaded later. */
PERSISTENT static Map origins;

static Mutex lock =
    MUTEX(CLASS_PATH); /* guards `origins` and what follows; only safe threads take it */
static Arena arena;
static Entry *first_entry;

static bool is_folder(const Entry *entry) { return entry->path[strlen(entry->path) - 1] == '/'; }

static bool is_plain_path(const char *path) {
  size_t length = 0;
  while (path[length] > 0 && path[length] < 0x7f) length++;
  return !path[length] && length < PATH_MAX;
}

static Origin *origin_at(const char *path, const char *location, Origin *base) {
  const Symbol *key = symbol_from_text(path);
  Origin *origin = map_get(&origins, key);
  if (origin) return origin;
  origin = META_NEW(&immortal_arena, Origin, 1);
  *origin = (Origin){.location = symbol_from_text(location), .base = base};
  map_put(&origins, &immortal_arena, key, origin);
  return origin;
}

/* Returns the place after the new entry. */
static Entry **insert(Entry **place, const char *path, const char *location, Origin *base) {
  Entry *entry = ARENA_NEW(&arena, Entry, 1);
  *entry = (Entry){.next = *place, .path = path};
  entry->ends_search = !is_plain_path(path) || !is_plain_path(location);
  if (!entry->ends_search) entry->origin = origin_at(path, location, base);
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

/* The file that a URL in `jar` names, or NULL if it is of another protocol. */
static char *resolve_url(const Entry *jar, const char *url) {
  if (strncasecmp(url, "file:", strlen("file:")) == 0) {
    url += strlen("file:");
  } else if (url[strcspn(url, ":/")] == ':') {
    return NULL;
  }
  int folder_length = *url == '/' ? 0 : (int)(strrchr(jar->path, '/') + 1 - jar->path);
  return arena_format(&arena, "%.*s%s", folder_length, jar->path,
                      decode_percents(arena_format(&arena, "%s", url)));
}

static void add_class_path(Entry *jar, const char *manifest) {
  char *urls = manifest_attribute(&arena, manifest, "Class-Path");
  Entry **place = &jar->next;
  for (const char *url; (url = strsep(&urls, " \t\f"));) {
    if (!*url) continue;
    const char *path = resolve_url(jar, url);
    if (path) place = insert(place, path, url, jar->origin);
    jar->ends_search |= !path;
  }
}

static bool is_same_file(const char *path, const struct stat *file) {
  struct stat status;
  return !stat(path, &status) && status.st_ino == file->st_ino && status.st_dev == file->st_dev;
}

/* Most indexes describe only their own jar. */
static bool leads_elsewhere(const Entry *jar, char *index) {
  for (const char *line; (line = strsep(&index, "\r\n"));) {
    const char *suffix = strrchr(line, '.');
    const char *path = suffix && strcmp(suffix, ".jar") == 0 ? resolve_url(jar, line) : NULL;
    struct stat named;
    if (path && !stat(path, &named) && !is_same_file(jar->path, &named)) return true;
  }
  return false;
}

static void read_manifest(Entry *entry, PathFile file, bool has_index) {
  const char *text = (const char *)file.bytes;
  entry->ends_search |= !manifest_is_well_formed(text, file.length);
  if (entry->ends_search) return;
  entry->is_signed = manifest_may_sign(text);
  entry->is_multi_release = !strcasecmp(manifest_attribute(&arena, text, "Multi-Release"), "true");
  if (!has_index) add_class_path(entry, text);
  Origin *origin = entry->origin;
  if (origin->manifest.start || entry->is_signed) return;
  origin->manifest = (Extent){meta_copy(&immortal_arena, text, file.length + 1), file.length};
  origin->may_seal = manifest_may_seal(text);
}

/* Jars often name one another. */
static bool is_repeated(const Entry *entry) {
  struct stat status;
  if (stat(entry->path, &status)) return false;
  for (const Entry *earlier = first_entry; earlier != entry; earlier = earlier->next)
    if (earlier->jar && is_same_file(earlier->path, &status)) return true;
  return false;
}

static void open_entry(Entry *entry) {
  entry->is_opened = true;
  if (entry->ends_search || is_folder(entry) || is_repeated(entry)) return;
  entry->jar = jar_open(entry->path);
  if (!entry->jar) return;
  PathFile index = jar_read(entry->jar, "META-INF/INDEX.LIST");
  PathFile manifest = jar_read(entry->jar, "META-INF/MANIFEST.MF");
  entry->ends_search = index.bytes && leads_elsewhere(entry, (char *)index.bytes);
  if (manifest.bytes) read_manifest(entry, manifest, index.bytes);
  free(index.bytes);
  free(manifest.bytes);
}

/* ---- Searching ---- */

static PathFile read_versioned(Jar *jar, const char *name) {
  PathFile file = {0};
  for (int release = SUPPORTED_JDK_FEATURE; release >= OLDEST_VERSIONED_RELEASE && !file.bytes;
       release--) {
    char *versioned = checked_format("META-INF/versions/%d/%s", release, name);
    file = jar_read(jar, versioned);
    free(versioned);
  }
  return file;
}

static PathFile read_entry(const Entry *entry, const char *name) {
  if (!entry->jar) return is_folder(entry) ? folder_read(entry->path, name) : (PathFile){0};
  PathFile versioned = entry->is_multi_release ? read_versioned(entry->jar, name) : (PathFile){0};
  return versioned.bytes ? versioned : jar_read(entry->jar, name);
}

static PathFind search(const char *name) {
  for (Entry *entry = first_entry; entry; entry = entry->next) {
    if (!entry->is_opened) open_entry(entry);
    if (entry->ends_search) return (PathFind){.takes_java = true};
    PathFile file = read_entry(entry, name);
    if (!file.bytes) continue;
    if (!entry->is_signed) return (PathFind){file, entry->origin, entry->path, false};
    free(file.bytes);
    return (PathFind){.takes_java = true};
  }
  return (PathFind){0};
}

PathFind application_path_find(Thread *thread, const Symbol *class_name) {
  /* A name with a dot is no class's, and could lead out of a folder. */
  if (!first_entry || strchr(class_name->text, '.')) return (PathFind){0};
  if (!is_plain_path(class_name->text)) return (PathFind){.takes_java = true};
  VmSegment segment;
  thread_begin_safe(thread, &segment);
  char *name = checked_format("%s.class", class_name->text);
  mutex_lock(&lock);
  PathFind found = search(name);
  mutex_unlock(&lock);
  free(name);
  thread_end_safe(thread, &segment);
  return found;
}

/* ---- The whole path ---- */

/* NULL for what is absent. */
static const char *canonical_path(const char *given) {
  char *path = realpath(*given ? given : ".", NULL);
  struct stat status;
  bool needs_slash = path && path[1] && !stat(path, &status) && S_ISDIR(status.st_mode);
  const char *result = path ? arena_format(&arena, "%s%s", path, needs_slash ? "/" : "") : NULL;
  free(path);
  return result;
}

void loader_take_class_path(const char *class_path) {
  char *rest = arena_format(&arena, "%s", class_path);
  Entry **place = &first_entry;
  for (const char *given; (given = strsep(&rest, ":"));) {
    const char *path = canonical_path(given);
    if (path) place = insert(place, path, path, NULL);
  }
}

void loader_leave_class_path(void (*visit)(const char *path, void *context), void *context) {
  for (; first_entry && first_entry->is_opened; first_entry = first_entry->next)
    visit(first_entry->path, context);
  first_entry = NULL;
}
