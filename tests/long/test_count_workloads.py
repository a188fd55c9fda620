"""Counts of the workloads: against the oracle, from run to run, and as a gate."""

import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from counting import TIERS, CountingTest, Report, methods
from support import ROOT

sys.path.append(str(ROOT / "bench"))
from harness import prepare, suite  # noqa: E402

SUITE = suite.load(ROOT / "bench")
KERNELS = [workload.name for workload in SUITE.select(["kernels"])]
HEAPS = ["-Xmx256m", "-Xmx1g", "-Xmx4g"]


@contextmanager
def cpu_load() -> Iterator[None]:
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as spinner:
        try:
            yield
        finally:
            spinner.kill()


class WorkloadTest(CountingTest):
    timeout_s = 900

    def arguments(self, name: str) -> list[str]:
        """Also lays out the workload's inputs afresh. Kernels run at a tenth of their size."""
        job = prepare.prepare(SUITE, SUITE.select([name])[0].scaled(0.1), prepare.find_jdk())
        shutil.rmtree(self.folder)
        self.folder.mkdir()
        for place, file in job.inputs.items():
            (self.folder / place).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, self.folder / place)
        return [arg.replace("{scratch}", str(self.folder)) for arg in job.args]

    def assert_repeats(self, *names: str, but: tuple[str, ...] = (),
                       flags: Sequence[str] = ()) -> None:
        for name in names:
            with self.subTest(name), cpu_load():
                first: Report = {}
                for run in range(10):
                    options = [*TIERS[run if run < len(TIERS) else 1], HEAPS[run % len(HEAPS)]]
                    report = self.count(*flags, *options, *self.arguments(name))
                    counts = {method: found for method, found in methods(report).items()
                              if not method.startswith(but)}
                    self.assert_same(counts, first := first or counts)


class Oracle(WorkloadTest):
    def test_kernels(self) -> None:
        for name in KERNELS:
            with self.subTest(name):
                args = self.arguments(name)
                expected = self.oracle(*args[args.index("-cp") + 1:])
                for options in TIERS:
                    self.count(*options, *args)
                    self.assert_like_oracle(expected)


class Repeats(WorkloadTest):
    has_snapshots = True  # so the first runs are without, and the later ones with

    def test_start(self) -> None:
        self.assert_repeats("hello", "lambdas", "javac-small")

    def test_kernels(self) -> None:
        self.assert_repeats(*KERNELS)


class CostRepeats(WorkloadTest):
    has_snapshots = True

    def test_kernels(self) -> None:
        self.assert_repeats("maps", "streams", "exceptions", flags=["--cost"])

    def test_apps(self) -> None:
        self.assert_repeats("lambdas", "javac-small", "antlr", flags=["--cost"])


class RepeatsInApps(WorkloadTest):
    has_snapshots = True

    def test_apps(self) -> None:
        self.assert_repeats("javac", "ecj", "xalan", "antlr", "groovy")

    def test_with_a_fixed_clock(self) -> None:
        """H2 caches timestamps by their hashes, so the clock decides which calls miss."""
        self.assert_repeats("h2", "jackson", "rhino", flags=["--fixed-clock"])

    def test_jackson_seeds_a_hash_table_from_the_clock(self) -> None:
        table = "com.fasterxml.jackson.core.sym.ByteQuadsCanonicalizer"
        self.assert_repeats("jackson", but=(table, "JacksonTrips.main"))  # which is charged for it
        blamed = {(found["kind"], found["method"].partition("(")[0])
                  for found in self.read()["variations"]}
        self.assertIn(("clock", f"{table}.createRoot"), blamed)


class Gate(CountingTest):
    def test_twenty_runs_of_a_small_regression(self) -> None:
        shutil.copytree(ROOT / "examples/ci-gate", self.folder, dirs_exist_ok=True)
        driver = self.write("Driver.java", """\
            import java.util.*;
            public class Driver {
                public static void main(String[] args) {
                    shop.Till till = new shop.Till(Map.of("tea", 300));
                    for (int i = 0; i < 100; i++) till.total(Collections.nCopies(3000, "tea"));
                }
            }""")
        self.javac(driver, "src/main/java/shop/Till.java")
        self.output(self.tally("count", "-o", "old", "Driver"))
        for status in 0, 3:
            with cpu_load():
                for _ in range(20):
                    self.count("Driver")
                    outcome = self.tally("diff", "old", "profile.tally", "--fail-above", "0.5%")
                    self.assertEqual(outcome.returncode, status, outcome)
                    self.assertEqual("Till.java:22" in outcome.stdout, status == 3)
            if status == 0:
                self.output(self.execute("git", "apply", "regression.patch"))
                self.javac("src/main/java/shop/Till.java")
