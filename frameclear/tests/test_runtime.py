"""Threads, signal handlers, dlclose, patching, statistics and settings."""

import unittest
from pathlib import Path

from toolchain import TESTS, TOOLCHAIN, ProgramTest, figure, run

RUNTIME = TESTS / "runtime"
SKIPS = [RUNTIME / "skips.c", RUNTIME / "puzzling.S"]
PROBES, THREADS = 256, 4
CALLS_PER_ROUND = 2 * PROBES + 1
ROUNDS_TO_GET_HOT = 1100
x86_64_only = unittest.skipUnless(TOOLCHAIN.target == "x86_64", "it is written for x86-64")


class LibraryTest(ProgramTest):
    """The hook in a shared object that a plain program loads."""

    def setUp(self) -> None:
        super().setUp()
        self.host = self.build("host", "-O1", "-pthread", RUNTIME / "host.c", hooked=False)

    def probes(self, *options: str, name: str = "probes.so") -> Path:
        return self.build(name, "-O1", "-fno-omit-frame-pointer", "-fvisibility=hidden", "-fPIC",
                          "-shared", *options, RUNTIME / "probes.c")

    def scenario(self, name: str, rounds: int, *libraries: Path, **variables: str) -> str:
        return self.execute(self.host, name, str(rounds), *libraries, **variables).stdout

    def test_threads_and_signals(self) -> None:
        library = self.probes()
        with self.subTest("counts are exact"):
            output = self.scenario("threads", 20, library, FRAMECLEAR_STATS="1")
            calls = THREADS * 20 * CALLS_PER_ROUND + 1
            self.assertEqual(figure("hits", output) + figure("misses", output), calls)
            self.assertGreater(figure("hits", output), 0.8 * calls)
            self.assertGreater(figure("bytes", output), THREADS * 20 * PROBES * 150)
        for patching in ["off"] if TOOLCHAIN.qemu else ["off", "hot", "eager"]:
            with self.subTest(patching):
                rounds = ROUNDS_TO_GET_HOT // 2 if patching == "hot" else 100
                output = self.scenario("signals", rounds, library, FRAMECLEAR_PATCH=patching)
                self.assertGreater(figure("signals", output), 0)
                # How many depends on the scheduler, as a thread never waits for its turn to patch.
                self.assertEqual(figure("patched", output) > 0, patching != "off")
                self.assertEqual(figure("skipped", output), 0)

    def test_dlclose_forgets_frames(self) -> None:
        # The same code at the same addresses, but for the sizes of the frames.
        small = self.probes("-DEXTRA_WORDS=100", name="probes1.so")
        large = self.probes("-DEXTRA_WORDS=300", name="probes2.so")
        output = self.scenario("plain", 2, small, large, small, FRAMECLEAR_PATCH="off")
        self.assertEqual(len(output.splitlines()), 3)
        for line in output.splitlines():
            self.assertGreater(figure("misses", line), PROBES)

    @x86_64_only
    def test_functions_that_share_a_slot_are_not_decoded_again(self) -> None:
        sources = TESTS.parent / "src"
        hook = sources / "arch/x86_64/hook.S"
        small_cache = self.build("small.o", "-r", "-O2", "-fPIC", "-fvisibility=hidden",
                                 "-DCACHE_BITS=9", "-I", sources, "-mgeneral-regs-only", hook,
                                 sources / "enter.c", hooked=False)
        library = self.probes(str(small_cache))
        report = self.execute(self.host, "plain", "100", library, FRAMECLEAR_PATCH="off",
                              FRAMECLEAR_STATS="brief").stderr
        self.assertGreater(figure("misses", report), 4 * PROBES)
        self.assertLess(figure("decoded", report), figure("misses", report) / 2)

    @x86_64_only
    def test_patching(self) -> None:
        library = self.probes()
        with self.subTest("a short run patches only what is hot"):
            self.assertLessEqual(figure("patched", self.scenario("plain", 100, library)), 3)
        with self.subTest("a long one patches all, and leaves the code read-only"):
            output = self.scenario("protection", 3 * ROUNDS_TO_GET_HOT, library)
            self.assertGreaterEqual(figure("patched", output), PROBES)
        with self.subTest("the cache serves unwritable code"):
            output = self.scenario("unwritable", ROUNDS_TO_GET_HOT, library)
            self.assertEqual(figure("patched", output), 0)

    @x86_64_only
    def test_patching_other_forms_of_call(self) -> None:
        for options in [["-Os"], ["-Wl,--no-relax"], ["-fcf-protection"]]:
            with self.subTest(options):
                output = self.scenario("plain", 3, self.probes(*options), FRAMECLEAR_PATCH="eager")
                self.assertGreater(figure("patched", output), 0.95 * PROBES)

    @unittest.skipIf(TOOLCHAIN.target == "powerpc", "it has no stubs")
    def test_a_patched_file_decodes_nothing_until_counting_starts(self) -> None:
        library = self.probes(*TOOLCHAIN.hardening)
        self.patch(library)
        once = library.read_bytes()
        self.patch(library)
        self.assertEqual(library.read_bytes(), once)
        scenario = "plain" if TOOLCHAIN.qemu else "unwritable"
        self.assertEqual(figure("misses", self.scenario(scenario, 3, library)), 0)
        output = self.scenario("plain", 3, library, FRAMECLEAR_STATS="1")
        self.assertEqual(figure("hits", output) + figure("misses", output), 3 * CALLS_PER_ROUND + 1)


class ReportTest(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.program = self.build("skips", "-O2", *SKIPS)

    def test_skipped_functions_are_named(self) -> None:
        result = self.execute(self.program, FRAMECLEAR_STATS="1")
        reason = "puzzling: the frame's size is not a constant"
        self.assertIn(f"visited {reason}", result.stdout)
        self.assertGreater(figure("ratio", result.stdout), 0.9)
        self.assertIn(reason, result.stderr)
        self.assertEqual(figure("skipped", result.stderr), 1)
        self.assertEqual(figure("hits", result.stderr), 98)

    def test_patching_the_file_keeps_a_skipped_function_visible(self) -> None:
        self.assertIn("puzzling skipped: the frame's size", self.patch("--list", self.program))
        self.patch(self.program)
        self.assertIn("visited puzzling", self.execute(self.program).stdout)

    def test_the_patcher_refuses_what_it_cannot_patch(self) -> None:
        (self.folder / "cut").write_bytes(self.program.read_bytes()[:5000])
        for file, cause in [("missing", "No such file"), (__file__, "no ELF file"),
                            ("cut", "no ELF file"),
                            (str(self.build("stripped", "-s", *SKIPS)), "is stripped")]:
            with self.subTest(file), self.assertRaisesRegex(AssertionError, f"with 1\n.*{cause}"):
                self.patch(file)

    def test_a_stripped_program_gives_addresses(self) -> None:
        stripped = self.build("stripped", "-O2", "-s", *SKIPS)
        self.assertRegex(self.execute(stripped).stdout, r"visited .*stripped\+0x[0-9a-f]+: ")

    def test_a_program_is_silent_and_leaves_no_profile(self) -> None:
        self.assertEqual(self.execute(self.program).stderr, "")
        self.assertEqual(list(self.folder.iterdir()), [self.program])

    def test_a_bad_setting_is_explained(self) -> None:
        self.assertIn("ignoring FRAMECLEAR_PATCH=warm; the choices are hot eager off",
                      self.execute(self.program, FRAMECLEAR_PATCH="warm").stderr)


class ArchiveTest(unittest.TestCase):
    def test_the_hook_calls_nothing_that_uses_vector_registers(self) -> None:
        listing = run("nm", "-A", "-u", TOOLCHAIN.prefix / "lib/libframeclear.a").stdout
        outside_hook = ("report.c", "start.c", "symbols.c", "padding.c")
        needed = {line.split()[-1] for line in listing.splitlines()
                  if " U " in line and not any(name in line for name in outside_hook)}
        self.assertIn("mprotect", needed)
        self.assertEqual({name for name in needed if name.startswith(("mem", "str"))}, set())
