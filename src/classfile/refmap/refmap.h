/* Reference maps: which slots of a baseline frame hold references before each instruction. The
 * collector finds a frame's roots with them. Slots are numbered as the frame has them: the locals,
 * then the operand stack from its bottom.
 *
 * The maps are exact, also within the subroutines of `jsr` and `ret`, where a local's kind can
 * depend on the caller. They are computed from the bytecode alone, with no stack maps and no other
 * classes, and never change once built. Nothing here touches the Java heap or waits for a
 * safepoint. */
#pragma once

#include "base/memory/arena.h"
#include "classfile/classfile.h"

typedef struct RefMaps RefMaps;

/* Builds a method's maps in `home`. Returns NULL, with the cause in `error`, for code that no
 * verifier would accept or whose analysis passes the limit in worklist.h. Safe to call during a
 * collection. */
RefMaps *refmap_build(MetaArena *home, const Bytecode *code, ClassFileError *error);
/* Whether a method without subroutines could pass that limit. A collection has no way to report a
 * failure, so the maps of such a method, and of any with subroutines, must be built before it
 * runs. */
bool refmap_may_pass_limit(const Bytecode *code);

/* Subroutines are numbered from 0. A frame keeps one hidden slot for each, in which `jsr` stores
 * its own bci. */
uint32_t refmap_subroutine_count(const RefMaps *maps);
uint32_t refmap_subroutine_index(const RefMaps *maps, Bci entry_bci);
/* The index of the subroutine that the `ret` at `bci` returns from. It may be an outer one. */
uint32_t refmap_returns_from(const RefMaps *maps, Bci bci);
/* The operand stack's depth in slots before the instruction, or -1 if nothing reaches it. */
int32_t refmap_stack_depth(const RefMaps *maps, Bci bci);

/* Writes the map of a frame that is at `bci`. Slot n is bit n % 64 of word n / 64 of `bits`, which
 * has room for max_locals + max_stack slots and at least one word.
 *
 * `jsr_bcis` is the frame's hidden slots. Only those of subroutines that can still return are read,
 * and those have been written, so a new frame need not clear them. */
void refmap_resolve(const RefMaps *maps, Bci bci, const uint32_t *jsr_bcis, uint64_t *bits);

/* The maps, as -Xtally:print=maps shows them. */
void refmap_print(FILE *out, const RefMaps *maps);
