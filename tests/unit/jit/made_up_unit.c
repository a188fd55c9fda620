/* A vector unit that only says what it has, so that golden graphs are the same on every processor.
 * It lacks much of what AVX2 lacks. tests/unit/CMakeLists.txt names the tests that get it. */
#include "jit/asm/masm_vector.h"

static bool has(uint32_t op, Type type) {
  if (type_is_floating(type)) return true;
  switch (op) {
  case ARITH_DIVIDE: return false;
  case ARITH_MULTIPLY: return type == TYPE_SHORT || type == TYPE_INT;
  case ARITH_SHIFT_LEFT:
  case ARITH_SHIFT_RIGHT_UNSIGNED:
  case LANES_SHIFT_ALL_LEFT ... LANES_SHIFT_ALL_RIGHT_UNSIGNED: return type != TYPE_BYTE;
  case ARITH_SHIFT_RIGHT: return type == TYPE_SHORT || type == TYPE_INT;
  case LANES_SHIFT_LEFT ... LANES_SHIFT_RIGHT_UNSIGNED: return type == TYPE_INT;
  case LANES_MIN ... LANES_MAX:
  case LANES_ABS ... LANES_MAX_UNSIGNED: return type != TYPE_LONG;
  case LANES_ADD_SATURATING ... LANES_SUBTRACT_SATURATING_UNSIGNED: return type <= TYPE_SHORT;
  case LANES_PERMUTE: return type == TYPE_INT;
  default: return true;
  }
}

static bool converts(Type to, Type from) { return type_is_floating(to) && from != TYPE_LONG; }

const VectorUnit *__wrap_masm_vector_unit(void) { /* NOLINT: the linker's name */
  static const VectorUnit unit = {.size_bytes = MAX_VECTOR_BYTES, .has = has, .converts = converts};
  return &unit;
}
