"""The conformance cases give the same output under an agent that keeps stopping and stepping them."""

from support import ROOT, TALLY, TallyTest
from test_debugging import build_meddler

AREAS = ["arith", "bytecode", "invoke", "jit", "jsr", "linking"]


class Conformance(TallyTest):
    timeout_s = 3600.0

    def test_undisturbed(self) -> None:
        for options in ("tier=adaptive", "tier=eager,gc-stress=20000,count=/dev/null"):
            with self.subTest(options):
                vm = f"{TALLY} -Xtally:{options} -agentpath:{build_meddler(self)}"
                self.output(self.execute(ROOT / "tests/conformance/run", "--vm", vm, "--timeout",
                                         "300", *AREAS))
