/* Helpers for the words of a `java` or `tally` command line. They keep no state and need only libc,
 * as the command and the report tool use them too. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Whether the JDK's launcher takes the next word as this option's value. */
bool command_line_takes_value(const char *option);

/* Reduces a command to what identifies the run: the program, the names of its options, and the main
 * class, jar or module. Values and arguments may be secrets, and become "...". The words come from
 * malloc, and are replaced or freed. Returns how many are left. A second call changes nothing. */
size_t command_line_redact(char **words, size_t count);

/* Replaces %p in an option's value by the process id, and %% by %. The caller frees the result. */
char *command_line_expand_pid(const char *pattern);

/* Reads a whole number, with an optional k, m, g or t. Fails on overflow or any other text. */
bool command_line_parse_size(const char *text, uint64_t *out);
