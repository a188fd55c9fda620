"""The verifier against the stock JVM's."""

from pathlib import Path

from support import TallyTest

SOURCES = Path(__file__).parent / "verifier"


class Mutants(TallyTest):
    def test_same_verdicts_as_java(self) -> None:
        self.javac(SOURCES / "Mutants.java", SOURCES / "Sample.java")
        args = ("Mutants", "1", "3000", "Sample", "Sample$Inner")
        expected = self.output(self.java("-XX:TieredStopAtLevel=1", *args)).splitlines()
        actual = self.output(self.tally(*args)).splitlines()
        self.assertEqual((actual[0], len(actual)), ("Sample: accepted", len(expected)))
        for ours, stock in zip(actual, expected):
            # The stock JVM takes its own internal opcodes for instructions at first, and so may
            # report some later fault instead.
            if ours.endswith("Bad instruction"):
                self.assertNotIn("accepted", stock)
            else:
                self.assertEqual(ours.split(": ")[:2], stock.split(": ")[:2])
        same_words = sum(ours.split()[:6] == stock.split()[:6]
                         for ours, stock in zip(actual, expected))
        self.assertGreater(same_words, 0.95 * len(actual))
