/* The form of a row in the command's help. The man page and the shell completion are made from that
 * text, and expect two spaces, a term, at least two spaces, and a description. */
#pragma once

#include "base/base.h"

static inline void help_print_row(FILE *out, const char *term, const char *description) {
  fprintf(out, "  %-24s  %s\n", term, description);
}
