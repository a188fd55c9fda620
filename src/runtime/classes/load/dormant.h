/* Dormant classes: how a snapshot holds the classes that it may not load ahead of need.
 *
 * A dormant class has its metadata, its mirror and its baseline code, but no loader, package or
 * listing knows of it. It wakes when any loader defines a class from the very same bytes, with the
 * very same supertypes, and then takes the place of the class that would have been built. So it
 * can't be stale, and a program can't tell that it was there.
 *
 * For that to hold, a dormant class depends on nothing but its bytes and its supertypes:
 *
 *   - Its code has links built in only to itself and to them. All others go through cells, which
 * its loader resolves when they are first reached, unless a guess holds (link/guesses.h). The boot
 *     loader has no code that could notice, so its classes are linked to the JDK's as well.
 *   - It has not been verified, but has a transcript of the verifier's questions about other
 *     classes. Asking those again, with the same answers, is as good as verifying it.
 *
 * Only the writer of a snapshot adds dormant classes, so they are searched without a lock. */
#pragma once

#include "runtime/metadata/class_links.h"
#include "runtime/metadata/loader_data.h"

typedef struct Dormant Dormant;

/* The first dormant class that was made from these bytes, or NULL. `name` may be NULL. */
const Dormant *dormant_find(DefinitionKind kind, const char *name, const uint8_t *bytes,
                            size_t length);
/* The bytes of a class of the application's loader that has this size and CRC, or NULL. */
const uint8_t *dormant_bytes(const Symbol *name, uint32_t size_bytes, uint32_t crc);
/* Gives the class being built the parsed file and the transcript, which depend only on bytes. */
void dormant_lend(const Dormant *dormant, Class *draft);
/* Turns a dormant class into the one that `draft` describes, whose supertypes have been loaded and
 * checked. NULL if none fits. Its mirror is held until dormant_release_mirror. */
Class *dormant_wake(const Dormant *first, const Class *draft);
void dormant_release_mirror(const Class *class);

/* The loader that a class has while it is dormant. */
Loader *dormant_loader(LoaderKind kind, const char *class_name);
/* Whether the cells, the words that hold a class's links, may start with guesses. */
bool resolve_may_guess(const Class *from);
/* The application loader's latest class of that name, if that is still dormant. */
Class *dormant_guess(const Symbol *name);
/* Makes a newly built class, which has its mirror, a dormant one. False if it can't be. */
bool dormant_add(Thread *thread, Class *class, uint32_t idle_count);
