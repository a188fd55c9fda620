/* Errors and warnings for the user, and the exit statuses. Messages are made printable here, so
 * their arguments may be any bytes. */
#pragma once

#include <glib.h>

enum { STATUS_ERROR = 1, STATUS_USAGE = 2, STATUS_ABOVE_LIMIT = 3 };

_Noreturn void message_exit(int status, const char *format, ...) G_GNUC_PRINTF(2, 3);
#define message_fail(...) message_exit(STATUS_ERROR, __VA_ARGS__)
#define message_fail_usage(...) message_exit(STATUS_USAGE, __VA_ARGS__)
void message_warn(const char *format, ...) G_GNUC_PRINTF(1, 2);
