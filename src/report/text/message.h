/* Errors and warnings for the user, and the exit statuses. Messages are made printable here, so
 * their arguments may be any bytes. */
#pragma once

#include <glib.h>

enum { STATUS_ERROR = 1, STATUS_USAGE = 2, STATUS_ABOVE_LIMIT = 3 };

_Noreturn void message_fail(const char *format, ...) G_GNUC_PRINTF(1, 2);
_Noreturn void message_fail_usage(const char *format, ...) G_GNUC_PRINTF(1, 2);
void message_warn(const char *format, ...) G_GNUC_PRINTF(1, 2);
