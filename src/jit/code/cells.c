/* Lays out a method's cells, which are its inline caches and branch counters. */
#include "jit/code/cells.h"

#include "jit/code/stubs.h"

uint32_t *cells_layout(Arena *arena, const Bytecode *code, bool with_branches) {
  uint32_t *layout = ARENA_NEW(arena, uint32_t, code->length);
  uint32_t size = 0;
  for (uint32_t bci = 0; bci < code->length; bci += instruction_length(code->bytes, bci)) {
    layout[bci] = size;
    size += cells_bytes_at(code->bytes, bci, with_branches);
  }
  return layout;
}

void call_cell_reset(CallCell *cell) {
  MetaRef link = meta_ref(stubs.link_virtual); /* a stub that links the call and fills the cell */
  cell->first = cell->second = (CachedReceiver){0, link};
  cell->on_miss = link;
}
