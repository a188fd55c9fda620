/* Chooses a class's verifier, and answers its questions. */
#pragma once

#include "runtime/classes/records.h"

/* Its supertypes are linked. Loads classes, and so can collect and throw. */
bool verification_run(Thread *thread, Class *class);
