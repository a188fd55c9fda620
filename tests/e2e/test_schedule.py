"""The threads of a counting run take turns in an order that repeats."""

import re
from collections.abc import Sequence

from counting import PROGRAMS, TIERS, CountingTest
from support import Environment
from test_jdk_versions import on

CLOSED = ["dataRace", "monitors", "executor", "forkJoin", "parallelStream", "futures", "queues",
          "waitAndNotify", "scheduledTasks", "synchronizers", "spinLoops", "busyDaemon",
          "initializers", "interrupts", "cleaners"]
WITH_INPUT = ["timedWaits", "sockets", "pipes"]


class ThreadedTest(CountingTest):
    def setUp(self) -> None:
        super().setUp()
        self.javac(PROGRAMS / "Threaded.java")

    def assert_repeats(self, program: str, runs: Sequence[Sequence[str]] = TIERS,
                       env: Environment | None = None) -> str:
        """Each program prints a hash of its order of events. Returns the summary of the counts."""
        seen = set()
        for options in runs:
            outcome = self.tally("count", *options, "Threaded", program, env=env)
            seen.add((self.output(outcome), outcome.stderr))
        self.assertEqual(len(seen), 1, seen)
        return seen.pop()[1]

    def variations(self) -> set[tuple[str, str]]:
        """Each kind, with the text of its line."""
        lines = (PROGRAMS / "Threaded.java").read_text().splitlines()
        return {(found["kind"], lines[found["line"] - 1].strip())
                for found in self.read()["variations"] if found["method"].startswith("Threaded")}


class Repeats(ThreadedTest):
    def test_programs_without_input(self) -> None:
        for program in CLOSED:
            with self.subTest(program):
                self.assertNotIn("may differ", self.assert_repeats(program))

    def test_later_jdks(self) -> None:
        for version, program in (21, "virtualThreads"), (25, "virtualThreads"), (25, "forkJoin"):
            with self.subTest(version=version, program=program):
                self.assertNotIn("may differ", self.assert_repeats(program, TIERS[:3], on(version)))

    def test_a_region_and_stacks_leave_the_order_alone(self) -> None:
        outputs = {self.output(self.tally("count", *options, *TIERS[2], "Threaded", "monitors"))
                   for options in ([], ["--stacks"], ["--only", "Threaded.work"])}
        self.assertEqual(len(outputs), 1, outputs)

    def test_earlier_work_leaves_the_order_alone(self) -> None:
        outputs = {self.output(self.tally("count", "Threaded", "executor", earlier))
                   for earlier in ("0", "333333", "777777")}
        self.assertEqual(len(outputs), 1, outputs)

    def test_loops_stay_vectorized(self) -> None:
        outcome = self.tally("count", *TIERS[2], "-Xtally:stats", "Threaded", "dataRace")
        if re.search(r"loops vectorized: [1-9]", self.tally(
                *TIERS[2], "-Xtally:stats", "Threaded", "dataRace").stderr):
            self.assertRegex(outcome.stderr, r"loops vectorized: [1-9]")
        self.assertRegex(outcome.stderr, r"the end of a thread's quantum: [1-9]")

    def test_one_thread_takes_no_steps_in_optimized_code(self) -> None:
        self.compile("Lone", """\
            class Lone {
                public static void main(String[] args) throws Exception {
                    System.gc();
                    Thread.sleep(1);
                    if (args.length > 0) new Thread().start();
                    Threaded.work(1_000_000);
                }
            }""")
        printing = ["count", *TIERS[2], "-Xtally:print=ir,print-only=Threaded.work", "Lone"]
        alone = self.output(self.tally(*printing))
        self.assertIn("Threaded.work", alone)
        self.assertNotIn("quantum", alone)
        self.assertIn("quantum", self.output(self.tally(*printing, "with a second")))


class Input(ThreadedTest):
    def test_timed_waits_are_never_early_by_the_real_clock(self) -> None:
        self.assert_repeats("timedWaits")
        self.assertEqual({"System.nanoTime" in line for _, line in self.variations()}, {True})

    def test_blocking_input_passes_the_turn_and_is_named(self) -> None:
        for program, call in ("sockets", "getInputStream().read"), ("pipes", "source().read"):
            with self.subTest(program):
                self.assert_repeats(program)
                self.assertTrue(any(kind == "outside" and call in line
                                    for kind, line in self.variations()), self.variations())

    def test_a_server_is_not_watched_for_long(self) -> None:
        outcome = self.tally("count", "-Xtally:stats", "Threaded", "server")
        self.assertEqual(self.output(outcome), self.output(self.java("Threaded", "server")))
        (blocks,) = re.findall(r"blocked in native code: (\d+)", outcome.stderr)
        self.assertLess(int(blocks), 400)
        self.assertIn("outside", {kind for kind, _ in self.variations()})

    def test_free_threads_race_and_a_diff_says_so(self) -> None:
        self.output(self.tally("count", "-o", "turns", "Threaded", "monitors"))
        self.count("--free-threads", "Threaded", "monitors")
        self.assertIn("race", {kind for kind, _ in self.variations()})
        self.assertIn("the schedules of threads differ",
                      self.tally("diff", "turns", "profile.tally").stderr)
        self.assert_refused(self.tally("-Xtally:count-free-threads", "Threaded"), "count=FILE")
