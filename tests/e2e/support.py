"""What end-to-end tests share: Tally, the stock JDK, and a temporary folder for each test."""

import contextlib
import os
import shutil
import signal
import subprocess
import tempfile
import textwrap
import unittest
from collections.abc import Mapping
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TALLY_BUILD", ROOT / "build"))
TALLY = BUILD / "bin/tally"
JAVA_VARIABLES = {"CLASSPATH", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"}

Outcome = subprocess.CompletedProcess[str]
Environment = Mapping[str, str | Path | None]  # changes to the usual one; None unsets


def _stock_jdk() -> Path:
    java = Path(shutil.which("java") or "/usr/bin/java")
    home = Path(os.environ.get("JAVA_HOME") or java.resolve().parents[1])
    behind_tally_home = home / "stock-jdk"
    return (behind_tally_home if behind_tally_home.exists() else home).resolve()


JDK = _stock_jdk()


class TallyTest(unittest.TestCase):
    """Commands run in `self.folder`, which starts empty, and have a cache folder of their own."""

    timeout_s = 60.0
    has_snapshots = False  # each would take a second to write

    def setUp(self) -> None:
        scratch = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="tally-"))).resolve()
        self.cache = scratch / "cache"
        self.folder = scratch / "work"
        self.folder.mkdir()
        if self.has_snapshots:
            self.addCleanup(self.tally, "cache", "wait")
        else:
            (self.cache / "tally").mkdir(parents=True)
            (self.cache / "tally/snapshots").touch()

    def write(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text), encoding="utf-8")
        return path

    def environment(self, changes: Environment | None = None) -> dict[str, str]:
        kept = {name: value for name, value in os.environ.items() if name not in JAVA_VARIABLES}
        merged = {**kept, "JAVA_HOME": JDK, "LC_ALL": "C.UTF-8", "XDG_CACHE_HOME": self.cache,
                  **(changes or {})}
        return {name: str(value) for name, value in merged.items() if value is not None}

    def execute(self, *command: str | Path, env: Environment | None = None,
                stdin: str = "") -> Outcome:
        """Runs a command to its end. After a time-out, its children are ended too."""
        pipe = subprocess.PIPE
        with subprocess.Popen(command, cwd=self.folder, env=self.environment(env), stdin=pipe,
                              stdout=pipe, stderr=pipe, encoding="utf-8",
                              errors="backslashreplace", process_group=0) as process:
            try:
                stdout, stderr = process.communicate(stdin, self.timeout_s)
            except BaseException:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                raise
        return subprocess.CompletedProcess(command, process.returncode, stdout, stderr)

    def tally(self, *args: str | Path, env: Environment | None = None, stdin: str = "") -> Outcome:
        return self.execute(TALLY, *args, env=env, stdin=stdin)

    def java(self, *args: str | Path, env: Environment | None = None, stdin: str = "") -> Outcome:
        return self.execute(JDK / "bin/java", *args, env=env, stdin=stdin)

    def javac(self, *args: str | Path) -> None:
        """Runs the stock javac. Classes go to `self.folder`, which is the default class path."""
        self.output(self.execute(JDK / "bin/javac", "-J-XX:TieredStopAtLevel=1", "-d", ".", *args))

    def compile(self, name: str, source: str, *options: str | Path) -> None:
        self.javac(*options, self.write(f"{name}.java", source))

    def output(self, outcome: Outcome) -> str:
        """The standard output of a command that must have succeeded."""
        self.assertEqual(outcome.returncode, 0, outcome)
        return outcome.stdout

    def assert_refused(self, outcome: Outcome, *causes: str | Path, status: int = 1) -> None:
        """The command failed, not by a signal, and its standard error names each cause."""
        self.assertEqual(outcome.returncode, status, outcome)
        for cause in causes:
            self.assertIn(str(cause), outcome.stderr)

    def assert_like_java(self, *args: str | Path, env: Environment | None = None) -> Outcome:
        """Tally gives the stock java's standard output and exit status."""
        expected, outcome = self.java(*args, env=env), self.tally(*args, env=env)
        self.assertEqual(outcome.stdout, expected.stdout, outcome.stderr)
        self.assertEqual(outcome.returncode, expected.returncode, outcome.stderr)
        return outcome
