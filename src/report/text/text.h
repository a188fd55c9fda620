/* Formats numbers and names for people. Profiles may hold any bytes, so text is made printable here
 * before anything shows it. */
#pragma once

#include <stdint.h>

/* Holds the difference of any two counts. */
typedef __int128 Delta;

static inline Delta delta_magnitude(Delta delta) { return delta < 0 ? -delta : delta; }

/* Returned by value, so that `text_count(n).text` can be an argument of printf. */
typedef struct {
  char text[40];
} Figure;

Figure text_count(uint64_t count);                /* 1,234 */
Figure text_delta(Delta delta);                   /* +1,234 */
Figure text_share(uint64_t part, uint64_t whole); /* 12.3% */
Figure text_growth(uint64_t old, uint64_t new);   /* +1.23%, or "new" */

/* Valid UTF-8 on one line, from any bytes. Accepts the JVM's modified UTF-8. Characters that would
 * steer a terminal or reorder text become \uXXXX, and bad bytes \xXX. The caller frees it. */
char *text_printable(const char *bytes);

/* `java.lang.String[]` from `[Ljava/lang/String;`. The caller frees it. */
char *text_java_type(const char *name_or_array_descriptor);

/* The index of `word` in `words`, or -1. */
int text_find_word(const char *word, const char *const *words, int count);

/* Compares two strings, for sorting a GPtrArray of them. */
int text_compare_pointers(const void *left, const void *right);
