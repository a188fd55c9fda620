"""tally count: what is counted, and that it is exact."""

import platform
import re

from counting import PROGRAMS, TALLY_JAR, TIERS, CountingTest, Report, method, methods
from support import JDK

SHOP = """\
    import java.util.*;
    public class Shop {
        static final int[] PRICES = make(7);
        static int[] make(int length) { return new int[length]; }
        static synchronized Object stock(int i) {
            if (i % 4 == 0) return new long[i];
            return new Shop();
        }
        static int total(int count) {
            for (int i = 0; i < count; i++) stock(i);
            return count == 0 ? 0 : total(count - 4);
        }
        static void unused() { System.out.println("never"); }
        public static void main(String[] args) {
            total(8);
            stock(1);
            int[][] grid = new int[2][3];
            System.arraycopy(grid[0].clone(), 0, PRICES, 0, 3);
            try { grid[2] = null; } catch (RuntimeException e) { synchronized (grid) {} }
        }
    }
    """


def without_threads(report: Report) -> Report:
    """The program's own methods; those of the JDK vary with how threads meet."""
    own = {name: found for name, found in methods(report).items()
           if found["origin"] == "application"}
    for found in own.values():
        found["library_calls"] = [call for call in found.get("library_calls", [])
                                  if not re.search("Thread|concurrent", call["callee"])]
    return own


class Exactness(CountingTest):
    def test_every_tier_equals_the_oracle(self) -> None:
        self.javac(PROGRAMS / "Tangle.java")
        self.output(self.execute("jasmin", PROGRAMS / "Subroutines.j"))
        program = ["Tangle", "12000"]
        expected = self.oracle(".", *program)
        first = None
        for options in [*TIERS, ["--stacks", *TIERS[-2]], ["-Xtally:gc-stress=5000"]]:
            with self.subTest(options):
                report = without_threads(self.count(*options, *program))
                self.assert_like_oracle(expected)
                self.assert_same(report, first := first or report)

    def test_a_mismatch_leaves_the_same_tail_in_every_tier(self) -> None:
        self.compile("Tails", """\
            import java.util.Arrays;
            public class Tails {
                public static void main(String[] args) {
                    for (int i = 0; i < 4000; i++) {
                        Arrays.equals(new byte[i % 23], 0, i % 23, new byte[30], 0, i % 23);
                        Arrays.mismatch(new char[i % 13], new char[30]);
                        Arrays.mismatch(new int[i % 7], new int[30]);
                    }
                }
            }""")
        summaries = {self.tally("count", *tier, "Tails").stderr for tier in TIERS}
        self.assertEqual(len(summaries), 1, summaries)

    def test_what_would_vary_is_pinned(self) -> None:
        self.compile("Order", """\
            import java.lang.ref.WeakReference;
            import java.util.*;
            public class Order {
                public static void main(String[] args) throws Exception {
                    WeakReference<Object> weak = new WeakReference<>(new Object());
                    int hash = System.identityHashCode(("n" + args.length).intern());
                    for (int i = 0; i < 100_000; i++) args = new String[100];
                    System.out.println(hash == System.identityHashCode(("n" + 0 * hash).intern()));
                    Runnable show = () -> System.out.println(new Object().hashCode());
                    Thread thread = new Thread(show);
                    thread.start();
                    thread.join();
                    System.out.println(Set.of("a", "b", "c", "d", "e", "f") + " " + show);
                    System.out.println(Runtime.getRuntime().availableProcessors());
                    System.out.println(weak.get() != null);
                    System.gc();
                    System.out.println(weak.get() != null);
                }
            }""")
        outputs = {self.output(self.tally("count", heap, *tier, "Order"))
                   for heap in ("-Xmx16m", "-Xmx1g", "-Xmx128g") for tier in TIERS}
        self.assertEqual(len(outputs), 1, outputs)
        words = outputs.pop().split()
        self.assertEqual([words[0], *words[-3:]], ["true", "1", "true", "false"])

    def test_a_fixed_clock_repeats_and_lets_time_pass(self) -> None:
        self.compile("Clocks", """\
            import java.util.concurrent.locks.LockSupport;
            public class Clocks {
                static final int SEED = new java.util.Random().nextInt();
                static long last = System.nanoTime();
                static void lap() {
                    long now = System.nanoTime();
                    System.out.println((now - last + 500_000) / 1_000_000);
                    last = now;
                }
                public static synchronized void main(String[] args) throws Exception {
                    Thread.sleep(20);
                    lap();
                    Clocks.class.wait(3);
                    lap();
                    LockSupport.parkNanos(4_000_000);
                    lap();
                    LockSupport.parkUntil(System.currentTimeMillis() + 5);
                    lap();
                    while (System.nanoTime() < last + 6_000_000) continue;
                    lap();
                    System.out.println(java.time.Instant.now() + " " + SEED + " " + Math.random());
                }
            }""")
        (output,) = {self.output(self.tally("count", "--fixed-clock", *tier, "Clocks"))
                     for tier in TIERS}
        self.assertTrue(output.startswith("20\n3\n4\n5\n6\n2025-01-01T00:00:00.03"), output)
        self.assertEqual(self.read()["variations"], [])

    def test_what_cannot_be_pinned_is_named(self) -> None:
        self.compile("Varies", """\
            public class Varies {
                static final long START = System.nanoTime();
                static void recurse() { recurse(); }
                public static void main(String[] args) throws Exception {
                    new java.util.Random();
                    java.util.UUID.randomUUID();
                    try { recurse(); } catch (StackOverflowError e) {}
                    try { args = new String[1 << 30]; } catch (OutOfMemoryError e) {}
                    Runtime.getRuntime().freeMemory();
                    new java.util.zip.ZipFile(args[0]).close();
                    Math.random();
                    new java.util.SplittableRandom();
                    java.util.concurrent.ThreadLocalRandom.current();
                    new java.util.concurrent.ConcurrentSkipListSet<Integer>().add(1);
                    new java.io.FileInputStream("/dev/urandom").close();
                    new java.io.RandomAccessFile("/dev/random", "r").close();
                    java.nio.file.Files.newInputStream(java.nio.file.Path.of("/dev/urandom"));
                    java.nio.file.Files.newInputStream(java.nio.file.Path.of("/dev/null"));
                }
            }""")
        report = self.count("-Xmx32m", "Varies", TALLY_JAR)
        seen = {(found["line"], found["kind"]) for found in report["variations"]}
        self.assertEqual(seen - {(6, "clock")}, {
            (2, "clock"), (3, "stack_overflow"), (5, "clock"), (6, "entropy"), (8, "exhaustion"),
            (9, "heap_size"), *((line, "clock") for line in range(11, 15)),
            *((line, "entropy") for line in range(15, 18))})
        self.assertIn("--fixed-clock", self.output(self.tally("report", "profile.tally")))

    def test_a_long_from_native_code_is_named(self) -> None:
        self.compile("Bound", """\
            public class Bound {
                static native long address();
                static native int size();
                public static void main(String[] args) {
                    System.load(args[0]);
                    size();
                    for (int i = 0; i < 20_000; i++) address();
                }
            }""")
        self.write("bound.c", """\
            int Java_Bound_size(void) { return 1; }
            void *Java_Bound_address(void *env) { return env; }""")
        self.output(self.execute("cc", "-shared", "-fPIC", "-o", "libbound.so", "bound.c"))
        report = self.count("Bound", self.folder / "libbound.so")
        self.assertEqual([(found["line"], found["kind"], found["count"])
                          for found in report["variations"]], [(7, "address", 20_000)])


class Metrics(CountingTest):
    def setUp(self) -> None:
        super().setUp()
        self.compile("Shop", SHOP)

    def test_each_metric(self) -> None:
        report = self.count("Shop")
        stock, main = method(report, "Shop.stock"), method(report, "Shop.main")
        self.assertEqual((stock["calls"], stock["monitor_entries"]), (13, 13))
        self.assertEqual([branch["count"] for branch in stock["branches"]], [3, 10])
        self.assertEqual(
            {(site["line"], site["type"], site["allocations"], site["allocated_bytes"])
             for site in stock["allocation_sites"] + main["allocation_sites"]},
            {(6, "long[]", 3, 3 * 16 + 4 * 8), (7, "Shop", 10, 80), (17, "int[][]", 1, 24),
             (17, "int[]", 2, 64), (18, "int[]", 1, 32)})
        self.assertEqual((main["exceptions"], main["monitor_entries"]), (1, 1))
        self.assertEqual(method(report, "java.lang.System.arraycopy")["elements"], 3)
        self.assertEqual(report["threads"], [{"name": "main", **report["totals"]}])
        self.assertEqual(report["variations"], [])

    def test_vm_work_is_kept_apart(self) -> None:
        names = {name for name, found in methods(self.count("Shop")).items() if found["calls"]}
        self.assertEqual({name for name in names if not name.startswith("Shop.")}, {
            "java.lang.Object.<init>()V", "java.lang.Object.clone()Ljava/lang/Object;",
            "java.lang.System.arraycopy(Ljava/lang/Object;ILjava/lang/Object;II)V"})
        self.assertIn("Shop.make(I)[I", names)
        with_vm = self.read("profile.tally", "--include-vm")
        self.assertEqual(method(with_vm, "sun.launcher.LauncherHelper.<clinit>")["calls"], 1)

    def test_linking_a_call_allocates_nothing_for_its_line(self) -> None:
        self.compile("Links", """\
            import java.lang.invoke.*;
            public class Links {
                static void call(MethodHandle handle) throws Throwable {
                    handle.invokeExact(1L, 2.0F, 'c');
                }
                static void target(long a, float b, char c) {}
                public static void main(String[] args) throws Throwable {
                    call(MethodHandles.lookup().unreflect(Links.class.getDeclaredMethod(
                        "target", long.class, float.class, char.class)));
                }
            }""")
        self.assertEqual(method(self.count("Links"), "Links.call")["allocations"], 0)

    def test_only(self) -> None:
        report = self.count("--only", "Shop.total", "Shop")
        self.assertEqual(method(report, "Shop.total")["calls"], 3)
        self.assertEqual(method(report, "Shop.stock")["calls"], 12)
        self.assertEqual(report["totals"]["calls"], 3 + 12 + 2 * 9)
        self.assertEqual(self.count("--only", "Shop.main([Ljava/lang/String;)V", "--only",
                                    "Shop.<clinit>", "Shop")["totals"],
                         self.count("Shop")["totals"])
        for pattern, hint in ("Shop.total(J)I", "looks like"), ("*.validateMainClass", "VM's work"):
            self.assert_refused(self.tally("count", "--only", pattern, "Shop"), pattern, hint)

    def test_stacks(self) -> None:
        totals = self.count("Shop")["totals"]
        self.assertEqual(self.count("--stacks", "Shop")["totals"], totals)
        folded = self.output(self.tally("report", "profile.tally", "--format", "folded",
                                        "--metric", "calls"))
        stacks = re.sub(r"\(\S*?\)\S*?(?=[; ]\w)", "", folded).splitlines()
        for stack in "Shop.main;Shop.total 3", "Shop.main;Shop.total;Shop.stock 12", \
                "Shop.main;Shop.stock 1":
            self.assertIn(stack, stacks)
        for metric in "bytecodes", "calls", "allocations", "allocated_bytes", "monitor_entries":
            folded = self.output(self.tally("report", "profile.tally", "--format", "folded",
                                            "--metric", metric))
            self.assertEqual(sum(int(row.split()[-1]) for row in folded.splitlines()),
                             totals[metric], metric)

    def test_coverage_includes_what_never_ran(self) -> None:
        self.count("Shop")
        self.output(self.tally("report", "profile.tally", "--format", "lcov", "-o", "out"))
        self.assertIn("DA:13,0\n", (self.folder / "out").read_text())
        self.assertIn("lines", self.output(self.execute("genhtml", "-o", "html", "out")))


class Initializers(CountingTest):
    def test_they_count_alike_in_every_tier_whatever_sets_them_off(self) -> None:
        self.compile("Lazy", """\
            public class Lazy {
                static int work() { return 1; }
                static class Inside { static int value = work(); }
                static class Outside { static int value = work(); }
                interface Linked { int VALUE = work(); void run(); default void rest() {} }
                static int region(int i) { return i == 29_000 ? Inside.value : i; }
                static int step(int i) { return region(i) + (i == 29_500 ? Outside.value : 0); }
                public static void main(String[] args) {
                    for (int i = 0; i < 30_000; i++) step(i);
                    ((Linked) () -> {}).run();
                }
            }""")
        for options, calls in ([], 3), (["--stacks"], 3), (["--only", "Lazy.region"], 1):
            for tier in TIERS:
                with self.subTest(options + tier):
                    report = self.count(*options, *tier, "Lazy")
                    self.assertEqual(method(report, "Lazy.work")["calls"], calls)


class Stacks(CountingTest):
    def test_the_trees_of_threads_are_summed_whichever_is_larger(self) -> None:
        self.compile("Trees", """\
            public class Trees {
                static void leaf() {}
                static void twig(int size) { leaf(); if (size > 2) String.valueOf(size); }
                static void grow(int size) { leaf(); if (size > 1) twig(size); }
                public static void main(String[] args) throws Exception {
                    for (char size : args[0].toCharArray()) {
                        Thread thread = new Thread() { public void run() { grow(size - '0'); } };
                        thread.start();
                        thread.join();
                    }
                    if (args.length > 1) System.exit(0);
                }
            }""")
        for args in ["123"], ["321"], ["213", "exit"]:
            with self.subTest(args):
                self.count("--stacks", "Trees", *args)
                folded = self.output(self.tally("report", "profile.tally", "--format", "folded",
                                                "--metric", "calls"))
                self.assertCountEqual(re.findall(r"^Trees.1.run.*grow(.*leaf.* \d+)$",
                                                 re.sub(r"\(\S*?\)V", "", folded), re.M),
                                      [";Trees.leaf 3", ";Trees.twig;Trees.leaf 2"])


class Names(CountingTest):
    def test_lambdas_keep_their_names_when_others_come_first(self) -> None:
        self.compile("Calls", """\
            import java.util.function.*;
            public class Calls {
                public static void main(String[] args) {
                    if (args.length > 0) ((Runnable) System::lineSeparator).run();
                    Function<String, Integer> length = String::length;
                    Supplier<String> text = () -> args.length + "";
                    length.apply(text.get());
                }
            }""")
        for args in [], ["more"]:
            report = self.count("Calls", *args)
            self.assertEqual(method(report, "Calls$$Lambda$String::length.apply")["calls"], 1)
            self.assertEqual(method(report, "Calls$$Lambda$lambda$main$0.get")["calls"], 1)

    def test_unloaded_hidden_classes(self) -> None:
        self.compile("Guest", """\
            import java.lang.invoke.MethodHandles;
            import java.nio.file.*;
            public class Guest implements Runnable {
                public void run() {}
                public static void main(String[] args) throws Exception {
                    byte[] bytes = Files.readAllBytes(Path.of("Guest.class"));
                    for (int i = 0; i < 3; i++) {
                        var lookup = MethodHandles.lookup().defineHiddenClass(bytes, true);
                        Class<?> copy = lookup.lookupClass();
                        ((Runnable) copy.getConstructor().newInstance()).run();
                        System.gc();
                    }
                }
            }""")
        self.assertEqual(method(self.count("Guest"), "Guest.run")["calls"], 3)


class MachineInstructions(CountingTest):
    def test_they_equal_single_steps(self) -> None:
        self.assertEqual(platform.machine(), "x86_64", "the stepper sets x86's trap flag")
        self.javac(PROGRAMS / "Stepped.java")
        self.output(self.execute("cc", "-shared", "-fPIC", f"-I{JDK}/include",
                                 f"-I{JDK}/include/linux", "-o", "libstepper.so",
                                 PROGRAMS / "stepper.c"))
        baseline = [*TIERS[0], "-Djava.library.path=."]
        steps = int(self.output(self.tally("-Xtally:perf-map", *baseline, "Stepped", "step")))
        for options in [], ["--stacks"]:
            report = self.count("--instructions", *options, *baseline, "Stepped")
            counted = method(report, "Stepped.collatz")
            self.assertEqual(counted["instructions"], steps, options)
        for kind in "load", "store", "branch":
            self.assertIn(counted[f"{kind}_instructions"], range(steps // 20, steps))
