/* Writes the records of an HPROF file, which are big-endian, through a buffer and perhaps gzip. The
 * heap's own records are parts of segments. Each record says its length before its body, so the
 * file is never read back or sought in, and may be a pipe. */
#pragma once

#include "base/base.h"

/* Objects, classes and names are known by ids of this size. */
enum { HPROF_ID_BYTES = 8 };

typedef struct HprofWriter {
  int file;
  int error; /* the first errno value. From then on nothing more is written */
  uint64_t written_bytes;
  uint8_t *buffer;
  size_t used_bytes;
  uint8_t *segment; /* the header of the segment that is being filled in the buffer, or NULL */
  struct Gzip *gzip;
} HprofWriter;

/* Writes the file's header. A `gzip_level` of 0 is no compression. */
void hprof_begin(HprofWriter *writer, int file, int gzip_level);
/* Writes the file's end, and frees the buffers. The caller closes the file. */
void hprof_end(HprofWriter *writer);

/* Each of these is followed by exactly `body_bytes`. */
void hprof_begin_record(HprofWriter *writer, uint8_t tag, uint32_t body_bytes);
void hprof_begin_heap_record(HprofWriter *writer, uint8_t tag, uint32_t body_bytes);

/* Writes `count` numbers of 1, 2, 4 or 8 bytes each, which are in this machine's byte order. */
void hprof_put_numbers(HprofWriter *writer, const void *numbers, size_t count, size_t each_bytes);

static inline void hprof_put_u8(HprofWriter *writer, uint8_t value) {
  hprof_put_numbers(writer, &value, 1, sizeof value);
}

static inline void hprof_put_u16(HprofWriter *writer, uint16_t value) {
  hprof_put_numbers(writer, &value, 1, sizeof value);
}

static inline void hprof_put_u32(HprofWriter *writer, uint32_t value) {
  hprof_put_numbers(writer, &value, 1, sizeof value);
}

static inline void hprof_put_id(HprofWriter *writer, const void *address) {
  hprof_put_numbers(writer, &(uint64_t){(uintptr_t)address}, 1, HPROF_ID_BYTES);
}
