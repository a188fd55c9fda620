"""No frame holds poison, and no argument is damaged, however the shapes are compiled."""

from itertools import product
from pathlib import Path

from toolchain import IS_THOROUGH, TESTS, TOOLCHAIN, ProgramTest, figure

SHAPES = TESTS / "poison/shapes.c"
HARDENING = ["-fstack-protector-strong", "-fstack-clash-protection", *TOOLCHAIN.hardening]
LEVELS = ["-O0", "-O2", "-Os"]
LINKS = {
    "pie": ["-fPIE", "-pie"],
    "fixed": ["-fno-pie", "-no-pie"],
    "static": ["-static"],
    "shared": ["-fPIC", "-shared"],
}
IS_X86 = TOOLCHAIN.target == "x86_64"


def variants() -> list[tuple[str, list[str]]]:
    extras = ["-fno-omit-frame-pointer"]
    if IS_X86 and "avx2" in Path("/proc/cpuinfo").read_text().split():
        extras.append("-mavx2")
    if IS_THOROUGH:
        return [*((link, [level]) for link, level in product(LINKS, LEVELS)),
                *((link, [level, *HARDENING]) for link, level in product(LINKS, LEVELS)),
                *(("pie", list(options)) for options in product(LEVELS, HARDENING + extras)),
                *(("pie", [level]) for level in ["-O1", "-O3"])]
    return [*(("pie", [level]) for level in LEVELS),
            *(("shared", [level, *HARDENING]) for level in LEVELS[:2]),
            ("fixed", ["-O2"]), ("fixed", ["-Os", *extras]), ("static", ["-O2"])]


class PoisonTest(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.main = self.build("main.o", "-c", "-O2", "-fPIE", TESTS / "poison/main.c",
                               hooked=False)

    def build_shapes(self, link: str, options: list[str]) -> Path:
        if link != "shared":
            return self.build("poison", *options, *LINKS[link], SHAPES, self.main)
        library = self.build("libshapes.so", *options, *LINKS[link], SHAPES)
        return self.build("poison", self.main, library, hooked=False)

    def test_frames_are_clear(self) -> None:
        for link, options in variants():
            with self.subTest(link=link, options=options):
                program = self.build_shapes(link, options)
                for patching in ["off", "eager"] if IS_X86 else ["off"]:
                    output = self.execute(program, FRAMECLEAR_PATCH=patching).stdout
                    self.assertEqual(figure("skipped", output), 0)
                    self.assertEqual(figure("patched", output) > 25, patching == "eager")
                self.patch(self.folder / "libshapes.so" if link == "shared" else program)
                self.assertEqual(figure("skipped", self.execute(program).stdout), 0)

    def test_every_shape_finds_poison_without_the_hook(self) -> None:
        shapes = self.build("shapes.o", "-c", "-O2", SHAPES, hooked=False)
        self.execute(self.build("control", shapes, self.main), "control")
