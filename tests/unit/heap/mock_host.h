/* A VM in miniature for the collector's tests: a few shapes, roots in arrays, and threads that stop
 * when asked. Its C frames are not scanned, so a test keeps its objects in `roots`. */
#pragma once

#include "heap/host.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { ROOT_COUNT = 64, WORD_COUNT = 8, MAX_MUTATORS = 4 };

/* With this pause goal, a heap is collected in full unless the test asks for a marking cycle. */
enum { LONG_PAUSE_MS = 1000 * 1000 };

typedef struct Mutator {
  Allocator allocator;
  Object *roots[ROOT_COUNT];
  Object *weak_roots[ROOT_COUNT];
  uintptr_t words[WORD_COUNT]; /* ambiguous roots */
} Mutator;

typedef struct Node {
  Object header;
  Ref left, right;
  uint32_t id;
  Ref extra;
} Node;

typedef struct Reference {
  Object header;
  Ref referent, queue, next, discovered;
  int64_t timestamp;
} Reference;

typedef struct Shapes {
  Shape *plain, *node, *refs, *bytes, *mirror, *soft, *weak, *final, *phantom;
} Shapes;

extern Shapes shapes;
extern Mutator mutators[MAX_MUTATORS];
extern Mutator *const self; /* the first */
extern Object *pending_references;
/* Without it, a marking cycle goes on only as the test allocates or takes its steps. */
extern bool mock_has_background;

/* Reserves the ranges, unless the test has. */
void mock_init(HeapSettings settings);
/* A cmocka fixture that drops every root. */
int mock_reset(void **state);
/* Runs `run` on a thread for each mutator. They must call mock_poll often. */
void mock_run_mutators(void (*run)(Mutator *mutator));
void mock_poll(void);

void collect_minor(void);
void verify_heap(void);
/* NULL if the heap is exhausted. */
Node *new_node(uint32_t id);
Object *new_array(const Shape *shape, int32_t length);
/* Pushes a new node on the list in `*root`, which is linked through `left`. */
bool push_node(Object **root, uint32_t id);

static inline uint32_t id_of(const Object *node) { return ((const Node *)node)->id; }
static inline Object *left_of(const Object *node) { return ref_load(&((const Node *)node)->left); }
