#include "runtime/classes/boot_path.h"

#include "runtime/classes/jdk_library.h"
#include "runtime/thread.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct PathEntry {
  const Symbol *module;
  char *path;
  bool is_examined;
  void *zip; /* NULL for a folder, and for what cannot be opened: the stock JVM ignores that too */
} PathEntry;

static PathEntry *entries;
static uint32_t entry_count;

/* Guards the entries and libzip's functions. Only safe threads take it. */
static Mutex lock;
static void *(*zip_open)(const char *path, char **message);
static void *(*zip_find)(void *zip, const char *name, int32_t *size_bytes, int32_t *name_length);
static uint8_t (*zip_read)(void *zip, void *entry, uint8_t *out, char *name_out);

static void add_path(const Symbol *module, const char *path) {
  while (*path) {
    size_t length = strcspn(path, ":");
    if (length) {
      entries = checked_realloc(entries, (entry_count + 1) * sizeof(PathEntry));
      entries[entry_count++] =
          (PathEntry){.module = module, .path = checked_format("%.*s", (int)length, path)};
    }
    path += length + (path[length] == ':');
  }
}

void boot_path_init(const char *append_path, const char *const *patches, uint32_t patch_count) {
  if (append_path) add_path(NULL, append_path);
  for (uint32_t i = 0; i < patch_count; i++) {
    size_t length = strcspn(patches[i], "=");
    if (patches[i][length] && length <= SYMBOL_MAX_LENGTH)
      add_path(symbol_intern(patches[i], length), patches[i] + length + 1);
  }
}

static void examine(PathEntry *entry) {
  entry->is_examined = true;
  struct stat status;
  if (stat(entry->path, &status) || !S_ISREG(status.st_mode)) return;
  zip_open = jdk_library_function("zip", "ZIP_Open");
  zip_find = jdk_library_function("zip", "ZIP_FindEntry");
  zip_read = jdk_library_function("zip", "ZIP_ReadEntry");
  char *message = NULL;
  entry->zip = zip_open(entry->path, &message);
}

static PathClass read_from_zip(const PathEntry *entry, const char *file_name) {
  int32_t size_bytes, name_length;
  void *found = zip_find(entry->zip, file_name, &size_bytes, &name_length);
  if (!found || size_bytes < 0) return (PathClass){0};
  /* ZIP_ReadEntry insists on copying the name too, for which there is room after the bytes. */
  uint8_t *bytes = checked_calloc(1, (size_t)size_bytes + (size_t)name_length + 1);
  if (zip_read(entry->zip, found, bytes, (char *)bytes + size_bytes))
    return (PathClass){bytes, (size_t)size_bytes, entry->path};
  free(bytes);
  return (PathClass){0};
}

static PathClass read_from_folder(const PathEntry *entry, const char *file_name) {
  char *path = checked_format("%s/%s", entry->path, file_name);
  int file = open(path, O_RDONLY | O_CLOEXEC);
  free(path);
  if (file < 0) return (PathClass){0};
  PathClass found = {0};
  struct stat status;
  if (!fstat(file, &status) && S_ISREG(status.st_mode) && status.st_size <= INT32_MAX) {
    size_t size_bytes = (size_t)status.st_size;
    found = (PathClass){checked_calloc(1, size_bytes + 1), 0, entry->path};
    ssize_t count;
    while ((count = read(file, found.bytes + found.length, size_bytes - found.length)) > 0)
      found.length += (size_t)count;
  }
  close(file);
  return found;
}

static PathClass search(const Symbol *module, const Symbol *class_name) {
  char *file_name = checked_format("%s.class", class_name->text);
  PathClass found = {0};
  mutex_lock(&lock);
  for (PathEntry *entry = entries; entry < entries + entry_count && !found.bytes; entry++) {
    if (entry->module != module) continue;
    if (!entry->is_examined) examine(entry);
    found = entry->zip ? read_from_zip(entry, file_name) : read_from_folder(entry, file_name);
  }
  mutex_unlock(&lock);
  free(file_name);
  return found;
}

PathClass boot_path_find(Thread *thread, const Symbol *module, const Symbol *class_name) {
  /* A name with a dot is no class's, and could lead out of a folder. */
  if (!entry_count || strchr(class_name->text, '.')) return (PathClass){0};
  VmSegment segment;
  thread_begin_safe(thread, &segment);
  PathClass found = search(module, class_name);
  thread_end_safe(thread, &segment);
  return found;
}

bool boot_path_patches(const Symbol *module) {
  for (uint32_t i = 0; i < entry_count; i++)
    if (entries[i].module == module) return true;
  return false;
}
