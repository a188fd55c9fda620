/* The buffer in which machine code is assembled before its address is known, with its labels and
 * fixups. All its memory comes from one arena, and it never touches the Java heap.
 *
 * There are two sections, hot and cold. A slow path goes straight into the cold one, while the
 * compiler knows all about it, and is placed after the hot one. So no work has to be deferred. */
#pragma once

#include "base/memory/arena.h"
#include "jit/asm/target.h"

/* A place in either section. */
typedef struct Position {
  uint32_t offset : 31;
  uint32_t is_cold : 1;
} Position;

/* A distance from the first instruction of finished code. A Position is relative to its section. */
typedef struct CodeOffset {
  uint32_t value;
} CodeOffset;

typedef struct Label {
  uint32_t index : 31;
  uint32_t is_near : 1; /* a promise that its jumps span only a few operations, in one section */
} Label;

typedef struct LabelState {
  Position position;
  bool is_bound;
} LabelState;

/* An instruction that is completed when the code is placed. `kind` is the target's own. */
typedef struct Fixup {
  Position position;
  uint32_t destination; /* a label's index, or an address in the code range */
  uint8_t kind;
  bool is_to_label;
} Fixup;

/* One instruction fits in this many bytes, which are spare beyond a section's `limit`. */
enum { SECTION_MARGIN_BYTES = 32 };

typedef struct Section {
  uint8_t *start, *next, *limit;
} Section;

typedef struct InstructionCounts InstructionCounts;

typedef struct Masm {
  Section section, other; /* the current one first */
  bool is_cold;
  /* The registers whose values are still needed. An operation that borrows particular registers
   * saves only these. It starts as all of them. */
  RegSet live;
  /* True for optimized code, which may use this processor's extensions and avoid its errata. */
  bool is_tuned_for_cpu;
  bool has_vectors;        /* its scalar operations may come between those of vectors */
  uint32_t expected_bytes; /* a guess, by which a target may choose the reach of its branches */
  /* For each section, the offset below which a target may no longer reorder instructions. */
  uint32_t barrier_offsets[2];
  Arena *arena;
  LIST(LabelState) labels;
  LIST(Fixup) fixups;
  InstructionCounts *instruction_counts; /* for --instructions */
} Masm;

void masm_init(Masm *m, Arena *arena, uint32_t expected_bytes);
void masm_grow(Masm *m, uint32_t size_bytes);

/* Makes room, and returns where to write. The caller then moves section.next. */
static inline uint8_t *masm_reserve(Masm *m, uint32_t size_bytes) {
  bool is_full = m->section.next > m->section.limit;
  if (size_bytes > SECTION_MARGIN_BYTES) is_full = m->section.limit - m->section.next < size_bytes;
  if (UNLIKELY(is_full)) masm_grow(m, size_bytes);
  return m->section.next;
}

/* No instruction that has been emitted will move past one that has not. */
static inline void masm_schedule_barrier(Masm *m) {
  m->barrier_offsets[m->is_cold] = (uint32_t)(m->section.next - m->section.start);
}

static inline Position masm_position(Masm *m) {
  masm_schedule_barrier(m);
  return (Position){m->barrier_offsets[m->is_cold], m->is_cold};
}

void masm_begin_cold(Masm *m);
void masm_end_cold(Masm *m);

/* Starts a new block for counting machine instructions: see instruction_counts.h. */
void masm_count_block(Masm *m);

static inline void masm_end_block(Masm *m) {
  if (UNLIKELY(m->instruction_counts)) masm_count_block(m);
}

Label masm_label(Masm *m);
Label masm_near_label(Masm *m);
/* A new label, bound at the current position. */
Label masm_label_here(Masm *m);
void masm_bind(Masm *m, Label label);
/* Begins cold code, and binds `label` to its start. */
void masm_bind_cold(Masm *m, Label label);
void masm_bind_data(Masm *m, Label label);
/* Binds `label` where `bound` is. */
void masm_bind_like(Masm *m, Label label, Label bound);
/* Whether `label` is bound in the current section, and if so how many bytes back. */
bool masm_label_behind(const Masm *m, Label label, uint32_t *distance);
/* Whether a branch from here is sure to be at most `reach_bytes` from `label`. */
bool masm_label_in_reach(const Masm *m, Label label, uint32_t reach_bytes);

/* These note that the instruction at the current position refers to a label, or to other code. */
void masm_fix_label(Masm *m, uint8_t kind, Label label);
void masm_fix_address(Masm *m, uint8_t kind, const void *code);

/* These may be called only when all the code has been emitted. */
uint32_t masm_size_bytes(const Masm *m);
CodeOffset masm_offset(const Masm *m, Position position);
CodeOffset masm_label_offset(const Masm *m, Label label);
/* Copies the code to where it will run, and completes it. */
void masm_place(const Masm *m, uint8_t *destination);

/* The target's part: makes the instruction at `instruction` refer to `destination`. */
void target_apply_fixup(uint8_t kind, uint8_t *instruction, const uint8_t *destination);
