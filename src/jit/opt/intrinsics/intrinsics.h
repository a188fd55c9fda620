/* Methods of the JDK that become a few nodes. One that has a rare or failing case guards against
 * it, and is an ordinary call wherever that guard has failed. */
#pragma once

#include "jit/opt/build/builder.h"

#include "jit/opt/ir/locations.h"
#include "runtime/known/known.h"

typedef struct Intrinsic {
  const char *class, *name; /* all overloads */
  /* As build_intrinsic. */
  Node *(*build)(Builder *b, const Invocation *call, int variant);
  int variant;
} Intrinsic;

/* Each is in the file of its name, and ends with an entry that is all zero. */
extern const Intrinsic intrinsics_objects[], intrinsics_arrays[], intrinsics_numbers[];

static inline bool may_guard(const Builder *b) { return !has_failed(b, DEOPT_INTRINSIC); }
static inline void require(Builder *b, Predicate p) { guard(b, p, DEOPT_INTRINSIC); }

static inline void require_object(Builder *b, Node *object) {
  require(b, predicate(object, IF_NOT_EQUAL, null_constant(b)));
}

Node *class_property(Builder *b, Node *class, Type type, size_t offset);
Node *class_of_mirror(Builder *b, Node *mirror);
Predicate is_array_class(Builder *b, Node *class);
Predicate is_reference_class(Builder *b, Node *class);

/* Calls a function of leaves.h, and deoptimizes if it declines. */
Node *put_declining_leaf(Builder *b, const Invocation *call, LeafCall leaf);

Node *clone_array(Builder *b, Node *array, Type element);

/* Returns the result, which is any node for a void method; or NULL, with nothing done. */
Node *build_intrinsic(Builder *b, const Invocation *call);
Node *build_unsafe_access(Builder *b, const Invocation *call);
