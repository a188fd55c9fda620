/* Writes and reads a request: the file in which a run tells a later process of the same build what
 * to put in a start-up snapshot. It is a Header and then its parts, each padded for alignment. The
 * three lists have the JDK classes that the run loaded, its JIT profiles, and its other classes,
 * which the snapshot holds "dormant": built ahead, until a later run defines the same bytes. */
#include "snapshot/request.h"

#include "base/files/checksum.h"
#include "snapshot/profile_list.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

typedef enum Part { JAVA_HOME, KEY, LOAD_LIST, PROFILE_LIST, DORMANT_LIST, PART_COUNT } Part;

typedef struct Header {
  uint64_t checksum; /* of all the rest of the file */
  int64_t started_at_ns;
  uint32_t generation, boot_key_bytes;
  uint64_t part_bytes[PART_COUNT];
} Header;

static void write_part(FILE *out, const Request *request, Part part) {
  Extent key = request->keys.application; /* the runs it suits; the boot key is its prefix */
  bool is_base_only = key_has_word(key, BEFORE_MODULES_WORD); /* saved before modules start */
  if (part == JAVA_HOME) (void)fwrite(request->java_home, 1, strlen(request->java_home) + 1, out);
  if (part == KEY) (void)fwrite(key.start, 1, key.size_bytes, out);
  if (!request->generation) return; /* 0 asks only for the booted JDK, which needs no lists */
  if (part == LOAD_LIST) load_list_write(out, is_base_only);
  if (part == PROFILE_LIST) profile_list_write(out);
  if (part == DORMANT_LIST) dormant_list_write(out, is_base_only);
}

void request_write(FILE *out, const Request *request) {
  Header header = {.started_at_ns = request->started_at_ns,
                   .generation = request->generation,
                   .boot_key_bytes = (uint32_t)request->keys.boot.size_bytes};
  (void)fwrite(&header, sizeof header, 1, out);
  for (Part part = 0; part < PART_COUNT; part++) {
    long start = ftell(out);
    write_part(out, request, part);
    header.part_bytes[part] = (uint64_t)(ftell(out) - start);
    for (uint64_t pad = -header.part_bytes[part] % _Alignof(Header); pad > 0; pad--) fputc(0, out);
  }
  /* Seeking flushes the stream, and unlike rewinding keeps its error. */
  (void)fseek(out, 0, SEEK_SET);
  (void)fwrite(&header, sizeof header, 1, out);
  (void)fseek(out, 0, SEEK_SET);
  header.checksum = checksum_of_file(fileno(out), sizeof header.checksum);
  (void)fwrite(&header.checksum, sizeof header.checksum, 1, out);
}

Extent request_map_file(int file) {
  struct stat status;
  void *start = fstat(file, &status) == 0
                    ? mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0)
                    : MAP_FAILED;
  if (start == MAP_FAILED) fatal("cannot read the writer's input: %s", strerror(errno));
  return (Extent){start, (size_t)status.st_size};
}

bool request_read(int file, Request *out) {
  Header header;
  if (pread(file, &header, sizeof header, 0) != sizeof header ||
      header.checksum != checksum_of_file(file, sizeof header.checksum))
    return false;
  Extent input = request_map_file(file), parts[PART_COUNT];
  size_t offset = sizeof header;
  for (Part part = 0; part < PART_COUNT; part++) {
    if (header.part_bytes[part] > input.size_bytes - MIN(offset, input.size_bytes)) return false;
    parts[part] = (Extent){(char *)input.start + offset, header.part_bytes[part]};
    offset += align_up(header.part_bytes[part], _Alignof(Header));
  }
  *out = (Request){.java_home = parts[JAVA_HOME].start,
                   .keys = {{parts[KEY].start, header.boot_key_bytes}, parts[KEY]},
                   .started_at_ns = header.started_at_ns,
                   .generation = header.generation,
                   .load_list = parts[LOAD_LIST],
                   .profile_list = parts[PROFILE_LIST],
                   .dormant_list = parts[DORMANT_LIST]};
  return true;
}
