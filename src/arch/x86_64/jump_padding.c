/* Since a microcode update for erratum SKX102, Skylake and its kin keep no decoded instructions for
 * a 32-byte line that a jump crosses or ends at the end of. A comparison and its branch count as
 * one jump. So hot optimized code moves each such jump to the next line. */
#include "arch/x86_64/operands.h"
#include "jit/asm/masm_optional.h"
#include "jit/code/code.h"

static bool has_erratum(void) {
  static const uint8_t models[] = {0x4e, 0x55, 0x5e, 0x8e, 0x9e, 0xa5, 0xa6};
  uint32_t version =
      __x86_get_cpuid_feature_leaf(CPUID_INDEX_1)->cpuid_array[cpuid_register_index_eax];
  int model = (int)((version >> 12 & 0xf0) | (version >> 4 & 0xf));
  return (version >> 8 & 0xf) == 6 && memchr(models, model, sizeof models);
}

void x86_pad_jump(Masm *m, Position start) { /* moves the jump that was emitted from `start` on */
  if (m->is_cold || m->instruction_counts) return; /* seldom run, or its instructions are counted */
  uint32_t size_bytes = masm_position(m).offset - start.offset;
  uint32_t room_bytes =
      JUMP_LINE_BYTES - (offsetof(Code, instructions) + start.offset) % JUMP_LINE_BYTES;
  if (size_bytes < room_bytes || size_bytes >= JUMP_LINE_BYTES || !has_erratum()) return;

  uint8_t jump[JUMP_LINE_BYTES];
  m->section.next -= size_bytes;
  memcpy(jump, m->section.next, size_bytes);
  masm_pad(m, room_bytes);
  memcpy(masm_reserve(m, size_bytes), jump, size_bytes);
  m->section.next += size_bytes;
  Position *last = m->fixups.count ? &m->fixups.items[m->fixups.count - 1].position : NULL;
  if (last && !last->is_cold && last->offset >= start.offset) last->offset += room_bytes;
}
