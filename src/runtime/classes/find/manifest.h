/* What the VM reads of a jar's manifest (the JAR File Specification). The text ends with a NUL. */
#pragma once

#include "base/memory/arena.h"

/* The value of an attribute of the main section, with its lines joined; "" if there is none. */
char *manifest_attribute(Arena *arena, const char *text, const char *name);
/* It may say so wrongly, but never misses. */
bool manifest_may_sign(const char *text);
/* Whether it keeps to the JAR specification's grammar, with an end to its last line. */
bool manifest_is_well_formed(const char *text, size_t length);
