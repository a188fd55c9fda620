"""What frame clearing costs Tally, against a build without it."""

import re
import shutil
from pathlib import Path

from support import BUILD, ROOT, TALLY, TallyTest

PLAIN_BUILD = BUILD / "plain"
LIMIT = 1.02
# Nothing is left to timing: no caches, no optimizer, one collector thread, a nursery of fixed size,
# and room enough for no full collection.
STEADY = ["-Xtally:cache=off,tier=baseline,nursery=8", "-XX:ActiveProcessorCount=1", "-Xms256m"]


class Cost(TallyTest):
    timeout_s = 1800

    def setUp(self) -> None:
        super().setUp()
        self.output(self.execute("cmake", "-S", ROOT, "-B", PLAIN_BUILD, "-G", "Ninja",
                                 "-DTALLY_FRAME_CLEARING=OFF", "-DFRAMECLEAR_TESTS=OFF"))
        self.output(self.execute("cmake", "--build", PLAIN_BUILD, "--target", "jvm", "tally"))

    def instructions(self, tally: Path, *args: str) -> int:
        """The command execs the launcher, whose count is the last."""
        outcome = self.execute("valgrind", "--tool=callgrind", "--callgrind-out-file=/dev/null",
                               "--trace-children=yes", "--smc-check=all-non-file", tally,
                               *STEADY, *args)
        self.output(outcome)
        return int(re.findall(r"Collected : (\d+)", outcome.stderr)[-1])

    def check(self, name: str, *args: str) -> None:
        plain = self.instructions(PLAIN_BUILD / "bin/tally", *args)
        ratio = self.instructions(TALLY, *args) / plain
        print(f"{name}: {ratio:.4f} of {plain:,} instructions")
        self.assertLess(ratio, LIMIT)

    def check_driver(self, source: str, *args: str) -> None:
        self.javac("-sourcepath", ROOT / "bench/src/common", ROOT / "bench/src" / source)
        self.check(source, Path(source).stem, *args)

    def test_hello(self) -> None:
        self.check_driver("start/Hello.java")

    def test_javac_small(self) -> None:
        shutil.copy(ROOT / "bench/inputs/Shelf.java", self.folder)
        self.check("javac", "-m", "jdk.compiler/com.sun.tools.javac.Main",
                   "-d", "out", "Shelf.java")

    # The two kernels that call into the VM most, at a tenth of their size.

    def test_exceptions(self) -> None:
        self.check_driver("kernels/Exceptions.java", "60000")

    def test_snapshots(self) -> None:
        self.check_driver("kernels/Snapshots.java", "25000")
