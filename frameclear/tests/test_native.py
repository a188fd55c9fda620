"""What needs this machine's own libraries: the Boehm collector, and libc as a corpus of code."""

import subprocess
from itertools import product

from toolchain import TESTS, TOOLCHAIN, ProgramTest, figure, run

EXAMPLE = TESTS.parents[1] / "examples/frameclear"
TREE_KB = 250_000 * 64 / 1024
# Masking these makes the dynamic linker lay out saved registers as it does on other processors.
SAVE_INSTRUCTIONS = ["", "-XSAVEC", "-XSAVEC,-XSAVE"]


class NativeTest(ProgramTest):
    def test_a_first_call_leaves_no_dead_register_on_the_stack(self) -> None:
        source = TESTS / "runtime/first_call.c"
        bound = self.build("bound", "-O2", source)
        self.assertEqual(figure("found", self.execute(bound).stdout), 0)
        run(TOOLCHAIN.compiler, "-O2", source, *TOOLCHAIN.flags("--cflags", "--libs"),
            "-Wl,-z,lazy", "-o", "lazy", cwd=self.folder)
        self.assertGreater(figure("found", self.execute(self.folder / "lazy").stdout), 0)

    def test_boehm_frees_a_dropped_tree(self) -> None:
        run("make", "-f", EXAMPLE / "Makefile", f"VPATH={EXAMPLE}", f"CC={TOOLCHAIN.compiler}",
            "CFLAGS=-O2", cwd=self.folder, PKG_CONFIG_PATH=str(TOOLCHAIN.prefix / "lib/pkgconfig"))
        for case in ["buffer", "spill", "struct"]:
            with self.subTest(case):
                plain = self.execute(self.folder / "plain", case).stdout
                self.assertGreater(figure("keeps", plain), 0.99 * TREE_KB)
                for patching, masked in product(["off", "hot", "eager"], SAVE_INSTRUCTIONS):
                    cleared = self.execute(self.folder / "cleared", case, FRAMECLEAR_PATCH=patching,
                                           GLIBC_TUNABLES=f"glibc.cpu.hwcaps={masked}")
                    self.assertLess(figure("keeps", cleared.stdout), 0.01 * TREE_KB)
                print(f"plain: {plain.strip()}; cleared: {cleared.stdout.strip()}")

    def test_instruction_lengths_agree_with_objdump(self) -> None:
        checker = self.build("lengths", "-I", TESTS.parent / "src", TESTS / "x86_64_lengths.c",
                             *TOOLCHAIN.flags("--libs"), hooked=False)
        instructions: set[str] = set()
        for library in ["libc.so.6", "libm.so.6", "libmvec.so.1"]:
            path = run(TOOLCHAIN.compiler, f"-print-file-name={library}").stdout.strip()
            rows = (line.split("\t") for line in run("objdump", "-dw", path).stdout.splitlines())
            instructions.update(row[1].strip() for row in rows if len(row) == 3)
        self.assertGreater(len(instructions), 50_000)
        # objdump shows fwait as part of the instruction after it.
        text = "".join(f"{code}\n" for code in instructions if not code.startswith("9b "))
        self.assertEqual(subprocess.check_output(checker, input=text, text=True), "")
