/* Reads jars for class loading. The format is PKWARE's APPNOTE.TXT, 4.3, and is little-endian. */
#include "runtime/classes/find/jar.h"
#include "base/memory/symbol.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define MANIFEST "META-INF/MANIFEST.MF"

/* The places of fields in the three kinds of record, and then each record's size. */
enum { END_DIRECTORY_BYTES = 12, END_DIRECTORY_OFFSET = 16, END_COMMENT = 20, END_BYTES = 22 };
enum {
  ENTRY_FLAGS = 8,
  ENTRY_METHOD = 10,
  ENTRY_CRC = 16,
  ENTRY_STORED_SIZE = 20,
  ENTRY_SIZE = 24,
  ENTRY_NAME = 28,
  ENTRY_EXTRA = 30,
  ENTRY_COMMENT = 32,
  ENTRY_OFFSET = 42,
  ENTRY_BYTES = 46,
};
enum { LOCAL_NAME = 26, LOCAL_EXTRA = 28, LOCAL_BYTES = 30 };
enum { END_MAGIC = 0x06054b50, ENTRY_MAGIC = 0x02014b50, LOCAL_MAGIC = 0x04034b50 };
enum { IS_ENCRYPTED = 1, METHOD_STORED = 0, METHOD_DEFLATED = 8 };
/* Deflating shrinks nothing by more than this. */
enum { MAX_INFLATION = 1032 };

struct Jar {
  int file;
  off_t start; /* offsets count from here, as a script may precede the archive */
  off_t size_bytes;
  uint8_t *directory;
  uint32_t *table; /* open-addressed by name: one more than the offset of each record, or 0 */
  uint32_t mask;
  uint32_t manifest; /* like a slot of the table */
};

static uint32_t little16(const uint8_t *at) { return at[0] | (uint32_t)at[1] << 8; }
static uint32_t little32(const uint8_t *at) { return little16(at) | little16(at + 2) << 16; }

static bool read_at(const Jar *jar, void *to, size_t size_bytes, off_t offset) {
  return pread(jar->file, to, size_bytes, offset) == (ssize_t)size_bytes;
}

/* ---- The central directory ---- */

/* The slot that has the name, or the empty one where it would go. */
static uint32_t *slot_of(const Jar *jar, const void *name, size_t length) {
  for (uint32_t at = symbol_hash(name, length);; at++) {
    uint32_t *slot = &jar->table[at & jar->mask];
    if (!*slot) return slot;
    const uint8_t *record = jar->directory + *slot - 1;
    if (little16(record + ENTRY_NAME) == length && !memcmp(record + ENTRY_BYTES, name, length))
      return slot;
  }
}

static bool is_plain_entry(const uint8_t *record) {
  uint32_t method = little16(record + ENTRY_METHOD);
  return little32(record) == ENTRY_MAGIC && !(little16(record + ENTRY_FLAGS) & IS_ENCRYPTED) &&
         (method == METHOD_STORED || method == METHOD_DEFLATED);
}

/* Of two entries with one name the later holds, as in ZipFile. */
static bool index_entries(Jar *jar, size_t size_bytes) {
  jar->mask = UINT32_MAX >> __builtin_clz((uint32_t)(size_bytes / ENTRY_BYTES) + 1);
  jar->table = checked_calloc((size_t)jar->mask + 1, sizeof *jar->table);
  for (size_t at = 0; at < size_bytes;) {
    const uint8_t *record = jar->directory + at;
    if (at + ENTRY_BYTES > size_bytes || !is_plain_entry(record)) return false;
    size_t length = little16(record + ENTRY_NAME);
    size_t end = at + ENTRY_BYTES + length + little16(record + ENTRY_EXTRA) +
                 little16(record + ENTRY_COMMENT);
    if (end > size_bytes) return false;
    *slot_of(jar, record + ENTRY_BYTES, length) = (uint32_t)at + 1;
    if (length == strlen(MANIFEST) &&
        !strncasecmp((const char *)record + ENTRY_BYTES, MANIFEST, length))
      jar->manifest = (uint32_t)at + 1;
    at = end;
  }
  return true;
}

/* Copies the end record to `end`, if it is in the last `reach` bytes. Returns its offset or -1. */
static off_t find_end(const Jar *jar, size_t reach, uint8_t *end) {
  reach = MIN(reach, (size_t)jar->size_bytes);
  uint8_t *tail = checked_calloc(1, reach + 1);
  off_t found = -1, first = jar->size_bytes - (off_t)reach;
  bool is_read = read_at(jar, tail, reach, first);
  for (size_t comment = 0; is_read && found < 0 && END_BYTES + comment <= reach; comment++) {
    const uint8_t *record = tail + reach - END_BYTES - comment;
    if (little32(record) != END_MAGIC || little16(record + END_COMMENT) != comment) continue;
    memcpy(end, record, END_BYTES);
    found = first + (record - tail);
  }
  free(tail);
  return found;
}

/* ZIP64 is refused: it has more records before the end record, so its directory is elsewhere. */
static bool read_directory(Jar *jar) {
  uint8_t end[END_BYTES];
  off_t end_at = find_end(jar, END_BYTES, end);
  if (end_at < 0) end_at = find_end(jar, END_BYTES + UINT16_MAX, end);
  if (end_at < 0) return false;
  uint32_t size_bytes = little32(end + END_DIRECTORY_BYTES);
  jar->start = end_at - size_bytes - little32(end + END_DIRECTORY_OFFSET);
  if (jar->start < 0 || size_bytes > INT32_MAX) return false;
  jar->directory = checked_realloc(NULL, size_bytes + 1);
  return read_at(jar, jar->directory, size_bytes, end_at - size_bytes) &&
         index_entries(jar, size_bytes);
}

/* Anything but a plain file has no size. */
static Jar open_file(const char *path) {
  Jar jar = {.file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
  struct stat status;
  if (jar.file >= 0 && fstat(jar.file, &status) == 0 && S_ISREG(status.st_mode))
    jar.size_bytes = status.st_size;
  return jar;
}

bool jar_is_readable(const char *path) {
  Jar jar = open_file(path);
  uint8_t end[END_BYTES];
  bool has_end = jar.size_bytes && find_end(&jar, END_BYTES + UINT16_MAX, end) >= 0;
  if (jar.file >= 0) close(jar.file);
  return has_end;
}

Jar *jar_open(const char *path) {
  Jar jar = open_file(path);
  if (jar.file < 0) return NULL;
  if (jar.size_bytes && read_directory(&jar))
    return memcpy(checked_calloc(1, sizeof jar), &jar, sizeof jar);
  close(jar.file);
  free(jar.directory);
  free(jar.table);
  return NULL;
}

static JarEntry entry_at(const Jar *jar, uint32_t found) {
  if (!found) return (JarEntry){0};
  const uint8_t *record = jar->directory + found - 1;
  return (JarEntry){.exists = true,
                    .is_deflated = little16(record + ENTRY_METHOD) == METHOD_DEFLATED,
                    .crc = little32(record + ENTRY_CRC),
                    .size_bytes = little32(record + ENTRY_SIZE),
                    .stored_bytes = little32(record + ENTRY_STORED_SIZE),
                    .header_offset = little32(record + ENTRY_OFFSET)};
}

JarEntry jar_find(const Jar *jar, const char *name) {
  return entry_at(jar, *slot_of(jar, name, strlen(name)));
}

JarEntry jar_find_manifest(const Jar *jar) { return entry_at(jar, jar->manifest); }

/* ---- Entries ---- */

/* zlib is opened on first use. A run whose classes are all cached needs it only for manifests. */
static struct {
  typeof(inflateInit2_) *begin;
  typeof(inflate) *inflate;
  typeof(inflateEnd) *end;
  typeof(crc32) *crc32;
} zlib;

static void find_zlib(void) {
  void *library = dlopen("libz.so.1", RTLD_LAZY);
  if (!library) return;
  zlib.begin = dlsym(library, "inflateInit2_");
  zlib.inflate = dlsym(library, "inflate");
  zlib.end = dlsym(library, "inflateEnd");
  zlib.crc32 = dlsym(library, "crc32");
}

static bool has_zlib(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, find_zlib);
  return zlib.begin != NULL;
}

static bool read_deflated(const Jar *jar, JarEntry entry, off_t offset, uint8_t *to) {
  uint8_t *stored = checked_realloc(NULL, (size_t)entry.stored_bytes + 1);
  z_stream stream = {.next_in = stored,
                     .avail_in = entry.stored_bytes,
                     .next_out = to,
                     .avail_out = entry.size_bytes};
  bool is_whole = has_zlib() && read_at(jar, stored, entry.stored_bytes, offset) &&
                  zlib.begin(&stream, -MAX_WBITS, ZLIB_VERSION, sizeof stream) == Z_OK;
  if (is_whole) {
    is_whole = zlib.inflate(&stream, Z_FINISH) == Z_STREAM_END && stream.avail_out == 0;
    zlib.end(&stream);
  }
  free(stored);
  return is_whole;
}

PathFile jar_read(const Jar *jar, JarEntry entry) {
  uint8_t header[LOCAL_BYTES];
  off_t offset = jar->start + entry.header_offset;
  if (!entry.exists || entry.stored_bytes > jar->size_bytes ||
      entry.size_bytes / MAX_INFLATION > entry.stored_bytes ||
      !read_at(jar, header, sizeof header, offset) || little32(header) != LOCAL_MAGIC) {
    return (PathFile){0};
  }
  offset += LOCAL_BYTES + little16(header + LOCAL_NAME) + little16(header + LOCAL_EXTRA);
  uint8_t *bytes = checked_calloc(1, (size_t)entry.size_bytes + 1);
  if (entry.is_deflated ? read_deflated(jar, entry, offset, bytes)
                        : read_at(jar, bytes, entry.size_bytes, offset)) {
    return (PathFile){bytes, entry.size_bytes};
  }
  free(bytes);
  return (PathFile){0};
}

bool jar_crc(const uint8_t *bytes, size_t length, uint32_t *crc) {
  if (has_zlib()) *crc = (uint32_t)zlib.crc32(0, bytes, (uInt)length);
  return has_zlib();
}
