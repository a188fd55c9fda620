"""The AArch64 build under qemu: the barriers in compiled methods, and counts against the host's."""

import re
import subprocess
from pathlib import Path

import test_count_workloads as workloads
from counting import Report, methods
from support import ROOT, TallyTest

EMULATED = ROOT / "build/aarch64/tally"
TIERS = ["-Xtally:tier=baseline", "-Xtally:tier=eager"]


def build() -> None:
    subprocess.run(["make", "-s", "-C", ROOT, "TARGET=aarch64"], check=True,
                   stdout=subprocess.DEVNULL)


class Barriers(TallyTest):
    """An emulator on x86-64 runs code just as well without them, so these read the code."""

    timeout_s = 300

    def ordering(self, code: Path) -> str:
        listing = self.output(self.execute("aarch64-linux-gnu-objdump", "-D", "-b", "binary",
                                           "-m", "aarch64", code))
        return " ".join(re.findall(r"\t(ldrsh|strh|ish\w*|ldaxr|stlxr|casal)\b", listing))

    def assert_ordering(self, tier: str, expected: dict[str, str]) -> None:
        build()
        self.javac("-XDignore.symbol.file", ROOT / "tests/long/Barriers.java")
        self.output(self.execute(EMULATED, tier, "-Xtally:perf-map", "Barriers"))
        expected = {"readVolatile": "ldrsh ishld", "writeVolatile": "ish strh ish",
                    "writePlain": "strh", "<init>": "strh ishst", **expected}
        for name, pattern in expected.items():
            with self.subTest(name):
                self.assertRegex(self.ordering(self.folder / f"{name}.bin"), f"^{pattern}$")

    def test_baseline(self) -> None:
        self.assert_ordering(TIERS[0], {"writeLocked": "ldaxr stlxr ish strh ldaxr stlxr ish",
                                        "callUninitialized": "ishld"})

    def test_optimized(self) -> None:
        self.assert_ordering(TIERS[1], {"writeLocked": "casal strh casal",
                                        "readAcquire": "ldrsh ishld", "writeRelease": "ish strh"})

    def test_allocation_by_the_runtime(self) -> None:
        build()
        for function in "heap_new_instance", "heap_new_array":
            listing = self.execute("aarch64-linux-gnu-objdump", f"--disassemble={function}",
                                   EMULATED.parent / "lib/tally/libjvm.so")
            self.assertRegex(self.output(listing), r"\tdmb\tish\n")


class Counts(workloads.WorkloadTest):
    def of_class_path(self) -> dict[str, Report]:
        return {name: method for name, method in methods(self.read()).items()
                if method["origin"] == "application"}

    def test_output_and_counts_are_the_hosts(self) -> None:
        build()
        for name in ["hello", "lambdas", *workloads.KERNELS]:
            args = self.arguments(name)
            output = self.output(self.tally("count", *args))
            counts = self.of_class_path()
            self.assertTrue(counts)
            for tier in TIERS:
                with self.subTest(name, tier=tier):
                    self.assertEqual(self.output(self.execute(EMULATED, "count", tier, *args)),
                                     output)
                    self.assert_same(self.of_class_path(), counts)
