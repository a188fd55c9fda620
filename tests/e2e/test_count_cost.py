"""tally count --cost: what the model machine charges for, and that this repeats."""

from collections import Counter

from counting import PROGRAMS, TALLY_JAR, TIERS, CountingTest, Report, methods

PARTS = ["cost_work", "cost_memory", "cost_branches", "cost_allocation", "cost_synchronization"]
TURNS = 20_000  # of most loops in Priced.java


def without_cost(report: Report) -> Report:
    metrics = ["bytecodes", "calls", "allocations", "allocated_bytes"]
    return {name: [found[metric] for metric in metrics] for name, found in methods(report).items()}


class Model(CountingTest):
    def inclusive(self, metric: str) -> Counter[str]:
        """By each method that main calls."""
        totals: Counter[str] = Counter()
        folded = self.tally("report", "profile.tally", "--format", "folded", "--metric", metric)
        for line in self.output(folded).splitlines():
            stack, _, count = line.rpartition(" ")
            frames = stack.split(";")
            called = frames[1] if len(frames) > 1 else ""
            totals[called.partition("(")[0].removeprefix("Priced.")] += int(count)
        return totals

    def test_each_part_sees_its_own_change(self) -> None:
        self.javac("-d", ".", PROGRAMS / "Priced.java")
        report = self.count("--cost", "--stacks", "Priced")
        cost, work, memory, branches, allocation, locks = map(self.inclusive, ["cost", *PARTS])
        self.assertAlmostEqual(cost["extracted"] / cost["inline"], 1, delta=0.01)
        self.assertEqual(allocation["temporaries"], 0)
        self.assertGreater(allocation["escaping"], 20 * TURNS)
        self.assertGreater(memory["byColumns"], 3 * memory["byRows"])
        self.assertGreater(branches["shuffled"], 10 * branches["sorted"])
        self.assertGreater(branches["widenedSum"], 10 * branches["narrowSum"])
        self.assertGreater(branches["threeTargets"], 10 * branches["oneTarget"])
        self.assertEqual(locks["ownLocks"], 0)
        self.assertGreater(locks["sharedLock"], 100 * TURNS)
        self.assertGreater(locks["volatileStores"], 30 * TURNS)
        self.assertGreater(work["scalar"], 3 * work["vector"])
        self.assertAlmostEqual(work["vectorWithCall"] / work["vector"], 1, delta=0.01)
        self.assertGreater(work["farSearch"], 10 * work["nearSearch"])
        self.assertGreater(work["deepTrace"], 5 * work["shallowTrace"])

        totals = report["totals"]
        self.assertEqual(totals["cost"], sum(totals[part] for part in PARTS))
        self.assertEqual(totals["cost"], sum(cost.values()))
        self.assertEqual(totals["cost"], sum(thread["cost"] for thread in report["threads"]))

    def test_a_gate_names_the_line_and_the_part(self) -> None:
        for name, cell in ("old", "y][x"), ("new", "x][y"):
            self.compile("Grid", f"""\
                public class Grid {{
                    public static void main(String[] args) {{
                        int[][] grid = new int[900][900];
                        for (int y = 0; y < 900; y++) for (int x = 0; x < 900; x++)
                            grid[{cell}] += x % 7;
                    }}
                }}""")
            self.output(self.tally("count", "--cost", "-o", name, "Grid"))
        self.assertEqual(self.tally("diff", "old", "new", "--fail-above=bytecodes=0%").returncode,
                         0)
        outcome = self.tally("diff", "old", "new", "--fail-above", "cost=10%")
        self.assertEqual(outcome.returncode, 3)
        self.assertRegex(outcome.stdout,
                         r"(?s)moved most is memory.*Grid.main[^\n]*\n[^\n]*Grid.java:5")

    def test_a_probe_leaves_a_null_to_its_instruction(self) -> None:
        self.compile("Nulls", """\
            public final class Nulls {
                int field;
                static int access(int kind, Nulls object, int[] array) {
                    return switch (kind) {
                        case 0 -> object.field;
                        case 1 -> object.field = kind;
                        case 2 -> array.length;
                        case 3 -> array[kind];
                        case 4 -> array[0];
                        default -> array[kind] = kind;
                    };
                }
                public static void main(String[] args) {
                    for (int kind = 0; kind < 6; kind++) {
                        try {
                            access(kind, new Nulls(), new int[6]);
                            access(kind, null, null);
                        } catch (NullPointerException e) {
                            System.out.println(e.getMessage() + e.getStackTrace()[0]);
                        }
                    }
                }
            }""")
        expected = self.output(self.tally("Nulls"))
        self.assertEqual(expected.count("is null"), 6)
        self.assertEqual(self.output(self.tally("count", "-q", "--cost", "Nulls")), expected)

    def test_options_that_do_not_fit(self) -> None:
        self.assert_refused(self.tally("-Xtally:count-cost", "-version"), "-Xtally:count=FILE")
        self.assert_refused(self.tally("count", "--cost", "--instructions", "-version"),
                            "cannot be combined")


class Repeats(CountingTest):
    has_snapshots = True

    def test_cost_is_the_same_however_the_vm_runs(self) -> None:
        self.javac("-d", ".", PROGRAMS / "Priced.java")
        first = self.count("--cost", "-Xtally:cache=off", "Priced")
        self.assert_same(without_cost(self.count("Priced")), without_cost(first))
        for options in [[], [], ["-Xmx16m"], ["-Xtally:gc-stress=3000"], ["--stacks"],
                        [*TIERS[-1], "-Xtally:cache=off,high-addresses"]]:
            report = self.count("--cost", *options, "Priced")
            self.assert_same(methods(report), methods(first))
            self.output(self.tally("cache", "wait"))

    def test_work_outside_the_region_makes_no_difference(self) -> None:
        self.compile("Region", """\
            import java.util.*;
            public class Region {
                static int sum(Map<String, int[]> rows) {
                    int sum = 0;
                    for (String key : rows.keySet()) sum += rows.get(key + "").length;
                    return sum;
                }
                public static void main(String[] args) {
                    for (String arg : args) System.out.println(new TreeSet<>(List.of(arg, "b")));
                    Map<String, int[]> rows = new HashMap<>();
                    for (int i = 0; i < 30_000; i++) rows.put("row " + i, new int[i % 9]);
                    for (String arg : args) System.out.println(arg.repeat(999).hashCode());
                    sum(rows);
                    sum(rows);
                }
            }""")
        quiet, noisy = (self.count("--cost", "--only", "Region.sum", "Region", *noise)
                        for noise in ([], ["a", "noise"]))
        self.assertGreater(quiet["totals"]["cost_memory"], 0)
        self.assertEqual(quiet["totals"], noisy["totals"])


class Measurements(CountingTest):
    def test_a_warm_cost_does_not_depend_on_what_ran_before(self) -> None:
        self.compile("Budget", """\
            import java.util.*;
            import tally.*;
            public class Budget {
                public static void main(String[] args) {
                    for (String arg : args) {
                        for (int i = 0; i < 5000; i++)
                            String.format("%s %x", new TreeSet<>(List.of(arg)), i);
                    }
                    List<String> words = List.of("pear", "fig", "plum", "quince");
                    Counts counts = Tally.measureWarm(() -> {
                        for (String word : new TreeSet<>(words)) String.format("%8s", word);
                    });
                    System.out.println(counts.cost() + " " + (counts.costWork()
                        + counts.costMemory() + counts.costBranches() + counts.costAllocation()
                        + counts.costSynchronization()));
                }
            }""", "-cp", TALLY_JAR)
        command = ["-cp", f".:{TALLY_JAR}", "Budget"]
        cost, parts = self.output(self.tally("count", "--cost", *command)).split()
        self.assertGreater(int(cost), 1000)
        self.assertEqual(cost, parts)
        later = self.output(self.tally("count", "--cost", *command, "other", "tests"))
        self.assertEqual(later.split()[0], cost)
        self.assertIn("cost is unavailable", self.tally("count", *command).stderr)
