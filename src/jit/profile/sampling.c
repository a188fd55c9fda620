/* Emits the code that counts invocations or back edges. One event in 2^sample_shift adds that much,
 * and each multiple of 2^notify_shift notifies the tiering policy. */
#include "jit/profile/sampling.h"

#include "base/options.h"
#include "jit/code/stubs.h"

/* A linear congruential generator of full period. Only its high bits are any good. */
enum { SAMPLE_MULTIPLIER = 747796405, SAMPLE_INCREMENT = 1 };
enum { MAX_NOTIFY_SHIFT = 30, MAX_EAGER_SHIFT = 4 };

static Sampling sampling(bool is_on, uint64_t notify_shift, uint64_t sample_shift) {
  notify_shift = MIN(notify_shift, options_tier_is("eager") ? MAX_EAGER_SHIFT : MAX_NOTIFY_SHIFT);
  return (Sampling){is_on, (uint8_t)notify_shift, (uint8_t)MIN(sample_shift, notify_shift)};
}

Sampling sampling_of_invocations(void) {
  return sampling(options.invocation_profile, options.invocation_notify, options.invocation_sample);
}

Sampling sampling_of_inlined_invocations(void) {
  return sampling(options.invocation_profile, options.inlined_notify, options.invocation_sample);
}

Sampling sampling_of_back_edges(void) {
  return sampling(options.back_edge_profile, options.back_edge_notify, options.back_edge_sample);
}

static NOINLINE void skip_unless_chosen(Masm *m, uint32_t sample_shift, Reg temp, Label skip) {
  masm_move(m, TYPE_INT, temp, in_memory(THREAD_FIELD(sample_state)));
  masm_arithmetic(m, ARITH_MULTIPLY, TYPE_INT, temp, temp, constant(SAMPLE_MULTIPLIER));
  masm_arithmetic(m, ARITH_ADD, TYPE_INT, temp, temp, constant(SAMPLE_INCREMENT));
  masm_store(m, TYPE_INT, THREAD_FIELD(sample_state), in_reg(temp));
  masm_branch_bits(m, IF_NOT_EQUAL, TYPE_INT, in_reg(temp), (int32_t)(~0U << (32 - sample_shift)),
                   skip);
}

void emit_sampled_count(Masm *m, Sampling sampling, uint32_t *counter, Reg temp, Label notify) {
  Label skip = masm_near_label(m);
  if (sampling.sample_shift) skip_unless_chosen(m, sampling.sample_shift, temp, skip);
  /* The test is of this thread's own sum, so a race can repeat a notification but not lose it. */
  masm_move(m, TYPE_INT, temp, in_memory(at_fixed(counter)));
  masm_arithmetic(m, ARITH_ADD, TYPE_INT, temp, temp, constant(1 << sampling.sample_shift));
  masm_store(m, TYPE_INT, at_fixed(counter), in_reg(temp));
  masm_branch_bits(m, IF_EQUAL, TYPE_INT, in_reg(temp), (1 << sampling.notify_shift) - 1, notify);
  masm_bind(m, skip);
}
