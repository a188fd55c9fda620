/* The types of a frame's locals in the verifier, as copy-on-write trees with 16 children to a node.
 * A node of an older `generation` may be shared. A tree "accepts" those assignable to it. */
#include "classfile/verify/locals.h"

enum { FANOUT_SHIFT = 4, FANOUT = 1 << FANOUT_SHIFT };

struct Locals {
  uint32_t generation;
  int32_t uninitialized_count;
  const Locals *accepted; /* the last subtree that this one was found to accept */
  union {
    VType types[FANOUT];
    Locals *children[FANOUT];
  };
};

LocalsSpace locals_space(Arena *arena, uint32_t max_locals) {
  LocalsSpace space = {.arena = arena};
  while (max_locals > (uint32_t)FANOUT << FANOUT_SHIFT * space.height) space.height++;
  return space;
}

static uint32_t digit(uint32_t index, uint32_t height) {
  return (index >> FANOUT_SHIFT * height) % FANOUT;
}

VType locals_get(const LocalsSpace *space, const Locals *locals, uint32_t index) {
  for (uint32_t height = space->height; locals && height > 0; height--)
    locals = locals->children[digit(index, height)];
  return locals ? locals->types[digit(index, 0)] : VTYPE_TOP;
}

static Locals *writable(LocalsSpace *space, Locals *node) {
  if (node && node->generation == space->generation) return node;
  Locals *copy = ARENA_NEW(space->arena, Locals, 1);
  if (node) *copy = *node;
  copy->generation = space->generation;
  copy->accepted = NULL;
  return copy;
}

Locals *locals_set(LocalsSpace *space, Locals *locals, uint32_t index, VType type) {
  VType old = locals_get(space, locals, index);
  if (old == type) return locals;
  Locals **link = &locals;
  for (uint32_t height = space->height;; height--) {
    Locals *node = *link = writable(space, *link);
    node->uninitialized_count += vtype_is_uninitialized(type) - vtype_is_uninitialized(old);
    if (height == 0) break;
    link = &node->children[digit(index, height)];
  }
  (*link)->types[digit(index, 0)] = type;
  return locals;
}

/* Gives `type` to the locals of `*root` that are `uninitialized` in `node`, which starts at
 * `first`. */
static void initialize(LocalsSpace *space, Locals **root, const Locals *node, uint32_t height,
                       uint32_t first, VType uninitialized, VType type) {
  if (!node || node->uninitialized_count == 0) return;
  space->steps++; /* the method's work is limited */
  for (uint32_t i = 0; i < FANOUT; i++) {
    uint32_t index = first + (i << FANOUT_SHIFT * height);
    if (height > 0) {
      initialize(space, root, node->children[i], height - 1, index, uninitialized, type);
    } else if (node->types[i] == uninitialized) {
      *root = locals_set(space, *root, index, type);
    }
  }
}

Locals *locals_initialize(LocalsSpace *space, Locals *locals, VType uninitialized, VType type) {
  initialize(space, &locals, locals, space->height, 0, uninitialized, type);
  return locals;
}

typedef struct Comparison {
  LocalsSpace *space;
  LocalTest *accepts;
  void *context;
} Comparison;

static bool accept_subtree(const Comparison *c, Locals *to, const Locals *from, uint32_t height,
                           uint32_t first) {
  if (!to || to == from || (from && to->accepted == from)) return true;
  c->space->steps++;
  for (uint32_t i = 0; i < FANOUT; i++) {
    uint32_t index = first + (i << FANOUT_SHIFT * height);
    if (height > 0) {
      const Locals *child = from ? from->children[i] : NULL;
      if (!accept_subtree(c, to->children[i], child, height - 1, index)) return false;
      continue;
    }
    VType type = from ? from->types[i] : VTYPE_TOP;
    if (to->types[i] == type || to->types[i] == VTYPE_TOP) continue;
    if (!c->accepts(c->context, index, to->types[i], type)) return false;
  }
  to->accepted = from;
  return true;
}

bool locals_accept(LocalsSpace *space, Locals *to, const Locals *from, LocalTest *accepts,
                   void *context) {
  locals_freeze(space); /* starts a generation, so that what `accepted` remembers cannot change */
  return accept_subtree(&(Comparison){space, accepts, context}, to, from, space->height, 0);
}
