"""Every class in the JDK's image and the workloads' jars links on Tally as on the stock JVM."""

import tomllib
from pathlib import Path

from support import ROOT, TallyTest

DEBIAN_JARS = Path("/usr/share/java")


class Linking(TallyTest):
    timeout_s = 600.0

    def setUp(self) -> None:
        super().setUp()
        self.javac(Path(__file__).parent / "LinkAll.java")

    def count_linked(self, *args: str | Path) -> int:
        return int(self.output(self.assert_like_java(*args)).splitlines()[-1])

    def test_image(self) -> None:
        linked = self.count_linked("-Xverify:all", "--add-modules=ALL-SYSTEM", "LinkAll")
        self.assertGreater(linked, 20_000)

    def test_workload_jars(self) -> None:
        workloads = tomllib.loads((ROOT / "bench/workloads.toml").read_text())["workload"]
        patterns = {pattern for workload in workloads for pattern in workload.get("classpath", [])}
        jars = {jar.resolve() for pattern in patterns for jar in DEBIAN_JARS.glob(pattern)}
        self.assertGreater(self.count_linked("LinkAll", *sorted(jars)), 40_000)
