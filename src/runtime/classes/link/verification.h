/* Verifying a class when it is linked (JVMS 5.4.1). The type checker of classfile/verify/ sees only
 * one class file, and asks questions about other classes. This module answers them by loading those
 * classes. Old class files, which have no stack maps, go to the JDK's libverify. */
#pragma once

#include "runtime/metadata/versions.h"
#include "runtime/runtime.h"

/* The class's supertypes are linked. Loads classes, and so can collect and throw. */
bool verification_run(Thread *thread, Class *class);
/* The same for a version of the class's file that is to replace it (metadata/versions.h). */
bool verification_run_on(Thread *thread, const ClassVersion *version);
/* For the JDK's verifier of old files, which asks about a class by its mirror: the version of it
 * that this thread is verifying, or NULL. */
const ClassVersion *verification_version_of(const Class *class);
/* Whether verifying `user` has loaded `class`. Slow, as the verifier runs again to tell. */
bool verification_has_loaded(const Class *user, const Class *class);

/* The verifier's questions about a class file, with the answers that make it accept the file. A
 * class that gets the same answers again needs no other verification. */
typedef struct Transcript Transcript;

/* Gives a class of a snapshot its transcript, if one can be had without loading any other class. */
void verification_transcribe(Class *class);
