/* The price list of the model machine, on which `cost` is counted (docs/cost.md). A cycle of that
 * machine is the time of one simple operation. `bench/cost-model fit` proposes these numbers. */
#pragma once

#include "base/files/profile_format.h"

/* Each profile records this. It rises whenever the same program would get another cost: with any
 * change to a price, or to what counters/cost/ and counters/machine/ decide. */
#define COST_MODEL "1"

/* The processors that the model stands for start about so many operations in one of their own
 * clocks. So an operation that has to wait for another's result waits so many cycles a clock. */
enum { CYCLES_PER_CLOCK = 5 };

typedef enum CostPart {
  PART_WORK,
  PART_MEMORY,
  PART_BRANCHES,
  PART_ALLOCATION,
  PART_SYNCHRONIZATION,
  PART_COUNT,
} CostPart;

_Static_assert((int)PART_COUNT == PROFILE_COST_PARTS, "in the order of the profile's metrics");

/*  item, its counter's name, part, cycles */
/* clang-format off */
#define PRICES(X) \
  X(SIMPLE, "simple", WORK, 1) \
  X(OFFSET, "offset", WORK, 1) \
  X(MULTIPLY, "multiply", WORK, 2) \
  X(CONSTANT_DIVISION, "constant_division", WORK, 15) \
  X(DIVISION, "division", WORK, 25) \
  X(FLOATING, "floating", WORK, 2) \
  X(FLOATING_DIVISION, "floating_division", WORK, 20) \
  X(ROOT, "root", WORK, 30) \
  X(CONVERSION, "conversion", WORK, 3) \
  X(FUNCTION, "function", WORK, 140) \
  X(FIELD_LOAD, "field_load", WORK, 1) \
  X(FIELD_STORE, "field_store", WORK, 2) \
  X(ELEMENT_LOAD, "element_load", WORK, 1) \
  X(ELEMENT_STORE, "element_store", WORK, 2) \
  X(BOUNDS_CHECK, "bounds_check", WORK, 1) \
  X(REFERENCE_STORE, "reference_store", WORK, 14) \
  X(TYPE_TEST, "type_test", WORK, 3) \
  X(SELECT, "select", WORK, 3) \
  X(VECTOR_STEP, "vector_step", WORK, 1) \
  X(VECTOR_LOOP, "vector_loop", WORK, 65) \
  X(STALL, "stall", WORK, 1) \
  X(CALL, "call", WORK, 50) \
  X(RECURSIVE_CALL, "recursive_call", WORK, 11) \
  X(HANDLE_CALL, "handle_call", WORK, 30) \
  X(INTRINSIC, "intrinsic", WORK, 1) \
  X(NATIVE, "native", WORK, 400) \
  X(SYSTEM_CALL, "system_call", WORK, 8000) \
  X(LOOKUP, "lookup", WORK, 1500) \
  X(BULK_CALL, "bulk_call", WORK, 55) \
  X(COPY_CALL, "copy_call", WORK, 30) \
  X(BULK_32_BYTES, "bulk_32_bytes", WORK, 4) \
  X(COPIED_32_BYTES, "copied_32_bytes", WORK, 8) \
  X(BULK_ELEMENT, "bulk_element", WORK, 1) \
  X(HASHED_ELEMENT, "hashed_element", WORK, 11) \
  X(LIMB_PRODUCT, "limb_product", WORK, 5) \
  X(CRYPTO_16_BYTES, "crypto_16_bytes", WORK, 120) \
  X(TRACE, "trace", WORK, 7000) \
  X(TRACED_FRAME, "traced_frame", WORK, 700) \
  X(UNWOUND_FRAME, "unwound_frame", WORK, 600) \
  X(UNWOUND_INLINED, "unwound_inlined", WORK, 20) \
  X(STREAM_L2, "stream_l2", MEMORY, 4) \
  X(STREAM_L3, "stream_l3", MEMORY, 16) \
  X(STREAM_RAM, "stream_ram", MEMORY, 35) \
  X(STRIDE_L2, "stride_l2", MEMORY, 8) \
  X(STRIDE_L3, "stride_l3", MEMORY, 80) \
  X(STRIDE_RAM, "stride_ram", MEMORY, 120) \
  X(RANDOM_L2, "random_l2", MEMORY, 18) \
  X(RANDOM_L3, "random_l3", MEMORY, 25) \
  X(RANDOM_RAM, "random_ram", MEMORY, 300) \
  X(POINTER_L2, "pointer_l2", MEMORY, 75) \
  X(POINTER_L3, "pointer_l3", MEMORY, 95) \
  X(POINTER_RAM, "pointer_ram", MEMORY, 400) \
  X(CHASE_L2, "chase_l2", MEMORY, 70) \
  X(CHASE_L3, "chase_l3", MEMORY, 800) \
  X(CHASE_RAM, "chase_ram", MEMORY, 1800) \
  X(TEST, "test", BRANCHES, 1) \
  X(SWITCH, "switch", BRANCHES, 5) \
  X(TWO_WAY, "two_way", BRANCHES, 2) \
  X(MISPREDICTION, "misprediction", BRANCHES, 170) \
  X(NEW_COPY_LENGTH, "new_copy_length", BRANCHES, 20) \
  X(NEW_LENGTH, "new_length", BRANCHES, 80) \
  X(VIRTUAL_CALL, "virtual_call", BRANCHES, 38) \
  X(INTERFACE_CALL, "interface_call", BRANCHES, 50) \
  X(OBJECT, "object", ALLOCATION, 15) \
  X(ARRAY, "array", ALLOCATION, 40) \
  X(ALLOCATED_8_BYTES, "allocated_8_bytes", ALLOCATION, 7) \
  X(LOCK, "lock", SYNCHRONIZATION, 210) \
  X(NESTED_LOCK, "nested_lock", SYNCHRONIZATION, 40) \
  X(ATOMIC, "atomic", SYNCHRONIZATION, 105) \
  X(FENCE, "fence", SYNCHRONIZATION, 75) \
  X(HAND_OVER, "hand_over", SYNCHRONIZATION, 20000)
/* clang-format on */

typedef enum CostItem {
#define X(item, name, part, cycles) ITEM_##item,
  PRICES(X)
#undef X
      ITEM_COUNT,
  NO_ITEM = ITEM_COUNT,
} CostItem;

typedef struct Price {
  const char *name;
  CostPart part;
  uint32_t cycles;
} Price;

static inline const Price *price_of(CostItem item) {
#define X(item, name, part, cycles) {name, PART_##part, cycles},
  static const Price prices[] = {PRICES(X)};
#undef X
  return &prices[item];
}
