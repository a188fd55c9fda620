/* Writes, checks and maps the file of a start-up snapshot, which is a saved VM:
 *
 *     | header | parts | padding | metadata | code | heap |
 *
 * The front, up to the padding, is read, and the rest is mapped. No address is stored for the
 * mapped extents: once the parts have been restored, metadata, code and heap each know theirs, as
 * they did for the writer. A lease on the file guards against its changing while it is mapped. */
#include "snapshot/snapshot.h"

#include "base/cpu/cpu.h"
#include "base/files/atomic_file.h"
#include "base/files/cache_folder.h"
#include "base/files/checksum.h"
#include "base/files/jdk_release.h"
#include "base/memory/metaspace.h"
#include "base/options.h"
#include "base/os/lease.h"
#include "base/os/os.h"
#include "heap/heap.h"
#include "heap/policy/image.h"
#include "jit/code/code.h"
#include "runtime/classes/load/built_in.h"
#include "snapshot/check_pointers.h"
#include "snapshot/key.h"
#include "snapshot/receipt.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define MAGIC "TallyVM"

extern char persistent_start[] __asm__("__start_tally_persistent");
extern char persistent_end[] __asm__("__stop_tally_persistent");
extern const SnapshotHook hooks_start[] __asm__("__start_tally_snapshot_hooks");
extern const SnapshotHook hooks_end[] __asm__("__stop_tally_snapshot_hooks");

typedef enum Part {
  PART_KEY,
  PART_IMAGE_EXTENTS, /* what the snapshot has used of the JDK's image */
  PART_REFUSAL,       /* why no snapshot can be made; the file then holds no VM */
  PART_GLOBALS,       /* the C variables that are marked PERSISTENT */
  PART_HEAP_TABLE,
  PART_COUNT,
} Part;

enum { PART_ALIGNMENT = 8 };

typedef struct SnapshotHeader {
  uint64_t checksum; /* of the rest of the front */
  char magic[sizeof MAGIC];
  uint64_t pages_checksum, image_checksum;
  int64_t written_at_ns;
  uint64_t file_bytes, metadata_bytes, code_bytes;
  uint32_t generation, front_bytes;
  uint32_t part_bytes[PART_COUNT + 1];
} SnapshotHeader;

static uint64_t checksum_of_front(const SnapshotHeader *front) {
  return checksum_of(front->magic, front->front_bytes - offsetof(SnapshotHeader, magic));
}

static uint64_t pages_offset(const SnapshotHeader *front) {
  return align_up(front->front_bytes, os_page_bytes());
}

static Extent part_of(SnapshotHeader *front, Part part) {
  char *start = (char *)(front + 1);
  for (Part earlier = 0; earlier < part; earlier++)
    start += align_up(front->part_bytes[earlier], PART_ALIGNMENT);
  return (Extent){start, front->part_bytes[part]};
}

void snapshot_run_hooks(SnapshotEvent event) {
  for (const SnapshotHook *hook = hooks_start; hook < hooks_end; hook++)
    if (hook->event == event) hook->run();
}

static Extent globals(void) {
  return (Extent){persistent_start, (uintptr_t)persistent_end - (uintptr_t)persistent_start};
}

static void visit_memory(ExtentVisitor *visit, void *context) {
  visit((Extent){(void *)address_space.metadata.start, metaspace_committed_bytes()}, context);
  code_space_visit(visit, context);
  heap_image_visit(visit, context);
}

static Extent whole_pages(Extent extent) {
  uintptr_t start = align_down((uintptr_t)extent.start, os_page_bytes());
  uintptr_t end = align_up((uintptr_t)extent.start + extent.size_bytes, os_page_bytes());
  return (Extent){(void *)start, end - start};
}

char *snapshot_path(const char *folder, Extent key, const char *suffix) {
  return checked_format("%s/%016" PRIx64 "%s", folder, checksum_of(key.start, key.size_bytes),
                        suffix);
}

/* The key has the image's size, so the extents lie within it. */
static uint64_t checksum_of_image(Extent extents) {
  Checksum sum = {0};
  const Extent *items = extents.start;
  for (size_t i = 0; i < extents.size_bytes / sizeof(Extent); i++)
    checksum_add(&sum, items[i].start, items[i].size_bytes);
  return sum.value;
}

/* ---- Reading ---- */

/* A snapshot holds code. Whoever could replace the VM itself gains nothing by writing one. */
static bool is_as_safe_as_vm(const struct stat *status, const char *java_home) {
  struct stat vm;
  char *path = checked_format("%s/" VM_FOLDER "/libjvm.so", java_home);
  bool has_vm = stat(path, &vm) == 0;
  free(path);
  mode_t writers = status->st_mode & (S_IWGRP | S_IWOTH);
  return has_vm && (status->st_uid == vm.st_uid || status->st_uid == 0) &&
         !(writers & ~vm.st_mode) && (!(writers & S_IWGRP) || status->st_gid == vm.st_gid);
}

static const char *read_front(Snapshot *snapshot, SnapshotPlace place) {
  struct stat status;
  if (fstat(snapshot->file, &status) != 0) return strerror(errno);
  if (!cache_is_private(&status) &&
      !(place.java_home && is_as_safe_as_vm(&status, place.java_home)))
    return "another user can write it";
  SnapshotHeader header;
  if (pread(snapshot->file, &header, sizeof header, 0) != sizeof header ||
      memcmp(header.magic, MAGIC, sizeof MAGIC) != 0 ||
      header.file_bytes != (uint64_t)status.st_size || header.front_bytes < sizeof header ||
      header.front_bytes > header.file_bytes)
    return "it is damaged";
  snapshot->front = checked_realloc(NULL, header.front_bytes);
  bool is_whole =
      pread(snapshot->file, snapshot->front, header.front_bytes, 0) == header.front_bytes &&
      checksum_of_front(snapshot->front) == header.checksum;
  return is_whole ? NULL : "it is damaged";
}

static const char *read_label(Snapshot *snapshot, Extent key) {
  SnapshotHeader *front = snapshot->front;
  Extent refusal = part_of(front, PART_REFUSAL);
  SnapshotLabel *label = &snapshot->label;
  *label = (SnapshotLabel){part_of(front, PART_KEY), front->written_at_ns, front->generation,
                           refusal.size_bytes ? refusal.start : NULL};
  if (label->key.size_bytes != key.size_bytes ||
      memcmp(label->key.start, key.start, key.size_bytes) != 0)
    return "it was made for another build, JDK or command";
  return NULL;
}

static const char *check_pages(const Snapshot *snapshot) {
  SnapshotHeader *front = snapshot->front;
  if (checksum_of_file(snapshot->file, pages_offset(front)) != front->pages_checksum)
    return "it is damaged";
  return checksum_of_image(part_of(front, PART_IMAGE_EXTENTS)) == front->image_checksum
             ? NULL
             : "it was made for another JDK";
}

/* Reading every page takes longer than a short program, so a "receipt" file records the check. A
 * shipped snapshot comes with one. If a copy has lost its dates, the user's own serves. */
static const char *check_content(const Snapshot *snapshot, SnapshotPlace place) {
  uint64_t checksum = snapshot->front->checksum;
  char *path = snapshot_path(place.folder, snapshot->label.key, RECEIPT_SUFFIX);
  Receipt receipt = place.java_home ? receipt_for_shipped(snapshot->file, place.java_home, checksum)
                                    : receipt_for(snapshot->file, checksum);
  const char *fault = NULL;
  if (!receipt_is_at(path, &receipt)) {
    bool has_own = place.own_folder && cache_make_folder(place.own_folder);
    fault = has_own ? check_content(snapshot, (SnapshotPlace){.folder = place.own_folder})
                    : check_pages(snapshot);
    if (!fault) receipt_write(path, &receipt);
  }
  free(path);
  return fault;
}

const char *snapshot_open(Snapshot *snapshot, SnapshotPlace place, Extent key) {
  char *path = snapshot_path(place.folder, key, SNAPSHOT_SUFFIX);
  /* Whatever lies there, opening it must not block. */
  *snapshot = (Snapshot){.file = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK)};
  free(path);
  if (snapshot->file < 0) return errno == ENOENT ? "there is none yet" : strerror(errno);
  lease_pause();
  const char *fault =
      lease_take(snapshot->file) ? read_front(snapshot, place) : "it is being written";
  if (!fault) fault = read_label(snapshot, key);
  if (!fault) fault = check_content(snapshot, place);
  if (fault) snapshot_close(snapshot);
  return fault;
}

void snapshot_close(Snapshot *snapshot) {
  if (snapshot->file >= 0) close(snapshot->file);
  lease_resume();
  free(snapshot->front);
  *snapshot = (Snapshot){.file = -1};
}

bool snapshot_fits(const Snapshot *snapshot) {
  SnapshotHeader *front = snapshot->front;
  return heap_image_try_commit(part_of(front, PART_HEAP_TABLE)) &&
         metaspace_limits_allow(4 * front->metadata_bytes) && /* with room for the run's own */
         metaspace_has_room(front->metadata_bytes) && code_space_commit(front->code_bytes);
}

typedef struct Mapping {
  int file;
  off_t offset;
} Mapping;

static void map_extent(Extent extent, void *context) {
  Mapping *mapping = context;
  extent = whole_pages(extent);
  bool is_code = is_in_code((uintptr_t)extent.start);
  int protection = PROT_READ | PROT_WRITE | (is_code ? PROT_EXEC : 0);
  void *mapped = mmap(extent.start, extent.size_bytes, protection,
                      MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, mapping->file, mapping->offset);
  /* A file system that is mounted noexec refuses to map code, and leaves the reservation there. */
  if (mapped == MAP_FAILED && pread(mapping->file, extent.start, extent.size_bytes,
                                    mapping->offset) != (ssize_t)extent.size_bytes)
    fatal("cannot read a start-up cache (-Xtally:cache=off does without): %s", strerror(errno));
  if (mapped == MAP_FAILED) cpu_flush_code(extent.start, extent.size_bytes);
  if (mapped != MAP_FAILED) lease_cover(mapping->file, extent, protection);
  mapping->offset += (off_t)extent.size_bytes;
}

void snapshot_map(Snapshot *snapshot) {
  SnapshotHeader *front = snapshot->front;
  memcpy(globals().start, part_of(front, PART_GLOBALS).start, globals().size_bytes);
  heap_image_adopt(part_of(front, PART_HEAP_TABLE));
  if (!range_commit(&address_space.metadata, metaspace_committed_bytes()))
    fatal_no_memory("class metadata");
  Mapping mapping = {snapshot->file, (off_t)pages_offset(front)};
  visit_memory(map_extent, &mapping);
  snapshot->file = -1;
}

/* ---- Writing ---- */

static void count_extent(Extent extent, void *total_bytes) {
  *(uint64_t *)total_bytes += whole_pages(extent).size_bytes;
}

static void add_to_checksum(Extent extent, void *sum) {
  extent = whole_pages(extent);
  checksum_add(sum, extent.start, extent.size_bytes);
}

typedef struct Extents {
  Arena arena;
  LIST(Extent) list;
} Extents;

static void add_to_list(Extent extent, void *context) {
  Extents *extents = context;
  LIST_PUSH(&extents->arena, &extents->list, extent);
}

/* The kernel caches a file in runs of pages as long as its writes, and a fault maps a whole run. */
enum { WRITE_BYTES = 64 * 1024 };

/* Committing the file reports any failure. */
static void write_extent(Extent extent, void *stream) {
  extent = whole_pages(extent);
  for (size_t done = 0; done < extent.size_bytes; done += WRITE_BYTES) {
    (void)fwrite((char *)extent.start + done, 1, MIN(extent.size_bytes - done, WRITE_BYTES),
                 stream);
    (void)fflush(stream);
  }
}

/* Padded with zeros to whole pages. */
static SnapshotHeader *make_front(SnapshotLabel label, const Extent *parts) {
  SnapshotHeader header = {.magic = MAGIC,
                           .metadata_bytes = metaspace_used_bytes(),
                           .code_bytes = code_space_top_bytes(),
                           .image_checksum = checksum_of_image(parts[PART_IMAGE_EXTENTS]),
                           .written_at_ns = os_wall_ns(),
                           .generation = label.generation,
                           .front_bytes = sizeof header};
  for (Part part = 0; part < PART_COUNT; part++) {
    header.part_bytes[part] = (uint32_t)parts[part].size_bytes;
    header.front_bytes += align_up(parts[part].size_bytes, PART_ALIGNMENT);
  }
  header.file_bytes = align_up(header.front_bytes, os_page_bytes());
  SnapshotHeader *front = checked_calloc(1, header.file_bytes);
  *front = header;
  for (Part part = 0; part < PART_COUNT; part++)
    if (parts[part].start)
      memcpy(part_of(front, part).start, parts[part].start, parts[part].size_bytes);
  if (!label.refusal) visit_memory(count_extent, &front->file_bytes);
  Checksum pages = {0};
  if (!label.refusal) visit_memory(add_to_checksum, &pages);
  front->pages_checksum = pages.value;
  front->checksum = checksum_of_front(front);
  return front;
}

typedef struct Search {
  const char *folder;
  bool is_found;
} Search;

/* The folder /app is not named in java/applet, nor /java in jrt:/java.base. */
static void search_object(Object *object, void *context) {
  Search *search = context;
  if (object_class(object) != class_primitive_array(TYPE_BYTE)) return;
  size_t length = strlen(search->folder);
  const char *start = ELEMENTS(char, object), *end = start + array_length(object);
  for (const char *at = start; (at = memmem(at, (size_t)(end - at), search->folder, length)); at++)
    search->is_found |= (at == start || !isalnum((unsigned char)at[-1])) &&
                        (at + length == end || strchr("/:", at[length]));
}

bool snapshot_would_hold(const char *folder) {
  Search search = {.folder = folder};
  heap_compact();
  heap_walk(search_object, &search);
  return search.is_found;
}

/* A shipped snapshot is known by its date in seconds, which any later write must change. */
static void backdate(FILE *stream) {
  const struct timespec times[] = {{.tv_nsec = UTIME_OMIT}, {.tv_sec = time(NULL) - 2}};
  if (fflush(stream) == 0) futimens(fileno(stream), times);
}

int snapshot_write(const char *folder, SnapshotLabel label) {
  if (!label.refusal) {
    snapshot_run_hooks(SNAPSHOT_SAVING);
    heap_compact();
    IF_CHECKED(snapshot_check_pointers(globals(), &label.refusal));
    IF_CHECKED(visit_memory(snapshot_check_pointers, &label.refusal));
  }
  Extents used = {0};
  image_visit_used(add_to_list, &used);
  Extent parts[PART_COUNT] = {
      [PART_KEY] = label.key,
      [PART_IMAGE_EXTENTS] = {used.list.items, used.list.count * sizeof(Extent)}};
  if (label.refusal) {
    parts[PART_REFUSAL] = (Extent){(void *)label.refusal, strlen(label.refusal) + 1};
  } else {
    parts[PART_GLOBALS] = globals();
    parts[PART_HEAP_TABLE] = heap_image_table();
  }
  char *path = snapshot_path(folder, label.key, SNAPSHOT_SUFFIX);
  unlink(path); /* it may be a link, or someone else's */
  AtomicFile file;
  int error = atomic_file_open(&file, path);
  free(path);
  if (error) return error;

  SnapshotHeader *front = make_front(label, parts);
  (void)fwrite(front, 1, pages_offset(front), file.stream);
  free(front);
  if (!label.refusal) visit_memory(write_extent, file.stream);
  if (key_is_portable(label.key)) backdate(file.stream);
  return atomic_file_commit(&file);
}
