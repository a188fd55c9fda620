/* Builds a tree under the Boehm collector, drops it, collects, and prints how much of it is kept.
 *
 * Building the tree leaves pointers to it all over the unused part of the stack. Each case then
 * collects from a function whose frame has a part that it has not written, where they still are.
 * The program knows nothing of frameclear: the Makefile builds it with and without. */
#include <gc.h>
#include <stdio.h>
#include <string.h>

#define APART __attribute__((noinline))

enum { NODE_COUNT = 250000 };

typedef struct Node {
  struct Node *left, *right, *parent; /* so a pointer to any node keeps them all */
  long payload[4];
} Node;

static volatile long never;

/* Makes the compiler believe that the memory is used. */
static inline void use(const void *memory) { __asm__ volatile("" : : "r"(memory) : "memory"); }

APART static Node *grow(Node *parent, long count) {
  if (count == 0) return NULL;
  Node *node = GC_NEW(Node);
  node->parent = parent;
  node->left = grow(node, count / 2);
  node->right = grow(node, count - count / 2 - 1);
  return node;
}

/* A work list on the stack, such as any traversal has. */
APART static void traverse(Node *root) {
  Node *work[256];
  for (int i = 0; i < 256; i++) work[i] = i % 2 ? root->left : root->right;
  use(work);
}

APART static void build_and_drop_tree(void) { traverse(grow(NULL, NODE_COUNT)); }

/* The collector is not built with frameclear, so its own frames hold stale words too. Collect from
 * below a cleared stretch, to show only what the case's frame keeps. */
APART static void collect(void) {
  char stretch[8192];
  memset(stretch, 0, sizeof stretch);
  use(stretch);
  GC_gcollect();
  use(stretch);
}

APART static void partly_filled_buffer(void) {
  char buffer[1024];
  strcpy(buffer, "only the start is written");
  collect();
  use(buffer);
}

/* The values live across calls outnumber the registers, but only on a path that is never taken. */
APART static void cold_spill_slots(void) {
  collect();
  if (never) {
    long a = never, b = never, c = never, d = never, e = never, f = never, g = never, h = never;
    long i = never, j = never, k = never, l = never, m = never, n = never, o = never, p = never;
    collect();
    never = a, never = b, never = c, never = d, never = e, never = f, never = g, never = h;
    never = i, never = j, never = k, never = l, never = m, never = n, never = o, never = p;
  }
}

APART static void struct_declared_later(void) {
  collect();
  struct {
    long fields[32];
  } later = {{never}};
  use(&later);
}

APART static void variable_length_array(void) {
  char buffer[1024 + never];
  buffer[0] = '\0';
  collect();
  use(buffer);
}

static const struct {
  const char *name;
  void (*run)(void);
} cases[] = {{"buffer", partly_filled_buffer},
             {"spill", cold_spill_slots},
             {"struct", struct_declared_later},
             {"vla", variable_length_array}};

int main(int argc, char **argv) {
  GC_INIT();
  for (size_t i = 0; argc == 2 && i < sizeof cases / sizeof *cases; i++) {
    if (strcmp(argv[1], cases[i].name) != 0) continue;
    build_and_drop_tree();
    cases[i].run();
    printf("%-6s keeps %zu KB\n", cases[i].name, GC_get_memory_use() / 1024);
    return 0;
  }
  (void)fprintf(stderr, "usage: %s buffer|spill|struct|vla\n", argv[0]);
  return 2;
}
