/* Encodes the integers, strings and frames of events. */
#include "jdk/recorder/encoding.h"

enum { LAST_SHIFT = 56, SIZE_FIELD_BYTES = 4, STRING_NULL = 0, STRING_OF_CHARS = 4 };

void output_bytes(Output *out, const void *bytes, size_t size_bytes) {
  if (out->size_bytes + size_bytes > out->capacity) {
    out->capacity = MAX(2 * out->capacity, out->size_bytes + size_bytes + KB);
    out->bytes = checked_realloc(out->bytes, out->capacity);
  }
  if (size_bytes) memcpy(out->bytes + out->size_bytes, bytes, size_bytes);
  out->size_bytes += size_bytes;
}

void output_byte(Output *out, uint8_t value) { output_bytes(out, &value, 1); }

void output_integer(Output *out, uint64_t value) {
  uint8_t bytes[9];
  size_t count = 0;
  for (; value >= 0x80 && count < sizeof bytes - 1; value >>= 7)
    bytes[count++] = (uint8_t)(value | 0x80);
  bytes[count++] = (uint8_t)value;
  output_bytes(out, bytes, count);
}

void output_big_endian(Output *out, uint64_t value, uint32_t size_bytes) {
  while (size_bytes-- > 0) output_byte(out, (uint8_t)(value >> 8 * size_bytes));
}

/* Text from the environment need not be well formed, and then gives some wrong character. */
static uint32_t next_character(const uint8_t **cursor) {
  uint32_t c = *(*cursor)++;
  int left = c >= 0xf0 ? 3 : c >= 0xe0 ? 2 : c >= 0xc0 ? 1 : 0;
  if (left) c &= 0x3f >> left;
  for (; left > 0 && (**cursor & 0xc0) == 0x80; left--) c = c << 6 | (*(*cursor)++ & 0x3f);
  return c;
}

/* The format has UTF-8 too, but that would garble the surrogates of the modified kind. */
void output_string(Output *out, const char *text) {
  output_byte(out, text ? STRING_OF_CHARS : STRING_NULL);
  if (!text) return;
  uint64_t length = 0;
  for (const uint8_t *at = (const uint8_t *)text; *at;)
    length += 1 + (next_character(&at) > 0xffff);
  output_integer(out, length);
  for (const uint8_t *at = (const uint8_t *)text; *at;) {
    uint32_t c = next_character(&at);
    if (c > 0xffff) output_integer(out, 0xd800 | ((c - 0x10000) >> 10 & 0x3ff));
    output_integer(out, c > 0xffff ? 0xdc00 | (c & 0x3ff) : c);
  }
}

void output_free(Output *out) {
  free(out->bytes);
  *out = (Output){0};
}

size_t output_begin_event(Output *out, uint64_t type_id) {
  size_t start = out->size_bytes;
  output_big_endian(out, 0, SIZE_FIELD_BYTES);
  output_integer(out, type_id);
  return start;
}

/* The size is an integer that is padded to a fixed length. */
void output_end_event(Output *out, size_t start) {
  size_t size_bytes = out->size_bytes - start;
  for (int i = 0; i < SIZE_FIELD_BYTES; i++)
    out->bytes[start + i] = (size_bytes >> 7 * i & 0x7f) | (i < SIZE_FIELD_BYTES - 1 ? 0x80 : 0);
}

uint64_t input_integer(const uint8_t **cursor) {
  uint64_t value = 0;
  for (int shift = 0;; shift += 7) {
    uint8_t byte = *(*cursor)++;
    if (shift == LAST_SHIFT || byte < 0x80) return value | (uint64_t)byte << shift;
    value |= (uint64_t)(byte & 0x7f) << shift;
  }
}
