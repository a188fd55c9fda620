/* Allocation for the program. Threads cut their buffers from one shared eden block. A thread's
 * buffers start small after each collection and double up to a block, so thousands of quiet threads
 * waste little, and a busy one rarely comes here. A buffer is zeroed just before use, which also
 * brings it into the cache.
 *
 * No safepoint comes between taking eden's memory and writing the header, so a collection sees only
 * whole objects and zeros. */
#include "heap/policy/allocate.h"

#include "base/fault_injection.h"
#include "base/options.h"
#include "base/os/os.h"
#include "heap/policy/background.h"
#include "heap/policy/collector.h"
#include "heap/policy/cycle.h"
#include "heap/scan.h"
#include "heap/space/holes.h"

enum {
  FIRST_BUFFER_BYTES = 1024,
  /* A buffer with more than this left is kept, and an object that misses it goes elsewhere. */
  TOLERATED_WASTE_BYTES = 512,
};

/* A large object is zeroed in parts of this size, with a poll between. */
#define ZEROED_PART_BYTES (512 * KB)

/* All that is needed to make an object. */
typedef struct Request {
  const Shape *shape;
  size_t size_bytes;                       /* padded */
  int32_t length;                          /* of an array */
  uint32_t extended_bytes, tail_ref_count; /* of an extended object */
  bool is_fixed;                           /* old from birth, and never moved */
  bool follows_collection;                 /* so it may exceed the nursery's size */
  bool exceeds_limit;                      /* it may exceed the heap's limit too */
} Request;

static struct {
  Block *block;
  bool is_zero;       /* the block is fresh from the system */
  bool is_past_limit; /* the block is only for allocators that may exceed the limit */
} eden;

static _Atomic size_t cycle_bytes;

AllocationSampler *_Atomic heap_allocation_sampler;

/* Has its own lock, as it takes the space's when it needs a block. */
static HoleAllocator fixed_holes = {.pool = &fixed_pool};
static Mutex fixed_lock = MUTEX(FIXED_OBJECTS);

size_t allocation_bytes_this_cycle(void) { return cycle_bytes; }

void allocation_end_cycle(bool collects_old) {
  eden.block = NULL;
  cycle_bytes = 0;
  if (collects_old) holes_retire(&fixed_holes);
}

void heap_retire(Allocator *allocator) { /* `retired_bytes` is all that it has taken, in total */
  allocator->retired_bytes -= (uintptr_t)allocator->end - (uintptr_t)allocator->next;
  allocator->next = allocator->end = NULL;
  allocator->buffer_bytes = 0;
}

static bool may_take(const Request *request, size_t size_bytes) {
  if (request->exceeds_limit) return true; /* the pacer, the sizing policy, sets the limits */
  size_t taken_bytes = cycle_bytes + space_bytes_of(GENERATION_UNBORN);
  if (taken_bytes + size_bytes > pacer.free_bytes || size_bytes > pacer_block_room_bytes())
    return false;
  return request->follows_collection ||
         space_bytes_of(GENERATION_EDEN) + size_bytes <= pacer.nursery_bytes;
}

/* Returns zeroed memory for the object, and up to `*taken_bytes` in all; NULL if eden is full. */
static char *take_eden(const Allocator *allocator, const Request *request, size_t *taken_bytes) {
  mutex_lock(&space.lock);
  bool is_new = !eden.block || eden.block->used_bytes + request->size_bytes > BLOCK_BYTES ||
                (eden.is_past_limit && !allocator->may_exceed_limit);
  if (is_new) {
    eden.block = may_take(request, BLOCK_BYTES)
                     ? space_take_eden_block(pacer.copy_reserve_bytes, &eden.is_zero)
                     : NULL;
    eden.is_past_limit = request->exceeds_limit;
  }
  if (!eden.block) {
    mutex_unlock(&space.lock);
    return NULL;
  }
  char *memory = block_memory(eden.block) + eden.block->used_bytes;
  *taken_bytes = MIN(*taken_bytes, BLOCK_BYTES - eden.block->used_bytes);
  eden.block->used_bytes += (uint32_t)*taken_bytes;
  cycle_bytes += *taken_bytes;
  bool is_zero = eden.is_zero;
  mutex_unlock(&space.lock);

  if (!is_zero)
    memset(memory, 0, *taken_bytes);
  else if (is_new)
    os_populate(memory, BLOCK_BYTES);
  return memory;
}

static void *take_small(Allocator *allocator, const Request *request) {
  size_t taken_bytes = request->size_bytes;
  /* Under stress there is no buffer, so that compiled code comes here for every object. */
  if (options.gc_stress || fault_is_planned(RESOURCE_HEAP) || allocator->may_exceed_limit ||
      (uintptr_t)allocator->end - (uintptr_t)allocator->next > TOLERATED_WASTE_BYTES)
    return take_eden(allocator, request, &taken_bytes);

  uint32_t buffer_bytes = MIN(MAX(allocator->buffer_bytes * 2, FIRST_BUFFER_BYTES), BLOCK_BYTES);
  taken_bytes += padded_bytes(buffer_bytes);
  char *memory = take_eden(allocator, request, &taken_bytes);
  if (!memory) return NULL;
  heap_retire(allocator);
  allocator->next = memory + request->size_bytes;
  allocator->end = memory + taken_bytes;
  allocator->buffer_bytes = buffer_bytes;
  allocator->retired_bytes += taken_bytes - request->size_bytes;
  return memory;
}

/* Free blocks elsewhere go back to the system as the object's own come into use. */
static void zero_large(Block *head, size_t size_bytes) {
  for (size_t done = 0; done < size_bytes; done += ZEROED_PART_BYTES) {
    if (done > 0) host_poll();
    size_t fresh_bytes =
        space_zero_run(head + done / BLOCK_BYTES, MIN(size_bytes - done, ZEROED_PART_BYTES));
    if (fresh_bytes == 0) continue;
    mutex_lock(&space.lock);
    space_trim(pacer_resident_bytes(), fresh_bytes + os_page_bytes());
    mutex_unlock(&space.lock);
  }
}

/* A minor collection would have to scan all of a young array, but only the dirty cards of an old.
 */
static Generation large_generation(const Request *request) {
  if (request->is_fixed) return GENERATION_FIXED;
  bool is_huge = request->shape->kind == SHAPE_REFERENCE_ARRAY && request->length > MAX_YOUNG_REFS;
  return is_huge ? GENERATION_OLD : GENERATION_EDEN;
}

/* It fills no nursery, so it has to set off a collection by itself, which looks at the limits. */
static bool must_collect_before(const Request *request) {
  return large_generation(request) == GENERATION_OLD && !request->follows_collection &&
         cycle_bytes + request->size_bytes > pacer.nursery_bytes;
}

static void *take_large(const Request *request) {
  mutex_lock(&space.lock);
  bool may = may_take(request, request->size_bytes) && !must_collect_before(request);
  Block *head = may ? space_take_run(GENERATION_UNBORN, request->size_bytes) : NULL;
  mutex_unlock(&space.lock);
  if (!head) return NULL;
  zero_large(head, request->size_bytes);

  mutex_lock(&space.lock);
  space_set_generation(head, large_generation(request));
  cycle_bytes += request->size_bytes;
  mutex_unlock(&space.lock);
  if (!block_is_young(head)) {
    starts_set(block_memory(head));
    space.old_used_bytes += request->size_bytes;
  }
  return block_memory(head);
}

static ALWAYS_INLINE Object *initialize(void *memory, const Request *request) {
  Object *object = memory;
  if (!object) return NULL;
  object->shape = meta_ref(request->shape);
  if (request->shape->kind >= SHAPE_REFERENCE_ARRAY) {
    ((Array *)object)->length = request->length;
  } else if (request->shape->kind == SHAPE_EXTENDED) { /* an instance with a variable tail */
    ((ExtendedObject *)object)->size_bytes = request->extended_bytes;
    ((ExtendedObject *)object)->tail_ref_count = request->tail_ref_count;
  }
  /* The program may publish the object by a plain store, and no reader may miss its header. */
  atomic_thread_fence(memory_order_release);
  return object;
}

static Object *new_small_fixed(const Request *request) {
  mutex_lock(&fixed_lock);
  fixed_pool.occupied_limit_bytes = pacer.block_limit_bytes;
  Object *object = holes_allocate(&fixed_holes, request->size_bytes);
  if (object) {
    initialize(memset(object, 0, request->size_bytes), request);
    starts_set(object);
    space.old_used_bytes += request->size_bytes;
  }
  mutex_unlock(&fixed_lock);
  return object;
}

static Object *try_new(Allocator *allocator, const Request *request) {
  if (request->size_bytes > LARGE_OBJECT_BYTES) return initialize(take_large(request), request);
  if (request->is_fixed) return new_small_fixed(request);
  return initialize(take_small(allocator, request), request);
}

/* Whether a request that has found the heap full gets one more try. */
static bool allow_past_limit(const Allocator *allocator, Request *request) {
  if (!allocator->may_exceed_limit || request->exceeds_limit) return false;
  request->exceeds_limit = true;
  return true;
}

static NOINLINE Object *new_slowly(Allocator *allocator, Request *request) {
  if (options.gc_stress) collector_stress();
  if (UNLIKELY(cycle_is_running())) background_assist();
  if (fault_is_injected(RESOURCE_HEAP) && !allow_past_limit(allocator, request)) return NULL;
  for (;;) {
    uint64_t epoch = collector_epoch();
    Object *object = try_new(allocator, request);
    if (object) {
      allocator->retired_bytes += request->size_bytes;
      AllocationSampler *sample = heap_allocation_sampler;
      if (UNLIKELY(sample) && !request->is_fixed && !allocator->may_exceed_limit)
        sample(allocator, object);
      return object;
    }
    if (!collector_make_room(request->size_bytes, epoch) && !allow_past_limit(allocator, request))
      return NULL;
    request->follows_collection = true;
  }
}

static ALWAYS_INLINE Object *new_young(Allocator *allocator, Request request) {
  IF_CHECKED(checked_may_collect());
  char *memory = allocator->next;
  if (UNLIKELY(request.size_bytes > (uintptr_t)allocator->end - (uintptr_t)memory)) {
    Request escaping = request;
    return new_slowly(allocator, &escaping);
  }
  allocator->next = memory + request.size_bytes;
  return initialize(memory, &request);
}

/* Fixed objects come with classes, and fill no nursery, so the limit is checked here. */
static Object *new_fixed(Allocator *allocator, Request request) {
  IF_CHECKED(checked_may_collect());
  if (space_old_bytes() > pacer.old_limit_bytes) collector_collect_old(CAUSE_OLD_GROWTH);
  request.is_fixed = request.follows_collection = true;
  return new_slowly(allocator, &request);
}

static Request array_request(const Shape *shape, int32_t length) {
  return (Request){shape, padded_bytes(array_size_bytes(shape, length)), .length = length};
}

Object *heap_new_instance(Allocator *allocator, const Shape *shape) {
  return new_young(allocator, (Request){shape, .size_bytes = padded_bytes(shape->instance_bytes)});
}

Object *heap_new_array(Allocator *allocator, const Shape *shape, int32_t length) {
  return new_young(allocator, array_request(shape, length));
}

bool heap_shorten_array(Allocator *allocator, Object *array, int32_t length) {
  const Shape *shape = object_shape(array);
  if ((char *)array + object_padded_bytes(array) != allocator->next) return false;
  char *end = (char *)array + array_size_bytes(shape, length);
  memset(end, 0, (size_t)(allocator->next - end));
  allocator->next = (char *)padded_bytes((uintptr_t)end);
  ((Array *)array)->length = length;
  return true;
}

Object *heap_new_fixed_array(Allocator *allocator, const Shape *shape, int32_t length) {
  return new_fixed(allocator, array_request(shape, length));
}

Object *heap_new_fixed_extended(Allocator *allocator, const Shape *shape, uint32_t tail_ref_count,
                                uint32_t size_bytes) {
  return new_fixed(allocator, (Request){shape, padded_bytes(size_bytes),
                                        .extended_bytes = align_up(size_bytes, OBJECT_ALIGNMENT),
                                        .tail_ref_count = tail_ref_count});
}
