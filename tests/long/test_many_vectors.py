"""Thousands of generated kernels of the Vector API agree with its Java code."""

import itertools

import random_vectors
import test_vectors
from test_targets import emulated

BATCH = 300


class Many(test_vectors.VectorTest):
    timeout_s = 300

    def test_agree(self) -> None:
        cases = itertools.product([17, 21, 25], ["deopt-stress", "gc-stress=1000", "cache=off"])
        for turn, (jdk, options) in enumerate(cases):
            with self.subTest(jdk=jdk, options=options):
                self.compare(range(turn * BATCH, (turn + 1) * BATCH), jdk, options)

    def test_aarch64(self) -> None:
        self.prepare(17, "Vectors", random_vectors.program(range(150), 17))
        optimized = self.execute(emulated("aarch64"), "-Xtally:tier=eager,cache=off",
                                 *test_vectors.MODULE, "Vectors", "40")
        self.assertEqual(self.output(optimized),
                         self.output(self.start("tier=baseline", "Vectors", "40")))
