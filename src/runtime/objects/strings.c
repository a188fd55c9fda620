/* Converting strings. A string's `value` holds Latin-1 whenever every character fits, and otherwise
 * UTF-16 in the machine's byte order. The JDK's `equals` relies on that, and so does the intern
 * table. */
#include "runtime/objects/strings.h"

#include "runtime/exception.h"
#include "runtime/objects/objects.h"
#include "runtime/objects/string_table.h"

enum { CODER_LATIN1, CODER_UTF16 };

StringBytes string_bytes(const Object *string) {
  const Object *value = known_get(string, KNOWN_String_value);
  /* AllocObject and Unsafe can make a string that was never constructed. */
  if (UNLIKELY(!value)) return (StringBytes){(const uint8_t *)"", 0, false};
  return (StringBytes){ELEMENTS(uint8_t, value), (uint32_t)array_length(value),
                       KNOWN_FIELD(int8_t, string, KNOWN_String_coder) == CODER_UTF16};
}

static uint16_t char_at(StringBytes text, int32_t index) {
  return text.is_wide ? ((const uint16_t *)text.bytes)[index] : text.bytes[index];
}

/* Returns a string whose characters the caller fills in through `*bytes`. */
static Object *allocate(Thread *thread, size_t length, bool is_wide, uint8_t **bytes) {
  if (length > (size_t)INT32_MAX >> is_wide) {
    throw_out_of_memory(thread, "Requested array size exceeds VM limit");
    return NULL;
  }
  Object *value = array_new(thread, class_primitive_array(TYPE_BYTE), (int32_t)(length << is_wide));
  Object *string = value ? object_allocate(thread, known_class_now(KNOWN_String)) : NULL;
  if (!string) return NULL;
  known_set(string, KNOWN_String_value, value);
  KNOWN_FIELD(int8_t, string, KNOWN_String_coder) = is_wide ? CODER_UTF16 : CODER_LATIN1;
  *bytes = ELEMENTS(uint8_t, value);
  return string;
}

static bool is_ascii(const char *text, size_t length) {
  uint8_t all_bits = 0;
  for (size_t i = 0; i < length; i++) all_bits |= (uint8_t)text[i];
  return all_bits < 0x80;
}

/* Decodes one sequence. Native code also passes standard UTF-8 and plain garbage, so four-byte
 * sequences are understood, and a byte that starts no sequence stands for itself. */
static uint32_t decode_point(const uint8_t **cursor, const uint8_t *end) {
  const uint8_t *at = (*cursor)++;
  int tail = at[0] < 0xc0 || at[0] > 0xf4 ? 0 : at[0] < 0xe0 ? 1 : at[0] < 0xf0 ? 2 : 3;
  if (tail == 0 || end - at <= tail) return at[0];
  uint32_t point = at[0] & (0x3fU >> tail);
  for (int i = 1; i <= tail; i++) {
    if ((at[i] & 0xc0) != 0x80) return at[0];
    point = point << 6 | (at[i] & 0x3f);
  }
  if (point > 0x10ffff) return at[0];
  *cursor += tail;
  return point;
}

/* Returns the number of chars, which is at most `length`. */
static size_t decode_utf(const char *text, size_t length, uint16_t *out) {
  const uint8_t *at = (const uint8_t *)text, *end = at + length;
  size_t count = 0;
  while (at < end) {
    uint32_t point = decode_point(&at, end);
    if (point > 0xffff) {
      out[count++] = (uint16_t)(0xd800 + ((point - 0x10000) >> 10));
      point = 0xdc00 + (point & 0x3ff);
    }
    out[count++] = (uint16_t)point;
  }
  return count;
}

static Object *from_chars(Thread *thread, const uint16_t *chars, size_t length) {
  uint16_t all_bits = 0;
  for (size_t i = 0; i < length; i++) all_bits |= chars[i];
  uint8_t *bytes;
  Object *string = allocate(thread, length, all_bits > 0xff, &bytes);
  if (!string) return NULL;
  if (all_bits > 0xff) {
    memcpy(bytes, chars, length * sizeof *chars);
  } else {
    for (size_t i = 0; i < length; i++) bytes[i] = (uint8_t)chars[i];
  }
  return string;
}

Object *string_from_chars(Thread *thread, const uint16_t *chars, int32_t length) {
  if (length >= 0) return from_chars(thread, chars, (size_t)length);
  throw_format(thread, KNOWN_NegativeArraySizeException, "%d", length);
  return NULL;
}

Object *string_from_utf(Thread *thread, const char *text, size_t length) {
  if (is_ascii(text, length)) {
    uint8_t *bytes;
    Object *string = allocate(thread, length, false, &bytes);
    if (string) memcpy(bytes, text, length);
    return string;
  }
  uint16_t *chars = checked_calloc(length, sizeof *chars);
  Object *string = from_chars(thread, chars, decode_utf(text, length, chars));
  free(chars);
  return string;
}

Object *string_from_text(Thread *thread, const char *text) {
  return string_from_utf(thread, text, strlen(text));
}

Object *string_intern(UNUSED Thread *thread, Object *string) {
  return string_table_add(string_bytes(string), string);
}

Object *string_intern_utf(Thread *thread, const char *text, size_t length) {
  StringBytes plain = {(const uint8_t *)text, (uint32_t)length, false};
  Object *string = is_ascii(text, length) ? string_table_find(plain) : NULL;
  if (string) return string;
  string = string_from_utf(thread, text, length);
  return string ? string_intern(thread, string) : NULL;
}

Object *string_from_symbol(Thread *thread, const Symbol *symbol) {
  return string_intern_utf(thread, symbol->text, symbol->length);
}

Object *string_from_pool(Thread *thread, const ClassFile *file, uint32_t index) {
  uint32_t length;
  const char *text = pool_utf8_bytes(file, index, &length);
  return string_intern_utf(thread, text, length);
}

int32_t string_length(const Object *string) {
  StringBytes text = string_bytes(string);
  return (int32_t)(text.size_bytes >> text.is_wide);
}

void string_get_chars(const Object *string, int32_t start, int32_t count, uint16_t *out) {
  StringBytes text = string_bytes(string);
  for (int32_t i = 0; i < count; i++) out[i] = char_at(text, start + i);
}

size_t string_get_utf(const Object *string, int32_t start, int32_t count, char *out) {
  StringBytes text = string_bytes(string);
  size_t size = 0;
  for (int32_t i = 0; i < count; i++) {
    uint16_t c = char_at(text, start + i);
    int tail = c != 0 && c < 0x80 ? 0 : c < 0x800 ? 1 : 2;
    if (out) {
      static const uint8_t lead_bits[] = {0, 0xc0, 0xe0};
      out[size] = (char)(lead_bits[tail] | c >> 6 * tail);
      for (int k = 1; k <= tail; k++) out[size + k] = (char)(0x80 | (c >> 6 * (tail - k) & 0x3f));
    }
    size += 1 + tail;
  }
  return size;
}

char *string_to_text(const Object *string) {
  int32_t length = string_length(string);
  char *text = checked_calloc(string_get_utf(string, 0, length, NULL) + 1, 1);
  string_get_utf(string, 0, length, text);
  return text;
}

char *string_to_internal_name(const Object *string) {
  char *text = string_to_text(string);
  for (char *dot = text; (dot = strchr(dot, '.'));) *dot = '/';
  return text;
}

Symbol *string_to_symbol(const Object *string) {
  StringBytes plain = string_bytes(string);
  if (plain.size_bytes >> plain.is_wide > SYMBOL_MAX_LENGTH) return NULL;
  const char *bytes = (const char *)plain.bytes;
  if (!plain.is_wide && is_ascii(bytes, plain.size_bytes) && !memchr(bytes, 0, plain.size_bytes))
    return symbol_intern(bytes, plain.size_bytes);
  char *text = string_to_text(string);
  size_t length = strlen(text);
  Symbol *symbol = length <= SYMBOL_MAX_LENGTH ? symbol_intern(text, length) : NULL;
  free(text);
  return symbol;
}
