/* Seeded random mutation of object graphs, checked against a model that lives outside the heap.
 * Every object carries the number of its model as its identity hash. */
#include "mock_host.h"

#include "base/memory/arena.h"
#include "base/options.h"

#include <string.h>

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
  uint32_t root_ids[ROOT_COUNT];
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
  Object *object = graph->mutator->roots[below(graph, ROOT_COUNT)];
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
    set_root(graph, below(graph, ROOT_COUNT), object);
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
  for (int i = 0; i < ROOT_COUNT; i++)
    reach(graph, &arena, &work, graph->mutator->roots[i], graph->root_ids[i]);
  for (int i = 0; i < WORD_COUNT; i++)
    reach(graph, &arena, &work, graph->pinned[i], graph->pinned_ids[i]);
  while (work.count > 0) {
    const Model *model = &graph->models.items[work.items[--work.count]];
    for (uint32_t i = 0; i < slot_count(model); i++)
      reach(graph, &arena, &work, ref_load(slot_of(model->seen_at, i)), model->targets[i]);
  }
  arena_free(&arena);
}

static void mutate(Mutator *mutator) {
  Graph graph = {mutator, .random = seed * MAX_MUTATORS + (uint64_t)(mutator - mutators)};
  LIST_PUSH(&graph.arena, &graph.models, (Model){0});
  for (int step = 1; step <= step_count; step++) {
    uint32_t choice = below(&graph, 1000);
    if (choice < 850)
      add_object(&graph);
    else if (choice < 990)
      link_to(&graph, some_object(&graph), choice < 980 ? some_object(&graph) : NULL, false);
    else
      pin_something(&graph);
    if (step % 16 == 0) mock_poll();
    if (step % (step_count / 8) != 0) continue;
    verify_heap();
    if (below(&graph, 2)) heap_collect();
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

int main(void) {
  options.active_processor_count = 4;
  mock_init((HeapSettings){.max_bytes = 64 * MB});
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup(one_thread, mock_reset),
      cmocka_unit_test_setup(several_threads, mock_reset),
      cmocka_unit_test_setup(under_stress, mock_reset),
      cmocka_unit_test_setup(stress_keeps_its_schedule, mock_reset),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
