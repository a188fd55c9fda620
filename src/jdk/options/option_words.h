/* Gathering the VM's options, one word each, from the caller, the environment and files of options;
 * and the helpers with which they are then read. Nothing here applies an option. */
#pragma once

#include "jdk/options/arguments.h"

typedef struct OptionWord {
  const char *text;
  void *extra;      /* JavaVMOption.extraInfo */
  bool is_optional; /* to be ignored if it is unknown */
} OptionWord;

typedef LIST(OptionWord) OptionWords;

/* In the order in which they apply: JAVA_TOOL_OPTIONS, `given`, _JAVA_OPTIONS. The options that
 * name files of options are replaced by their content. */
bool option_words_gather(Arena *arena, const JavaVMInitArgs *given, OptionWords *out);

/* What follows `prefix`, or NULL if the text does not start with it. */
const char *option_after(const char *text, const char *prefix);
/* Whether `text` is one of `words`, which has a space before and after each. */
bool option_is_among(const char *text, const char *words);
/* Prints a line to standard error, which names the cause and what to change. Returns false. */
bool option_error(const char *format, ...) PRINTF_LIKE(1, 2);
void option_warning(const char *format, ...) PRINTF_LIKE(1, 2);
