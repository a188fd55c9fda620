/* Wording for the messages of linkage errors. */
#pragma once

#include "runtime/class.h"

Name name_format(const char *format, ...) PRINTF_LIKE(1, 2);
/* An internal name, with dots for slashes. */
Name name_with_dots(const Symbol *name);
/* "int java.lang.String.indexOf(int, int)"; without the class if that is NULL. */
Name name_of_method(const Class *class, const Symbol *name, const Symbol *descriptor);
/* "class", "abstract class" or "interface". */
const char *name_of_kind(const Class *class);
