/* Tells the user's own classes from those of libraries, by where they were found. A counting run
 * charges a library's work to the line of the user's code that called it (docs/counting.md). */
#pragma once

#include "runtime/metadata/class.h"

/* `draft` has its supertypes. `place` is the URL that it came from, or NULL. A subclass of one of
 * the user's classes is the user's too, so a virtual call of the user's method stays in such code.
 */
bool user_code_includes(const Class *draft, const char *place);
/* Whether a class from this URL is the user's, unless an option names the user's classes. */
bool user_code_lies_at(const char *place);
