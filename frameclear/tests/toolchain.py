"""Builds and runs programs with frameclear as a user would: installed, and through pkg-config.

Run as a program, this installs the library for a target. The tests expect that to have been done.
FRAMECLEAR_WORK names the folder for the installations, and FRAMECLEAR_TOOLCHAIN what to test.
"""

import os
import re
import subprocess
import tempfile
import unittest
from dataclasses import dataclass
from pathlib import Path

TESTS = Path(__file__).resolve().parent
Argument = str | Path


@dataclass(frozen=True)
class Toolchain:
    target: str
    compiler: str
    qemu: str = ""
    hardening: tuple[str, ...] = ()

    @property
    def prefix(self) -> Path:
        return Path(os.environ["FRAMECLEAR_WORK"]) / self.target / "prefix"

    @property
    def emulator(self) -> list[str]:
        return [self.qemu, "-L", f"/usr/{self.target}-linux-gnu"] if self.qemu else []

    @property
    def patcher(self) -> Path:
        return self.prefix / "bin/frameclear-patch"

    def flags(self, *options: str) -> list[str]:
        path = str(self.prefix / "lib/pkgconfig")
        return run("pkg-config", *options, "frameclear", PKG_CONFIG_PATH=path).stdout.split()


TOOLCHAINS = {
    "x86_64": Toolchain("x86_64", "gcc", hardening=("-fcf-protection",)),
    "clang": Toolchain("x86_64", "clang", hardening=("-fcf-protection",)),
    "aarch64": Toolchain("aarch64", "aarch64-linux-gnu-gcc", "qemu-aarch64",
                         ("-mbranch-protection=standard",)),
    "sparc64": Toolchain("sparc64", "sparc64-linux-gnu-gcc", "qemu-sparc64"),
    "powerpc": Toolchain("powerpc", "powerpc-linux-gnu-gcc", "qemu-ppc"),
}
TOOLCHAIN = TOOLCHAINS[os.environ.get("FRAMECLEAR_TOOLCHAIN", "x86_64")]
IS_THOROUGH = "FRAMECLEAR_THOROUGH" in os.environ


def run(*command: Argument, cwd: Path | None = None,
        **variables: str) -> "subprocess.CompletedProcess[str]":
    """Runs a command that must succeed."""
    result = subprocess.run(command, cwd=cwd, env=os.environ | variables, text=True,
                            capture_output=True, timeout=600)
    if result.returncode != 0:
        raise AssertionError(f"{' '.join(map(str, command))} exited with {result.returncode}\n"
                             f"{result.stdout}{result.stderr}")
    return result


def figure(label: str, text: str) -> float:
    """The number that follows a label."""
    match = re.search(rf"{label}\s+([\d.]+)", text)
    assert match, f"no {label} in:\n{text}"
    return float(match[1])


class ProgramTest(unittest.TestCase):
    """Gives each test a folder to build and run in."""

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def build(self, name: str, *arguments: Argument, hooked: bool = True) -> Path:
        """Compiles and links in one command, or with -c only compiles."""
        before = TOOLCHAIN.flags("--cflags" if hooked else "--cflags-only-I")
        after = [] if "-c" in arguments or not hooked else TOOLCHAIN.flags("--libs")
        run(TOOLCHAIN.compiler, *before, *arguments, *after, "-o", name, cwd=self.folder)
        return self.folder / name

    def patch(self, *arguments: Argument) -> str:
        return self.execute(TOOLCHAIN.patcher, *arguments).stdout

    def execute(self, program: Path, *arguments: Argument,
                **variables: str) -> "subprocess.CompletedProcess[str]":
        return run(*TOOLCHAIN.emulator, program, *arguments, cwd=self.folder, **variables)


def install() -> None:
    build = TOOLCHAIN.prefix.parent / "build"
    run("cmake", "-S", TESTS.parent, "-B", build, "-G", "Ninja", "-DFRAMECLEAR_TESTS=OFF",
        f"-DCMAKE_C_COMPILER={TOOLCHAIN.compiler}", "-DCMAKE_C_FLAGS=-Werror")
    run("cmake", "--build", build)
    run("cmake", "--install", build, "--prefix", TOOLCHAIN.prefix)


if __name__ == "__main__":
    install()
