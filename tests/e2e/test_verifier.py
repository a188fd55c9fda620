"""The verifier against the stock JVM's, and reference maps as the command line shows them."""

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


class Subroutines(TallyTest):
    def setUp(self) -> None:
        super().setUp()
        source = self.write("Mixed.j", """\
            .class public Mixed
            .super java/lang/Object
            .method public static main([Ljava/lang/String;)V
                .limit stack 1
                .limit locals 3
                jsr Finally
                aload_0
                arraylength
                istore_0
                jsr Finally
                return
            Finally:
                astore_1
                aconst_null
                astore_2
                invokestatic java/lang/System/gc()V
                aload_2
                pop
                ret 1
            .end method
            """)
        self.output(self.execute("jasmin", source))

    def test_print(self) -> None:
        printed = self.output(self.tally("-Xtally:print=maps,print-only=Mixed.main", "Mixed"))
        self.assertEqual([" ".join(line.split()) for line in printed.splitlines()], [
            "maps of Mixed.main([Ljava/lang/String;)V",
            "0 jsr locals {0} stack {} of 0",
            "3 aload_0 locals {0} stack {} of 0",
            "4 arraylength locals {} stack {0} of 1",
            "5 istore_0 locals {} stack {} of 1",
            "6 jsr locals {} stack {} of 0",
            "9 return locals {} stack {} of 0",
            "10 astore_1 locals {} stack {} of 1; all but {1 2} from the caller of 10",
            "11 aconst_null locals {} stack {} of 0; all but {2} from the caller of 10",
            "12 astore_2 locals {} stack {0} of 1; all but {2} from the caller of 10",
            "13 invokestatic locals {2} stack {} of 0; all but {} from the caller of 10",
            "16 aload_2 locals {2} stack {} of 0; all but {} from the caller of 10",
            "17 pop locals {} stack {0} of 1; all but {} from the caller of 10",
            "18 ret locals {} stack {} of 0; all but {} from the caller of 10",
        ])

    def test_stats(self) -> None:
        lines = self.tally("-Xtally:stats", "Mixed").stderr.splitlines()
        for figure in ("subroutines processed", "subroutines entered with differing maps",
                       "entries with a differing map"):
            self.assertIn(f"maps: {figure}: 1", lines)
