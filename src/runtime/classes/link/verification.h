/* Chooses a class's verifier, and answers its questions. */
#pragma once

#include "runtime/metadata/loader_data.h"

/* Its supertypes are linked. Loads classes, and so can collect and throw. */
bool verification_run(Thread *thread, Class *class);

/* Whether verifying `user` has loaded `class`. Slow, as the verifier runs again to tell. */
bool verification_has_loaded(const Class *user, const Class *class);

/* Questions about other classes, and answers that make the verifier accept a class file. */
typedef struct Transcript Transcript;

/* Makes one for a dormant class, without loading any other. NULL if there is none to be had. */
const Transcript *verification_transcribe(Class *class);
