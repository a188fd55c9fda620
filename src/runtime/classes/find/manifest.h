/* The little that the VM reads of a jar's manifest (see the JAR File Specification), to search the
 * class path. These are pure functions of the manifest's text, which ends with a NUL. */
#pragma once

#include "base/memory/arena.h"

/* The value of an attribute of the main section, with its lines joined; "" if there is none. */
char *manifest_attribute(Arena *arena, const char *text, const char *name);
/* Whether the jar may be signed. It can say so of an unsigned jar, but misses no signed one. */
bool manifest_may_sign(const char *text);
/* Whether the text keeps to the grammar of the specification, and its last line has an end. */
bool manifest_is_well_formed(const char *text, size_t length);
