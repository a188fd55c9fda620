"""The optimizer's graphs for the methods of optimizer/Passes.java are those in passes.txt.

After a change that was meant, run this with UPDATE_GOLDEN=1, and read the difference.
"""

import os
import re
from pathlib import Path

from support import TallyTest

FOLDER = Path(__file__).parent / "optimizer"


def without_noise(line: str) -> str:
    """Drops frequencies, and the states that hold no virtual object or elided lock."""
    line = re.sub(r" \([-+.e\d]+(, cold)?\)$", "", line)
    return line if "virtual(" in line or " locked " in line else line.split(" {")[0]


class Golden(TallyTest):
    maxDiff = None

    def test_graphs(self) -> None:
        self.javac(FOLDER / "Passes.java")
        options = ("-Xtally:tier=eager,back-edge-profile=off,verify-ir,"
                   "print=ir,print-only=Passes.show*")
        printed = self.output(self.tally(options, "Passes"))
        last = {graph.split("(")[0]: graph for graph in printed.split("ir of ")[1:]}
        text = "\n".join("".join(without_noise(line) + "\n" for line in graph.splitlines())
                         for _, graph in sorted(last.items()))
        if os.environ.get("UPDATE_GOLDEN"):
            (FOLDER / "passes.txt").write_text(text, encoding="utf-8")
        self.assertEqual(text, (FOLDER / "passes.txt").read_text(encoding="utf-8"))
