/* Dormant classes: how a snapshot holds the classes that are not the JDK's.
 *
 * A dormant class has its metadata, its mirror and its baseline code, but no loader, package or
 * listing knows of it. It wakes when any loader defines a class from the very same bytes, with the
 * very same supertypes, and then takes the place of the class that would have been built. So it
 * can't be stale, and a program can't tell that it was there.
 *
 * For that to hold, a dormant class depends on nothing but its bytes and its supertypes:
 *
 *   - Its code has links built in only to itself and to them. All others go through cells, and are
 *     resolved by its loader when they are first reached, or take up a guess (resolve.h). The boot
 * loader has no code that could notice, so its classes are linked to the JDK's as well.
 *   - It has not been verified, but has a transcript of the verifier's questions about other
 *     classes. Asking those again, with the same answers, is as good as verifying it.
 *
 * This header is for those who write snapshots. dormant.h has the waking. */
#pragma once

#include "runtime/metadata/class.h"
#include "runtime/metadata/class_links.h"

/* `idle_count` says how many snapshots in a row have held the class in vain. */
typedef void CandidateVisitor(const Class *class, uint32_t idle_count, void *context);
/* Visits the classes that the next snapshot could hold dormant: this run's, and those that its own
 * snapshot has. `visit` must not collect or load. */
void dormant_visit_candidates(CandidateVisitor *visit, void *context);

/* A class that a run has defined. It need not be checked again: waking does that. */
typedef struct DormantSource {
  DefinitionKind kind;
  const char *name;
  const uint8_t *bytes;
  size_t length;
  Class *super;
  Class *const *interfaces;

  uint32_t idle_count;
} DormantSource;

/* Runs no Java code unless it throws. */
Class *dormant_define(Thread *thread, const DormantSource *source);
/* Says that the classes which are awake now belong to the snapshot, and are no candidates. */
void dormant_note_preloaded(void);
