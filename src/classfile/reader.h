/* A cursor over bytes from outside. Reading past the end gives zeros and is remembered, so a caller
 * checks once, after a whole structure. */
#pragma once

#include "base/bytes.h"

typedef struct Reader {
  const uint8_t *at, *end;
  bool overran;
} Reader;

static inline Reader reader_over(const uint8_t *bytes, size_t length) {
  return (Reader){bytes, bytes + length, false};
}

static inline size_t reader_left(const Reader *reader) {
  return (size_t)(reader->end - reader->at);
}

/* Whether everything was read, and no more. */
static inline bool reader_is_done(const Reader *reader) {
  return reader->at == reader->end && !reader->overran;
}

static inline bool reader_skip(Reader *reader, size_t length) {
  if (UNLIKELY(length > reader_left(reader))) {
    reader->at = reader->end;
    reader->overran = true;
    return false;
  }
  reader->at += length;
  return true;
}

static inline uint8_t reader_u8(Reader *reader) {
  return reader_skip(reader, 1) ? reader->at[-1] : 0;
}

static inline uint16_t reader_u16(Reader *reader) {
  return reader_skip(reader, 2) ? read_u16(reader->at - 2) : 0;
}

static inline uint32_t reader_u32(Reader *reader) {
  return reader_skip(reader, 4) ? read_u32(reader->at - 4) : 0;
}

/* Takes the next `length` bytes as a reader of their own, which is empty if they are not there. */
static inline Reader reader_take(Reader *reader, size_t length) {
  const uint8_t *start = reader->at;
  return reader_over(start, reader_skip(reader, length) ? length : 0);
}
