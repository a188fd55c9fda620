"""The AArch64 build under qemu: the barriers in compiled methods."""

import re
from pathlib import Path

from support import ROOT, TallyTest
from test_targets import TIERS, emulated


class Barriers(TallyTest):
    """An emulator on x86-64 runs code just as well without them, so these read the code."""

    timeout_s = 300

    def ordering(self, code: Path) -> str:
        listing = self.output(self.execute("aarch64-linux-gnu-objdump", "-D", "-b", "binary",
                                           "-m", "aarch64", code))
        return " ".join(re.findall(r"\t(ldrsh|strh|ish\w*|ldaxr|stlxr|casal)\b", listing))

    def assert_ordering(self, tier: str, expected: dict[str, str]) -> None:
        self.javac("-XDignore.symbol.file", ROOT / "tests/long/Barriers.java")
        self.output(self.execute(emulated("aarch64"), tier, "-Xtally:perf-map", "Barriers"))
        expected = {"readVolatile": "ldrsh ishld", "writeVolatile": "ish strh ish",
                    "writePlain": "strh", "<init>": "strh ishst", **expected}
        for name, pattern in expected.items():
            with self.subTest(name):
                self.assertRegex(self.ordering(self.folder / f"{name}.bin"), f"^{pattern}$")

    def test_baseline(self) -> None:
        self.assert_ordering(TIERS[0], {"writeLocked": "ldaxr stlxr ish strh ldaxr stlxr ish",
                                        "callUninitialized": "ishld",
                                        "newUnloaded": "ishld ishst"})

    def test_optimized(self) -> None:
        self.assert_ordering(TIERS[1], {"writeLocked": "casal strh casal",
                                        "readAcquire": "ldrsh ishld", "writeRelease": "ish strh"})

    def test_other_cores_are_synchronized_with_new_code(self) -> None:
        self.compile("Main", "class Main { public static void main(String[] args) {} }")
        outcome = self.execute(emulated("aarch64"), TIERS[0], "-Xtally:cache=off,perf-map", "Main",
                               env={"QEMU_STRACE": "1"})
        process = re.findall(r"^(\d+) membarrier\(64,.* = 0$", outcome.stderr, re.M)[0]
        symbols = Path(f"/tmp/perf-{process}.map")
        self.addCleanup(symbols.unlink)
        barrier_count = outcome.stderr.count("membarrier(32,")  # PRIVATE_EXPEDITED_SYNC_CORE
        self.assertEqual(barrier_count, len(symbols.read_text().splitlines()))

    def c_function(self, name: str) -> str:
        return self.output(self.execute("aarch64-linux-gnu-objdump", f"--disassemble={name}",
                                        emulated("aarch64").parent / "lib/tally/libjvm.so"))

    def test_objects_that_c_fills_in(self) -> None:
        for function in "heap_new_instance", "heap_new_array", "object_clone", "execution_call":
            self.assertRegex(self.c_function(function), r"\tdmb\tish\n")

    def test_volatile_accesses_from_c(self) -> None:
        self.assertRegex(self.c_function("cpu_fence_after_atomic"), r"\tdmb\tish\n")
        for function in ["putIntVolatile", "putReferenceVolatile", "compareAndSetLong",
                         "compareAndExchangeReference", "thread_take_interrupt"]:
            self.assertIn("<cpu_fence_after_atomic>", self.c_function(function))
        self.assertNotIn("<cpu_fence_after_atomic>", self.c_function("putInt"))
        self.assertRegex(self.c_function("get_field"), r"\tdmb\tishld\n")
        self.assertEqual(self.c_function("set_field").count("\tdmb\tish\n"), 2)
