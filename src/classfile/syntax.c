/* Checks the syntax of a class file's modified UTF-8, names and descriptors (JVMS 4.2 to 4.4.7). */
#include "classfile/syntax.h"

enum { MAX_DIMENSIONS = 255, FREE_NAMES_SINCE = 49, SHORTEST_UTF8_SINCE = 48 };

static size_t length_of(Text text) { return (size_t)(text.end - text.at); }

static bool equals(Text text, const char *literal) {
  return length_of(text) == strlen(literal) && memcmp(text.at, literal, length_of(text)) == 0;
}

/* Whether eight bytes are all from 1 to 127: subtracting 1 borrows only from a zero. */
static bool are_plain_ascii(const char *at) {
  uint64_t word;
  memcpy(&word, at, sizeof word);
  return !((word | (word - 0x0101010101010101)) & 0x8080808080808080);
}

bool syntax_is_utf8(Text text, uint32_t version) {
  while (length_of(text) >= 8 && are_plain_ascii(text.at)) text.at += 8;
  while (text.at < text.end) {
    uint8_t lead = (uint8_t)*text.at++;
    if (lead >= 1 && lead < 0x80) continue;
    if (lead < 0xC0 || lead >= 0xF0) return false;
    bool is_triple = lead >= 0xE0;
    uint32_t unit = lead & 0x1F;
    for (int i = 0; i <= is_triple; i++) {
      if (text.at == text.end || (*text.at & 0xC0) != 0x80) return false;
      unit = unit << 6 | (*text.at++ & 0x3F);
    }
    bool is_shortest = is_triple ? unit >= 0x800 : unit == 0 || unit >= 0x80;
    if (!is_shortest && version >= SHORTEST_UTF8_SINCE) return false;
  }
  return true;
}

/* Beyond ASCII, everything passes for a letter. */
static bool is_identifier_part(uint8_t byte) {
  return (uint8_t)((byte | 0x20) - 'a') < 26 || (uint8_t)(byte - '0') < 10 || byte == '_' ||
         byte == '$' || byte >= 0x80;
}

/* Old class files allow only Java's identifiers. */
static bool is_identifier(Text text, bool allow_slashes) {
  if (text.at == text.end || (*text.at >= '0' && *text.at <= '9')) return false;
  for (const char *at = text.at; at < text.end; at++) {
    bool separates = allow_slashes && *at == '/' && (at == text.at || at[-1] != '/');
    if (!separates && !is_identifier_part((uint8_t)*at)) return false;
  }
  return true;
}

/* An unqualified name or, with slashes, several. */
static bool is_name(Text text, uint32_t version, bool allow_slashes) {
  if (version < FREE_NAMES_SINCE) return is_identifier(text, allow_slashes);
  char previous = '/';
  for (const char *at = text.at; at < text.end; previous = *at++) {
    if (*at == '.' || *at == ';' || *at == '[') return false;
    if (*at == '/' && (!allow_slashes || previous == '/')) return false;
  }
  return previous != '/';
}

/* Takes one field descriptor off the front of `text`. */
static bool take_field_descriptor(Text *text, uint32_t version) {
  const char *start = text->at;
  while (text->at < text->end && *text->at == '[') text->at++;
  if (text->at == text->end || text->at - start > MAX_DIMENSIONS) return false;
  char letter = *text->at++;
  if (letter != 'L') return letter && strchr("BCDFIJSZ", letter);
  Text name = {text->at, memchr(text->at, ';', length_of(*text))};
  if (!name.end) return false;
  text->at = name.end + 1;
  return is_name(name, version, true);
}

bool syntax_is_field_descriptor(Text text, uint32_t version) {
  return take_field_descriptor(&text, version) && text.at == text.end;
}

bool syntax_has_illegal_class_name(Text descriptor, uint32_t version) {
  if (version < FREE_NAMES_SINCE) return false;
  for (const char *at = descriptor.at; at < descriptor.end; at++) {
    if (*at != 'L') continue;
    Text name = {at + 1, memchr(at, ';', (size_t)(descriptor.end - at))};
    if (!name.end) return false;
    if (!is_name(name, version, true)) return true;
    at = name.end;
  }
  return false;
}

bool syntax_is_class_name(Text text, uint32_t version) {
  if (text.at < text.end && *text.at == '[') return syntax_is_field_descriptor(text, version);
  return is_name(text, version, true);
}

bool syntax_is_field_name(Text text, uint32_t version) { return is_name(text, version, false); }

bool syntax_is_method_name(Text text, uint32_t version) {
  if (memchr(text.at, '<', length_of(text)) || memchr(text.at, '>', length_of(text)))
    return equals(text, "<init>") || equals(text, "<clinit>");
  return is_name(text, version, false);
}

int32_t syntax_parameter_slots(Text text, uint32_t version) {
  if (text.at == text.end || *text.at++ != '(') return -1;
  int32_t slot_count = 0;
  while (text.at < text.end && *text.at != ')') {
    slot_count += *text.at == 'J' || *text.at == 'D' ? 2 : 1;
    if (!take_field_descriptor(&text, version)) return -1;
  }
  if (text.at == text.end) return -1;
  text.at++;
  return equals(text, "V") || syntax_is_field_descriptor(text, version) ? slot_count : -1;
}
