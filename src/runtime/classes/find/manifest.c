/* Parsing a jar's manifest. */
#include "runtime/classes/find/manifest.h"

#include <strings.h>

enum { MAX_NAME_BYTES = 70, MAX_LINE_BYTES = 510 }; /* the second is the JDK's limit */

static size_t line_length(const char *line) { return strcspn(line, "\r\n"); }

static const char *next_line(const char *line) {
  line += line_length(line);
  line += *line == '\r';
  return line + (*line == '\n');
}

static bool is_header(const char *line) {
  size_t length = strspn(line, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_");
  return length > 0 && length <= MAX_NAME_BYTES && strncmp(line + length, ": ", 2) == 0;
}

bool manifest_is_well_formed(const char *text, size_t length) {
  const char *line = text;
  for (bool is_between_sections = false; *line; line = next_line(line)) {
    size_t size_bytes = line_length(line);
    bool fits = is_between_sections ? strncasecmp(line, "Name: ", strlen("Name: ")) == 0
                                    : is_header(line) || (*line == ' ' && line > text);
    if ((size_bytes && !fits) || size_bytes > MAX_LINE_BYTES || !line[size_bytes]) return false;
    is_between_sections = size_bytes == 0;
  }
  return line == text + length;
}

/* A line that starts with a space continues the one before. */
static char *join_lines(Arena *arena, const char *start) {
  const char *end = next_line(start);
  while (*end == ' ') end = next_line(end);
  char *value = arena_alloc(arena, (size_t)(end - start) + 1);
  char *out = mempcpy(value, start, line_length(start));
  for (const char *line = next_line(start); line < end; line = next_line(line))
    out = mempcpy(out, line + 1, line_length(line + 1));
  return value;
}

/* An empty line ends the main section. Of two attributes with one name, the later holds. */
char *manifest_attribute(Arena *arena, const char *text, const char *name) {
  size_t length = strlen(name);
  const char *value = "";
  for (const char *line = text; line_length(line); line = next_line(line)) {
    if (strncasecmp(line, name, length) == 0 && strncmp(line + length, ": ", 2) == 0)
      value = line + length + 2;
  }
  return join_lines(arena, value);
}

bool manifest_may_sign(const char *text) { return strcasestr(text, "-Digest: "); }
