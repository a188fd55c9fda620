/* Knows which of java's options take values, and hides those values from profiles. */
#include "base/command_line.h"

#include "base/base.h"

#include <ctype.h>
#include <errno.h>
#include <unistd.h>

#define HIDDEN "..."

static bool is_one_of(const char *word, const char *const *choices) {
  while (*choices && strcmp(word, *choices) != 0) choices++;
  return *choices != NULL;
}

bool command_line_takes_value(const char *option) {
  return is_one_of(option,
                   (const char *[]){"-cp", "-classpath", "--class-path", "--upgrade-module-path",
                                    "-p", "--module-path", "--add-modules", "--limit-modules",
                                    "--add-reads", "--add-exports", "--add-opens",
                                    "--enable-native-access", "-m", "--module", "--patch-module",
                                    "--describe-module", "-d", "--source", NULL});
}

/* What follows -m is the program's name, and so no value to hide. */
static bool is_followed_by_secret(const char *option) {
  if (is_one_of(option, (const char *[]){"-m", "--module", NULL})) return false;
  return command_line_takes_value(option) ||
         is_one_of(option, (const char *[]){"-o", "--output", "--only", "--every", NULL});
}

static void hide_from(char **word, size_t offset) {
  char *shorter = checked_format("%.*s" HIDDEN, (int)offset, *word);
  free(*word);
  *word = shorter;
}

/* Returns where the program's arguments begin. An @file counts as the program's name, since it may
 * hold that name and then all that follows it is an argument. */
static size_t hide_option_values(char **words, size_t count) {
  const char *program = basename(words[0]);
  bool is_tally = strcmp(program, "tally") == 0;
  /* The JDK's tools and the programs that embed a VM have their own syntax. */
  if (!is_tally && strcmp(program, "java") != 0) return 1;
  size_t i = 1;
  if (is_tally && i < count && is_one_of(words[i], (const char *[]){"count", "run", NULL})) i++;
  for (; i < count; i++) {
    if (words[i][0] != '-' || starts_with(words[i], "--module=")) return i + 1;
    const char *equals = strchr(words[i], '=');
    if (equals) {
      hide_from(&words[i], (size_t)(equals + 1 - words[i]));
    } else if (is_followed_by_secret(words[i]) && i + 1 < count) {
      hide_from(&words[++i], 0);
    }
  }
  return count;
}

size_t command_line_redact(char **words, size_t count) {
  size_t kept = count > 0 ? hide_option_values(words, count) : 0;
  if (kept < count) hide_from(&words[kept++], 0);
  for (size_t i = kept; i < count; i++) free(words[i]);
  return kept;
}

char *command_line_expand_pid(const char *pattern) {
  char pid[16];
  size_t pid_length = (size_t)snprintf(pid, sizeof pid, "%d", getpid());
  char *path = checked_calloc(strlen(pattern) + 1, pid_length);
  for (char *end = path; *pattern; pattern++) {
    if (pattern[0] == '%' && pattern[1] == 'p') {
      end = stpcpy(end, pid);
      pattern++;
    } else {
      if (pattern[0] == '%' && pattern[1] == '%') pattern++;
      *end++ = *pattern;
    }
  }
  return path;
}

bool command_line_parse_size(const char *text, uint64_t *out) {
  static const char units[] = "kmgt";
  if (!isdigit((unsigned char)text[0])) return false;
  char *end = NULL;
  errno = 0;
  uint64_t number = strtoull(text, &end, tolower((unsigned char)text[1]) == 'x' ? 16 : 10);
  const char *unit = *end ? strchr(units, tolower((unsigned char)*end)) : NULL;
  if (errno != 0 || end[unit != NULL] != '\0') return false;
  return !__builtin_mul_overflow(number, unit ? KB << 10 * (unit - units) : 1, out);
}
