/* Parsing -Xlog, and matching its selections to Tally's two logs. */
#include "jdk/options/log_option.h"

#include "jdk/options/option_words.h"
#include "runtime/classes/load/loader.h"

typedef struct Selection {
  const char *tags, *level;
} Selection;

typedef struct LogOption {
  LIST(Selection) selections;
  bool is_plain; /* it leaves the output and the decorators as they are */
} LogOption;

static LogOption parse(const char *text) {
  Arena *arena = &vm_arguments.arena;
  char *output = arena_format(arena, "%s", text);
  char *selections = strsep(&output, ":");
  LogOption log = {.is_plain = !output || !*output || strcmp(output, "stdout") == 0};
  while (selections) {
    char *level = strsep(&selections, ",");
    const char *tags = strsep(&level, "=");
    LIST_PUSH(arena, &log.selections, (Selection){tags, level ? level : "info"});
  }
  return log;
}

/* Neither log has warnings or errors, so selecting only those is the same as selecting nothing. */
static bool is_quiet(Selection selection) {
  return option_is_among(selection.level, " off error warning ") ||
         option_is_among(selection.tags, " disable async ");
}

#define COLLECTION_TAGS " gc gc* "
#define CLASS_TAGS " class+load class+load* "

bool log_option_apply(const char *text) {
  LogOption log = parse(text);
  for (uint32_t i = 0; i < log.selections.count; i++) {
    Selection selection = log.selections.items[i];
    if (!option_is_among(selection.level, " off error warning info debug trace "))
      return option_error("Invalid -Xlog option '-Xlog:%s'; the level '%s' must be off, error, "
                          "warning, info, debug or trace",
                          text, selection.level);
    if (!log.is_plain) continue;
    bool silences_all = is_quiet(selection) && option_is_among(selection.tags, " all disable ");
    if (silences_all || option_is_among(selection.tags, COLLECTION_TAGS))
      vm_arguments.heap.verbose = !is_quiet(selection);
    if (silences_all || option_is_among(selection.tags, CLASS_TAGS))
      loader_settings.verbose = !is_quiet(selection);
  }
  return true;
}

bool log_option_asks_for_more(const char *text) {
  LogOption log = parse(text);
  for (uint32_t i = 0; i < log.selections.count; i++) {
    Selection selection = log.selections.items[i];
    bool is_served = log.is_plain && option_is_among(selection.tags, COLLECTION_TAGS CLASS_TAGS);
    if (!is_served && !is_quiet(selection)) return true;
  }
  return false;
}
