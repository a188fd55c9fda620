"""Real build tools run a project's tests with JaCoCo and Mockito, and report the same on Tally."""

import re
import shutil
import subprocess
from pathlib import Path

from support import JDK, ROOT, TallyTest


class BuildTest(TallyTest):
    """The project has a test that fails unless it runs on the VM that was chosen."""

    timeout_s = 900
    has_snapshots = True

    def setUp(self) -> None:
        super().setUp()
        self.home = Path(self.output(self.tally("home")).rstrip("\n"))

    def build(self, java_home: Path, *command: str | Path) -> list[str]:
        """Builds a fresh copy, and gives the coverage and the names of the tests that passed."""
        project = self.folder / "ledger"
        shutil.rmtree(project, ignore_errors=True)
        shutil.copytree(ROOT / "bench/inputs/ledger", project)
        text = self.output(self.execute(*command, env={"JAVA_HOME": java_home}))
        coverage = re.findall(r"^ledger/.*", text, re.M)
        self.assertIn("ledger/Ledger.transfer lines 7/7 branches 3/4", coverage)
        reports = "".join(file.read_text() for file in project.rglob("TEST-*.xml"))
        tests = sorted(re.findall(r'<testcase name="(\w+)', reports))
        self.assertEqual(len(tests), 6, reports)
        return coverage + tests


class Maven(BuildTest):
    def test_surefire(self) -> None:
        # Maven writes to its local repository even when offline, so it gets a copy of Debian's.
        self.output(self.execute("cp", "-rs", "/usr/share/maven-repo", "repository"))
        command = ["mvn", "--offline", "--batch-mode",
                   f"-Dmaven.repo.local={self.folder}/repository", "--file", "ledger", "verify"]
        expected = self.build(JDK, *command)
        for caches in ("cold", "warm"):
            self.assertEqual(self.build(self.home, *command), expected, caches)


class Gradle(BuildTest):
    def gradle(self, java_home: Path, *options: str) -> list[str]:
        gradle = subprocess.check_output([ROOT / "tools/find-gradle"], text=True).strip()
        command = [gradle, "--gradle-user-home", f"{self.folder}/gradle"]
        self.addCleanup(self.execute, *command, "--stop", env={"JAVA_HOME": java_home})
        return self.build(java_home, *command, "--offline", "--daemon", "--project-dir", "ledger",
                          "-Dorg.gradle.daemon.idletimeout=60000", *options, "coverage")

    def test_daemon_workers_and_toolchain(self) -> None:
        expected = self.gradle(JDK)
        on_tally = "-PchosenVm=Tally 64-Bit VM"
        as_toolchain = self.gradle(JDK, f"-Porg.gradle.java.installations.paths={self.home}",
                                   "-Pvendor=Tally", on_tally)
        self.assertEqual(as_toolchain, expected)
        for daemon in ("new", "reused"):
            self.assertEqual(self.gradle(self.home, on_tally), expected, daemon)
