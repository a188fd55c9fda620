/* Counters of invocations and back edges, which tell the tiering policy what is hot.
 *
 * A method's counters are shared by all threads, and bumped without atomics. When several threads
 * run the same method, those writes pass its cache line from core to core. So a site may sample: it
 * fires with probability 2^-p and then adds 2^p, which leaves the expected count as it was. The
 * choice comes from a generator in the Thread, not from a countdown, which would fall into step
 * with a loop and always fire at the same one of its sites. */
#pragma once

#include "jit/asm/masm.h"

typedef struct Sampling {
  bool is_on;           /* else these events are not counted at all */
  uint8_t notify_shift; /* n: the policy is notified at each multiple of 2^n */
  uint8_t sample_shift; /* p, at most n */
} Sampling;

/* These read the settings from the -Xtally options. */
Sampling sampling_of_invocations(void);
Sampling sampling_of_inlined_invocations(void);
Sampling sampling_of_back_edges(void);

/* Counts one event, and branches to `notify` when the policy is due a call. Clobbers `temp`. */
void emit_sampled_count(Masm *m, Sampling sampling, uint32_t *counter, Reg temp, Label notify);
