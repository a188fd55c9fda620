/* Finds which locals may still be read, by backward data flow. The nodes are the reachable blocks,
 * in postorder, and then the groups of exception handlers that blocks share. In a `jsr` subroutine,
 * an "exit" lists the locals that are always overwritten before the `ret`; any other local is live
 * if it is live after the caller's `jsr`. */
#include "classfile/refmap/liveness.h"

#include "classfile/refmap/frame_shapes.h"
#include "classfile/refmap/worklist.h"

/* A read or a write of a local. */
typedef struct Access {
  uint16_t bci, local;
  uint8_t written_slots; /* 0 for a read */
} Access;

typedef LIST(uint32_t) NodeList;

typedef struct BlockFacts {
  LiveLocals in, out; /* each is the set `read`, and a list of `exits` */
  LIST(Access) accesses;
  NodeList groups; /* for a handler: the nodes of the groups that lead to it */
} BlockFacts;

typedef struct GroupFacts {
  LiveLocals caught;
  NodeList covered; /* the blocks and groups directly inside it */
} GroupFacts;

struct Liveness {
  Arena *arena;
  const Flow *flow;
  const FrameShapes *shapes; /* NULL unless only references are followed */
  BlockFacts *blocks;        /* by block index */
  GroupFacts *groups;
  Worklist *work;
};

/* ---- Operations on LiveLocals ---- */

static void append_exit(const Liveness *l, const SubroutineExit ***link, uint32_t subroutine,
                        SlotSet written) {
  l->work->steps++;
  SubroutineExit *exit = ARENA_NEW(l->arena, SubroutineExit, 1);
  *exit = (SubroutineExit){NULL, subroutine, written};
  **link = exit;
  *link = &exit->next;
}

/* Merges two sorted lists of exits. Returns `a` itself if `b` adds nothing to it. */
static const SubroutineExit *join_exits(const Liveness *l, const SubroutineExit *a,
                                        const SubroutineExit *b) {
  if (!a) return b;
  const SubroutineExit *old = a;
  const SubroutineExit *joined = NULL;
  const SubroutineExit **link = &joined;
  bool has_changed = false;
  while (a && b && a != b) {
    bool takes_a = a->subroutine <= b->subroutine;
    bool takes_b = b->subroutine <= a->subroutine;
    const SubroutineExit *first = takes_a ? a : b;
    SlotSet written = first->written;
    if (takes_a && takes_b) written = slot_set_intersection(l->arena, written, b->written);
    has_changed |= !takes_a || !slot_set_is_same(written, a->written);
    append_exit(l, &link, first->subroutine, written);
    if (takes_a) a = a->next;
    if (takes_b) b = b->next;
  }
  *link = a ? a : b;
  return has_changed || (!a && b) ? joined : old;
}

/* Merges `from` into `*into`, and returns whether that changed it. */
static bool join(const Liveness *l, LiveLocals *into, LiveLocals from) {
  l->work->steps++;
  LiveLocals old = *into;
  into->read = slot_set_union(l->arena, old.read, from.read);
  if (from.exits) into->exits = join_exits(l, old.exits, from.exits);
  return !slot_set_is_same(into->read, old.read) || into->exits != old.exits;
}

/* What is live before code that writes `written` and reads nothing, if `after` is live after it. */
static LiveLocals before_writing(const Liveness *l, LiveLocals after, SlotSet written) {
  LiveLocals before = {slot_set_difference(l->arena, after.read, written), NULL};
  const SubroutineExit **link = &before.exits;
  for (const SubroutineExit *exit = after.exits; exit; exit = exit->next)
    append_exit(l, &link, exit->subroutine, slot_set_union(l->arena, exit->written, written));
  return before;
}

static LiveLocals before_access(const Liveness *l, LiveLocals after, Access access) {
  if (!access.written_slots)
    return (LiveLocals){slot_set_put(l->arena, after.read, access.local, true), after.exits};
  SlotSet written = {0};
  for (uint32_t i = 0; i < access.written_slots; i++)
    written = slot_set_put(l->arena, written, access.local + i, true);
  return before_writing(l, after, written);
}

/* ---- Blocks ---- */

static bool ends_in_jsr(const Liveness *l, const FlowBlock *block) {
  return l->shapes && opcode_flags(flow_last_opcode(l->flow, block)) & OPCODE_JSR;
}

/* What is live at a `jsr`. The called subroutine's own exit leads to the code after the `jsr`. Its
 * exits from outer subroutines remain exits. */
static LiveLocals live_at_jsr(const Liveness *l, const FlowBlock *caller) {
  uint32_t entry = caller->successors[0]->index; /* [1] is what follows the jsr */
  LiveLocals live = {l->blocks[entry].in.read, NULL};
  const SubroutineExit **link = &live.exits;
  const SubroutineExit *own = NULL;
  for (const SubroutineExit *exit = l->blocks[entry].in.exits; exit; exit = exit->next) {
    if (exit->subroutine == l->shapes->blocks[entry].enters) {
      own = exit;
    } else {
      append_exit(l, &link, exit->subroutine, exit->written);
    }
  }
  if (own)
    join(l, &live, before_writing(l, l->blocks[caller->successors[1]->index].in, own->written));
  return live;
}

/* Counts as read the locals that hold a reference on every path, as a collection keeps those alive.
 * They change only at a store or between blocks, so only those places need this. */
static LiveLocals with_held(const Liveness *l, LiveLocals live, uint32_t bci) {
  if (l->shapes) live.read = slot_set_union(l->arena, live.read, l->shapes->held[bci]);
  return live;
}

/* Returns what is live at the block's start. If there is a `before`, sets it for each access and
 * for the last instruction. */
static LiveLocals walk_back(const Liveness *l, const FlowBlock *block, LiveLocals *before) {
  const BlockFacts *facts = &l->blocks[block->index];
  LiveLocals caught =
      block->handler_group ? l->groups[block->handler_group->index].caught : (LiveLocals){0};
  LiveLocals live = ends_in_jsr(l, block) ? live_at_jsr(l, block) : facts->out;
  join(l, &live, caught);
  live = with_held(l, live, block->last);
  if (before) before[block->last] = live;
  for (uint32_t i = facts->accesses.count; i-- > 0;) {
    Access access = facts->accesses.items[i];
    live = with_held(l, before_access(l, live, access), access.bci);
    if (access.written_slots) join(l, &live, caught);
    if (before) before[access.bci] = live;
    l->work->steps++;
    if (worklist_is_past_limit(l->work)) break;
  }
  return live;
}

static bool is_reached(const Liveness *l, const FlowBlock *block) {
  return l->shapes ? l->shapes->blocks[block->index].is_reached : block->is_reachable;
}

static uint32_t block_node(const Flow *flow, const FlowBlock *block) {
  return flow->reachable_count - 1 - block->rank;
}

static uint32_t group_node(const Flow *flow, const HandlerGroup *group) {
  return flow->reachable_count + group->index;
}

static void flow_into_group(const Liveness *l, uint32_t node, LiveLocals live) {
  if (join(l, &l->groups[node - l->flow->reachable_count].caught, live))
    worklist_add(l->work, node);
}

static void update_block(const Liveness *l, const FlowBlock *block) {
  BlockFacts *facts = &l->blocks[block->index];
  if (!is_reached(l, block) || !join(l, &facts->in, walk_back(l, block, NULL))) return;
  for (uint32_t i = 0; i < block->predecessor_count; i++) {
    const FlowBlock *from = block->predecessors[i];
    if (ends_in_jsr(l, from) || join(l, &l->blocks[from->index].out, facts->in))
      worklist_add(l->work, block_node(l->flow, from));
  }
  for (uint32_t i = 0; i < facts->groups.count; i++)
    flow_into_group(l, facts->groups.items[i], facts->in);
}

static void update_group(const Liveness *l, const GroupFacts *facts) {
  for (uint32_t i = 0; i < facts->covered.count; i++) {
    uint32_t node = facts->covered.items[i];
    if (node < l->flow->reachable_count) {
      worklist_add(l->work, node);
    } else {
      flow_into_group(l, node, facts->caught);
    }
  }
}

/* ---- Setting up ---- */

static void prepare_block(const Liveness *l, const FlowBlock *block) {
  const uint8_t *bytes = l->flow->code.bytes;
  BlockFacts *facts = &l->blocks[block->index];
  for (uint32_t bci = block->start; bci < block->end; bci += instruction_length(bytes, bci)) {
    Opcode opcode = instruction_opcode(bytes, bci);
    const OpcodeInfo *info = &opcode_table[opcode];
    bool reads = info->flags & OPCODE_READS; /* it pushes an 'A' if the local is a reference */
    if (reads ? l->shapes && info->pushes[0] != 'A' : !(info->flags & OPCODE_WRITES)) continue;
    Access access = {(uint16_t)bci, (uint16_t)instruction_local(bytes, bci), info->pop_count};
    LIST_PUSH(l->arena, &facts->accesses, access);
  }
  if (l->shapes && flow_last_opcode(l->flow, block) == OP_ret) {
    const SubroutineExit **link = &facts->out.exits;
    append_exit(l, &link, l->shapes->blocks[block->index].returns_from, (SlotSet){0});
  }
  uint32_t node = block_node(l->flow, block);
  if (block->handler_group)
    LIST_PUSH(l->arena, &l->groups[block->handler_group->index].covered, node);
  worklist_add(l->work, node);
}

static void prepare_group(const Liveness *l, const HandlerGroup *group) {
  uint32_t node = group_node(l->flow, group);
  if (group->outer) LIST_PUSH(l->arena, &l->groups[group->outer->index].covered, node);
  for (uint32_t i = 0; i < group->handlers.count; i++) {
    const FlowBlock *handler = flow_handler_block(l->flow, group->handlers.items[i]);
    LIST_PUSH(l->arena, &l->blocks[handler->index].groups, node);
  }
}

static Liveness *solve(Arena *arena, const Flow *flow, const FrameShapes *shapes,
                       ClassFileError *error) {
  Liveness *l = ARENA_NEW(arena, Liveness, 1);
  *l = (Liveness){arena,
                  flow,
                  shapes,
                  ARENA_NEW(arena, BlockFacts, flow->block_count),
                  ARENA_NEW(arena, GroupFacts, flow->handler_group_count),
                  ARENA_NEW(arena, Worklist, 1)};
  uint32_t block_count = flow->reachable_count;
  *l->work = worklist_new(arena, flow, block_count + flow->handler_group_count);
  for (uint32_t i = 0; i < flow->handler_group_count; i++)
    prepare_group(l, flow->handler_groups[i]);
  for (uint32_t rank = 0; rank < block_count; rank++)
    if (is_reached(l, flow->order[rank])) prepare_block(l, flow->order[rank]);
  for (uint32_t node; worklist_take(l->work, &node);) {
    if (node < block_count) {
      update_block(l, flow->order[block_count - 1 - node]);
    } else {
      update_group(l, &l->groups[node - block_count]);
    }
  }
  if (!worklist_check(l->work, &flow->code, error)) return NULL;
  l->work->is_limited = false; /* walking each block once more is known to be affordable */
  return l;
}

Liveness *liveness_of_locals(Arena *arena, const Flow *flow, ClassFileError *error) {
  ASSERT(!flow->has_subroutines, "subroutines in " BYTECODE_NAME_FORMAT,
         BYTECODE_NAME(&flow->code));
  return solve(arena, flow, NULL, error);
}

Liveness *liveness_of_references(Arena *arena, const Flow *flow, const FrameShapes *shapes,
                                 ClassFileError *error) {
  Liveness *l = solve(arena, flow, shapes, error);
  if (!l || !l->blocks[0].in.exits) return l;
  flow_fail(&flow->code, 0, error, "Illegal return from subroutine");
  return NULL;
}

SlotSet liveness_at_start(const Liveness *liveness, const FlowBlock *block) {
  return liveness->blocks[block->index].in.read;
}

void liveness_in_block(const Liveness *liveness, const FlowBlock *block, LiveLocals *before) {
  walk_back(liveness, block, before);
  /* Any other instruction has the live locals of the next access, or else of the block's last. */
  const BlockFacts *facts = &liveness->blocks[block->index];
  const uint8_t *bytes = liveness->flow->code.bytes;
  uint32_t next = 0;
  for (uint32_t bci = block->start; bci < block->last; bci += instruction_length(bytes, bci)) {
    uint32_t known = next < facts->accesses.count ? facts->accesses.items[next].bci : block->last;
    before[bci] = before[known];
    next += bci == known;
  }
}
