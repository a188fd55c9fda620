/* The option -Xlog:[SELECTION,...][:OUTPUT[:DECORATORS[:OPTIONS]]], and its older spelling. Each
 * function takes what follows the option's colon. */
#pragma once

#include <stdbool.h>

/* These return false, having said why, if the option is malformed or its file can't be opened. */
bool log_option_apply(const char *text);
bool log_option_apply_loggc(const char *path);
/* Comes after all options. -XX:+PrintGC and +PrintGCDetails go where -Xloggc says. */
bool log_option_settle(void);
/* Whether the option asks for a log that Tally lacks. */
bool log_option_asks_for_more(const char *text);
