/* Buffers, frames and compresses the records of an HPROF file. */
#include "jdk/diagnostics/hprof_writer.h"

#include "base/os/os.h"
#include "runtime/classes/find/jdk_library.h"

#include <endian.h>
#include <errno.h>
#include <unistd.h>

enum { TAG_SEGMENT = 0x1c, TAG_END = 0x2c };
/* A record's header is its tag, a time that is always 0, and its length. */
enum { BUFFER_BYTES = 1 << 20, HEADER_BYTES = 9 };

/* The JDK's libzip makes one gzip member of each buffer. */
typedef struct Gzip {
  size_t (*compress)(char *in, size_t in_bytes, char *out, size_t out_bytes, char *work,
                     size_t work_bytes, int level, char *comment, const char **fault);
  int level;
  size_t out_bytes, work_bytes;
  char *out, *work;
} Gzip;

static Gzip *new_gzip(int level) {
  const char *(*measure)(size_t, size_t *, size_t *, int) =
      jdk_library_function("zip", "ZIP_GZip_InitParams");
  Gzip *gzip = checked_calloc(1, sizeof *gzip);
  *gzip = (Gzip){jdk_library_function("zip", "ZIP_GZip_Fully"), .level = level};
  measure(BUFFER_BYTES, &gzip->out_bytes, &gzip->work_bytes, level);
  gzip->out_bytes += KB; /* for the comment */
  gzip->out = checked_calloc(gzip->out_bytes, 1);
  gzip->work = checked_calloc(gzip->work_bytes + 1, 1);
  return gzip;
}

static void write_fully(HprofWriter *writer, const char *bytes, size_t size_bytes) {
  for (const char *end = bytes + size_bytes; bytes < end && !writer->error;) {
    ssize_t count = write(writer->file, bytes, (size_t)(end - bytes));
    if (count < 0 && errno != EINTR) writer->error = errno;
    bytes += MAX(count, 0);
    writer->written_bytes += (uint64_t)MAX(count, 0);
  }
}

static void write_compressed(HprofWriter *writer) {
  Gzip *gzip = writer->gzip;
  /* By this comment on the first member, readers know that they can seek among the members. */
  char comment[32];
  snprintf(comment, sizeof comment, "HPROF BLOCKSIZE=%d", BUFFER_BYTES);
  const char *fault = NULL;
  size_t size_bytes = gzip->compress((char *)writer->buffer, writer->used_bytes, gzip->out,
                                     gzip->out_bytes, gzip->work, gzip->work_bytes, gzip->level,
                                     writer->written_bytes ? NULL : comment, &fault);
  if (fault) writer->error = ENOMEM;
  write_fully(writer, gzip->out, size_bytes);
}

static void end_segment(HprofWriter *writer) {
  if (!writer->segment) return;
  uint8_t *body = writer->segment + HEADER_BYTES;
  uint32_t length = htobe32((uint32_t)(writer->buffer + writer->used_bytes - body));
  memcpy(body - sizeof length, &length, sizeof length);
  writer->segment = NULL;
}

static void flush(HprofWriter *writer) {
  end_segment(writer);
  if (writer->gzip && !writer->error) {
    write_compressed(writer);
  } else {
    write_fully(writer, (char *)writer->buffer, writer->used_bytes);
  }
  writer->used_bytes = 0;
}

static void copy_big_endian(uint8_t *to, const uint8_t *from, size_t size_bytes,
                            size_t each_bytes) {
  if (each_bytes == 1 || __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__) {
    memcpy(to, from, size_bytes);
  } else {
    for (size_t i = 0; i < size_bytes; i++) to[i] = from[i ^ (each_bytes - 1)];
  }
}

void hprof_put_numbers(HprofWriter *writer, const void *numbers, size_t count, size_t each_bytes) {
  const uint8_t *from = numbers;
  for (size_t left_bytes = count * each_bytes; left_bytes > 0;) {
    if (BUFFER_BYTES - writer->used_bytes < each_bytes) flush(writer);
    size_t part_bytes = MIN(left_bytes, align_down(BUFFER_BYTES - writer->used_bytes, each_bytes));
    copy_big_endian(writer->buffer + writer->used_bytes, from, part_bytes, each_bytes);
    writer->used_bytes += part_bytes;
    from += part_bytes;
    left_bytes -= part_bytes;
  }
}

void hprof_begin_record(HprofWriter *writer, uint8_t tag, uint32_t body_bytes) {
  end_segment(writer);
  hprof_put_u8(writer, tag);
  hprof_put_u32(writer, 0);
  hprof_put_u32(writer, body_bytes);
}

/* A segment lies within the buffer, where its length can be filled in. A record that is too large
 * for that gets a segment to itself. */
void hprof_begin_heap_record(HprofWriter *writer, uint8_t tag, uint32_t body_bytes) {
  size_t needed_bytes = HEADER_BYTES + sizeof tag + body_bytes;
  if (writer->used_bytes + needed_bytes > BUFFER_BYTES) flush(writer);
  if (!writer->segment) {
    uint8_t *header = writer->buffer + writer->used_bytes;
    hprof_begin_record(writer, TAG_SEGMENT, (uint32_t)sizeof tag + body_bytes);
    if (needed_bytes <= BUFFER_BYTES) writer->segment = header;
  }
  hprof_put_u8(writer, tag);
}

void hprof_begin(HprofWriter *writer, int file, int gzip_level) {
  static const char format[] = "JAVA PROFILE 1.0.2";
  *writer = (HprofWriter){.file = file,
                          .buffer = checked_calloc(BUFFER_BYTES, 1),
                          .gzip = gzip_level ? new_gzip(gzip_level) : NULL};
  hprof_put_numbers(writer, format, sizeof format, 1);
  hprof_put_u32(writer, HPROF_ID_BYTES);
  hprof_put_numbers(writer, &(int64_t){os_wall_ns() / NS_PER_MS}, 1, sizeof(int64_t));
}

void hprof_end(HprofWriter *writer) {
  hprof_begin_record(writer, TAG_END, 0);
  flush(writer);
  free(writer->buffer);
  if (!writer->gzip) return;
  free(writer->gzip->out);
  free(writer->gzip->work);
  free(writer->gzip);
}
