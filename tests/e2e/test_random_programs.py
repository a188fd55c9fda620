"""Generated programs give the stock java's output in every tier, and the same counts."""

import random_programs
from counting import CountingTest, Report, methods
from support import ROOT

DRIVER = ROOT / "tests/e2e/generated/Programs.java"
EAGER = "-Xtally:tier=eager"
STRESS = "-Xtally:deopt-stress,gc-stress=20000"
PEAK = "-Xtally:peak-stress"

# Each batch runs plainly and counting, and the batches take turns at the stress.
VARIANTS = [([EAGER, "-Xtally:verify-ir"], [EAGER, STRESS]),
            ([EAGER, STRESS, PEAK], [EAGER, "-Xtally:verify-ir", PEAK]),
            ([EAGER], ["--stacks", EAGER, STRESS])]


class RandomProgramsTest(CountingTest):
    timeout_s = 600.0

    def counts(self, expected: list[str], *args: str) -> dict[str, Report]:
        self.assertEqual(self.output(self.tally("count", *args)).splitlines(), expected)
        return methods(self.read())

    def compare(self, seeds: range, turn: int) -> None:
        """javac runs on Tally for speed. Whatever it writes, the stock java is the judge of it."""
        self.output(self.tally("-m", "jdk.compiler/com.sun.tools.javac.Main", "-d", ".", DRIVER,
                               "-XDignore.symbol.file",
                               self.write("Generated.java", random_programs.source(seeds))))
        program = ["Programs", str(seeds.start), str(seeds.stop)]
        expected = self.output(self.java("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC",
                                         "-XX:-StackTraceInThrowable", *program)).splitlines()
        self.assertEqual(len(expected), len(seeds))
        plain, counting = VARIANTS[turn % len(VARIANTS)]
        self.assertEqual(self.output(self.tally(*plain, *program)).splitlines(), expected)
        self.assert_same(self.counts(expected, *counting, *program),
                         self.counts(expected, "-Xtally:tier=baseline", *program))


class Few(RandomProgramsTest):
    def test_agree(self) -> None:
        self.compare(range(170), 0)

    def test_they_reach_the_optimizations(self) -> None:
        self.compare(range(170, 200), 1)
        statistics = self.tally(EAGER, "-Xtally:stats", "Programs", "170", "200").stderr
        for work in ("loops vectorized", "on-stack replacements", "virtual objects allocated",
                     "moved out of its loop", "moved to rare paths", "elided locks taken"):
            self.assertRegex(statistics, rf"{work}: [1-9]")
