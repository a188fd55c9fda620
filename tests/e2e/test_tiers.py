"""Sampled profiling, and what the tiering policy makes of it."""

import re

from support import TallyTest

EVENTS = """
    public class Events {
        static int sum;
        static { for (int i = 0; i < 3; i++) sum += i; }

        static void called() { sum++; }
        static void inlined(int i) { sum += i * (sum >> 3) + (i ^ sum) * 7 - 1; }
        static void caller(int i) { inlined(i); large(i); }
        static void large(int i) { sum = sum * 31 + i; sum ^= sum >>> 7; sum = sum * 17 + i;
                                   sum ^= sum << 3; sum = sum * 13 + i; sum ^= sum >>> 11; }

        public static void main(String[] args) {
            int count = Integer.parseInt(args[1]);
            switch (args[0].charAt(0)) {
                case 'c': for (int i = 0; i < count; i++) called(); break;
                case 'i': for (int i = 0; i < count; i++) caller(i); break;
                // Two of the three tests at the bottom of the inner loop go back.
                case 'd': for (int i = 0, j = 0; i < count; i++) do sum++; while (++j % 3 != 0);
            }
        }
    }
"""

POLICY = """
    public class Policy {
        static class Shape { int sides() { return 3; } }
        static class Square extends Shape { int sides() { return 4; } }
        static class Late { static Shape make() { return new Square(); } }

        static int step(int x) { return x > 0 ? x * 3 + 1 : -x; }
        static int sides(Shape shape) { return shape.sides(); }
        static int element(int[] array, int i) {
            try { return array[i]; } catch (ArrayIndexOutOfBoundsException e) { return -1; }
        }

        public static void main(String[] args) {
            long sum = 0;
            int[] array = {1, 2, 3};
            for (int i = 1; i < 5000; i++)
                sum += step(i) + sides(new Shape()) + element(array, i % 3);
            for (int i = 1; i < 5000; i++) sum += step(i % 7 - 3) + element(array, i % 5);
            System.out.println(sum + sides(Late.make()));
        }
    }
"""


class Profiling(TallyTest):
    def setUp(self) -> None:
        super().setUp()
        self.compile("Events", EVENTS)

    def notifications(self, kind: str, options: str, *args: str) -> int:
        """Counting pins the order of the JDK's sets, and so the events of starting up."""
        pinned = "-Xtally:tier=baseline,count=/dev/null,stats"
        outcome = self.tally(f"{pinned},{options}", "Events", *args)
        found = re.search(rf"{kind} notifications: (\d+)", outcome.stderr)
        assert found, outcome
        return int(found[1])

    def added(self, kind: str, options: str, work: str, count: int) -> int:
        """How many notifications the work adds to those of starting up."""
        return (self.notifications(kind, options, work, f"{count:09}")
                - self.notifications(kind, options, work, f"{0:09}"))

    def code(self, method: str, options: str) -> str:
        printing = f"-Xtally:tier=baseline,print=code,print-only=Events.{method},{options}"
        return self.output(self.tally(printing, "Events", "c", "1"))

    def test_notifies_every_power_of_two(self) -> None:
        for n in (8, 13):
            with self.subTest(n=n):
                for kind in ("invocation", "back-edge"):
                    self.assertEqual(self.added(kind, f"{kind}-notify={n}", "c", 40 << n), 40)
        self.assertEqual(self.added("invocation", "invocation-notify=13", "c", (3 << 13) - 1), 2)

    def test_counts_back_edges_only_when_taken(self) -> None:
        self.assertEqual(self.added("back-edge", "back-edge-notify=12", "d", 10 << 12), 10 + 20)

    def test_sampled_counts_are_unbiased(self) -> None:
        # 2^25 events give 2,048 notifications. At p = 7 the standard deviation is 4 of those.
        for p in (1, 4, 7):
            for kind in ("invocation", "back-edge"):
                with self.subTest(kind, p=p):
                    options = (f"invocation-notify=14,back-edge-notify=14,"
                               f"invocation-sample={p},back-edge-sample={p}")
                    self.assertAlmostEqual(self.added(kind, options, "c", 1 << 25), 2048, delta=30)

    def test_switches_remove_code(self) -> None:
        for method, switch in (("called", "invocation-profile"), ("main", "back-edge-profile"),
                               ("main", "branch-profile")):
            with self.subTest(switch):
                self.assertLess(self.code(method, f"{switch}=off").count("\n"),
                                self.code(method, f"{switch}=on").count("\n"))
        self.assertEqual(self.notifications("invocation", "invocation-profile=off", "c", "9999"), 0)
        self.assertEqual(self.notifications("back-edge", "back-edge-profile=off", "c", "9999"), 0)

    def test_initializers_count_only_their_loops(self) -> None:
        def size(options: str) -> int:
            return self.code("<clinit>", options).count("\n")

        self.assertEqual(size("invocation-profile=off"), size("invocation-profile=on"))
        self.assertLess(size("back-edge-profile=off"), size("back-edge-profile=on"))

    def test_inlined_methods_have_their_own_period(self) -> None:
        options = "-Xtally:tier=eager,inlined-notify=2,print=ir,print-only=Events.caller"
        quick = self.output(self.tally(options, "Events", "i", "20"))
        self.assertEqual(re.findall(r"tick every (\d+) \{(\w+)", quick),
                         [("16", "caller"), ("4", "inlined")])

    def test_a_method_that_is_hot_only_where_inlined_recompiles_its_caller(self) -> None:
        """`fan` runs too seldom to be hot by its own count, and has no loop."""
        self.compile("Fan", """
            public class Fan {
                static int sum;
                static void inlined(int i) { sum += i * (sum >> 3) + (i ^ sum) * 7 - 1; }
                static void large(int i) { sum = sum * 31 + i; sum ^= sum >>> 7; sum ^= sum << 3;
                                           sum = sum * 13 + i; }
                static void fan(int i) { large(i); CALLS }
                public static void main(String[] args) { for (int i = 0; i < 40; i++) fan(i); }
            }""".replace("CALLS", "inlined(i);" * 30))
        options = "-Xtally:tier=eager,back-edge-profile=off,print=tiers,print-only=Fan.fan"
        printed = self.output(self.tally(options, "Fan"))
        self.assertEqual(re.findall(r"compiled in (\w+) mode", printed), ["quick", "full"])

    def test_prints_the_profile(self) -> None:
        options = "-Xtally:tier=eager,print=profile,print-only=Events.main"
        profile = self.output(self.tally(options, "Events", "d", "99"))
        self.assertRegex(profile, r"profile of Events.main.*\n  1 invocations, \d+ back edges\n")
        self.assertRegex(profile, r"\d+: cases 0 1 (0 )*0\n")
        self.assertRegex(profile, r"\d+: taken [1-9]\d*, not taken [1-9]\d*\n")


class Tiering(TallyTest):
    def setUp(self) -> None:
        super().setUp()
        self.compile("Policy", POLICY)

    def events(self, method: str, tier: str = "eager") -> list[str]:
        # Without back edges `main` stays in the baseline, and keeps calling the others.
        options = f"tier={tier},back-edge-profile={'on' if method == 'main' else 'off'}"
        printing = f"-Xtally:{options},print=tiers,print-only=Policy.{method}"
        *lines, result = self.output(self.tally(printing, "Policy")).splitlines()
        self.assertEqual(result, "37545777")
        return [re.sub(r"^\S+?(:| at loop \d+:) |, at .*", "", line) for line in lines]

    def test_a_new_path_costs_one_compilation(self) -> None:
        self.assertEqual(self.events("step"), [
            "compiled in full mode", "deoptimized by an edge that had never been taken", "retired",
            "compiled in full mode"])

    def test_a_failed_check_is_not_speculated_on_again(self) -> None:
        self.assertEqual(self.events("element"), [
            "compiled in full mode", "deoptimized by an index or length out of range", "retired",
            "compiled in full mode"])

    def test_a_new_subclass_invalidates(self) -> None:
        self.assertEqual(self.events("sides"), ["compiled in full mode", "invalidated"])

    def test_a_running_loop_is_replaced(self) -> None:
        self.assertEqual(self.events("main")[:2], [
            "compiled in full mode", "deoptimized by an edge that had never been taken"])

    def test_the_baseline_tier_optimizes_nothing(self) -> None:
        self.assertEqual(self.events("main", tier="baseline"), [])

    def test_sampling_finds_a_loop_that_stays_hot(self) -> None:
        """Only peak mode inlines `large`. The program ends when the map of code shows that."""
        self.compile("Lasting", """
            import java.nio.file.*;
            public class Lasting {
                static int sum;
                static void large(int i) { BODY }
                static void watch() {
                    Path map = Path.of("/tmp/perf-" + ProcessHandle.current().pid() + ".map");
                    map.toFile().deleteOnExit();
                    try {
                        while (!Files.readString(map).matches("(?s).*Lasting.main\\\\S* .peak.*"))
                            Thread.sleep(20);
                    } catch (Exception e) { throw new AssertionError(e); }
                    System.exit(0);
                }
                public static void main(String[] args) {
                    new Thread(Lasting::watch).start();
                    for (int i = 0; ; i++) large(i);
                }
            }""".replace("BODY", "sum = sum * 31 ^ i;" * 35))
        printed = self.output(self.tally("-Xtally:perf-map,print=ir,print-only=Lasting.main",
                                         "Lasting"))
        full, peak = printed.split(", peak\n")
        self.assertIn("Lasting.large", full)
        self.assertNotIn("Lasting.large", peak)

    def test_a_limit_is_named_in_the_statistics(self) -> None:
        wide = "".join(f"long v{i} = n;" for i in range(600))
        self.compile("Wide", f"""class Wide {{
            static long wide(long n) {{ {wide} return v599; }}
            public static void main(String[] a) {{ for (int i = 0; i < 99; i++) wide(i); }} }}""")
        outcome = self.tally("-Xtally:tier=eager,stats", "Wide")
        self.assertEqual(outcome.returncode, 0, outcome)
        self.assertIn("not optimized as: it is too large: 1\n", outcome.stderr)


class Queue(TallyTest):
    def test_waiting_methods_do_not_keep_their_classes(self) -> None:
        """Each copy of Plugin is quicker to make hot than to optimize."""
        steps = " ".join(f"if (x % 3 == 0) x = step(x, {i}); x++;" for i in range(250))
        self.compile("Host", """
            import java.lang.invoke.MethodHandles;
            import java.util.function.IntUnaryOperator;
            class Plugin implements IntUnaryOperator {
                static final byte[] BALLAST = new byte[1 << 20];
                static int step(int x, int i) { return x * 31 + BALLAST[i]; }
                public int applyAsInt(int x) { STEPS return x; }
            }
            public class Host {
                public static void main(String[] args) throws Exception {
                    byte[] file = Host.class.getResourceAsStream("Plugin.class").readAllBytes();
                    for (int copy = 0; copy < 200; copy++) {
                        var plugin = (IntUnaryOperator) MethodHandles.lookup()
                            .defineHiddenClass(file, true).lookupClass()
                            .getDeclaredConstructor().newInstance();
                        for (int i = 0; i < 600; i++) plugin.applyAsInt(i);
                    }
                    System.out.println("done");
                }
            }""".replace("STEPS", steps))
        self.assertEqual(self.output(self.tally("-Xmx16m", "Host")), "done\n")
