/* The table of dormant classes, and their waking: see runtime/classes/load/dormant_writing.h. Only
 * the process that writes a snapshot adds to the table, so it is read without a lock, by safe
 * threads too. */
#pragma once

#include "runtime/metadata/class_links.h"
#include "runtime/metadata/loader_data.h"

typedef struct Dormant Dormant;

/* The first of those that were made from these bytes, or NULL. `name` may be NULL. */
const Dormant *dormant_find(DefinitionKind kind, const char *name, const uint8_t *bytes,
                            size_t length);
/* The bytes of a class of the application's loader that has this size and CRC, or NULL. */
const uint8_t *dormant_bytes(const Symbol *name, uint32_t size_bytes, uint32_t crc);
/* Gives the draft the parsed file and the verifier's transcript, which hold for any class that is
 * made from those bytes. */
void dormant_lend(const Dormant *dormant, Class *draft);
/* Turns a dormant class into the one that `draft` describes, whose supertypes have been loaded and
 * checked. NULL if none fits. Its mirror is held until dormant_release_mirror. */
Class *dormant_wake(const Dormant *first, const Class *draft);
void dormant_release_mirror(const Class *class);

/* The loader that a class has while it is dormant. */
Loader *dormant_loader(LoaderKind kind, const char *class_name);
/* Whether the cells of a class may start with guesses: see link/guesses.h. */
bool resolve_may_guess(const Class *from);
/* The class that the application's loader most lately had under that name, if that is still
 * dormant. */
Class *dormant_guess(const Symbol *name);
/* For a class that has its mirror. */
bool dormant_add(Thread *thread, Class *class, uint32_t idle_count);
