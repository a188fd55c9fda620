"""Running out of a resource gives the specified error where handlers run, or goes unnoticed."""

from collections.abc import Iterable
from pathlib import Path

from support import Outcome, TallyTest

PROGRAMS = Path(__file__).parent / "failures"
ASM = "/usr/share/java/asm.jar"
ALL_RIGHT, SPECIFIED_ERROR = 0, 10  # MixedWork's statuses
POINT_COUNT = 2000
# How many points fail in a row, by turns. The VM gets past a single failure of some resources.
BURSTS = (6, 1, 7)


class Walk(TallyTest):
    """Runs MixedWork again and again, each time with a later point failing."""

    has_snapshots = True

    def setUp(self) -> None:
        super().setUp()
        self.javac(PROGRAMS / "MixedWork.java")
        self.output(self.run_failing("heap", 1, 0))
        self.tally("cache", "wait")

    def run_failing(self, resource: str, point: int, count: int) -> Outcome:
        error = "StackOverflowError" if resource == "stack" else "OutOfMemoryError"
        return self.tally("-Xmx32m", "-Xtally:tier=eager,cache-application=off",
                          f"-Xtally:fail={resource},fail-at={point},fail-count={count}",
                          f"-Derror=java.lang.{error}", "MixedWork")

    def walk(self, resource: str, points: Iterable[int]) -> set[int]:
        """Goes on until the program has no more points, and returns the statuses that it saw."""
        statuses = set()
        for turn, point in enumerate(points):
            count = BURSTS[turn % len(BURSTS)]
            outcome = self.run_failing(resource, point, count)
            if "injecting a failure" not in outcome.stderr:
                self.output(outcome)
                break
            statuses.add(outcome.returncode)
            with self.subTest(resource=resource, point=point, count=count):
                if outcome.returncode == 1 and point <= 2:  # before main's first instruction
                    self.assertRegex(outcome.stderr, "OutOfMemoryError|StackOverflowError")
                else:
                    self.assertIn(outcome.returncode, (ALL_RIGHT, SPECIFIED_ERROR), outcome.stderr)
        return statuses


class InjectedFailures(Walk):
    def test_a_stride_through_each_resource(self) -> None:
        strides = {"heap": 67, "stack": 67, "metadata": 53, "code": 53, "threads": 1,
                   "addresses": 1, "malloc": 29}
        for resource, stride in strides.items():
            statuses = self.walk(resource, range(1, POINT_COUNT + 1, stride))
            usual = ALL_RIGHT if resource == "malloc" else SPECIFIED_ERROR
            self.assertIn(usual, statuses, resource)


class RealExhaustion(TallyTest):
    def run_program(self, name: str, *options: str) -> list[str]:
        self.javac("-cp", ASM, PROGRAMS / f"{name}.java")
        return self.output(self.tally("-cp", f".:{ASM}", *options, name)).splitlines()

    def test_deoptimizing_in_a_full_heap_skips_nothing(self) -> None:
        self.assertEqual(self.run_program("FullHeap", "-Xmx8m", "-Xtally:tier=eager"),
                         ["finally blocks: 201 of 201", "holds the lock: false", "rare path: 7"])

    def test_a_full_code_range(self) -> None:
        self.assertEqual(self.run_program("FullCodeRange", "-Xmx64m", "-Xtally:tier=eager"),
                         ["Code cache", "deoptimized: 63", "runs again once classes are unused"])

    def test_no_address_space(self) -> None:
        self.assertEqual(self.run_program("NoAddressSpace", "-Xmx32m"),
                         ["memory refused", "thread refused", "[0, 1, 2]", "thread started"])
