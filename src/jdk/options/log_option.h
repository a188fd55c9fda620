/* -Xlog:[SELECTION,...][:OUTPUT[:DECORATORS[:OPTIONS]]]. Tally has two logs, of collections and of
 * loaded classes, and prints both to standard output in one form. */
#pragma once

#include <stdbool.h>

/* Each takes what follows "-Xlog:". */

/* Returns false, having said why, if it is malformed. */
bool log_option_apply(const char *text);
/* Whether it asks for a log, an output or a form that Tally lacks. */
bool log_option_asks_for_more(const char *text);
