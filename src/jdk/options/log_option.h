/* The option -Xlog:[SELECTION,...][:OUTPUT[:DECORATORS[:OPTIONS]]]. Tally has two logs, of
 * collections and of loaded classes, and prints both to standard output in one form. Each function
 * takes what follows "-Xlog:". */
#pragma once

#include <stdbool.h>

/* Switches the logs on or off. Returns false, having said why, if the option is malformed. */
bool log_option_apply(const char *text);
/* Whether the option asks for a log, an output or a form that Tally lacks. */
bool log_option_asks_for_more(const char *text);
