/* The groups of candidates, and their remembered sets. */
#include "heap/trace/candidates.h"

#include "base/stats.h"
#include "heap/space/holes.h"

enum {
  GROUP_BLOCKS = 8,
  /* A group with more cards than this would make a long pause, so it stays where it is. */
  MAX_CARDS = 8192,
  FIRST_CARDS = 64,
  CARD_WORK_BYTES = 256, /* scanning a card takes about as long as copying so much */
  CHOICE_STEP_BLOCKS = 4096,
};

typedef struct Group {
  Block *blocks[GROUP_BLOCKS];
  uint32_t block_count;
  uint32_t card_count, card_capacity;
  bool is_popular; /* it has had too many cards */
  uint32_t *cards; /* as address >> CARD_SHIFT */
} Group;

/* The space's lock guards the choice, and `sets_lock` the sets. The array grows only before any set
 * is used. */
static Group *groups;
static uint32_t group_count, group_capacity, taken_count;
static CandidateLimits limits;
static Block *_Atomic unseen_end; /* the choice goes down, so that the heap's top empties first */
static Mutex sets_lock;

STAT(emptied_blocks, "heap", "old blocks emptied by minor collections");
STAT(popular_groups, "heap", "groups of blocks too much pointed at to be emptied");

/* ---- Choosing ---- */

void candidates_begin(CandidateLimits new_limits) {
  limits = new_limits;
  unseen_end = space.end;
}

static bool is_worth_emptying(const Block *block) {
  if (block->generation != GENERATION_OLD || block->is_large) return false;
  bool is_chained =
      block->crossing_object.bits || (block + 1 < space.end && block[1].crossing_object.bits);
  return !is_chained && block->used_bytes <= limits.before_marking_bytes;
}

static void choose(Block *block) {
  if (group_count == 0 || groups[group_count - 1].block_count == GROUP_BLOCKS) {
    if (group_count == group_capacity) {
      group_capacity = 2 * group_capacity + 1;
      groups = checked_realloc(groups, group_capacity * sizeof(Group));
    }
    groups[group_count++] = (Group){0};
  }
  Group *group = &groups[group_count - 1];
  group->blocks[group->block_count++] = block;
  block_notes(block)->group = group_count - 1;
  block_set_state(block, STATE_CANDIDATE);
  limits.block_count--;
}

bool candidates_choose_more(void) {
  if (unseen_end == space.blocks) return false;
  mutex_lock(&space.lock);
  Block *block = unseen_end, *first = block - MIN(block - space.blocks, CHOICE_STEP_BLOCKS);
  while (block > first && limits.block_count > 0)
    if (is_worth_emptying(--block)) choose(block);
  unseen_end = limits.block_count > 0 ? first : space.blocks;
  mutex_unlock(&space.lock);
  return true;
}

/* ---- Remembered sets ---- */

static Group *group_of(const Object *object) {
  return &groups[block_notes(block_of(object))->group];
}

static uint32_t card_number(const Ref *slot) { return (uint32_t)((uintptr_t)slot >> CARD_SHIFT); }

static void free_cards(Group *group) {
  free(group->cards);
  group->cards = NULL;
  group->card_count = group->card_capacity = 0;
}

static void add_card(Group *group, uint32_t card) {
  if (group->is_popular || (group->card_count > 0 && group->cards[group->card_count - 1] == card))
    return;
  if (group->card_count == MAX_CARDS) {
    group->is_popular = true;
    free_cards(group);
    stat_add(&popular_groups, 1);
    return;
  }
  if (group->card_count == group->card_capacity) {
    group->card_capacity = MAX(2 * group->card_capacity, (uint32_t)FIRST_CARDS);
    group->cards = checked_realloc(group->cards, group->card_capacity * sizeof(uint32_t));
  }
  group->cards[group->card_count++] = card;
}

/* A slot that the program has changed meanwhile lies under a dirty card, and will be seen again. */
void candidates_remember(TaskStack *slots) {
  if (tasks_count(slots) == 0) return;
  mutex_lock(&sets_lock);
  for (const Task *entry = slots->base; entry < slots->top; entry++) {
    const Ref *slot = (const Ref *)*entry;
    const Object *target = ref_load(slot);
    if (state_of(target) == STATE_CANDIDATE && state_of(slot) >= STATE_OLD &&
        block_of(slot) != block_of(target))
      add_card(group_of(target), card_number(slot));
  }
  mutex_unlock(&sets_lock);
  slots->top = slots->base;
}

bool candidates_know(const Ref *slot) {
  const Group *group = group_of(ref_load(slot));
  for (uint32_t i = 0; i < group->card_count; i++)
    if (group->cards[i] == card_number(slot)) return true;
  return group->is_popular;
}

/* ---- Emptying ---- */

void candidates_watch(void) {
  for (const Group *group = groups; group < groups + group_count; group++)
    for (uint32_t i = 0; i < group->block_count; i++)
      block_set_fate(group->blocks[i], FATE_REMEMBER);
}

static void release(Block *block) {
  block_set_state(block, STATE_OLD);
  block_set_fate(block, FATE_NONE);
}

void candidates_review(Block *block) {
  if (block->used_bytes == 0 || block->used_bytes > limits.after_marking_bytes ||
      block_notes(block)->is_held || groups[block_notes(block)->group].is_popular)
    release(block);
}

bool candidates_remain(void) { return taken_count < group_count; }

static size_t take_group(Group *group, void (*condemn)(Block *block, void *context),
                         void *context) {
  size_t work = 0;
  for (uint32_t i = 0; i < group->block_count; i++) {
    Block *block = group->blocks[i];
    if (block_state(block) != STATE_CANDIDATE) continue;
    release(block);
    if (group->is_popular) {
      block_pool_return(block);
    } else {
      work += block->used_bytes;
      condemn(block, context);
      stat_add(&emptied_blocks, 1);
    }
  }
  for (uint32_t i = 0; work > 0 && i < group->card_count; i++) {
    const Ref *slot = (const Ref *)((uintptr_t)group->cards[i] << CARD_SHIFT);
    if (state_of(slot) >= STATE_OLD && !is_condemned(slot)) card_mark(slot);
    work += CARD_WORK_BYTES;
  }
  free_cards(group);
  return work;
}

static void forget_groups(void) {
  free(groups);
  groups = NULL;
  group_count = group_capacity = taken_count = 0;
}

size_t candidates_take(size_t work, void (*condemn)(Block *block, void *context), void *context) {
  size_t taken_work = 0;
  while (taken_work < work && candidates_remain()) {
    taken_work += take_group(&groups[taken_count++], condemn, context);
    if (!candidates_remain()) forget_groups();
  }
  return taken_work;
}

void candidates_drop(void) {
  for (Group *group = groups + taken_count; group < groups + group_count; group++) {
    for (uint32_t i = 0; i < group->block_count; i++) {
      if (block_state(group->blocks[i]) != STATE_CANDIDATE) continue;
      release(group->blocks[i]);
      block_pool_return(group->blocks[i]);
    }
    free_cards(group);
  }
  forget_groups();
}
