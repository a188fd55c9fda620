/* The direct supertypes of a class that is being defined (JVMS 5.3.5, steps 3 and 4). The class is
 * still a draft, which only the defining thread sees. Loading its supertypes can run Java code. */
#pragma once

#include "runtime/metadata/loader_data.h"

/* Loads the draft's supertypes, checks that it may have them, and calls supertypes_inherit. */
bool supertypes_load(Thread *thread, Class *draft);
/* Sets the flags and the depth that a draft inherits from the supertypes that it has been given. */
void supertypes_inherit(Class *draft);
