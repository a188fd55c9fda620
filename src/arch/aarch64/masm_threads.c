/* The macro assembler on AArch64: atomic operations, and ordering memory between threads. */
#include "arch/aarch64/operands.h"
#include "base/cpu/cpu.h"

/* Linux's HWCAP_ATOMICS. */
enum { FEATURE_ATOMICS = 1 << 8 };

bool masm_needs_fence(UNUSED Fence fence) { return true; }

/* No barrier orders just what a release must, so that takes the full one. */
void masm_fence(Masm *m, Fence fence) {
  A64Op op = fence == FENCE_ACQUIRE  ? A64_dmb_loads
             : fence == FENCE_STORES ? A64_dmb_stores
                                     : A64_dmb;
  a64_emit(m, op, false, 0);
}

/* An instruction of ARMv8.1 that both acquires and releases is a full fence by itself. */
static bool may_use_atomics(const Masm *m) {
  return m->is_tuned_for_cpu && (cpu_features() & FEATURE_ATOMICS); /* in optimized code */
}

/* An atomic instruction takes its address in one register. */
static Reg atomic_base(Masm *m, Address address) {
  if (address.base != NO_REG && address.index == NO_REG && address.offset == 0) return address.base;
  masm_address_of(m, ADDRESS_SCRATCH, address);
  return ADDRESS_SCRATCH;
}

static Position load_exclusive(Masm *m, Type type, Reg to, Reg base) {
  Position start = masm_position(m);
  a64_unary(m, A64_ldaxr, type, to, base);
  return start;
}

/* Any other store in this loop, such as a counter's, could make it fail for ever. So it has no
 * labels, and its instructions count as if it ran once. The store alone would let later accesses
 * pass it. */
static void store_exclusive(Masm *m, Type type, Reg value, Reg base, Position start) {
  a64_emit(m, A64_stlxr, is_wide(type), fields(value, base, SECOND_SCRATCH));
  int64_t back = (masm_position(m).offset - start.offset) / INSTRUCTION_BYTES;
  a64_emit(m, A64_cbnz, false, field_d(SECOND_SCRATCH) | field_near(-back));
  masm_fence(m, FENCE_FULL);
}

void masm_compare_and_swap(Masm *m, Type type, Address address, Reg expected, Reg value,
                           Label failed) {
  Reg base = atomic_base(m, address);
  if (may_use_atomics(m)) {
    masm_move(m, type, SCRATCH, in_reg(expected));
    a64_emit(m, A64_casal, is_wide(type), fields(value, base, SCRATCH));
    a64_compare(m, IF_EQUAL, type, in_reg(SCRATCH), in_reg(expected));
  } else {
    enum { TO_THE_FENCE = 3 };
    Position start = load_exclusive(m, type, SCRATCH, base);
    a64_compare(m, IF_EQUAL, type, in_reg(SCRATCH), in_reg(expected));
    a64_emit(m, A64_b_if, false, CC_ne | field_near(TO_THE_FENCE));
    store_exclusive(m, type, value, base, start);
  }
  a64_branch(m, CC_ne, failed);
}

void masm_atomic_add(Masm *m, Type type, Reg to, Address address, Reg amount, Reg temp) {
  Reg base = atomic_base(m, address);
  if (may_use_atomics(m)) {
    a64_emit(m, A64_ldaddal, is_wide(type), fields(to, base, amount));
    return;
  }
  Position start = load_exclusive(m, type, to, base);
  masm_arithmetic(m, ARITH_ADD, type, temp, to, in_reg(amount));
  store_exclusive(m, type, temp, base, start);
}

void masm_atomic_swap(Masm *m, Type type, Reg to, Address address, Reg value) {
  Reg base = atomic_base(m, address);
  if (may_use_atomics(m)) {
    a64_emit(m, A64_swpal, is_wide(type), fields(to, base, value));
  } else {
    store_exclusive(m, type, value, base, load_exclusive(m, type, to, base));
  }
}
