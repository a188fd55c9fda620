/* Wording for the messages of linkage errors. */
#pragma once

#include "runtime/metadata/class.h"

#include <string.h>

/* Whether a class is in java.*, where only the JDK's loaders may define any. */
static inline bool name_is_reserved(const char *name) { return !strncmp(name, "java/", 5); }

Name name_format(const char *format, ...) PRINTF_LIKE(1, 2);
/* An internal name, with dots for slashes. */
Name name_with_dots(const Symbol *symbol);
/* "int java.lang.String.indexOf(int, int)"; without the class if that is NULL. */
Name name_of_method(const Class *class, const Symbol *name, const Symbol *descriptor);
/* A type that is given by its field descriptor, as Java spells it. */
Name name_of_type(const Symbol *descriptor);
/* "class", "abstract class" or "interface". */
const char *name_of_kind(const Class *class);
/* As class_describe_place, and then the parent of a loader that is not the JDK's. */
Name name_place_and_parent(const Class *class);
