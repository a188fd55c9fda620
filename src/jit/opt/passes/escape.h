/* Escape analysis, which finds the allocations that scalar_replacement.c can remove.
 *
 * An object is virtual if it is only read, written, compared, locked, and named in frame states.
 * The paths on which most objects would escape were never compiled, so that goes a long way. A phi
 * can be such an object too, where each of its inputs is one and ends there: no one can then tell
 * that the fields have moved. An object that is stored in another escapes, but once the outer one
 * has gone it is used directly, and the next round takes it. partial_escape.c deals with the
 * objects that escape only on rare paths. */
#pragma once

#include "jit/opt/ir/ir.h"

typedef struct Candidate {
  Node *node; /* a NEW, NEW_ARRAY, BOX or PHI */
  Node *box_cache;
  const IrBlock *defining_block;
  VirtualObject layout;
  uint32_t field_count;
  uint32_t index;                 /* its position among the objects that do not escape */
  uint32_t last_use, last_change; /* blocks; it is dead, or constant, in any later one */
  float escape_frequency;         /* of the commonest use by which it may escape */
  bool escapes;
} Candidate;

typedef struct Escapes {
  Candidate **by_id; /* for the nodes that existed at the time; NULL unless virtual */
  uint32_t id_count;
  LIST(Candidate *) virtuals, rarely_escaping;
} Escapes;

/* Expects no forwarding pointers. */
Escapes escape_analyze(Graph *graph);
/* Whether an instance of the class can be virtual at all. */
bool escape_can_replace(Arena *arena, Class *class);
/* Whether the object can stay virtual as that input of `user`, as far as that alone shows. */
bool escape_is_harmless(const Candidate *object, const Node *user, uint32_t input);
/* Makes the rare paths work on copies of their objects. Returns whether it changed anything. */
bool escape_only_where_needed(Graph *graph, const Escapes *escapes);
/* The index of the field or element that a load or store accesses exactly, or -1. */
int32_t escape_field_index(const Candidate *object, const Node *access);

static inline Candidate *escape_candidate(const Escapes *escapes, const Node *node) {
  return node && node->id < escapes->id_count ? escapes->by_id[node->id] : NULL;
}
