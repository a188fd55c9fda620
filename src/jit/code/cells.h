/* Cells are the side data of baseline code, which is never patched. They hold its resolved links,
 * inline caches and branch counters, in the metadata of the method's class. Any thread may read a
 * cell without a lock, as each is published by one release store. */
#pragma once

#include "base/memory/arena.h"
#include "runtime/metadata/class.h"

/* What a field access, `ldc`, `new`, type test or dynamic call has linked to: a field's offset, a
 * static field's address, a constant's slot, a Class, or a DynamicLink. */
typedef struct LinkCell {
  uintptr_t value; /* 0 until it holds for every thread */
  /* While `guard` is being initialized, the value for the thread that does it. */
  uintptr_t early_value;
  MetaRef guard;
  uint16_t is_volatile; /* of a field */
  /* The cell started with a guess (resolve.h), which holds once `guard` is linked. */
  bool has_guess;
  bool needs_only_linking; /* the instruction does not initialize the guessed class */
} LinkCell;

/* Code that a call can reach just as it reaches a Method's. It finds the real Method, from the
 * site's cell and the receiver, and jumps there. */
typedef struct Trampoline {
  const void *entry;
} Trampoline;

_Static_assert(offsetof(Method, entry) == offsetof(Trampoline, entry), "calls serve both");

/* An invokestatic or invokespecial whose method was unknown, or not ready, at compile time. */
typedef struct DirectCell {
  MetaRef destination; /* a Method or a Trampoline */
  MetaRef resolved;    /* may be a guess, which holds once its class is linked */
} DirectCell;

typedef struct CachedReceiver {
  MetaRef class;
  MetaRef method; /* a Trampoline until it is known, so the two may be read in either order */
} CachedReceiver;

/* The inline cache of an invokevirtual or invokeinterface, which is also its receiver profile. The
 * site itself tests for the first class. An entry's class changes only when it is unloaded. A
 * snapshot's cell may expect classes that this run has not loaded, or never calls on. */
typedef struct CallCell {
  CachedReceiver first, second;
  MetaRef on_miss;  /* a Trampoline */
  MetaRef resolved; /* until the first call, may be a guess that holds for instances of its class */
  uint32_t count, second_count, other_count; /* all calls; those not on the first class */
  /* The first two classes are often those of a program's start. So the remaining calls find their
   * commonest class by a majority vote (Boyer and Moore), among classes that are never unloaded. */
  MetaRef majority_class;
  int32_t lead;
  bool is_watched;         /* for the unloading of its classes */
  bool names_subinterface; /* of the resolved method's own, which a receiver must implement too */
} CallCell;

/* Both edges have a counter of their own, so that a lost update never makes one look unused. */
typedef struct BranchCell {
  uint32_t taken, not_taken;
} BranchCell;

/* A switch has a uint32_t counter for each case, and a last one for the default. */

/* The size of the CallCell, BranchCell or switch counters of the instruction at `bci`. */
static inline uint32_t cells_bytes_at(const uint8_t *code, uint32_t bci, bool with_branches) {
  Opcode opcode = code[bci];
  uint32_t flags = opcode_flags(opcode);
  if (!(flags & (OPCODE_BRANCHES | OPCODE_SWITCHES)))
    return ((opcode == OP_invokevirtual) | (opcode == OP_invokeinterface)) * sizeof(CallCell);
  if (!with_branches) return 0;
  if (flags & OPCODE_SWITCHES) return (switch_decode(code, bci).count + 1) * sizeof(uint32_t);
  return flags & OPCODE_ENDS_FLOW ? 0 : sizeof(BranchCell);
}

/* A method's CallCells, BranchCells and switch counters lie in one block, in the order of their
 * instructions. Returns where each instruction's are, by bci. */
uint32_t *cells_layout(Arena *arena, const Bytecode *code, bool with_branches);
void call_cell_reset(CallCell *cell);
