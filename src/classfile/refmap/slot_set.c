/* The part of a set of frame slots that does not fit its first word: the slots from 64 on. It is a
 * persistent binary tree of fixed height, with a word of members in each leaf. NULL is empty. */
#include "classfile/refmap/slot_set.h"

enum { HEIGHT = 10 };
_Static_assert(64 << HEIGHT == SLOT_SET_CAPACITY, "a leaf for every 64 slots");

struct SlotTree {
  union {
    SlotTree *halves[2];
    uint64_t word;
  };
  SlotTree *saved; /* its copy, once slot_set_save has made one */
};

static SlotTree *half(const SlotTree *tree, uint32_t side) {
  return tree ? tree->halves[side] : NULL;
}

static uint64_t word_of(const SlotTree *leaf) { return leaf ? leaf->word : 0; }

static uint32_t side_of(uint32_t slot, uint32_t height) { return slot / 64 >> (height - 1) & 1; }

/* The two constructors reuse `a`, or else `b`, if it is what is asked for. */
static SlotTree *make_leaf(Arena *arena, SlotTree *a, SlotTree *b, uint64_t word) {
  if (!word) return NULL;
  if (word == word_of(a)) return a;
  if (word == word_of(b)) return b;
  SlotTree *leaf = ARENA_NEW(arena, SlotTree, 1);
  leaf->word = word;
  return leaf;
}

static SlotTree *make_node(Arena *arena, SlotTree *a, SlotTree *b, SlotTree *const halves[2]) {
  if (!halves[0] && !halves[1]) return NULL;
  if (halves[0] == half(a, 0) && halves[1] == half(a, 1)) return a;
  if (halves[0] == half(b, 0) && halves[1] == half(b, 1)) return b;
  SlotTree *node = ARENA_NEW(arena, SlotTree, 1);
  node->halves[0] = halves[0];
  node->halves[1] = halves[1];
  return node;
}

static uint64_t word_around(const SlotTree *tree, uint32_t slot) {
  for (uint32_t height = HEIGHT; tree && height > 0; height--)
    tree = tree->halves[side_of(slot, height)];
  return word_of(tree);
}

bool slot_tree_has(const SlotTree *tree, uint32_t slot) {
  return word_around(tree, slot) >> slot % 64 & 1;
}

uint64_t slot_set_word(SlotSet set, uint32_t index) {
  return index == 0 ? set.low : word_around(set.high, 64 * index);
}

static SlotTree *flip(Arena *arena, SlotTree *tree, uint32_t height, uint32_t slot) {
  if (height == 0) return make_leaf(arena, NULL, NULL, word_of(tree) ^ 1ULL << slot % 64);
  SlotTree *halves[2] = {half(tree, 0), half(tree, 1)};
  uint32_t side = side_of(slot, height);
  halves[side] = flip(arena, halves[side], height - 1, slot);
  return make_node(arena, NULL, NULL, halves);
}

SlotTree *slot_tree_put(Arena *arena, SlotTree *tree, uint32_t slot, bool is_member) {
  return slot_tree_has(tree, slot) == is_member ? tree : flip(arena, tree, HEIGHT, slot);
}

static SlotTree *combine(Arena *arena, SetOperation operation, SlotTree *a, SlotTree *b,
                         uint32_t height) {
  if (a == b) return operation == SET_DIFFERENCE ? NULL : a;
  if (!a) return operation == SET_UNION ? b : NULL;
  if (!b) return operation == SET_INTERSECTION ? NULL : a;
  if (height == 0) {
    if (operation == SET_UNION) return make_leaf(arena, a, b, a->word | b->word);
    return make_leaf(arena, a, b, a->word & (operation == SET_DIFFERENCE ? ~b->word : b->word));
  }
  SlotTree *halves[2] = {combine(arena, operation, a->halves[0], b->halves[0], height - 1),
                         combine(arena, operation, a->halves[1], b->halves[1], height - 1)};
  return make_node(arena, a, b, halves);
}

SlotTree *slot_tree_combine(Arena *arena, SetOperation operation, SlotTree *a, SlotTree *b) {
  return combine(arena, operation, a, b, HEIGHT);
}

static SlotTree *save(MetaArena *home, SlotTree *tree, uint32_t height) {
  if (!tree) return NULL;
  if (tree->saved) return tree->saved;
  SlotTree *copy = meta_copy(home, tree, sizeof *tree);
  for (uint32_t side = 0; height > 0 && side < 2; side++)
    copy->halves[side] = save(home, tree->halves[side], height - 1);
  return tree->saved = copy;
}

SlotSet slot_set_save(MetaArena *home, SlotSet set) {
  return (SlotSet){set.low, save(home, set.high, HEIGHT)};
}
