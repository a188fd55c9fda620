"""Thousands of generated kernels of the Vector API agree with its Java code."""

import itertools

import test_vectors

BATCH = 300


class Many(test_vectors.VectorTest):
    timeout_s = 300

    def test_agree(self) -> None:
        cases = itertools.product([17, 21, 25], ["deopt-stress", "gc-stress=1000", "cache=off"])
        for turn, (jdk, options) in enumerate(cases):
            with self.subTest(jdk=jdk, options=options):
                self.compare(range(turn * BATCH, (turn + 1) * BATCH), jdk, options)
