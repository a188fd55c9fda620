#include "arch/aarch64/ladder.h"
#include "arch/padding.h"

const Padding frameclear_padding = {.words = 2,
                                    .nop = 0xd503201f,
                                    .save_link = 0xaa1e03e9,   /* mov x9, x30 */
                                    .landing_pad = 0xd503245f, /* bti c */
                                    .call = 0x94000000,        /* bl */
                                    .call_bits = 26,
                                    .rungs = LADDER_RUNGS,
                                    .rung_bytes = 4};

const Decoder *const frameclear_decoder = &frameclear_aarch64;
