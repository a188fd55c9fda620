#include "arch/padding.h"
#include "arch/sparcv9/ladder.h"

const Padding frameclear_padding = {.words = 3, /* the last is the call's delay slot */
                                    .nop = 0x01000000,
                                    .save_link = 0x8210000f, /* mov %o7, %g1 */
                                    .call = 0x40000000,
                                    .call_bits = 30,
                                    .rungs = LADDER_RUNGS,
                                    .rung_bytes = 8};

const Decoder *const frameclear_decoder = &frameclear_sparcv9;
