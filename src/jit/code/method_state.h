/* What the compilers keep about a method that has bytecode, from its first call on. The record is
 * in the metadata of the method's class, and dies with it. A field that is filled in later is
 * published by a release store. */
#pragma once

#include "classfile/refmap/refmap.h"
#include "jit/code/code.h"

/* What a debugger has added to a method: see runtime/debugging.h. */
typedef struct MethodHooks {
  Code *code;          /* the hooked version: see baseline/hooked.h */
  uint32_t mark_count; /* of instructions that have any */
  uint8_t marks[];     /* Mark bits, by bci */
} MethodHooks;

typedef struct MethodState {
  uint32_t invocation_count, back_edge_count;
  Bytecode bytecode;
  void *cells; /* its inline caches and branch counters: see cells.h */
  Code *baseline;
  Code *resumable; /* baseline code that deoptimization can enter anywhere; made on demand */
  RefMaps *maps;   /* made for the first collection that meets it, or its first jsr */
  struct Optimized *optimized; /* a list: see deopt/optimized.h */
  struct Failure *failures;    /* see speculation.h */
  struct TierHistory *history; /* see profile/history.h */
  MethodHooks *hooks;          /* NULL unless a debugger has needed them */
  uint16_t subroutine_count;
  bool profiles_branches;
  bool is_in_snapshot;
  bool checks_locks;    /* its monitors may be unbalanced: see frame_locks.h */
  bool has_reservation; /* of code space, for the resumable version */
} MethodState;

/* NULL if the method has not been compiled yet. */
static inline MethodState *method_state(const Method *method) {
  return meta_address(LOAD_ACQUIRE(&method->state));
}

/* Whether the method has a breakpoint or a watch, and so must not be optimized or inlined. */
static inline bool method_is_marked(const Method *method) {
  const MethodState *state = method_state(method);
  const MethodHooks *hooks = state ? LOAD_ACQUIRE(&state->hooks) : NULL;
  return hooks && hooks->mark_count > 0;
}

bool method_has_code(const Method *method);

/* The reference maps, built on first use, even in a collection. NULL if the code is too complex. */
const RefMaps *method_maps(const Method *method, MethodState *state, ClassFileError *error);
