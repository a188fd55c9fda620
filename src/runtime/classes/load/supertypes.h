/* A new class's direct supertypes (JVMS 5.3.5, steps 3 and 4). */
#pragma once

#include "runtime/metadata/loader_data.h"

/* Loads them into the draft, checks that it may have them, and sets what it inherits from them. */
bool supertypes_load(Thread *thread, Class *draft);
/* Only the last, for a draft that has been given its supertypes. */
void supertypes_inherit(Class *draft);
