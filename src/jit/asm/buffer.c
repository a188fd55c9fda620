/* The assembler's buffer: growing its hot and cold sections, binding labels, and placing the code.
 * A fixup is a field to fill in then. A near label is one that a short jump reaches, which can't be
 * promised if counters of machine instructions (`instruction_counts`) are put between. */
#include "jit/asm/buffer.h"

#include "base/cpu/cpu.h"

/* These estimates are low, so that the lists of labels and fixups seldom have to grow. */
enum { BYTES_PER_LABEL = 32, BYTES_PER_FIXUP = 16 };

static Section new_section(Arena *arena, size_t size_bytes) {
  uint8_t *start = arena_alloc(arena, size_bytes + SECTION_MARGIN_BYTES);
  return (Section){start, start, start + size_bytes};
}

static uint32_t section_bytes(const Section *section) {
  return (uint32_t)(section->next - section->start);
}

void masm_init(Masm *m, Arena *arena, uint32_t expected_bytes) {
  *m = (Masm){.section = new_section(arena, expected_bytes),
              .other = new_section(arena, expected_bytes / 2),
              .live = ~(RegSet)0,
              .expected_bytes = expected_bytes,
              .arena = arena};
  LIST_RESERVE(arena, &m->labels, expected_bytes / BYTES_PER_LABEL);
  LIST_RESERVE(arena, &m->fixups, expected_bytes / BYTES_PER_FIXUP);
}

COLD void masm_grow(Masm *m, uint32_t size_bytes) {
  size_t used = section_bytes(&m->section);
  Section larger = new_section(m->arena, 2 * used + size_bytes);
  memcpy(larger.start, m->section.start, used);
  larger.next += used;
  m->section = larger;
}

static void switch_section(Masm *m, bool to_cold) {
  ASSERT(m->is_cold != to_cold, "cold code does not nest");
  Section current = m->section;
  m->section = m->other;
  m->other = current;
  m->is_cold = to_cold;
}

void masm_begin_cold(Masm *m) { switch_section(m, true); }
void masm_end_cold(Masm *m) { switch_section(m, false); }

Label masm_label(Masm *m) {
  Label label = {m->labels.count, false};
  LIST_PUSH(m->arena, &m->labels, (LabelState){.is_bound = false});
  return label;
}

Label masm_near_label(Masm *m) { return (Label){masm_label(m).index, !m->instruction_counts}; }

void masm_bind(Masm *m, Label label) {
  masm_bind_data(m, label);
  masm_end_block(m); /* a label starts a new block, for counting machine instructions */
}

Label masm_label_here(Masm *m) {
  Label label = masm_label(m);
  masm_bind(m, label);
  return label;
}

void masm_bind_cold(Masm *m, Label label) {
  masm_begin_cold(m);
  masm_bind(m, label);
}

void masm_bind_data(Masm *m, Label label) {
  m->labels.items[label.index] = (LabelState){masm_position(m), true};
}

void masm_bind_like(Masm *m, Label label, Label bound) {
  m->labels.items[label.index] = m->labels.items[bound.index];
}

bool masm_label_behind(const Masm *m, Label label, uint32_t *distance) {
  LabelState state = m->labels.items[label.index];
  if (LIKELY(!state.is_bound) || state.position.is_cold != m->is_cold) return false;
  *distance = section_bytes(&m->section) - state.position.offset;
  return true;
}

/* Code can be this many times its expected size, and more if its instructions are counted. */
enum { GREATEST_EXPANSION = 32, COUNTING_EXPANSION = 16 };

bool masm_label_in_reach(const Masm *m, Label label, uint32_t reach_bytes) {
  uint32_t distance = 0;
  if (masm_label_behind(m, label, &distance)) return distance <= reach_bytes;
  uint64_t bound = (uint64_t)m->expected_bytes * GREATEST_EXPANSION;
  if (m->instruction_counts) bound *= COUNTING_EXPANSION;
  return label.is_near || bound <= reach_bytes;
}

void masm_fix_label(Masm *m, uint8_t kind, Label label) {
  LIST_PUSH(m->arena, &m->fixups, (Fixup){masm_position(m), label.index, kind, true});
}

void masm_fix_address(Masm *m, uint8_t kind, const void *code) {
  LIST_PUSH(m->arena, &m->fixups, (Fixup){masm_position(m), meta_ref(code), kind, false});
}

uint32_t masm_size_bytes(const Masm *m) {
  return section_bytes(&m->section) + section_bytes(&m->other);
}

CodeOffset masm_offset(const Masm *m, Position position) {
  return (CodeOffset){position.offset + position.is_cold * section_bytes(&m->section)};
}

CodeOffset masm_label_offset(const Masm *m, Label label) {
  LabelState state = m->labels.items[label.index];
  ASSERT(state.is_bound, "label %u", (unsigned)label.index);
  return masm_offset(m, state.position);
}

FLATTEN void masm_place(const Masm *m, uint8_t *destination) {
  ASSERT(!m->is_cold, "the cold section is still open");
  const Masm done = *m; /* which the stores of bytes below cannot be taken to change */
  uint32_t hot_bytes = section_bytes(&done.section);
  memcpy(destination, done.section.start, hot_bytes);
  memcpy(destination + hot_bytes, done.other.start, section_bytes(&done.other));
  for (const Fixup *fixup = done.fixups.items, *end = fixup + done.fixups.count; fixup < end;
       fixup++) {
    const uint8_t *to =
        fixup->is_to_label
            ? destination + masm_label_offset(&done, (Label){fixup->destination, false}).value
            : meta_address(fixup->destination);
    target_apply_fixup(fixup->kind, destination + masm_offset(&done, fixup->position).value, to);
  }
  cpu_flush_code(destination, masm_size_bytes(m));
}
