/* A call of jdk.internal.vm.vector.VectorSupport, on which the whole Vector API rests. vectors.c
 * reads its arguments, and one of these builders makes its result from them. */
#pragma once

#include "jit/opt/intrinsics/intrinsics.h"
#include "jit/opt/lanes/lanes.h"
#include "jit/opt/vectors/species.h"

/* VectorSupport's numbers for its operators, as they have been since JDK 21. */
typedef enum VectorOperator {
  VECTOR_ABS,
  VECTOR_NEG,
  VECTOR_SQRT,
  VECTOR_BIT_COUNT,
  VECTOR_ADD,
  VECTOR_SUB,
  VECTOR_MUL,
  VECTOR_DIV,
  VECTOR_MIN,
  VECTOR_MAX,
  VECTOR_AND,
  VECTOR_OR,
  VECTOR_XOR,
  VECTOR_FMA,
  VECTOR_LSHIFT,
  VECTOR_RSHIFT,
  VECTOR_URSHIFT,
  VECTOR_CAST,
  VECTOR_UCAST,
  VECTOR_REINTERPRET,
  VECTOR_TRUE_COUNT,
  VECTOR_FIRST_TRUE,
  VECTOR_LAST_TRUE,
  VECTOR_TO_LONG,
  VECTOR_LROTATE,
  VECTOR_RROTATE,
  VECTOR_COMPRESS,
  VECTOR_EXPAND,
  VECTOR_MASK_COMPRESS,
  VECTOR_TZ_COUNT,
  VECTOR_LZ_COUNT,
  VECTOR_REVERSE,
  VECTOR_REVERSE_BYTES,
  VECTOR_SADD = 119,
  VECTOR_SSUB,
  VECTOR_SUADD,
  VECTOR_SUSUB,
  VECTOR_UMIN,
  VECTOR_UMAX,
} VectorOperator;

typedef struct VectorCall {
  Builder *b;
  int32_t opcode;                 /* a VectorOperator, or the number of a test */
  Species species, result, index; /* of the operands, the result, and a shuffle or index vector */
  Lanes lanes;                    /* of the operands */
  Node *operands[3], *mask, *indices; /* unboxed, or NULL */
  Node *scalars[3];
} VectorCall;

/* Returns lanes or a scalar; any node for a store; or NULL to leave the call to its Java code. */
typedef Node *VectorBuilder(VectorCall *c);

/* vector_lanewise.c */
VectorBuilder vector_from_bits, vector_unary, vector_binary, vector_ternary, vector_shift,
    vector_library_call, vector_compare, vector_blend, vector_add_index, vector_convert,
    vector_reduce;
/* vector_lanes.c */
VectorBuilder vector_extract, vector_insert, vector_rearrange, vector_select, vector_select_of_two,
    vector_compress, vector_iota_shuffle, vector_test, vector_reduce_mask, vector_upper_range;
/* vector_memory.c */
VectorBuilder vector_load, vector_store, vector_gather, vector_scatter;

/* The API passes a lane as a long, which has the raw bits of a floating one. NULL gives NULL. */
Node *lane_as_long(Cursor *at, Node *lane);
