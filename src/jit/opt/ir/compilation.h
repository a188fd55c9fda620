/* The state of one run of the optimizer, on the compiler thread.
 *
 * That thread may read the heap, as collections wait for it to reach compilation_yield. Objects are
 * therefore held by handles, and a class that was found by chance (in a profile, or among
 * subclasses) has to be kept. All other classes live as long as those that refer to them. */
#pragma once

#include "jit/deopt/optimized.h"
#include "jit/opt/ir/ir.h"

/* Why a method stays in the baseline. */
#define BAILOUTS(X)                                                     \
  X(SUBROUTINES, "a subroutine is called again before it has returned") \
  X(LOOP_ENTRY, "its loop is in a subroutine")                          \
  X(TOO_LARGE, "it is too large")                                       \
  X(IRREDUCIBLE, "its loops have too many entries")                     \
  X(UNBALANCED, "its locking is unbalanced")                            \
  X(VARYING, "a counting run notes its calls")                          \
  X(BACK_END, "it is past a limit of the back end")

typedef enum Bailout {
  BAILOUT_NONE,
#define X(name, description) BAILOUT_##name,
  BAILOUTS(X)
#undef X
} Bailout;

typedef struct Compilation {
  Thread *thread;
  Arena arena;
  Graph graph;
  uint8_t mode;    /* a CompileMode */
  uint8_t bailout; /* a Bailout */
  bool needs_full; /* quick mode has left out a callee or a CHECKPOINT of full mode's */
  bool needs_peak; /* peak mode would have allowed more for a callee that was left out */
  const char *back_end_failure;
  uint32_t bytecode_bytes; /* with all that was inlined */
  LIST(Node *) objects;    /* the OBJECT nodes */
  LIST(Handle) handles;    /* weak, to those and to kept classes' mirrors; traced while listed */
  LIST(Assumption) assumptions;
  LIST(struct ProfiledFlow *) profiles;
} Compilation;

void compilation_yield(Compilation *c);
void compilation_keep_class(Compilation *c, const Class *class);
/* The constant for an object, or for null. */
Node *compilation_object(Compilation *c, Object *object);

/* The object of a constant; NULL for any other node. Good until the next yield. */
static inline Object *constant_object(const Node *node) {
  return node->op == IR_OBJECT ? *node->object.handle : NULL;
}

/* The method that all instances of `class` select, if there is just one; that is then assumed. */
Method *assume_sole_method(Compilation *c, Class *class, Method *resolved);
/* Whether a call of the interface's method can be assumed to run the user's code. */
bool assume_users_code(Compilation *c, const Method *resolved);
/* Returns the present target of a constant CallSite, and assumes that it stays so. */
Node *assume_call_site_target(Compilation *c, const Node *call_site);
