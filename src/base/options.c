/* Parses -Xtally: options by the table in options.h, and matches methods against patterns. */
#include "base/options.h"

#include <errno.h>
#include <fnmatch.h>

Options options = {
#define X(field, name, kind, placeholder, initial, help) .field = (initial),
    TALLY_OPTIONS(X)
#undef X
};

/* Each parser stores `value`, which is NULL for a bare option, or says what it expected instead. */

static const char *parse_FLAG(const char *value, UNUSED const char *words, bool *field) {
  if (value && strcmp(value, "on") != 0 && strcmp(value, "off") != 0) return "on or off";
  *field = !value || !strcmp(value, "on");
  return NULL;
}

static const char *parse_NUMBER(const char *value, UNUSED const char *words, uint64_t *field) {
  if (!value || !*value || value[strspn(value, "0123456789")]) return "a whole number";
  errno = 0;
  uint64_t number = strtoull(value, NULL, 10);
  if (errno) return "a smaller number";
  *field = number;
  return NULL;
}

static bool is_one_of(const char *value, const char *words) {
  for (;; words++) {
    size_t length = strcspn(words, "|");
    if (length == strlen(value) && !memcmp(words, value, length)) return true;
    words += length;
    if (!*words) return false;
  }
}

static const char *parse_TEXT(const char *value, const char *words, const char **field) {
  if (!value || !*value || (strchr(words, '|') && !is_one_of(value, words))) return words;
  *field = checked_strdup(value);
  return NULL;
}

static const char *parse_TEXTS(const char *value, const char *words, OptionTexts **field) {
  if (value && options_include(*field, value)) return NULL;
  const char *text = NULL;
  const char *expected = parse_TEXT(value, words, &text);
  if (expected) return expected;
  while (*field && strcmp((*field)->text, text) < 0) field = &(*field)->next;
  OptionTexts *added = checked_calloc(1, sizeof *added);
  *added = (OptionTexts){*field, text};
  *field = added;
  return NULL;
}

static const char *complaint(const char *name, const char *value, const char *expected) {
  if (!expected) return NULL;
  if (!value) return checked_format("-Xtally:%s needs a value: %s", name, expected);
  return checked_format("-Xtally:%s takes %s, not '%s'", name, expected, value);
}

static const char *parse_option(const char *given, const char *value) {
#define X(field, name, kind, placeholder, initial, help) \
  if (!strcmp(given, name))                              \
    return complaint(name, value, parse_##kind(value, placeholder, &options.field));
  TALLY_OPTIONS(X)
#undef X
  return checked_format("unknown option -Xtally:%s", given);
}

/* Like strsep at a comma, except that two in a row stand for one in the text. */
static char *next_option(char **rest) {
  char *option = *rest, *from = option, *to = option;
  for (; *from && (*from != ',' || from[1] == ','); from++) {
    from += *from == ',';
    *to++ = *from;
  }
  *rest = *from ? from + 1 : NULL;
  *to = '\0';
  return option;
}

const char *options_parse(const char *text) {
  char *copy = checked_strdup(text), *rest = copy;
  const char *fault = NULL;
  while (rest && !fault) {
    char *value = next_option(&rest);
    const char *name = strsep(&value, "=");
    fault = parse_option(name, value);
  }
  free(copy);
  return fault;
}

/* A replay must not depend on caches, hashes or clocks, which is what a counting run sees to. */
static const char *settle_seed(void) {
  const char *expected = parse_NUMBER(options.schedule, "", &options.seed);
  if (expected) return complaint("schedule", options.schedule, expected);
  if (options.count_free_threads) return "-Xtally:schedule rules out count-free-threads";
  options.has_no_profile = !options.count;
  options.count = options.count ?: "/dev/null";
  options.count_fixed_clock = true;
  options.tier = "baseline";
  return NULL;
}

const char *options_settle(void) {
  if (!options.schedule && (options.schedule_limit || options.schedule_report))
    return "-Xtally:schedule-limit and schedule-report need -Xtally:schedule=SEED";
  const char *fault = options.schedule ? settle_seed() : NULL;
  if (options.count_cost) { /* only baseline code has the model machine's probes */
    options.tier = "baseline";
    options.invocation_profile = options.back_edge_profile = options.branch_profile = false;
  }
  options.takes_turns = options.count && !options.count_free_threads;
  return fault;
}

bool options_include(const OptionTexts *texts, const char *text) {
  while (texts && strcmp(texts->text, text) != 0) texts = texts->next;
  return texts != NULL;
}

bool options_prints(const char *what, const char *class_name, const char *method_name) {
  if (LIKELY(!options_include(options.print, what))) return false;
  const OptionTexts *pattern = options.print_only;
  while (pattern && !options_pattern_matches(pattern->text, class_name, method_name))
    pattern = pattern->next;
  return pattern || !options.print_only;
}

bool options_pattern_matches(const char *pattern, const char *class_name, const char *method_name) {
  char *name = checked_format("%s.%s", class_name, method_name);
  for (char *slash = name; (slash = strchr(slash, '/'));) *slash = '.';
  bool matches = fnmatch(pattern, name, FNM_NOESCAPE) == 0;
  free(name);
  return matches;
}
