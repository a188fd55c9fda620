"""What the tests of counting runs share."""

import json
from pathlib import Path
from typing import Any

from support import BUILD, ROOT, TallyTest

TALLY_JAR = BUILD / "share/tally/tally.jar"
PROGRAMS = ROOT / "tests/e2e/counted"

# Each must give the same counts.
TIERS = [["-Xtally:tier=baseline"], ["-Xtally:tier=adaptive"], ["-Xtally:tier=eager"],
         ["-Xtally:tier=eager,deopt-stress"]]

Report = dict[str, Any]
CallsAndBytecodes = dict[str, tuple[int, int]]


def methods(report: Report) -> dict[str, Report]:
    return {method["name"]: method for method in report["methods"]}


def method(report: Report, prefix: str) -> Report:
    (found,) = [method for name, method in methods(report).items() if name.startswith(prefix)]
    return found


class CountingTest(TallyTest):
    def read(self, profile: str | Path = "profile.tally", *options: str) -> Report:
        report: Report = json.loads(
            self.output(self.tally("report", profile, "--format", "json", *options)))
        return report

    def count(self, *args: str | Path) -> Report:
        self.output(self.tally("count", *args))
        return self.read()

    def oracle(self, class_path: str | Path, *args: str) -> CallsAndBytecodes:
        text = self.output(self.execute(ROOT / "tests/count-oracle/run", class_path, *args))
        rows = [line.split("\t") for line in text.splitlines()]
        self.assertTrue(rows, "the oracle counted nothing")
        return {name: (int(calls), int(bytecodes)) for name, calls, bytecodes in rows}

    def assert_like_oracle(self, expected: CallsAndBytecodes) -> None:
        """The oracle counts initializers, and can't see the classes of lambdas."""
        seen = {name: (method["calls"], method["bytecodes"])
                for name, method in methods(self.read("profile.tally", "--include-vm")).items()
                if method["origin"] == "application" and method["calls"] > 0
                and "$$Lambda$" not in name}
        self.assert_same(seen, expected)

    def assert_same(self, seen: dict[str, Any], expected: dict[str, Any]) -> None:
        """Shows only the entries that differ, and not too many."""
        wrong = [f"{name}: {str(seen.get(name))[:400]} is not {str(expected.get(name))[:400]}"
                 for name in sorted(seen | expected) if seen.get(name) != expected.get(name)]
        self.assertFalse(wrong, "\n".join([f"{len(wrong)} differ", *wrong[:10]]))
