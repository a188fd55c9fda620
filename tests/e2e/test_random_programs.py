"""Generated programs give the stock java's output in every tier."""

import random_programs
from support import TallyTest

CONFIGURATIONS = ["tier=eager,verify-ir", "tier=eager,deopt-stress,gc-stress=20000"]


class RandomProgramsTest(TallyTest):
    timeout_s = 300.0

    def compare(self, seeds: range) -> None:
        self.compile("Programs", random_programs.source(seeds))
        expected = self.output(self.java("-XX:TieredStopAtLevel=1", "Programs")).splitlines()
        self.assertEqual(len(expected), len(seeds))
        for options in CONFIGURATIONS:
            with self.subTest(options):
                actual = self.output(self.tally(f"-Xtally:{options}", "Programs")).splitlines()
                self.assertEqual(actual, expected)


class Few(RandomProgramsTest):
    def test_agree(self) -> None:
        self.compare(range(200))
