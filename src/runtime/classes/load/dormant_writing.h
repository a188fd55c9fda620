/* A dormant class is one that a snapshot holds ready-made, until a loader defines the same bytes.
 * This tells a snapshot's writer which classes could lie dormant, and makes them. */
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
