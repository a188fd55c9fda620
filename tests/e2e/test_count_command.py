"""tally count: its options, its profile, and the ways in which a run can end."""

import subprocess
import time

from counting import CountingTest, method
from support import TALLY

ENDINGS = """\
    public class Endings {
        static void work() {}
        public static void main(String[] args) throws Exception {
            work();
            System.out.println("ran");
            switch (args.length > 0 ? args[0] : "") {
                case "exit" -> System.exit(7);
                case "halt" -> Runtime.getRuntime().halt(8);
                case "throw" -> throw new IllegalStateException();
                case "serve" -> { for (;;) work(); }
                case "remove" -> new java.io.File("gone").delete();
                default -> {}
            }
        }
    }
    """


class Runs(CountingTest):
    def setUp(self) -> None:
        super().setUp()
        self.compile("Endings", ENDINGS)

    def test_every_ending_leaves_a_profile(self) -> None:
        for ending, status in ("return", 0), ("exit", 7), ("halt", 8), ("throw", 1):
            outcome = self.tally("count", "-o", ending, "Endings", ending)
            self.assertEqual((outcome.returncode, outcome.stdout), (status, "ran\n"))
            report = self.read(ending)
            self.assertEqual(method(report, "Endings.work")["calls"], 1)
            self.assertIn(f" {report['totals']['bytecodes']:,}  bytecodes\n", outcome.stderr)
            self.assertEqual(report["profile"]["status"], str(status))

    def test_an_option_in_the_wrong_place_gets_a_hint(self) -> None:
        hint = "goes right after that word"
        for command in (["count", "-cp", ".", "--stacks", "Endings"],
                        ["count", "-q", "-ea", "-o", "out", "Endings"],
                        ["--only=Endings.work", "count", "Endings"]):
            self.assert_refused(self.tally(*command), hint)
        for arguments, is_hinted in [(["--stacks"], True), (["-o", "my.tally"], True),
                                     (["-o", "my.txt", "-q"], False), (["-o"], False)]:
            outcome = self.tally("count", "Endings", *arguments)
            self.assertEqual((self.output(outcome), hint in outcome.stderr), ("ran\n", is_hinted))
        self.assertEqual(self.tally("count", "-q", "Endings", "--stacks").stderr, "")

    def test_a_server_is_dumped_periodically_and_at_sigterm(self) -> None:
        command = [str(TALLY), "count", "-q", "--every", "1", "Endings", "serve"]
        with subprocess.Popen(command, cwd=self.folder, env=self.environment(),
                              stdout=subprocess.DEVNULL) as server:
            try:
                deadline = time.monotonic() + self.timeout_s
                while not (self.folder / "profile.tally").exists() and time.monotonic() < deadline:
                    time.sleep(0.1)
                periodic = self.read()
                server.terminate()
                self.assertEqual(server.wait(self.timeout_s), 143)
            finally:
                server.kill()
        last = self.read()
        self.assertEqual([report["profile"]["ending"] for report in (periodic, last)],
                         ["periodic", "signal"])
        self.assertLess(method(periodic, "Endings.work")["calls"],
                        method(last, "Endings.work")["calls"])

    def test_forked_vms_share_a_folder(self) -> None:
        (self.folder / "a,b").mkdir()
        self.output(self.tally("count", "--output=a,b/%p.tally", "Endings"))
        outcome = self.tally("Endings", env={"JAVA_TOOL_OPTIONS": "-Xtally:count=a,,b/%p.tally"})
        self.assertNotIn("bytecodes", outcome.stderr)
        self.assertEqual(method(self.read("a,b"), "Endings.work")["calls"], 2)

    def test_bad_input(self) -> None:
        for options, cause, status in [
                (["-o", "absent/out"], "absent/out: No such file", 1),
                (["-o", "."], "Is a directory", 1),
                (["--only="], "--only needs its METHOD", 2),
                (["--every", "soon"], "a whole number", 1)]:
            outcome = self.tally("count", *options, "Endings")
            self.assert_refused(outcome, cause, status=status)
            self.assertEqual(outcome.stdout, "")
        self.assert_refused(self.tally("count", "--stacks"), "needs a program", status=2)
        self.assert_refused(self.tally("-Xtally:count-stacks", "Endings"), "-Xtally:count=FILE")
        self.assert_refused(self.tally("count", "--only", "Endings.rest", "Endings"),
                            "matches 'Endings.rest'")
        self.assertFalse((self.folder / "profile.tally").exists())

    def test_a_failed_write_fails_the_run(self) -> None:
        (self.folder / "gone").mkdir()
        self.assert_refused(self.tally("count", "-o", "gone/out", "Endings", "remove"),
                            "cannot write the profile gone/out")
