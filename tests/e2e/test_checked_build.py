"""What the conformance cases cannot show of the checked build: that its snapshots are sound."""

import zipfile
from pathlib import Path

from support import BUILD, TallyTest

CHECKED = BUILD / "checked/bin/tally"
TRIES = 3  # in a few runs of a thousand, mere data looks like a pointer

# It has enough lambdas to deserve a snapshot of its own.
MAIN = "class Main { public static void main(String[] a) { %s } }" % "".join(
    f"((Runnable) () -> System.out.print({n})).run();" for n in range(10))


class Snapshots(TallyTest):
    has_snapshots = True

    def verdict_on_caches(self, *args: str | Path) -> str:
        self.output(self.execute(CHECKED, "cache", "clear"))
        for _ in range(2):
            outcome = self.execute(CHECKED, "-Xtally:stats,stats-only=cache", *args)
            self.assertEqual(self.output(outcome), "0123456789")
            self.output(self.execute(CHECKED, "cache", "wait"))
        return outcome.stderr

    def test_they_hold_no_pointer_into_the_process(self) -> None:
        self.compile("Main", MAIN)
        with zipfile.ZipFile(self.folder / "app.jar", "w", zipfile.ZIP_DEFLATED) as jar:
            jar.writestr("META-INF/INDEX.LIST", "JarIndex-Version: 1.0\n\napp.jar\nMain.class\n\n")
            jar.write(self.folder / "Main.class", "Main.class")
        for options in [], ["-Xtally:count=/dev/null"]:
            with self.subTest(options):
                for _ in range(TRIES):
                    verdict = self.verdict_on_caches(*options, "-cp", "app.jar", "Main")
                    if "stray pointer" not in verdict:
                        break
                self.assertNotIn("stray pointer", verdict)
                self.assertIn("booted VM: used", verdict)
                self.assertIn("application: used", verdict)
