/* Searching the boot loader's folders and jars. */
#include "runtime/classes/find/boot_path.h"

#include "runtime/classes/find/jar.h"
#include "runtime/threads/safepoint.h"

typedef struct PathEntry {
  const Symbol *module; /* that it patches; NULL on the appended path */
  char *path;
  bool is_examined;
  Jar *jar; /* NULL for a folder, and for what cannot be opened: the stock JVM ignores that too */
} PathEntry;

static PathEntry *entries;
static _Atomic uint32_t entry_count;
static Scratch patched_modules; /* fixed at boot, and so read without the lock */

/* Guards the entries. It is taken only after thread_begin_safe, which lets collections run. */
static Mutex lock = MUTEX(CLASS_PATH);

static void add_entry(PathEntry entry) {
  entries = checked_realloc(entries, (entry_count + 1) * sizeof(PathEntry));
  entries[entry_count++] = entry;
}

static void add_path(const Symbol *module, const char *path) {
  for (char *rest = checked_strdup(path), *part; (part = strsep(&rest, ":"));) {
    if (*part) add_entry((PathEntry){.module = module, .path = part});
  }
}

void boot_path_init(const char *append_path, const char *const *patches, uint32_t patch_count) {
  if (append_path) add_path(NULL, append_path);
  for (uint32_t i = 0; i < patch_count; i++) {
    size_t length = strcspn(patches[i], "=");
    if (!patches[i][length] || length > SYMBOL_MAX_LENGTH) continue;
    const Symbol *module = symbol_intern(patches[i], length);
    *(const Symbol **)scratch_push(&patched_modules, sizeof module) = module;
    add_path(module, patches[i] + length + 1);
  }
}

static PathFile read_entry(PathEntry *entry, const char *file_name) {
  if (!entry->is_examined) entry->jar = jar_open(entry->path);
  entry->is_examined = true;
  return entry->jar ? jar_read(entry->jar, jar_find(entry->jar, file_name))
                    : folder_read(entry->path, file_name);
}

static PathClass search(const Symbol *module, const Symbol *class_name) {
  char *file_name = checked_format("%s.class", class_name->text);
  PathClass found = {0};
  mutex_lock(&lock);
  for (PathEntry *entry = entries; entry < entries + entry_count && !found.file.bytes; entry++) {
    if (entry->module == module) found = (PathClass){read_entry(entry, file_name), entry->path};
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

bool boot_path_has(Thread *thread, const Symbol *class_name) {
  PathFile file = boot_path_find(thread, NULL, class_name).file;
  bool exists = file.bytes != NULL;
  free(file.bytes);
  return exists;
}

bool boot_path_append_jar(Thread *thread, const char *path) {
  VmSegment segment;
  thread_begin_safe(thread, &segment);
  Jar *jar = jar_open(path);
  if (jar) {
    mutex_lock(&lock);
    add_entry((PathEntry){.path = checked_strdup(path), .is_examined = true, .jar = jar});
    mutex_unlock(&lock);
  }
  thread_end_safe(thread, &segment);
  return jar != NULL;
}

bool boot_path_patches(const Symbol *module) {
  for (uint32_t i = 0; i < patched_modules.count; i++)
    if (((const Symbol **)patched_modules.items)[i] == module) return true;
  return false;
}
