"""tally explore finds the order of threads in which a program fails, and a seed replays it."""

import re
import shlex
import subprocess

from counting import PROGRAMS
from support import TALLY, Outcome, TallyTest
from test_debugging import build_meddler

BUGS = re.findall(r"static void (\w+)\(\)", (PROGRAMS / "Races.java").read_text())
JUNIT = ":".join(f"/usr/share/java/{name}.jar" for name in [
    "junit-jupiter-api", "junit-jupiter-engine", "junit-platform-commons", "junit-platform-engine",
    "opentest4j", "apiguardian-api"])
LAUNCHER = "/usr/share/java/junit-platform-launcher.jar"


class ExploreTest(TallyTest):
    has_snapshots = True

    def find(self, *args: str) -> tuple[Outcome, list[str]]:
        """Explores a program that has a bug. Also returns the command that replays it."""
        outcome = self.tally("explore", *args)
        self.assertEqual(outcome.returncode, 1, outcome)
        self.assertNotIn("went otherwise", outcome.stdout)
        return outcome, shlex.split(outcome.stdout.partition("To replay it:\n")[2])

    def assert_found(self, bug: str, replay_count: int, mended_runs: int) -> None:
        outcome, replay = self.find("Races", bug)
        account = outcome.stdout.partition(": ")[2].partition("To replay it")[0]
        account = re.split("Its output|The end of its output", account)[0]
        for _ in range(replay_count):
            self.assertIn(account, self.execute(*replay).stderr)
        self.assertEqual(
            self.output(self.tally("explore", "--runs", str(mended_runs), "Races", bug, "mended")),
            f"No failure in {mended_runs} runs.\n")


class Bugs(ExploreTest):
    def setUp(self) -> None:
        super().setUp()
        self.javac("-g", PROGRAMS / "Races.java")

    def test_one_of_each_kind(self) -> None:
        for bug in ["lostPlainUpdate", "absentTwice", "wrongThreadNotified", "transfers",
                    "publishedInQueue"]:
            with self.subTest(bug):
                self.assert_found(bug, replay_count=2, mended_runs=20)

    def test_a_deadlock_names_its_lines_and_jobs_change_nothing(self) -> None:
        outcome, _ = self.find("Races", "transfers")
        for thread, other in "01", "10":
            self.assertRegex(outcome.stdout, rf"Thread-{thread} +blocked at Races\$Account.add"
                             rf"\(Races.java:\d+\), for a lock that Thread-{other} held")
        self.assertRegex(outcome.stdout, r"was preempted at Races\$Account.pay\(Races.java:\d+\)")
        self.assertEqual(self.find("--jobs=3", "Races", "transfers")[0].stdout, outcome.stdout)

    def test_a_replay_does_not_depend_on_caches_or_agents(self) -> None:
        meddler = f"-agentpath:{build_meddler(self)}"
        for bug in "checkedTwice", "overdraft":
            _, (command, *replay) = self.find("Races", bug)
            reports = {self.execute(command, option, *replay).stderr for option in [
                "-Xtally:cache=on", "-Xtally:cache=off", "-Xtally:gc-stress=500", meddler]}
            self.assertEqual(len(reports), 1, reports)

    def test_a_replay_under_a_debugger(self) -> None:
        self.javac(PROGRAMS / "Stepper.java")
        _, (_, *replay) = self.find("Races", "lostPlainUpdate")
        jdwp = "-agentlib:jdwp=transport=dt_socket,server=y,address=127.0.0.1:0"
        with subprocess.Popen([TALLY, jdwp, *replay], cwd=self.folder, env=self.environment(),
                              stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
            try:
                assert process.stdout
                stops = self.output(self.tally("Stepper", process.stdout.readline().split()[-1]))
                report = process.communicate(timeout=self.timeout_s)[1]
            finally:
                process.kill()
        self.assertGreater(int(stops), 20)
        self.assertEqual(report, self.tally(*replay).stderr)


class Command(ExploreTest):
    def test_a_program_that_never_ends_is_stopped(self) -> None:
        self.compile("Forever", """\
            class Forever {
                public static void main(String[] args) throws Exception {
                    for (;;) if (args.length > 0) Thread.sleep(60_000);
                }
            }""")
        for arguments in [], ["it's asleep"]:
            outcome = self.tally("explore", "--runs=3", "--limit", "100000", "Forever", *arguments)
            self.assertIn("3 of them did not end", self.output(outcome))
            self.assertIn("did not end: the run was stopped after 100000 steps", outcome.stderr)
            replay = self.execute(*shlex.split(outcome.stdout.splitlines()[-1]))
            self.assert_refused(replay, "stopped after 100000 steps", "Forever.java:3")

    def test_progress_and_a_failure_that_needs_no_threads(self) -> None:
        self.compile("Exit", """\
            class Exit {
                public static void main(String[] args) { System.exit(args.length); }
            }""")
        self.assertIn("100 of 100 runs", self.tally("explore", "--runs", "100", "Exit").stderr)
        self.assertRegex(self.find("--first-seed", "40", "Exit", "a", "b")[0].stdout,
                         "Run 1, with the seed 40, failed: the program exited with status 2.\n"
                         "Only one thread had run")
        self.assertIn("Unrecognized option", self.tally("explore", "-Xnone", "Exit").stdout)
        self.assertEqual(list(self.folder.glob("*.tally")), [])

    def test_bad_options(self) -> None:
        for arguments, cause in [([], "needs a program"), (["--runs"], "--runs needs its N"),
                                 (["--runs", "0", "A"], "from 1 to"),
                                 (["--limit=ten", "A"], "not 'ten'"),
                                 (["-cp", ".", "--runs", "5", "A"], "goes before java's options")]:
            self.assert_refused(self.tally("explore", *arguments), cause, status=2)
        for option, cause in [("schedule=x", "a whole number"), ("schedule-limit=5", "=SEED"),
                              ("schedule=1,count-free-threads", "rules out")]:
            self.assert_refused(self.tally(f"-Xtally:{option}", "A"), cause)
        self.assertIn("--first-seed", self.output(self.tally("explore", "--help")))

    def test_a_junit_test(self) -> None:
        self.compile("TillTest", """\
            import org.junit.jupiter.api.*;
            class TillTest {
                int total;
                @Test void races() throws Exception {
                    Thread other = new Thread(() -> total++);
                    other.start();
                    total++;
                    other.join();
                    Assertions.assertEquals(2, total);
                }
                @Test void passes() {}
                @Test @Disabled void disabled() {}
            }""", "-cp", JUNIT)
        path = ["-cp", f".:{JUNIT}:{LAUNCHER}"]
        outcome, replay = self.find("--test", "TillTest#races", *path)
        self.assertIn("AssertionFailedError from TillTest.races(TillTest.java:9)", outcome.stdout)
        self.assert_refused(self.execute(*replay), "expected: <2> but was: <1>")
        self.output(self.tally("explore", "--runs", "2", "--test", "TillTest#passes", *path))
        for test, options, cause in [("TillTest#disabled", path, "ran no test"),
                                     ("TillTest#missing", path, "Could not find method"),
                                     ("TillTest", ["-cp", f".:{JUNIT}"], "platform-launcher")]:
            self.assertIn(cause, self.find("--test", test, *options)[0].stdout)
