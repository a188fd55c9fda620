/* Seeded random mutation of object graphs, checked against a model that lives outside the heap.
 * Every object carries the number of its model as its identity hash. Some objects are watched
 * through weak roots and weak References, and now and then brought back through them. */
#include "mock_host.h"

#include "base/memory/arena.h"
#include "base/options.h"
#include "heap/policy/cycle.h"

#include <string.h>

/* The last roots hold the watching References. */
enum { WATCH_COUNT = 8, GRAPH_ROOTS = ROOT_COUNT - WATCH_COUNT };

typedef struct Model {
  const Shape *shape;
  uint32_t length; /* of its references, or of its bytes */
  uint32_t *targets;
  Object *fixed_at;
  Object *seen_at;
  uint32_t seen_in; /* the number of a check */
} Model;

typedef struct Graph {
  Mutator *mutator;
  uint64_t random;
  Arena arena;
  LIST(Model) models; /* number 0 is null */
  uint32_t root_ids[GRAPH_ROOTS];
  uint32_t watched_ids[WATCH_COUNT];
  uint32_t pinned_ids[WORD_COUNT];
  Object *pinned[WORD_COUNT];
  uint32_t check_count;
} Graph;

static int step_count;
static uint64_t seed;

static uint32_t below(Graph *graph, uint32_t bound) {
  graph->random = graph->random * 6364136223846793005U + 1442695040888963407U;
  return (uint32_t)(graph->random >> 33) % bound;
}

static uint32_t number_of(const Object *object) {
  return object ? object->flags >> FLAGS_HASH_SHIFT : 0;
}

static uint32_t slot_count(const Model *model) {
  return model->shape == shapes.bytes ? 0 : model->length;
}

static Ref *slot_of(Object *object, uint32_t index) {
  Node *node = (Node *)object;
  if (object_shape(object) != shapes.node) return ELEMENTS(Ref, object) + index;
  return index == 0 ? &node->left : index == 1 ? &node->right : &node->extra;
}

static uint32_t random_length(Graph *graph) {
  uint32_t rarity = below(graph, 1000);
  return below(graph, rarity < 2 ? 30000 : rarity < 30 ? 2000 : 24);
}

static Object *allocate(Graph *graph, Model *model) {
  Allocator *allocator = &graph->mutator->allocator;
  uint32_t choice = below(graph, 100), length = random_length(graph);
  if (choice < 60) {
    *model = choice < 3 ? (Model){.shape = shapes.plain} : (Model){shapes.node, .length = 3};
    return heap_new_instance(allocator, model->shape);
  }
  *model = (Model){choice < 75   ? shapes.bytes
                   : choice < 99 ? shapes.refs
                                 : shapes.mirror,
                   .length = length};
  if (choice < 98) return heap_new_array(allocator, model->shape, (int32_t)length);
  uint32_t mirror_bytes = sizeof(ExtendedObject) + length * sizeof(Ref);
  return model->fixed_at =
             choice < 99 ? heap_new_fixed_array(allocator, model->shape, (int32_t)length)
                         : heap_new_fixed_extended(allocator, model->shape, length, mirror_bytes);
}

static void set_root(Graph *graph, uint32_t index, Object *object) {
  graph->mutator->roots[index] = object;
  graph->root_ids[index] = number_of(object);
}

/* A short random walk from a root. */
static Object *some_object(Graph *graph) {
  Object *object = graph->mutator->roots[below(graph, GRAPH_ROOTS)];
  while (object && below(graph, 8)) {
    uint32_t count = slot_count(&graph->models.items[number_of(object)]);
    Object *next = count ? ref_load(slot_of(object, below(graph, count))) : NULL;
    if (!next) break;
    object = next;
  }
  return object;
}

static void link_to(Graph *graph, Object *holder, Object *target, bool is_fresh) {
  Model *model = &graph->models.items[number_of(holder)];
  if (!holder || slot_count(model) == 0) return;
  uint32_t index = below(graph, model->length);
  model->targets[index] = number_of(target);
  if (is_fresh)
    *slot_of(holder, index) = ref_encode(target);
  else
    ref_store(slot_of(holder, index), target);
}

static void add_object(Graph *graph) {
  Model model;
  Object *object = allocate(graph, &model);
  assert_non_null(object);
  uint32_t number = graph->models.count;
  object->flags = number << FLAGS_HASH_SHIFT | (number & FLAGS_LOCK_MASK);
  model.targets = ARENA_NEW(&graph->arena, uint32_t, slot_count(&model));
  LIST_PUSH(&graph->arena, &graph->models, model);
  for (uint32_t i = 0; model.shape == shapes.bytes && i < model.length; i++)
    ELEMENTS(uint8_t, object)[i] += (uint8_t)(number + i); /* a sum, to see that it was zero */
  for (int i = 0; i < 2; i++) link_to(graph, object, some_object(graph), !model.fixed_at);
  if (below(graph, 4))
    link_to(graph, some_object(graph), object, false);
  else if (slot_count(&model) > 0)
    set_root(graph, below(graph, GRAPH_ROOTS), object);
}

static void pin_something(Graph *graph) {
  uint32_t index = below(graph, WORD_COUNT);
  Object *object = below(graph, 3) ? some_object(graph) : NULL;
  graph->pinned[index] = object;
  graph->pinned_ids[index] = number_of(object);
  graph->mutator->words[index] =
      object ? (uintptr_t)object + below(graph, (uint32_t)object_size_bytes(object))
             : address_space.heap.start + below(graph, 8 * MB);
}

/* Takes an object out of one slot and puts it in another, which is how one hides from a marker. */
static void move_something(Graph *graph) {
  Object *from = some_object(graph), *to = some_object(graph);
  Model *model = &graph->models.items[number_of(from)];
  if (!from || slot_count(model) == 0) return;
  uint32_t index = below(graph, model->length);
  Object *moved = ref_load(slot_of(from, index));
  ref_store(slot_of(from, index), NULL);
  model->targets[index] = 0;
  link_to(graph, to, moved, false);
}

static Object *watched_object(const Graph *graph, uint32_t index) {
  const Reference *reference = (Reference *)graph->mutator->roots[GRAPH_ROOTS + index];
  Object *object = reference ? ref_load(&reference->referent) : NULL;
  assert_ptr_equal(object, graph->mutator->weak_roots[index]);
  if (object) assert_int_equal(number_of(object), graph->watched_ids[index]);
  return object;
}

static void watch_something(Graph *graph) {
  uint32_t index = below(graph, WATCH_COUNT);
  Reference *reference = (Reference *)heap_new_instance(&graph->mutator->allocator, shapes.weak);
  link_to(graph, some_object(graph), watched_object(graph, index), false);
  Object *object = some_object(graph);
  reference->referent = ref_encode(object);
  graph->mutator->roots[GRAPH_ROOTS + index] = &reference->header;
  graph->mutator->weak_roots[index] = object;
  graph->watched_ids[index] = number_of(object);
}

static void check_object(Graph *graph, Object *object, uint32_t number) {
  Model *model = &graph->models.items[number];
  assert_int_equal(object->flags, number << FLAGS_HASH_SHIFT | (number & FLAGS_LOCK_MASK));
  assert_ptr_equal(object_shape(object), model->shape);
  if (model->fixed_at) assert_ptr_equal(object, model->fixed_at);
  for (uint32_t i = 0; model->shape == shapes.bytes && i < model->length; i++)
    if (ELEMENTS(uint8_t, object)[i] != (uint8_t)(number + i)) fail_msg("byte %u of %u", i, number);
}

typedef LIST(uint32_t) NumberList;

static void reach(Graph *graph, Arena *arena, NumberList *work, Object *object, uint32_t number) {
  if (!object && !number) return;
  assert_int_equal(number_of(object), number);
  Model *model = &graph->models.items[number];
  if (model->seen_in != graph->check_count) {
    check_object(graph, object, number);
    model->seen_in = graph->check_count;
    model->seen_at = object;
    LIST_PUSH(arena, work, number);
  }
  assert_ptr_equal(object, model->seen_at);
}

static void check_graph(Graph *graph) {
  Arena arena = {0};
  NumberList work = {0};
  graph->check_count++;
  for (int i = 0; i < GRAPH_ROOTS; i++)
    reach(graph, &arena, &work, graph->mutator->roots[i], graph->root_ids[i]);
  for (int i = 0; i < WORD_COUNT; i++)
    reach(graph, &arena, &work, graph->pinned[i], graph->pinned_ids[i]);
  while (work.count > 0) {
    const Model *model = &graph->models.items[work.items[--work.count]];
    for (uint32_t i = 0; i < slot_count(model); i++)
      reach(graph, &arena, &work, ref_load(slot_of(model->seen_at, i)), model->targets[i]);
  }
  for (uint32_t i = 0; i < WATCH_COUNT; i++) {
    const Model *model = &graph->models.items[graph->watched_ids[i]];
    if (model->seen_in == graph->check_count)
      assert_ptr_equal(watched_object(graph, i), model->seen_at);
  }
  arena_free(&arena);
}

static void mutate(Mutator *mutator) {
  Graph graph = {mutator, .random = seed * MAX_MUTATORS + (uint64_t)(mutator - mutators)};
  LIST_PUSH(&graph.arena, &graph.models, (Model){0});
  for (int step = 1; step <= step_count; step++) {
    uint32_t choice = below(&graph, 1000);
    if (choice < 750)
      add_object(&graph);
    else if (choice < 752)
      watch_something(&graph);
    else if (choice < 850)
      move_something(&graph);
    else if (choice < 990)
      link_to(&graph, some_object(&graph), choice < 980 ? some_object(&graph) : NULL, false);
    else
      pin_something(&graph);
    if (step % 16 == 0) mock_poll();
    if (step % (step_count / 8) != 0) continue;
    verify_heap();
    if (below(&graph, options.mark_stress ? 8 : 2) == 0) heap_collect();
    check_graph(&graph);
  }
  arena_free(&graph.arena);
}

static void one_thread(UNUSED void **state) {
  step_count = 300000;
  for (seed = 1; seed <= 2; seed++) {
    mock_reset(NULL);
    mutate(self);
  }
  assert_true(heap_usage().minor_count > 0);
}

static void several_threads(UNUSED void **state) {
  step_count = 100000;
  mock_run_mutators(mutate);
}

static void under_stress(UNUSED void **state) {
  step_count = 16000;
  options.gc_stress = 50;
  mock_run_mutators(mutate);
  options.gc_stress = 0;
}

static void stress_keeps_its_schedule(UNUSED void **state) {
  HeapUsage before = heap_usage();
  options.gc_stress = 10;
  for (uint32_t i = 0; i < 10 * 16 * 3; i++) {
    push_node(&self->roots[0], i);
    assert_ptr_equal(self->allocator.next, self->allocator.end);
  }
  options.gc_stress = 0;
  assert_int_equal(heap_usage().minor_count - before.minor_count, 15 * 3);
  assert_int_equal(heap_usage().full_count - before.full_count, 3);
}

/* The marker runs on a thread of its own, and every cycle is verified. */
static void beside_the_marker(UNUSED void **state) {
  options.mark_stress = mock_has_background = true;
  for (seed = 3; seed <= 4; seed++) {
    uint64_t cycles_before = cycle_count();
    options.gc_stress = seed == 3 ? 200 : 0;
    step_count = seed == 3 ? 24000 : 100000;
    mock_reset(NULL);
    mock_run_mutators(mutate);
    assert_true(cycle_count() > cycles_before + 1);
  }
}

int main(void) {
  options.active_processor_count = 4;
  mock_init((HeapSettings){.max_bytes = 64 * MB, .pause_goal_ms = LONG_PAUSE_MS});
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup(one_thread, mock_reset),
      cmocka_unit_test_setup(several_threads, mock_reset),
      cmocka_unit_test_setup(under_stress, mock_reset),
      cmocka_unit_test_setup(stress_keeps_its_schedule, mock_reset),
      cmocka_unit_test(beside_the_marker),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
