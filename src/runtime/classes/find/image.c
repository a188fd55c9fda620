/* Reading the JDK's image. The format is that of jdk.internal.jimage, in the machine's byte order:
 *
 *   | header | redirects: s4 | location offsets: u4 | locations | strings | resources |
 *
 * The two tables are a perfect hash of paths such as "/java.base/java/lang/Object.class". A path's
 * redirect is 0 for none, -1 - index, or a seed to hash it again with. A location is a list of
 * attributes, each a byte of kind:5 and size-1:3, then a big-endian value.
 *
 * Classes are parsed where they lie, so the pages of what is never used are never read. */
#include "runtime/classes/find/image.h"

#include "runtime/classes/find/jdk_library.h"
#include "runtime/metadata/loader_data.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define IMAGE_MAGIC 0xcafedadaU
enum { IMAGE_VERSION = 0x10000, HASH_MULTIPLIER = 0x01000193 };

typedef struct ImageHeader {
  uint32_t magic, version, flags, resource_count, table_length, locations_bytes, strings_bytes;
} ImageHeader;

typedef enum LocationAttribute {
  LOCATION_END,
  LOCATION_MODULE,
  LOCATION_PARENT,
  LOCATION_BASE,
  LOCATION_EXTENSION,
  LOCATION_OFFSET,
  LOCATION_COMPRESSED_BYTES,
  LOCATION_BYTES,
  LOCATION_ATTRIBUTE_COUNT,
} LocationAttribute;

static struct {
  char *path;
  FileIdentity identity;
  const ImageHeader *header;
  const int32_t *redirects;
  const uint32_t *offsets;
  const uint8_t *locations;
  const char *strings;
  const uint8_t *resources;
  size_t resources_bytes;
} image;

static _Noreturn void damaged(void) { fatal("%s is damaged, or is not a JDK's image", image.path); }

void image_open(const char *java_home, uintptr_t place) {
  if (image.path) return;
  image.path = checked_format("%s/lib/modules", java_home);
  int file = open(image.path, O_RDONLY | O_CLOEXEC);
  struct stat status;
  if (file < 0 || fstat(file, &status)) fatal("cannot open %s: %s", image.path, strerror(errno));
  size_t size_bytes = (size_t)status.st_size;
  if (size_bytes < sizeof(ImageHeader)) damaged();
  /* The address is a hint, which the kernel follows if the place is free. */
  const ImageHeader *header = mmap((void *)place, size_bytes, PROT_READ, MAP_PRIVATE, file, 0);
  if (header == MAP_FAILED && errno == ENOMEM) fatal_no_memory("the JDK's classes");
  if (header == MAP_FAILED) fatal("cannot map %s: %s", image.path, strerror(errno));
  close(file);

  size_t index_bytes = sizeof *header + 2 * sizeof(uint32_t) * header->table_length +
                       header->locations_bytes + header->strings_bytes;
  if (header->magic != IMAGE_MAGIC || header->version != IMAGE_VERSION || !header->table_length ||
      index_bytes > size_bytes)
    damaged();
  image.identity = file_identity(&status);
  image.header = header;
  image.redirects = (const int32_t *)(header + 1);
  image.offsets = (const uint32_t *)image.redirects + header->table_length;
  image.locations = (const uint8_t *)(image.offsets + header->table_length);
  image.strings = (const char *)image.locations + header->locations_bytes;
  image.resources = (const uint8_t *)header + index_bytes;
  image.resources_bytes = size_bytes - index_bytes;
}

bool image_is_at_preferred_place(void) { return (uintptr_t)image.header == PREFERRED_IMAGE_BASE; }

FileIdentity image_identity(void) { return image.identity; }

Extent image_index(void) {
  return (Extent){(void *)image.header, (size_t)(image.resources - (const uint8_t *)image.header)};
}

Extent image_mapping(const char *path) {
  struct stat asked, own;
  if (stat(path, &asked) != 0 || stat(image.path, &own) != 0 || asked.st_dev != own.st_dev ||
      asked.st_ino != own.st_ino)
    return (Extent){0};
  return (Extent){(void *)image.header, (size_t)own.st_size};
}

static uint32_t hash_text(uint32_t hash, const char *text) {
  for (; *text; text++) hash = hash * HASH_MULTIPLIER ^ (uint8_t)*text;
  return hash;
}

static uint32_t path_slot(uint32_t seed, const Symbol *module, const Symbol *class_name) {
  const char *const parts[] = {"/", module->text, "/", class_name->text, ".class"};
  for (size_t i = 0; i < COUNT_OF(parts); i++) seed = hash_text(seed, parts[i]);
  return (seed & INT32_MAX) % image.header->table_length;
}

static void read_location(uint32_t slot, uint64_t values[LOCATION_ATTRIBUTE_COUNT]) {
  if (slot >= image.header->table_length) damaged();
  for (size_t at = image.offsets[slot];;) {
    if (at >= image.header->locations_bytes) damaged();
    uint32_t kind = image.locations[at] >> 3, size = (image.locations[at] & 7) + 1;
    if (kind == LOCATION_END) return;
    if (kind >= LOCATION_ATTRIBUTE_COUNT || at + size >= image.header->locations_bytes) damaged();
    for (at++; size--; at++) values[kind] = values[kind] << 8 | image.locations[at];
  }
}

static bool string_equals(uint64_t offset, const char *text, size_t length) {
  if (offset >= image.header->strings_bytes) damaged();
  return length < image.header->strings_bytes - offset && !image.strings[offset + length] &&
         !memcmp(image.strings + offset, text, length);
}

/* Any path hashes to some location, so the names must be compared. */
static bool location_matches(const uint64_t *values, const Symbol *module, const Symbol *name) {
  const char *slash = memrchr(name->text, '/', name->length);
  const char *base = slash ? slash + 1 : name->text;
  return string_equals(values[LOCATION_BASE], base, name->text + name->length - base) &&
         string_equals(values[LOCATION_PARENT], name->text, slash ? slash - name->text : 0) &&
         string_equals(values[LOCATION_MODULE], module->text, module->length) &&
         string_equals(values[LOCATION_EXTENSION], "class", strlen("class"));
}

ImageClass image_find(const Symbol *module, const Symbol *class_name) {
  int32_t redirect = image.redirects[path_slot(HASH_MULTIPLIER, module, class_name)];
  if (!redirect) return (ImageClass){0};
  uint64_t values[LOCATION_ATTRIBUTE_COUNT] = {0};
  read_location(redirect < 0 ? ~(uint32_t)redirect : path_slot(redirect, module, class_name),
                values);
  if (!location_matches(values, module, class_name)) return (ImageClass){0};
  uint64_t offset = values[LOCATION_OFFSET], compressed = values[LOCATION_COMPRESSED_BYTES];
  uint64_t length = compressed ? compressed : values[LOCATION_BYTES];
  if (offset > image.resources_bytes || length > image.resources_bytes - offset) damaged();
  return (ImageClass){image.resources + offset, length, compressed != 0};
}

/* Only `jlink --compress` makes such images, so its stack of codecs is left to libjimage. */
uint8_t *image_expand(const Symbol *module, const Symbol *class_name, size_t *length) {
  static Mutex lock;
  static void *handle;
  static int64_t (*find)(void *, const char *, const char *, const char *, int64_t *);
  static int64_t (*get)(void *, int64_t, uint8_t *, int64_t);
  mutex_lock(&lock);
  if (!handle) {
    void *(*open_image)(const char *, int32_t *) = jdk_library_function("jimage", "JIMAGE_Open");
    find = jdk_library_function("jimage", "JIMAGE_FindResource");
    get = jdk_library_function("jimage", "JIMAGE_GetResource");
    int32_t error;
    handle = open_image(image.path, &error);
    if (!handle) damaged();
  }
  mutex_unlock(&lock);

  char *name = checked_format("%s.class", class_name->text);
  int64_t size_bytes = 0;
  int64_t location = find(handle, module->text, "9.0", name, &size_bytes);
  free(name);
  if (!location) damaged();
  uint8_t *bytes = checked_calloc(1, (size_t)size_bytes);
  if (get(handle, location, bytes, size_bytes) != size_bytes) damaged();
  *length = (size_t)size_bytes;
  return bytes;
}
