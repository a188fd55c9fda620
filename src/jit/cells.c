#include "jit/cells.h"

#include "classfile/opcodes.h"
#include "jit/stubs.h"

static bool has_call_cell(Opcode opcode) {
  return opcode == OP_invokevirtual || opcode == OP_invokeinterface;
}

static uint32_t branch_cell_bytes(const uint8_t *bytes, uint32_t bci) {
  uint32_t flags = opcode_flags(bytes[bci]);
  if (flags & OPCODE_SWITCHES) return (switch_decode(bytes, bci).count + 1) * sizeof(uint32_t);
  return (flags & (OPCODE_BRANCHES | OPCODE_ENDS_FLOW)) == OPCODE_BRANCHES ? sizeof(BranchCell) : 0;
}

uint32_t *cells_layout(Arena *arena, const Bytecode *code, bool with_branches,
                       uint32_t *size_bytes) {
  uint32_t *layout = ARENA_NEW(arena, uint32_t, code->length);
  uint32_t size = 0;
  for (uint32_t bci = 0; bci < code->length; bci += instruction_length(code->bytes, bci)) {
    layout[bci] = size;
    if (has_call_cell(code->bytes[bci])) {
      size += sizeof(CallCell);
    } else if (with_branches) {
      size += branch_cell_bytes(code->bytes, bci);
    }
  }
  *size_bytes = size;
  return layout;
}

void call_cell_reset(CallCell *cell) {
  MetaRef link = meta_ref(stubs.link_virtual);
  cell->first = cell->second = (CachedReceiver){0, link};
  cell->on_miss = link;
}

void *cells_new_block(MetaArena *home, const Bytecode *code, const uint32_t *layout,
                      uint32_t size_bytes) {
  if (size_bytes == 0) return NULL;
  char *block = meta_alloc(home, size_bytes);
  for (uint32_t bci = 0; bci < code->length; bci += instruction_length(code->bytes, bci)) {
    if (has_call_cell(code->bytes[bci])) call_cell_reset((CallCell *)(block + layout[bci]));
  }
  return block;
}
