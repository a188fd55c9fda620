/* Gathers the VM's options from the caller, the environment and files, and helps to read them. */
#include "jdk/options/option_words.h"

#include <ctype.h>
#include <errno.h>

#define MAX_FILE_BYTES (1 * MB)

const char *option_after(const char *text, const char *prefix) {
  return starts_with(text, prefix) ? text + strlen(prefix) : NULL;
}

bool option_is_among(const char *text, const char *words) { /* each has a space on both sides */
  size_t length = strlen(text);
  if (length == 0 || strchr(text, ' ')) return false;
  for (const char *at = words; (at = strstr(at, text)); at++)
    if (at[-1] == ' ' && at[length] == ' ') return true;
  return false;
}

void option_warning(const char *format, ...) {
  if (vm_arguments.hides_warnings) return;
  va_list arguments;
  va_start(arguments, format);
  char *text = checked_vformat(format, arguments);
  va_end(arguments);
  fprintf(stderr, "tally: warning: %s\n", text);
  free(text);
}

bool option_error(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vfprintf(stderr, format, arguments);
  va_end(arguments);
  fputc('\n', stderr);
  return false;
}

/* Splits `text` in place at white space. Quotes of either kind keep words together. */
static bool split(Arena *arena, char *text, const char *source, Words *out) {
  for (char *from = text;;) {
    while (isspace((unsigned char)*from)) from++;
    if (!*from) return true;
    LIST_PUSH(arena, out, from);
    char *to = from;
    char quote = '\0';
    for (; *from && (quote || !isspace((unsigned char)*from)); from++) {
      if (quote ? *from == quote : *from == '"' || *from == '\'') {
        quote = quote ? '\0' : *from;
      } else {
        *to++ = *from;
      }
    }
    if (quote) return option_error("Unmatched quote in %s; close it", source);
    if (*from) from++;
    *to = '\0';
  }
}

static char *read_file(Arena *arena, const char *path) {
  FILE *file = fopen(path, "re");
  char *text = file ? checked_calloc(MAX_FILE_BYTES + 2, 1) : NULL;
  size_t length = file ? fread(text, 1, MAX_FILE_BYTES + 1, file) : 0;
  char *copy = NULL;
  if (!file || ferror(file)) {
    option_error("Could not open options file '%s': %s; check its path", path, strerror(errno));
  } else if (length > MAX_FILE_BYTES) {
    option_error("The options file '%s' is larger than %zu bytes; shorten it", path,
                 MAX_FILE_BYTES);
  } else {
    copy = arena_format(arena, "%s", text);
  }
  if (file) fclose(file);
  free(text);
  return copy;
}

static void blank_comments(char *text) {
  for (char *mark = text; (mark = strchr(mark, '#')); mark++)
    if (mark == text || isspace((unsigned char)mark[-1])) memset(mark, ' ', strcspn(mark, "\n"));
}

/* A -XX:Flags file has comments, and its words lack their "-XX:". */
static bool add_file(Arena *arena, const char *path, bool holds_flags, OptionWords *out) {
  char *text = read_file(arena, path);
  if (text && holds_flags) blank_comments(text);
  Words words = {0};
  if (!text || !split(arena, text, path, &words)) return false;
  for (uint32_t i = 0; i < words.count; i++) {
    const char *word = arena_format(arena, "%s%s", holds_flags ? "-XX:" : "", words.items[i]);
    if (option_after(word, "-XX:VMOptionsFile=") || option_after(word, "-XX:Flags="))
      return option_error("The options file '%s' may not name another; move %s to the command line",
                          path, word);
    LIST_PUSH(arena, out, (OptionWord){.text = word});
  }
  return true;
}

static bool add_word(Arena *arena, OptionWord word, OptionWords *out) {
  const char *path = option_after(word.text, "-XX:VMOptionsFile=");
  if (path) return add_file(arena, path, false, out);
  path = option_after(word.text, "-XX:Flags=");
  if (path) return add_file(arena, path, true, out);
  LIST_PUSH(arena, out, word);
  return true;
}

static bool add_variable(Arena *arena, const char *name, OptionWords *out) {
  const char *value = secure_getenv(name);
  if (!value) return true;
  fprintf(stderr, "Picked up %s: %s\n", name, value);
  Words words = {0};
  bool is_good = split(arena, arena_format(arena, "%s", value), name, &words);
  for (uint32_t i = 0; is_good && i < words.count; i++)
    is_good = add_word(arena, (OptionWord){.text = words.items[i]}, out);
  return is_good;
}

bool option_words_gather(Arena *arena, const JavaVMInitArgs *given, OptionWords *out) {
  if (!add_variable(arena, "JAVA_TOOL_OPTIONS", out)) return false;
  for (jint i = 0; i < given->nOptions; i++) {
    const char *text = arena_format(arena, "%s", given->options[i].optionString);
    /* The JNI specification lets only non-standard options be ignored. */
    bool is_optional = given->ignoreUnrecognized && (option_after(text, "-X") || text[0] == '_');
    if (!add_word(arena, (OptionWord){text, given->options[i].extraInfo, is_optional}, out))
      return false;
  }
  return add_variable(arena, "_JAVA_OPTIONS", out);
}
