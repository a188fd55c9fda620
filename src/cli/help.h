/* The parts of `tally --help`. The man page and the shell completion are made from its text, so
 * rows keep their form: two spaces, a term, at least two spaces, a description. */
#pragma once

#include <stdio.h>

void help_print_usage(FILE *out);
void help_print_row(FILE *out, const char *term, const char *description);
void help_print_options(FILE *out);
