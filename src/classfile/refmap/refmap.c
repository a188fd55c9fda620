/* Builds reference maps, which tell the collector which slots of a frame hold references.
 *
 * A map names the locals that are "held": those that have a reference on every path, whether or not
 * they will be read again. Programs keep a lock file or a native buffer alive that way. A forward
 * analysis finds them (frame_shapes.h), and in a method without subroutines that is the whole
 * answer.
 *
 * A subroutine can be called with a reference in a local from one `jsr`, and a number from another.
 * So there a local is also named if some path leads from here, without passing a store, to where it
 * is loaded or held. A backward analysis finds those (liveness.h). A map is then a delta, which
 * says of each local that it is
 *
 *   - a reference, if it may be loaded or held before the subroutine returns;
 *   - no reference, if not, and every path to the `ret` overwrites it, or there is no such path;
 *   - or untouched: whatever it is after the `jsr` that called.
 *
 * The map after that `jsr` is a delta again if it lies in an outer subroutine, so resolving works
 * outward. No subroutine is copied or analysed for each caller, and the result is exact all the
 * same. docs/internals/reference-maps.md works through an example. */
#include "classfile/refmap/refmap.h"

#include "base/stats.h"
#include "classfile/refmap/frame_shapes.h"
#include "classfile/refmap/liveness.h"
#include "classfile/refmap/worklist.h"

STAT(methods_mapped, "maps", "methods mapped");
STAT(subroutines_processed, "maps", "subroutines processed");
STAT(differing_subroutines, "maps", "subroutines entered with differing maps");
STAT(differing_entries, "maps", "entries with a differing map");

/* The general form of a map. `locals.exits` is what makes it a delta. */
typedef struct FullMap {
  LiveLocals locals;
  StackShape stack;
} FullMap;

/* A map as it is stored. Nearly all fit one word. */
typedef struct RefMap {
  uint64_t slots; /* the whole answer, unless there is a `full` */
  MetaRef full;   /* a FullMap: in a subroutine, or in a frame of more than 64 slots */
  int32_t depth;
} RefMap;

struct RefMaps {
  Bytecode code;
  uint16_t *map_indices; /* by bci */
  RefMap *maps;          /* no two alike; the first is that of unreachable code */
  uint32_t subroutine_count;
  uint16_t *entry_bcis;              /* by subroutine */
  uint16_t *entered, *returned_from; /* by bci: the subroutine that starts or ends there */
};

/* ---- Building ---- */

typedef struct Builder {
  Arena arena;
  MetaArena *home;
  RefMaps *result;
  const FrameShapes *shapes;
  LiveLocals *live; /* by bci, if there are subroutines */
  LIST(RefMap) maps;
  LIST(FullMap) originals; /* the general form of each of `maps` */
  uint16_t *table;         /* a hash table of indices into `maps`, to find duplicates */
  uint32_t table_mask;
} Builder;

static const SubroutineExit *save_exits(MetaArena *home, const SubroutineExit *exits) {
  const SubroutineExit *saved = NULL;
  for (const SubroutineExit **link = &saved; exits; exits = exits->next) {
    SubroutineExit *copy = META_NEW(home, SubroutineExit, 1);
    *copy = (SubroutineExit){NULL, exits->subroutine, slot_set_save(home, exits->written)};
    *link = copy;
    link = &copy->next;
  }
  return saved;
}

static RefMap save_map(Builder *b, const FullMap *map) {
  const Bytecode *code = &b->result->code;
  RefMap saved = {.depth = (int32_t)map->stack.depth};
  if (!map->locals.exits && code->max_locals + code->max_stack <= 64) {
    /* With 64 locals the stack is empty, and so needs no shift. */
    saved.slots = map->locals.read.low | map->stack.references.low << code->max_locals % 64;
    return saved;
  }
  FullMap full = {
      {slot_set_save(b->home, map->locals.read), save_exits(b->home, map->locals.exits)},
      {slot_set_save(b->home, map->stack.references), map->stack.depth}};
  saved.full = meta_ref(meta_copy(b->home, &full, sizeof full));
  return saved;
}

static uint32_t hash_map(const FullMap *map) {
  const uint64_t parts[] = {map->locals.read.low,
                            (uintptr_t)map->locals.read.high,
                            (uintptr_t)map->locals.exits,
                            map->stack.references.low,
                            (uintptr_t)map->stack.references.high,
                            map->stack.depth};
  uint64_t hash = 0;
  for (size_t i = 0; i < COUNT_OF(parts); i++)
    hash = (hash ^ hash >> 32 ^ parts[i]) * 0x9E3779B97F4A7C15U;
  return (uint32_t)(hash >> 32);
}

static bool is_same_map(const FullMap *a, const FullMap *b) {
  return slot_set_is_same(a->locals.read, b->locals.read) && a->locals.exits == b->locals.exits &&
         slot_set_is_same(a->stack.references, b->stack.references) &&
         a->stack.depth == b->stack.depth;
}

static uint16_t intern_map(Builder *b, FullMap map) {
  for (uint32_t probe = hash_map(&map);; probe++) {
    uint16_t *index = &b->table[probe & b->table_mask];
    if (!*index) {
      *index = (uint16_t)b->maps.count;
      LIST_PUSH(&b->arena, &b->maps, save_map(b, &map));
      LIST_PUSH(&b->arena, &b->originals, map);
    }
    if (is_same_map(&b->originals.items[*index], &map)) return *index;
  }
}

/* `liveness` is NULL if there are no subroutines. */
static void save_maps(Builder *b, const Flow *flow, const Liveness *liveness) {
  const Bytecode *code = &flow->code;
  if (liveness) b->live = ARENA_NEW(&b->arena, LiveLocals, code->length);
  b->table_mask = UINT32_MAX >> __builtin_clz(2 * code->length);
  b->table = ARENA_NEW(&b->arena, uint16_t, b->table_mask + 1);
  LIST_PUSH(&b->arena, &b->maps, (RefMap){.depth = -1});
  LIST_PUSH(&b->arena, &b->originals, (FullMap){0});
  b->result->map_indices = META_NEW(b->home, uint16_t, code->length);
  for (const FlowBlock *block = flow->blocks; block < flow->blocks + flow->block_count; block++) {
    if (!b->shapes->blocks[block->index].is_reached) continue;
    if (liveness) liveness_in_block(liveness, block, b->live);
    for (uint32_t bci = block->start; bci < block->end;
         bci += instruction_length(code->bytes, bci)) {
      LiveLocals locals = liveness ? b->live[bci] : (LiveLocals){b->shapes->held[bci], NULL};
      b->result->map_indices[bci] = intern_map(b, (FullMap){locals, b->shapes->before[bci]});
    }
  }
  b->result->maps = meta_copy(b->home, b->maps.items, b->maps.count * sizeof(RefMap));
}

static bool sets_differ(Arena *arena, SlotSet a, SlotSet b) {
  return !slot_set_is_same(slot_set_union(arena, a, b), a) ||
         !slot_set_is_same(slot_set_intersection(arena, a, b), a);
}

/* For the statistics: counts the `jsr`s whose map of locals differs from the first caller's. */
static void count_entries(Builder *b, const Subroutine *subroutine) {
  SlotSet first = b->live[subroutine->callers.items[0]->last].read;
  uint32_t count = 0;
  for (uint32_t i = 1; i < subroutine->callers.count; i++)
    count += sets_differ(&b->arena, first, b->live[subroutine->callers.items[i]->last].read);
  stat_add(&subroutines_processed, 1);
  stat_add(&differing_subroutines, count > 0);
  stat_add(&differing_entries, count);
}

static void save_subroutines(Builder *b, const Flow *flow) {
  RefMaps *maps = b->result;
  maps->subroutine_count = b->shapes->subroutines.count;
  maps->entry_bcis = META_NEW(b->home, uint16_t, maps->subroutine_count);
  maps->entered = META_NEW(b->home, uint16_t, flow->code.length);
  maps->returned_from = META_NEW(b->home, uint16_t, flow->code.length);
  for (uint32_t i = 0; i < flow->block_count; i++) {
    maps->entered[flow->blocks[i].start] = b->shapes->blocks[i].enters;
    maps->returned_from[flow->blocks[i].last] = b->shapes->blocks[i].returns_from;
  }
  for (uint32_t i = 0; i < maps->subroutine_count; i++) {
    maps->entry_bcis[i] = (uint16_t)b->shapes->subroutines.items[i].entry->start;
    count_entries(b, &b->shapes->subroutines.items[i]);
  }
}

RefMaps *refmap_build(MetaArena *home, const Bytecode *code, ClassFileError *error) {
  Builder b = {.home = home};
  const Flow *flow = flow_build(&b.arena, code, error);
  b.shapes = flow ? frame_shapes_build(&b.arena, flow, error) : NULL;
  bool has_subroutines = b.shapes && b.shapes->subroutines.count > 0;
  const Liveness *liveness =
      has_subroutines ? liveness_of_references(&b.arena, flow, b.shapes, error) : NULL;
  if (has_subroutines ? liveness != NULL : b.shapes != NULL) {
    b.result = META_NEW(home, RefMaps, 1);
    b.result->code = *code;
    save_maps(&b, flow, liveness);
    if (has_subroutines) save_subroutines(&b, flow);
    stat_add(&methods_mapped, 1);
  }
  arena_free(&b.arena);
  return b.result;
}

bool refmap_may_pass_limit(const Bytecode *code) { return worklist_is_wide(code); }

/* ---- Looking up ---- */

static const RefMap *map_at(const RefMaps *maps, Bci bci) {
  ASSERT(bci.value < maps->code.length, "bci %u of %u", bci.value, maps->code.length);
  return &maps->maps[maps->map_indices[bci.value]];
}

static FullMap full_map_at(const RefMaps *maps, Bci bci) {
  const RefMap *map = map_at(maps, bci);
  ASSERT(map->depth >= 0, "nothing reaches bci %u of " BYTECODE_NAME_FORMAT, bci.value,
         BYTECODE_NAME(&maps->code));
  if (map->full) return *(const FullMap *)meta_address(map->full);
  uint32_t local_count = maps->code.max_locals;
  uint64_t stack = local_count < 64 ? map->slots >> local_count : 0;
  return (FullMap){{.read = {map->slots ^ stack << local_count % 64, NULL}},
                   {{stack, NULL}, (uint32_t)map->depth}};
}

uint32_t refmap_subroutine_count(const RefMaps *maps) { return maps->subroutine_count; }

uint32_t refmap_subroutine_index(const RefMaps *maps, Bci entry_bci) {
  return maps->entered[entry_bci.value];
}

uint32_t refmap_returns_from(const RefMaps *maps, Bci bci) {
  return maps->returned_from[bci.value];
}

int32_t refmap_stack_depth(const RefMaps *maps, Bci bci) { return map_at(maps, bci)->depth; }

/* A subroutine that the frame is in, with the locals that are overwritten on every path from the
 * frame's instruction to that subroutine's `ret`. */
typedef struct ActiveSubroutine {
  bool is_found;
  SlotSet written;
} ActiveSubroutine;

/* Applies a delta to the maps after the `jsr`s that called it, and returns the locals that are
 * references. A subroutine is queued again when another way out to it overwrites fewer locals:
 * there can be several ways, as a `ret` may skip inner subroutines. */
static SlotSet resolve_outward(Arena *arena, const RefMaps *maps, LiveLocals live,
                               const uint32_t *jsr_bcis) {
  ActiveSubroutine *active = ARENA_NEW(arena, ActiveSubroutine, maps->subroutine_count);
  LIST(uint32_t) queue = {0};
  SlotSet references = {0};
  SlotSet written = {0};
  for (uint32_t next = 0;; next++) {
    references = slot_set_union(arena, references, slot_set_difference(arena, live.read, written));
    for (const SubroutineExit *exit = live.exits; exit; exit = exit->next) {
      ActiveSubroutine *outer = &active[exit->subroutine];
      SlotSet this_way = slot_set_union(arena, written, exit->written);
      SlotSet all_ways =
          outer->is_found ? slot_set_intersection(arena, outer->written, this_way) : this_way;
      if (outer->is_found && slot_set_is_same(all_ways, outer->written)) continue;
      *outer = (ActiveSubroutine){true, all_ways};
      LIST_PUSH(arena, &queue, exit->subroutine);
    }
    if (next == queue.count) return references;
    uint32_t jsr_bci = jsr_bcis[queue.items[next]];
    Bci after_jsr = {jsr_bci + instruction_length(maps->code.bytes, jsr_bci)};
    live = full_map_at(maps, after_jsr).locals;
    written = active[queue.items[next]].written;
  }
}

static void write_slots(uint64_t *bits, uint32_t first, SlotSet set, uint32_t count) {
  for (uint32_t index = 0; 64 * index < count; index++) {
    for (uint64_t word = slot_set_word(set, index); word; word &= word - 1) {
      uint32_t slot = first + 64 * index + (uint32_t)__builtin_ctzll(word);
      bits[slot / 64] |= 1ULL << slot % 64;
    }
  }
}

void refmap_resolve(const RefMaps *maps, Bci bci, const uint32_t *jsr_bcis, uint64_t *bits) {
  const RefMap *map = map_at(maps, bci);
  if (LIKELY(!map->full && map->depth >= 0)) {
    bits[0] = map->slots;
    return;
  }
  const Bytecode *code = &maps->code;
  FullMap full = full_map_at(maps, bci);
  Arena arena = {0};
  SlotSet locals =
      full.locals.exits ? resolve_outward(&arena, maps, full.locals, jsr_bcis) : full.locals.read;
  memset(bits, 0, align_up(code->max_locals + code->max_stack, 64) / 8);
  write_slots(bits, 0, locals, code->max_locals);
  write_slots(bits, code->max_locals, full.stack.references, full.stack.depth);
  arena_free(&arena);
}

/* ---- Printing ---- */

/* Prints the members of `set` that are not in `except`. */
static void print_set(FILE *out, SlotSet set, SlotSet except, uint32_t count) {
  const char *separator = "";
  fputc('{', out);
  for (uint32_t index = 0; 64 * index < count; index++) {
    uint64_t word = slot_set_word(set, index) & ~slot_set_word(except, index);
    for (; word; word &= word - 1, separator = " ")
      fprintf(out, "%s%u", separator, 64 * index + (uint32_t)__builtin_ctzll(word));
  }
  fputc('}', out);
}

static void print_map(FILE *out, const RefMaps *maps, FullMap map) {
  fputs("locals ", out);
  print_set(out, map.locals.read, (SlotSet){0}, maps->code.max_locals);
  fputs(" stack ", out);
  print_set(out, map.stack.references, (SlotSet){0}, map.stack.depth);
  fprintf(out, " of %u", map.stack.depth);
  for (const SubroutineExit *exit = map.locals.exits; exit; exit = exit->next) {
    fputs("; all but ", out);
    print_set(out, exit->written, map.locals.read, maps->code.max_locals);
    fprintf(out, " from the caller of %u", maps->entry_bcis[exit->subroutine]);
  }
}

void refmap_print(FILE *out, const RefMaps *maps) {
  const Bytecode *code = &maps->code;
  for (uint32_t bci = 0; bci < code->length; bci += instruction_length(code->bytes, bci)) {
    fprintf(out, "%6u  %-16s", bci, opcode_name(instruction_opcode(code->bytes, bci)));
    if (refmap_stack_depth(maps, (Bci){bci}) < 0) {
      fputs("unreachable", out);
    } else {
      print_map(out, maps, full_map_at(maps, (Bci){bci}));
    }
    fputc('\n', out);
  }
}
