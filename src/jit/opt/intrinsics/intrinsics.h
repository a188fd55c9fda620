/* The optimizer's intrinsics: calls of JDK methods that become a few nodes, or a leaf call. They
 * are listed in runtime/known/intrinsics.h. One with a rare or failing case guards against it with
 * `require`, and is an ordinary call wherever that guard has failed. */
#pragma once

#include "jit/opt/build/builder.h"

/* Returns the result, which is any node for a void method; or NULL, with nothing done. */
Node *build_intrinsic(Builder *b, const Invocation *call);
/* Whether it is Integer.valueOf(int), or the like of another primitive. */
bool intrinsic_is_boxing(const Method *method);

/* ---- For the files of this folder ---- */

/* The functions that the list names by BUILD. Each returns as build_intrinsic does. */
typedef Node *IntrinsicBuilder(Builder *b, const Invocation *call);
IntrinsicBuilder intrinsic_allocate_instance, intrinsic_arraycopy, intrinsic_box,
    intrinsic_caller_class, intrinsic_carrier_thread, intrinsic_cast, intrinsic_check_index,
    intrinsic_clone, intrinsic_construct, intrinsic_current_thread, intrinsic_first_argument,
    intrinsic_get_class, intrinsic_get_length, intrinsic_get_modifiers, intrinsic_get_superclass,
    intrinsic_identity_hash, intrinsic_is_array, intrinsic_is_assignable_from,
    intrinsic_is_compile_constant, intrinsic_is_hidden, intrinsic_is_instance,
    intrinsic_is_interface, intrinsic_is_primitive, intrinsic_keep_alive, intrinsic_multiply_exact,
    intrinsic_new_array, intrinsic_nothing, intrinsic_partition, intrinsic_pow, intrinsic_refers_to,
    intrinsic_scoped_value_cache, intrinsic_set_current_thread, intrinsic_set_scoped_value_cache,
    intrinsic_sort, intrinsic_spin_wait, intrinsic_string_char, intrinsic_unsafe_access,
    intrinsic_vector;
Node *intrinsic_node(Builder *b, const Invocation *call, Operation op);
Node *intrinsic_libm(Builder *b, const Invocation *call, const void *function);

static inline bool may_guard(const Builder *b) { return !has_failed(b, DEOPT_INTRINSIC); }
static inline void require(Builder *b, Predicate p) { guard(b, p, DEOPT_INTRINSIC); }

static inline void require_object(Builder *b, Node *object) {
  require(b, predicate(object, IF_NOT_EQUAL, null_constant(b)));
}

Node *class_of_mirror(Builder *b, Node *mirror);
Predicate is_reference_class(Builder *b, Node *class);

/* Calls a routine of jit/routines/, and deoptimizes if it declines. */
Node *put_declining_leaf(Builder *b, const Invocation *call, LeafCall leaf);

/* Sets the base, index, location and state of a load or store at a base and an offset, as Unsafe
 * takes them. */
void locate_raw_access(Builder *b, Node *node, Node *base, Node *offset, Type type);

Node *clone_array(Builder *b, Node *array, Type element);
