"""Counts on the other targets, under qemu."""

import fcntl
import subprocess
from pathlib import Path

import test_count_workloads as workloads
from counting import PROGRAMS, Report, method, methods
from support import ROOT

TARGETS = ["aarch64", "sparcv9"]
TIERS = ["-Xtally:tier=baseline", "-Xtally:tier=eager"]

SUM = """class Sum {
  static int of(int[] values, int count) {
    int sum = 0;
    for (int i = 0; i < count; i++) sum += values[i];
    return sum;
  }
  public static void main(String[] args) { of(new int[100], Integer.parseInt(args[0])); }
}"""


def emulated(target: str) -> Path:
    """Builds for `target`, one test at a time, and returns its tally command."""
    with (ROOT / "Makefile").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        subprocess.run(["make", "-s", "-C", ROOT, f"TARGET={target}"], check=True,
                       stdout=subprocess.DEVNULL)
    return ROOT / "build" / target / "tally"


class Counts(workloads.WorkloadTest):
    def of_class_path(self) -> dict[str, Report]:
        """Without what the JDK did for them, which depends on the byte order."""
        return {name: method | {"library_calls": []}
                for name, method in methods(self.read()).items()
                if method["origin"] == "application"}

    def assert_like_the_host(self, target: str, tier: str) -> None:
        tally = emulated(target)
        for name in ["hello", "lambdas", *workloads.KERNELS]:
            with self.subTest(name):
                args = self.arguments(name)
                output = self.output(self.tally("count", *args))
                counts = self.of_class_path()
                self.assertTrue(counts)
                (self.folder / "profile.tally").unlink()
                self.assertEqual(self.output(self.execute(tally, "count", tier, *args)), output)
                self.assert_same(self.of_class_path(), counts)

    def test_aarch64_baseline(self) -> None:
        self.assert_like_the_host("aarch64", TIERS[0])

    def test_aarch64_optimized(self) -> None:
        self.assert_like_the_host("aarch64", TIERS[1])

    def test_sparcv9_baseline(self) -> None:
        self.assert_like_the_host("sparcv9", TIERS[0])

    def test_sparcv9_optimized(self) -> None:
        self.assert_like_the_host("sparcv9", TIERS[1])

    def test_cost_on_aarch64(self) -> None:
        tally = emulated("aarch64")
        self.javac("-d", ".", PROGRAMS / "Priced.java")
        counts = methods(self.count("--cost", "Priced"))
        self.output(self.execute(tally, "count", "--cost", "Priced"))
        self.assert_same(methods(self.read()), counts)

    def instructions(self, tally: Path, turns: int) -> int:
        self.output(self.execute(tally, "count", "--instructions", TIERS[0], "Sum", str(turns)))
        return int(method(self.read(), "Sum.of")["instructions"])

    def test_each_turn_of_a_loop_takes_as_many_instructions(self) -> None:
        self.compile("Sum", SUM)
        for target in TARGETS:
            with self.subTest(target):
                tally = emulated(target)
                none, one, many = (self.instructions(tally, turns) for turns in (0, 1, 100))
                self.assertGreater(one, none)
                self.assertEqual(many - none, 100 * (one - none))
