/* Handles, JNI's local, global and weak references, are addresses of slots that the collector
 * updates. A slot holds an object, NULL, or, with FREE_BIT, the next free slot of its kind.
 *
 * A thread's local slots are a stack in a chain of blocks. Blocks are aligned to their size, so
 * `top` alone tells which block is current and when it is full. Each frame has its own free list,
 * which goes with it.
 *
 * Global slots come in pairs, a strong one and then a weak one, so an address tells its kind. */
#include "runtime/objects/handles.h"

#include "heap/host.h"

enum { FREE_BIT = 1, LOCAL_BLOCK_BYTES = 1024, PAIRS_PER_BLOCK = 126 };

typedef struct LocalBlock {
  struct LocalBlock *newer;
  Object *slots[LOCAL_BLOCK_BYTES / sizeof(Object *) - 1];
} LocalBlock;

typedef enum Strength { STRONG, WEAK } Strength;

typedef struct GlobalBlock {
  struct GlobalBlock *older;
  uint32_t used[2]; /* by Strength */
  Object *pairs[PAIRS_PER_BLOCK][2];
} GlobalBlock;

enum { PAIR_BYTES = 2 * sizeof(Object *) };

_Static_assert(offsetof(GlobalBlock, pairs) % PAIR_BYTES == 0, "pairs are aligned");

static Mutex globals_lock = MUTEX(GLOBAL_HANDLES); /* never held across a safepoint */
static PERSISTENT GlobalBlock *newest_block;
static PERSISTENT Handle free_globals[2];

static bool holds_object(const Object *content) {
  return content && !((uintptr_t)content & FREE_BIT);
}

/* Native code that deletes a handle twice does no harm. */
static void push_free(Handle *list, Handle slot) {
  if ((uintptr_t)*slot & FREE_BIT) return;
  *slot = (Object *)((uintptr_t)*list | FREE_BIT);
  *list = slot;
}

static Handle pop_free(Handle *list) {
  Handle slot = *list;
  *list = (Handle)((uintptr_t)*slot - FREE_BIT);
  return slot;
}

/* ---- Local handles ---- */

static LocalBlock *block_below(Object **top) {
  return top ? (LocalBlock *)align_down((uintptr_t)top - 1, LOCAL_BLOCK_BYTES) : NULL;
}

static NOINLINE void open_next_block(Thread *thread) {
  LocalBlock *full = block_below(thread->locals.top);
  LocalBlock **link = full ? &full->newer : &thread->first_block;
  if (!*link) {
    *link = checked_aligned_alloc(LOCAL_BLOCK_BYTES, sizeof(LocalBlock));
    (*link)->newer = NULL;
  }
  thread->locals.top = (*link)->slots;
}

Handle handle_new_local(Thread *thread, Object *object) {
  IF_CHECKED(checked_not_safe());
  if (!object) return NULL;
  LocalHandles *locals = &thread->locals;
  if (UNLIKELY((uintptr_t)locals->top % LOCAL_BLOCK_BYTES == 0) && !locals->free)
    open_next_block(thread);
  Handle slot = locals->free ? pop_free(&locals->free) : locals->top++;
  *slot = object;
  return slot;
}

static bool is_global_or_weak(Handle handle) { return is_in_metadata((uintptr_t)handle); }

void handle_delete_local(Thread *thread, Handle handle) {
  IF_CHECKED(checked_not_safe());
  /* A native method's arguments are slots of its stub's frame, and stay until it returns. */
  bool is_argument = (char *)handle >= thread->stack_low && (char *)handle < thread->stack_high;
  if (handle && !is_argument && !is_global_or_weak(handle)) push_free(&thread->locals.free, handle);
}

void handle_push_frame(Thread *thread) {
  LocalHandles *outer = checked_calloc(1, sizeof *outer);
  *outer = thread->locals;
  thread->locals.free = NULL;
  thread->locals.outer = outer;
}

void handle_pop_frame(Thread *thread) {
  LocalHandles *outer = thread->locals.outer;
  if (!outer) return;
  thread->locals = *outer;
  free(outer);
}

static void free_blocks(LocalBlock **link) {
  while (*link) {
    LocalBlock *block = *link;
    *link = block->newer;
    free(block);
  }
}

void handle_detach(Thread *thread) {
  handle_end_call(thread, (LocalHandles){0});
  free_blocks(&thread->first_block);
  free(thread->pins.items);
}

void handle_trace_locals(Thread *thread, Collection *collection) {
  LocalBlock *current = block_below(thread->locals.top);
  if (!current) return;
  for (LocalBlock *block = thread->first_block; block != current->newer; block = block->newer) {
    Object **end = block == current ? thread->locals.top : block->slots + COUNT_OF(block->slots);
    for (Object **slot = block->slots; slot < end; slot++)
      if (holds_object(*slot)) collection_trace(collection, slot);
  }
  free_blocks(&current->newer);
}

/* ---- Global handles ---- */

static Handle unused_slot(Strength strength) {
  if (!newest_block || newest_block->used[strength] == PAIRS_PER_BLOCK) {
    /* The other kind's slots that are left in the full block go on its free list. */
    Strength other = strength == STRONG ? WEAK : STRONG;
    while (newest_block && newest_block->used[other] < PAIRS_PER_BLOCK)
      push_free(&free_globals[other], &newest_block->pairs[newest_block->used[other]++][other]);
    void *memory = meta_alloc(&immortal_arena, sizeof(GlobalBlock) + PAIR_BYTES);
    GlobalBlock *block = (GlobalBlock *)align_up((uintptr_t)memory, PAIR_BYTES);
    block->older = newest_block;
    newest_block = block;
  }
  return &newest_block->pairs[newest_block->used[strength]++][strength];
}

static Handle new_global(Object *object, Strength strength) {
  IF_CHECKED(checked_not_safe());
  if (!object) return NULL;
  mutex_lock(&globals_lock);
  Handle slot = free_globals[strength] ? pop_free(&free_globals[strength]) : unused_slot(strength);
  *slot = object;
  mutex_unlock(&globals_lock);
  return slot;
}

Handle handle_new_global(Object *object) { return new_global(object, STRONG); }
Handle handle_new_weak(Object *object) { return new_global(object, WEAK); }

static Strength strength_of(Handle handle) {
  return (uintptr_t)handle % PAIR_BYTES ? WEAK : STRONG;
}

bool handle_is_global(Handle handle) {
  return is_global_or_weak(handle) && strength_of(handle) == STRONG;
}

bool handle_is_weak(Handle handle) {
  return is_global_or_weak(handle) && strength_of(handle) == WEAK;
}

void handle_delete(Handle global_or_weak) {
  if (!is_global_or_weak(global_or_weak)) return;
  mutex_lock(&globals_lock);
  push_free(&free_globals[strength_of(global_or_weak)], global_or_weak);
  mutex_unlock(&globals_lock);
}

static void visit_globals(Collection *collection, Strength strength,
                          void (*visit)(Collection *collection, Object **slot)) {
  for (GlobalBlock *block = newest_block; block; block = block->older)
    for (uint32_t i = 0; i < block->used[strength]; i++)
      if (holds_object(block->pairs[i][strength])) visit(collection, &block->pairs[i][strength]);
}

static void sweep_slot(Collection *collection, Object **slot) {
  *slot = collection_survivor(collection, *slot);
}

void handle_trace_globals(Collection *collection) {
  visit_globals(collection, STRONG, collection_trace);
}

void handle_sweep_weak(Collection *collection) { visit_globals(collection, WEAK, sweep_slot); }

/* ---- Checking ---- */

static bool is_local_slot(const Thread *thread, Handle handle) {
  const LocalBlock *current = block_below(thread->locals.top);
  if (!current) return false;
  for (LocalBlock *block = thread->first_block; block != current->newer; block = block->newer) {
    Object **end = block == current ? thread->locals.top : block->slots + COUNT_OF(block->slots);
    if (handle >= block->slots && handle < end) return true;
  }
  return false;
}

static bool is_global_slot(Handle handle) {
  mutex_lock(&globals_lock);
  GlobalBlock *block = newest_block;
  while (block && (uintptr_t)handle - (uintptr_t)block->pairs >=
                      (size_t)block->used[strength_of(handle)] * PAIR_BYTES)
    block = block->older;
  mutex_unlock(&globals_lock);
  return block != NULL;
}

bool handle_is_live(const Thread *thread, Handle handle) {
  if ((uintptr_t)handle % sizeof(Object *) != 0) return false;
  bool is_slot = is_global_or_weak(handle) ? is_global_slot(handle) : is_local_slot(thread, handle);
  return is_slot && !((uintptr_t)*handle & FREE_BIT);
}

/* ---- Pins ---- */

void handle_pin(Thread *thread, Object *object) { /* keeps it from moving */
  IF_CHECKED(checked_not_safe());
  *(Object **)scratch_push(&thread->pins, sizeof(Object *)) = object;
}

void handle_unpin(Thread *thread, Object *object) {
  IF_CHECKED(checked_not_safe());
  Object **pins = thread->pins.items;
  for (uint32_t i = thread->pins.count; i-- > 0;) {
    if (pins[i] == object) {
      pins[i] = pins[--thread->pins.count];
      return;
    }
  }
}
