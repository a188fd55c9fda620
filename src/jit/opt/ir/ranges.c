/* Derives the range or the class of an operation's result from what is known (the Facts) of its
 * inputs. A result that might wrap around gets the whole range of its type. */
#include "jit/opt/ir/facts.h"
#include "jit/opt/ir/locations.h"

static Fact between(Type type, __int128 min, __int128 max) {
  Fact all = fact_of_type(type);
  return min < all.min || max > all.max ? all : (Fact){.min = (int64_t)min, .max = (int64_t)max};
}

static Fact of_product(Type type, Fact a, Fact b) {
  __int128 corners[] = {(__int128)a.min * b.min, (__int128)a.min * b.max, (__int128)a.max * b.min,
                        (__int128)a.max * b.max};
  return between(type, MIN(MIN(corners[0], corners[1]), MIN(corners[2], corners[3])),
                 MAX(MAX(corners[0], corners[1]), MAX(corners[2], corners[3])));
}

static Fact of_shift(const Node *node, Fact value, Fact count) {
  Fact all = fact_of_type(node->type);
  uint32_t width = 8U << type_size_shift(node->type);
  if (count.min != count.max) {
    bool shrinks = node->op != IR_SHIFT_LEFT && value.min >= 0;
    return shrinks ? (Fact){.min = 0, .max = value.max} : all;
  }
  uint32_t bits = (uint32_t)count.min & (width - 1);
  if (node->op == IR_SHIFT_LEFT) {
    __int128 factor = (__int128)1 << bits;
    return between(node->type, value.min * factor, value.max * factor);
  }
  if (node->op == IR_SHIFT_RIGHT || value.min >= 0 || bits == 0)
    return (Fact){.min = value.min >> bits, .max = value.max >> bits};
  return (Fact){.min = 0, .max = all.max >> (bits - 1)};
}

/* The least number of the form 2^n - 1 that is at least `value`. */
static int64_t all_ones(int64_t value) {
  return value ? (int64_t)(UINT64_MAX >> __builtin_clzll((uint64_t)value)) : 0;
}

static Fact of_binary(const Node *node, Fact a, Fact b) {
  Type type = node->type;
  Fact all = fact_of_type(type);
  switch (node->op) {
  case IR_ADD: return between(type, (__int128)a.min + b.min, (__int128)a.max + b.max);
  case IR_SUBTRACT: return between(type, (__int128)a.min - b.max, (__int128)a.max - b.min);
  case IR_MULTIPLY: return of_product(type, a, b);
  case IR_DIVIDE:
    if (b.min <= 0) return all;
    return (Fact){.min = MIN(a.min / b.min, a.min / b.max),
                  .max = MAX(a.max / b.min, a.max / b.max)};
  case IR_REMAINDER:
    if (b.min < 0 || b.max == 0) return (Fact){.min = MIN(a.min, 0), .max = MAX(a.max, 0)};
    return (Fact){.min = a.min < 0 ? 1 - b.max : 0, .max = b.max - 1};
  case IR_SHIFT_LEFT ... IR_SHIFT_RIGHT_UNSIGNED: return of_shift(node, a, b);
  case IR_AND:
    if (a.min < 0 && b.min < 0) return all;
    return (Fact){.min = 0, .max = MIN(a.min < 0 ? all.max : a.max, b.min < 0 ? all.max : b.max)};
  case IR_OR:
  case IR_XOR:
    return a.min < 0 || b.min < 0 ? all : (Fact){.min = 0, .max = all_ones(a.max | b.max)};
  case IR_MIN: return (Fact){.min = MIN(a.min, b.min), .max = MIN(a.max, b.max)};
  case IR_MAX: return (Fact){.min = MAX(a.min, b.min), .max = MAX(a.max, b.max)};
  default: return all;
  }
}

static Fact of_load(const Node *node) {
  if (node->access.location == LOCATION_LENGTH) return (Fact){.min = 0, .max = INT32_MAX};
  /* Unsafe can put any byte in a boolean. */
  if (node->access.type == TYPE_BOOLEAN) return fact_of_type(TYPE_INT);
  bool is_unsigned = node->type == TYPE_LONG && node->access.type == TYPE_INT;
  return is_unsigned ? (Fact){.min = 0, .max = UINT32_MAX} : fact_of_type(node->access.type);
}

static Fact of_reference(const IrBlock *at, const Node *node) {
  if (node->op != IR_LOAD || node->access.location != location_of_elements(TYPE_REFERENCE))
    return (Fact){0};
  const Class *array = facts_at(at, node->inputs[0]).class;
  return (Fact){.class = array ? array->component : NULL};
}

/* `a < b ? a : b` is at most either value, and `a < b ? b : a` is at least either. Of ints, those
 * have become MIN and MAX. */
static Fact of_select(const IrBlock *at, const Node *node) {
  Node *const *inputs = node->inputs;
  Fact first = facts_at(at, inputs[2]), second = facts_at(at, inputs[3]);
  Fact fact = fact_either(node->type, first, second);
  Comparison comparison = node->test.comparison;
  bool is_in_order = inputs[0] == inputs[2] && inputs[1] == inputs[3];
  bool is_reversed = inputs[0] == inputs[3] && inputs[1] == inputs[2];
  if (node->type != TYPE_LONG || (comparison != IF_LESS && comparison != IF_GREATER) ||
      !(is_in_order || is_reversed))
    return fact;
  if (is_in_order == (comparison == IF_LESS)) {
    fact.max = MIN(first.max, second.max);
  } else {
    fact.min = MAX(first.min, second.min);
  }
  return fact;
}

Fact facts_derive(const IrBlock *at, const Node *node) {
  if (node->op == IR_SELECT) return of_select(at, node);
  if (node->type == TYPE_REFERENCE) return of_reference(at, node);
  if (type_is_floating(node->type)) return (Fact){0};
  switch (node->op) {
  case IR_ADD ... IR_MAX:
    return of_binary(node, facts_at(at, node->inputs[0]), facts_at(at, node->inputs[1]));
  case IR_CONVERT:
    if (type_is_floating(node->inputs[0]->type)) break;
    Fact from = facts_at(at, node->inputs[0]);
    return between(node->type, from.min, from.max);
  case IR_BIT_COUNT ... IR_TRAILING_ZEROS:
    return (Fact){.min = 0, .max = 8 << type_size_shift(node->inputs[0]->type)};
  case IR_NARROW: return fact_of_type(node->small_type);
  case IR_COMPARE: return (Fact){.min = -1, .max = 1};
  case IR_IS_INSTANCE:
  case IR_IS_SUBTYPE: return fact_of_type(TYPE_BOOLEAN);
  case IR_LOAD: return of_load(node);
  default: break;
  }
  return fact_of_type(node->type);
}
