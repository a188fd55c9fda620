/* The worklist of a data-flow analysis: a bit for each node, and a position that sweeps up and down
 * over them. It also limits the analysis's steps and memory, against contrived methods. Only those
 * with subroutines, or so "wide" that a set of slots exceeds a word, need the limit. */
#include "classfile/refmap/worklist.h"

enum { MAX_STEPS = 16 << 20, MAX_BYTES = 128 << 20 };

Worklist worklist_new(Arena *arena, const Flow *flow, uint32_t node_count) {
  uint32_t word_count = node_count / 64 + 1;
  return (Worklist){.arena = arena,
                    .pending = ARENA_NEW(arena, uint64_t, word_count),
                    .word_count = word_count,
                    .is_limited = flow->has_subroutines || worklist_is_wide(&flow->code),
                    .start_bytes = arena->total_bytes};
}

void worklist_add(Worklist *list, uint32_t node) {
  uint64_t bit = 1ULL << node % 64;
  list->pending_count += !(list->pending[node / 64] & bit);
  list->pending[node / 64] |= bit;
}

bool worklist_is_past_limit(const Worklist *list) {
  return list->is_limited &&
         (list->steps > MAX_STEPS || list->arena->total_bytes - list->start_bytes > MAX_BYTES);
}

static bool move_up(Worklist *list) {
  uint32_t index = list->position / 64;
  uint64_t word = list->pending[index] & UINT64_MAX << list->position % 64;
  while (!word && ++index < list->word_count) word = list->pending[index];
  if (word) list->position = 64 * index + (uint32_t)__builtin_ctzll(word);
  return word;
}

static bool move_down(Worklist *list) {
  uint32_t index = list->position / 64;
  uint64_t word = list->pending[index] & UINT64_MAX >> (63 - list->position % 64);
  while (!word && index-- > 0) word = list->pending[index];
  if (word) list->position = 64 * index + 63 - (uint32_t)__builtin_clzll(word);
  return word;
}

bool worklist_take(Worklist *list, uint32_t *node) {
  if (list->pending_count == 0 || worklist_is_past_limit(list)) return false;
  while (!(list->is_descending ? move_down(list) : move_up(list)))
    list->is_descending = !list->is_descending;
  *node = list->position;
  list->pending[*node / 64] &= ~(1ULL << *node % 64);
  list->pending_count--;
  return true;
}

bool worklist_check(const Worklist *list, const Bytecode *code, ClassFileError *error) {
  return !worklist_is_past_limit(list) ||
         classfile_fail(error, VERIFY_ERROR,
                        "Method " BYTECODE_NAME_FORMAT " is too complex: its data flow takes more "
                        "than %u steps or %u MB to analyse",
                        BYTECODE_NAME(code), MAX_STEPS, MAX_BYTES >> 20);
}
