"""The conformance cases give the same output under an agent that keeps stepping them."""

from support import ROOT, TALLY, TallyTest
from test_debugging import build_meddler

# IdleLoops ends only if the optimizer skips its billions of iterations.
JIT = [case.stem for case in (ROOT / "tests/conformance/cases/jit").glob("*.java")
       if case.stem != "IdleLoops"]
CASES = ["arith", "bytecode", "invoke", "jsr", "threads", *JIT]


class Conformance(TallyTest):
    timeout_s = 3600.0

    def test_undisturbed(self) -> None:
        for options in ("tier=adaptive", "tier=eager,count=/dev/null"):
            with self.subTest(options):
                vm = f"{TALLY} -Xtally:{options} -agentpath:{build_meddler(self)}"
                self.output(self.execute(ROOT / "tests/conformance/run", "--vm", vm, "--timeout",
                                         "300", *CASES))
