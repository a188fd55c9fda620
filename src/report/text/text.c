/* Formats counts and percentages, and escapes text from class files. */
#include "report/text/text.h"

#include <glib.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static Figure grouped(const char *sign, uint64_t value) {
  char digits[24];
  int length = snprintf(digits, sizeof digits, "%" PRIu64, value);
  Figure figure = {0};
  char *end = stpcpy(figure.text, sign);
  for (int i = 0; i < length; i++) {
    if (i > 0 && (length - i) % 3 == 0) *end++ = ',';
    *end++ = digits[i];
  }
  return figure;
}

Figure text_count(uint64_t count) { return grouped("", count); }

Figure text_delta(Delta delta) {
  return grouped(delta > 0 ? "+" : delta < 0 ? "-" : "", (uint64_t)delta_magnitude(delta));
}

Figure text_share(uint64_t part, uint64_t whole) {
  Figure figure = {"-"};
  if (whole)
    snprintf(figure.text, sizeof figure.text, "%.1f%%", 100.0 * (double)part / (double)whole);
  return figure;
}

Figure text_growth(uint64_t old, uint64_t new) {
  if (old == new) return (Figure){"0%"};
  if (old == 0) return (Figure){"new"};
  Figure figure;
  double percent = 100.0 * (double)((Delta) new - old) / (double)old;
  snprintf(figure.text, sizeof figure.text, "%+.2f%%", percent);
  return figure;
}

/* Modified UTF-8 (JVMS 4.4.7) encodes each surrogate on its own. Returns 0 if none is at `at`. */
static gunichar surrogate_at(const uint8_t *at) {
  if (at[0] != 0xED || (at[1] & 0xE0) != 0xA0 || (at[2] & 0xC0) != 0x80) return 0;
  return 0xD000 | (at[1] & 0x3F) << 6 | (at[2] & 0x3F);
}

/* Returns the length of the character at `at`, or 0 if there is none. */
static int decode(const uint8_t *at, gunichar *character) {
  if (at[0] == 0xC0 && at[1] == 0x80) {
    *character = 0;
    return 2;
  }
  *character = surrogate_at(at);
  if (*character) {
    gunichar low = surrogate_at(at + 3);
    if (*character >= 0xDC00 || low < 0xDC00) return 3;
    *character = 0x10000 + ((*character - 0xD800) << 10) + (low - 0xDC00);
    return 6;
  }
  *character = g_utf8_get_char_validated((const char *)at, -1);
  return g_unichar_validate(*character) ? g_utf8_skip[*at] : 0;
}

static bool needs_escape(gunichar character) {
  switch (g_unichar_type(character)) {
  case G_UNICODE_CONTROL:
  case G_UNICODE_FORMAT:
  case G_UNICODE_SURROGATE:
  case G_UNICODE_LINE_SEPARATOR:
  case G_UNICODE_PARAGRAPH_SEPARATOR: return true;
  default: return false;
  }
}

char *text_printable(const char *bytes) {
  GString *text = g_string_sized_new(strlen(bytes));
  for (const uint8_t *at = (const uint8_t *)bytes; *at;) {
    gunichar character;
    int length = decode(at, &character);
    if (length == 0)
      g_string_append_printf(text, "\\x%02x", *at++);
    else if (needs_escape(character))
      g_string_append_printf(text, "\\u%04x", character);
    else
      g_string_append_unichar(text, character);
    at += length;
  }
  return g_string_free(text, FALSE);
}

static const char *primitive_name(const char *descriptor) {
  static const char *const descriptors[] = {"B", "C", "D", "F", "I", "J", "S", "Z"};
  static const char *const names[] = {"byte", "char", "double", "float",
                                      "int",  "long", "short",  "boolean"};
  int index = text_find_word(descriptor, descriptors, G_N_ELEMENTS(descriptors));
  return index < 0 ? descriptor : names[index];
}

char *text_java_type(const char *name_or_array_descriptor) {
  size_t dimensions = strspn(name_or_array_descriptor, "[");
  const char *element = name_or_array_descriptor + dimensions;
  GString *text = g_string_new(dimensions ? primitive_name(element) : element);
  if (dimensions && element[0] == 'L' && g_str_has_suffix(element, ";"))
    g_string_erase(g_string_truncate(text, text->len - 1), 0, 1);
  while (dimensions--) g_string_append(text, "[]");
  return g_strdelimit(g_string_free(text, FALSE), "/", '.');
}

int text_find_word(const char *word, const char *const *words, int count) {
  for (int i = 0; i < count; i++)
    if (strcmp(word, words[i]) == 0) return i;
  return -1;
}

int text_compare_pointers(const void *left, const void *right) {
  return strcmp(*(char *const *)left, *(char *const *)right);
}
