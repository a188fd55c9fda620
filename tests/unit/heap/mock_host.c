#include "mock_host.h"

#include "base/memory/metaspace.h"
#include "heap/policy/collector.h"
#include "heap/space/verify.h"

#include <pthread.h>
#include <string.h>

Shapes shapes;
Mutator mutators[MAX_MUTATORS];
Mutator *const self = &mutators[0];
Object *pending_references;
bool mock_has_background;

static int64_t soft_clock;

/* Running threads hold this for reading. */
static pthread_rwlock_t world = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;

static Shape *new_shape(ShapeKind kind, uint32_t instance_bytes, uint8_t element_shift,
                        const RefRun *runs, uint16_t run_count) {
  runs = meta_copy(&immortal_arena, runs, run_count * sizeof(RefRun));
  Shape shape = {instance_bytes, kind, element_shift, run_count, runs, NULL, 0};
  shape_summarize(&shape);
  return meta_copy(&immortal_arena, &shape, sizeof shape);
}

static Shape *new_reference_shape(ShapeKind kind) {
  return new_shape(kind, sizeof(Reference), 0, &(RefRun){offsetof(Reference, queue), 3}, 1);
}

void mock_init(HeapSettings settings) {
  if (!address_space.heap.start) address_space_reserve(settings.max_bytes, settings.max_bytes);
  heap_init(settings);
  heap_set_reference_layout(
      (ReferenceLayout){offsetof(Reference, referent), offsetof(Reference, discovered),
                        offsetof(Reference, next), offsetof(Reference, timestamp), &soft_clock});
  RefRun node_runs[] = {{offsetof(Node, left), 2}, {offsetof(Node, extra), 1}};
  shapes = (Shapes){
      .plain = new_shape(SHAPE_INSTANCE, sizeof(Object), 0, NULL, 0),
      .node = new_shape(SHAPE_INSTANCE, sizeof(Node), 0, node_runs, 2),
      .refs = new_shape(SHAPE_REFERENCE_ARRAY, sizeof(Array), 2, NULL, 0),
      .bytes = new_shape(SHAPE_PRIMITIVE_ARRAY, sizeof(Array), 0, NULL, 0),
      .mirror = new_shape(SHAPE_EXTENDED, sizeof(ExtendedObject), 0, NULL, 0),
      .soft = new_reference_shape(SHAPE_SOFT_REFERENCE),
      .weak = new_reference_shape(SHAPE_WEAK_REFERENCE),
      .final = new_reference_shape(SHAPE_FINAL_REFERENCE),
      .phantom = new_reference_shape(SHAPE_PHANTOM_REFERENCE),
  };
  pthread_rwlock_rdlock(&world);
}

int mock_reset(UNUSED void **state) {
  memset(mutators, 0, sizeof mutators);
  pending_references = NULL;
  heap_collect();
  return 0;
}

void mock_poll(void) {
  pthread_rwlock_unlock(&world);
  pthread_rwlock_rdlock(&world);
}

static void (*run_mutator)(Mutator *mutator);

static void *start_mutator(void *mutator) {
  pthread_rwlock_rdlock(&world);
  run_mutator(mutator);
  pthread_rwlock_unlock(&world);
  return NULL;
}

void mock_run_mutators(void (*run)(Mutator *mutator)) {
  pthread_t threads[MAX_MUTATORS];
  run_mutator = run;
  pthread_rwlock_unlock(&world);
  for (int i = 0; i < MAX_MUTATORS; i++)
    assert_int_equal(pthread_create(&threads[i], NULL, start_mutator, &mutators[i]), 0);
  for (int i = 0; i < MAX_MUTATORS; i++) pthread_join(threads[i], NULL);
  pthread_rwlock_rdlock(&world);
}

void host_stop_world(void (*work)(void *context), void *context) {
  pthread_rwlock_unlock(&world);
  pthread_rwlock_wrlock(&world);
  for (int i = 0; i < MAX_MUTATORS; i++) heap_retire(&mutators[i].allocator);
  work(context);
  mock_poll();
}

static void *start_background(UNUSED void *unused) {
  pthread_rwlock_rdlock(&world);
  heap_run_background();
}

bool host_start_background_thread(void) {
  pthread_t thread;
  return mock_has_background && pthread_create(&thread, NULL, start_background, NULL) == 0;
}

void host_poll(void) { mock_poll(); }

void host_wait(_Atomic uint32_t *word, uint32_t expected, int64_t deadline_ns) {
  pthread_rwlock_unlock(&world);
  futex_wait(word, expected, deadline_ns);
  pthread_rwlock_rdlock(&world);
}

void host_pin_roots(Collection *collection) {
  for (int i = 0; i < MAX_MUTATORS; i++)
    for (int j = 0; j < WORD_COUNT; j++) collection_pin(collection, mutators[i].words[j]);
}

bool host_trace_roots(Collection *collection) {
  for (int i = 0; i < MAX_MUTATORS; i++)
    for (int j = 0; j < ROOT_COUNT; j++) collection_trace(collection, &mutators[i].roots[j]);
  collection_trace(collection, &pending_references);
  return true;
}

bool host_sweep_step(void) { return false; }

void host_sweep_weak(Collection *collection) {
  for (int i = 0; i < MAX_MUTATORS; i++)
    for (Object **root = mutators[i].weak_roots; root < mutators[i].weak_roots + ROOT_COUNT; root++)
      *root = collection_survivor(collection, *root);
}

void host_add_pending_references(Object *first, Object *last) {
  object_set(last, offsetof(Reference, discovered), pending_references);
  pending_references = first;
}

void collect_minor(void) { collector_collect_for(CAUSE_NURSERY_FULL, collector_epoch()); }

static void verify_stopped(UNUSED void *context) { heap_verify(); }

void verify_heap(void) { host_stop_world(verify_stopped, NULL); }

Node *new_node(uint32_t id) {
  Node *node = (Node *)heap_new_instance(&self->allocator, shapes.node);
  if (node) node->id = id;
  return node;
}

Object *new_array(const Shape *shape, int32_t length) {
  return heap_new_array(&self->allocator, shape, length);
}

bool push_node(Object **root, uint32_t id) {
  Node *node = new_node(id);
  if (!node) return false;
  node->left = ref_encode(*root);
  *root = &node->header;
  return true;
}
