"""tally.jar, and gating CI as docs/ci.md describes it."""

import shutil

from counting import TALLY_JAR, TIERS, CountingTest, Report
from support import ROOT

CLASS_PATH = f".:{TALLY_JAR}"


def counters(report: Report) -> dict[str, int]:
    return {counter["name"]: counter["count"] for counter in report["counters"]
            if not counter["name"].startswith("opcode/")}


class Library(CountingTest):
    def test_named_counters(self) -> None:
        self.compile("Cache", """\
            import tally.*;
            public class Cache {
                static final Counter HITS = Tally.counter("cache", "hits");
                static final Counter BYTES = Tally.counter("cache", "bytes");
                static void look() {
                    for (int i = 0; i < 100_000; i++) { HITS.increment(); BYTES.add(i); }
                }
                public static void main(String[] args) throws Exception {
                    Thread other = new Thread(Cache::look);
                    other.start();
                    look();
                    other.join();
                    BYTES.add(0);
                    for (String arg : args) Tally.counter("size", "huge").add(Long.MAX_VALUE);
                    System.out.println(Tally.isCounting());
                }
            }""", "-cp", TALLY_JAR)
        for options in [*TIERS, ["--stacks", *TIERS[-2]]]:
            report = self.count(*options, "-cp", CLASS_PATH, "Cache", "once", "twice")
            self.assertEqual(counters(report), {
                "cache/hits": 200_000, "cache/bytes": 2 * sum(range(100_000)),
                "size/huge": float(2**64 - 2)})
            self.assertEqual(report["profile"]["overflows"], [])
        sites = {counter["name"]: counter["sites"] for counter in report["counters"]}
        self.assertEqual([sites[name] for name in ("cache/hits", "cache/bytes")], [1, 2])
        report = self.count("-cp", CLASS_PATH, "Cache", "1", "2", "3")
        self.assertEqual(report["profile"]["overflows"], ["size/huge"])
        self.assertEqual(self.assert_like_java("-cp", CLASS_PATH, "Cache", "1").stdout, "false\n")

    def test_measure(self) -> None:
        self.compile("Budget", """\
            import tally.*;
            public class Budget {
                static void fill() { for (int i = 0; i < 20_000; i++) new int[2].clone(); }
                public static void main(String[] args) {
                    for (int i = 0; i < 3; i++) System.out.println(Tally.measure(Budget::fill));
                }
            }""", "-cp", TALLY_JAR)
        # The loop has 9 bytecodes, and 6 are outside it; the lambda's class adds a call and 2.
        line = "180008 bytecodes, 20002 calls, 40000 allocations, 960000 bytes\n"
        for options in [*TIERS, ["--stacks"]]:
            outcome = self.tally("count", *options, "-cp", CLASS_PATH, "Budget")
            self.assertEqual(self.output(outcome), line * 3, options)
        for run in self.java, self.tally:
            self.assert_refused(run("-cp", CLASS_PATH, "Budget"), "counts are unavailable")

    def test_a_warm_measurement_does_not_depend_on_what_ran_before(self) -> None:
        self.compile("Order", """\
            import tally.*;
            public class Order {
                static int rounds;
                public static void target() {}
                static void reflect() {
                    try { Order.class.getMethod("target").invoke(null); }
                    catch (ReflectiveOperationException e) { throw new Error(e); }
                }
                static void grow() { for (int i = rounds++; i > 0; i--); }
                public static void main(String[] args) {
                    Runnable[] regions = {() -> String.format("%,d of %s", 1234, "tea"),
                            Order::reflect, () -> java.time.LocalDate.parse("2020-02-03")};
                    for (int i = Integer.parseInt(args[0]); i > 0; i--)
                        for (Runnable region : regions) region.run();
                    System.err.println(Tally.measure(regions[0]));
                    for (Runnable region : regions) System.out.println(Tally.measureWarm(region));
                    try { Tally.measureWarm(Order::grow); }
                    catch (IllegalStateException e) { System.out.println(e.getMessage()); }
                }
            }""", "-cp", TALLY_JAR)
        first, later = (self.tally("count", "-q", "-cp", CLASS_PATH, "Order", earlier_runs)
                        for earlier_runs in ("0", "300"))
        self.assertNotEqual(first.stderr, later.stderr)
        self.assertEqual(self.output(first), self.output(later))
        self.assertTrue(first.stdout.startswith(later.stderr), first)
        self.assertIn("does not do the same work in each run", first.stdout)


class Example(CountingTest):
    timeout_s = 180

    def test_maven_runs_the_budget_test_and_the_gate_finds_a_regression(self) -> None:
        shutil.copytree(ROOT / "examples/ci-gate", self.folder, dirs_exist_ok=True)
        # Maven writes to its local repository even when offline, so it gets a copy of Debian's.
        self.output(self.execute("cp", "-rs", "/usr/share/maven-repo", "repository"))
        env = {"MAVEN_OPTS": "-XX:TieredStopAtLevel=1",
               "MAVEN_ARGS": f"-o -Dmaven.repo.local={self.folder}/repository",
               "TALLY": TALLY_JAR.parents[2] / "bin/tally"}
        self.assertIn("Tests run: 2, Failures: 0, Errors: 0, Skipped: 0",
                      self.output(self.execute("./count-tests", "old", env=env)))
        self.output(self.execute("git", "apply", "regression.patch"))
        self.output(self.execute("./count-tests", "new", env=env))
        outcome = self.tally("diff", "old", "new", "--fail-above", "0.5%")
        self.assertEqual(outcome.returncode, 3, outcome)
        self.assertIn("Till.java:22", outcome.stdout)
