"""Reference maps through subroutines, as a user sees them. See docs/internals/reference-maps.md."""

import re

from support import ROOT, TallyTest

# The manual's example. Local 0 is an array at the first call of Outer, and an int at the second.
MIXED = """
    .class public Mixed
    .super java/lang/Object
    .method public static main([Ljava/lang/String;)V
    .limit stack 1
    .limit locals 4
        jsr Outer
        aload_0
        arraylength
        istore_0
        jsr Outer
        return
    Outer:
        astore_1
        ldc "kept"
        astore_2
        jsr Inner
        aload_2
        pop
        ret 1
    Inner:
        astore_3
        invokestatic java/lang/System/gc()V
        ret 3
    .end method
"""


class Subroutines(TallyTest):
    def setUp(self) -> None:
        super().setUp()
        self.output(self.execute("jasmin", self.write("Mixed.j", MIXED)))

    def test_the_manual_shows_the_real_maps(self) -> None:
        outcome = self.tally("-Xtally:print=maps,print-only=Mixed.main", "Mixed")
        maps = re.findall(r"^ +\d+  .*\n", self.output(outcome) + outcome.stderr, re.MULTILINE)
        self.assertEqual(len(maps), 16)
        self.assertIn("".join(maps), (ROOT / "docs/internals/reference-maps.md").read_text())

    def test_stats(self) -> None:
        stats = self.tally("-Xtally:stats,stats-only=maps", "Mixed").stderr
        self.assertRegex(stats, r"\Amaps: entries with a differing map: 1\n"
                                r"maps: methods mapped: \d+\n"
                                r"maps: subroutines entered with differing maps: 1\n"
                                r"maps: subroutines processed: 2\n\Z")
