"""Other people's programs behave the same with the hook, at little cost, and are understood."""

import re
import unittest
from collections import Counter
from pathlib import Path

from toolchain import IS_THOROUGH, TESTS, TOOLCHAIN, Argument, ProgramTest, figure, run

STB = Path("/usr/include/stb")
ZLIB = Path("/usr/share/doc/zlib1g-dev/examples")
PROGRAMS: dict[str, tuple[Path, list[Argument]]] = {
    "enough": (ZLIB / "enough.c", ["100", "9", "15"]),
    "images": (TESTS / "programs/images.c", []),
    "words": (TESTS / "programs/words.c", [*sorted(STB.glob("stb_[tv]*.h"))]),
}
# Cross compilers do not look in /usr/include, and must prefer their own headers to it.
OPTIONS: list[Argument] = ["-w", "-idirafter", STB.parent, "-fstack-usage"]
PATCHED_LIMIT, CACHED_LIMIT = 1.10, 1.45  # times the plain build's instructions
RETURN_ADDRESS_BYTES = 8 if TOOLCHAIN.target == "x86_64" else 0
RED_ZONE_BYTES = 128 if TOOLCHAIN.target == "x86_64" else 0


def stack_usage(report: Path) -> dict[str, int]:
    """The compiler's own account of each fixed frame. Clones of a function share a name there."""
    rows = [line.rsplit(":", 1)[1].split("\t") for line in report.read_text().splitlines()]
    names = Counter(name for name, _, _ in rows)
    return {name: int(size) for name, size, kind in rows if kind == "static" and names[name] == 1}


class ProgramsTest(ProgramTest):
    def instructions(self, program: Path, arguments: list[Argument], **variables: str) -> float:
        result = run("valgrind", "--tool=callgrind", "--callgrind-out-file=/dev/null", program,
                     *arguments, cwd=self.folder, **variables)
        return figure("Collected :", result.stderr)

    def check_cost(self, plain: Path, hooked: Path, patched: Path,
                   arguments: list[Argument]) -> None:
        base = self.instructions(plain, arguments)
        for mode, program, patching, limit in [("cache alone", hooked, "off", CACHED_LIMIT),
                                               ("patched when hot", hooked, "hot", PATCHED_LIMIT),
                                               ("patched file", patched, "hot", PATCHED_LIMIT)]:
            ratio = self.instructions(program, arguments, FRAMECLEAR_PATCH=patching) / base
            print(f"{hooked.name}, {mode}: {ratio:.3f} of {base:.0f} instructions")
            self.assertLessEqual(ratio, limit)

    def check_frames(self, hooked: Path) -> None:
        frames = [line.split()[:2] for line in self.patch("--list", hooked).splitlines()]
        skipped = [name for name, size in frames if size == "skipped:"]
        print(f"{hooked.name}: {len(skipped)} of {len(frames)} functions skipped {skipped}")
        self.assertLess(len(skipped), len(frames) / 100)

        sizes = {re.sub(r"\.\d+$", "", name): int(size)
                 for name, size in frames if size != "skipped:"}
        usage = stack_usage(hooked.with_suffix(".su"))
        self.assertGreater(len(usage.keys() & sizes.keys()), len(usage) * 0.8)
        for name in usage.keys() & sizes.keys():
            least = usage[name] - RETURN_ADDRESS_BYTES
            self.assertGreaterEqual(sizes[name], least, name)
            self.assertLessEqual(sizes[name], usage[name] + RED_ZONE_BYTES, name)

    def check(self, name: str) -> None:
        source, arguments = PROGRAMS[name]
        for level in ["-O0", "-O2", "-Os"] if IS_THOROUGH else ["-O2"]:
            with self.subTest(level=level):
                plain = self.build("plain", level, *OPTIONS, source, "-lm", hooked=False)
                code = self.build(f"{name}.o", "-c", level, *OPTIONS, source)
                hooked = self.build(name, code, "-lm")
                expected = self.execute(plain, *arguments).stdout
                self.assertGreater(len(expected), 100)
                for patching in ["off"] if TOOLCHAIN.qemu else ["off", "hot", "eager"]:
                    result = self.execute(hooked, *arguments, FRAMECLEAR_PATCH=patching,
                                          FRAMECLEAR_STATS="brief")
                    self.assertEqual(result.stdout, expected)
                    self.assertGreater(figure("misses", result.stderr), 0)
                    self.assertEqual(figure("skipped", result.stderr), 0)
                self.check_frames(hooked)
                patched = self.build("patched", code, "-lm")
                self.patch(patched)
                self.assertEqual(self.execute(patched, *arguments).stdout, expected)
                if IS_THOROUGH and level == "-O2" and not TOOLCHAIN.qemu:
                    self.check_cost(plain, hooked, patched, arguments)

    def test_enough(self) -> None:
        self.check("enough")

    @unittest.skipUnless(IS_THOROUGH, "stb_image is slow to compile")
    def test_images(self) -> None:
        self.check("images")

    def test_words(self) -> None:
        self.check("words")
