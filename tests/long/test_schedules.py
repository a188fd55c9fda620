"""The repeatable schedule at full length: under load, on every seeded bug, and in a Maven build."""

import shutil

from counting import PROGRAMS, TALLY_JAR, TIERS, CountingTest, methods
from support import ROOT
from test_count_workloads import HEAPS, cpu_load
from test_explore import BUGS, ExploreTest
from test_schedule import CLOSED, WITH_INPUT, ThreadedTest


class UnderLoad(ThreadedTest):
    has_snapshots = True  # so the first runs are without, and the later ones with

    def test_ten_runs_of_each_program(self) -> None:
        runs = [[*TIERS[run if run < len(TIERS) else 1], HEAPS[run % len(HEAPS)]]
                for run in range(10)]
        for program in CLOSED + WITH_INPUT:
            with self.subTest(program), cpu_load():
                self.assert_repeats(program, runs)

    def test_a_thread_that_takes_no_steps_loses_its_turn(self) -> None:
        self.count("Threaded", "overrun")
        self.assertEqual({kind for kind, _ in self.variations()}, {"overrun"})


class EveryBug(ExploreTest):
    timeout_s = 900

    def test_found_replayed_and_not_reported_once_mended(self) -> None:
        self.javac(PROGRAMS / "Races.java")
        self.assertGreaterEqual(len(BUGS), 20)
        for bug in BUGS:
            with self.subTest(bug):
                self.assert_found(bug, replay_count=100, mended_runs=1000)

    def test_a_wait_for_input_that_never_comes_is_stopped(self) -> None:
        self.compile("Deaf", """\
            class Deaf {
                public static void main(String[] args) throws Exception {
                    java.nio.channels.Pipe.open().source().read(java.nio.ByteBuffer.allocate(1));
                }
            }""")
        self.assertIn("after waiting 10 seconds for native code",
                      self.output(self.tally("explore", "--runs", "1", "Deaf")))


class Maven(CountingTest):
    timeout_s = 600

    def test_threaded_tests_repeat_beside_surefires_own_threads(self) -> None:
        shutil.copytree(ROOT / "examples/ci-gate", self.folder, dirs_exist_ok=True)
        self.output(self.execute("cp", "-rs", "/usr/share/maven-repo", ".repository"))
        shutil.copy(PROGRAMS / "Threaded.java", self.folder / "src/test/java")
        self.write("src/test/java/ThreadsTest.java", """\
            class ThreadsTest {
                @org.junit.jupiter.api.Test void run() throws Exception {
                    Threaded.executor();
                    Threaded.parallelStream();
                    Threaded.futures();
                }
            }""")
        home = self.output(self.tally("home")).strip()
        reports = []
        for _ in range(4):
            with cpu_load():
                self.output(self.execute(
                    "mvn", "-B", "-o", f"-Dmaven.repo.local={self.folder}/.repository", "test",
                    f"-Dtally.jar={TALLY_JAR}", f"-Djvm={home}/bin/java",
                    f"-Dmaven.surefire.debug=-Xtally:count={self.folder}/profile.tally,"
                    "count-only=Thread*,count-only=shop.*", env={"JAVA_HOME": home}))
            reports.append(methods(self.read()))
        for report in reports[1:]:
            self.assert_same(report, reports[0])
