"""What java.lang.foreign does on Tally that no comparison with the stock JVM can show."""

from pathlib import Path

from support import Outcome, TallyTest
from test_jdk_versions import on

TEMPLATE = """
    import static java.lang.foreign.ValueLayout.*;
    import java.lang.foreign.*;
    import java.lang.invoke.*;

    public class A {
        static final Linker LINKER = Linker.nativeLinker();
        static final FunctionDescriptor TYPE = FunctionDescriptor.of(JAVA_INT, JAVA_INT);
        static final MethodHandle CALL = LINKER.downcallHandle(TYPE);
        static volatile boolean done;

        static MemorySegment stub(String name, Arena arena) throws Exception {
            return LINKER.upcallStub(
                MethodHandles.lookup().findStatic(A.class, name, TYPE.toMethodType()), TYPE, arena);
        }

        static int twice(int n) { return 2 * n; }

        %s
    }"""


class Foreign(TallyTest):
    def prepare(self, members: str) -> None:
        self.jdk = on(25)
        self.output(self.execute(Path(str(self.jdk["JAVA_HOME"])) / "bin/javac",
                                 self.write("A.java", TEMPLATE % members)))

    def start(self, *options: str) -> Outcome:
        return self.tally("--enable-native-access=ALL-UNNAMED", "-Xtally:cache=off", *options, "A",
                          env=self.jdk)

    def test_an_upcall_from_a_critical_function_is_named(self) -> None:
        self.prepare("""
            public static void main(String[] arguments) throws Throwable {
                LINKER.downcallHandle(TYPE, Linker.Option.critical(false))
                    .invoke(stub("twice", Arena.global()), 1);
            }""")
        self.assert_refused(self.start(), "linked as critical has made an upcall")

    def test_endless_recursion_through_upcalls_is_named(self) -> None:
        self.prepare("""
            static MemorySegment again;
            static int recurse(int n) {
                try {
                    return (int) CALL.invokeExact(again, n + 1);
                } catch (Throwable e) {
                    throw (Error) e;
                }
            }
            public static void main(String[] arguments) throws Throwable {
                again = stub("recurse", Arena.global());
                recurse(0);
            }""")
        outcome = self.start()
        self.assertEqual(outcome.returncode, 1)
        self.assertIn("StackOverflowError", outcome.stderr)

    def test_stubs_are_shared_and_thunks_are_freed(self) -> None:
        self.prepare("""
            public static void main(String[] arguments) throws Throwable {
                var addresses = new java.util.HashSet<Long>();
                for (int i = 0; i < 2000; i++) {
                    try (Arena arena = Arena.ofConfined()) {
                        MemorySegment twice = stub("twice", arena);
                        if ((int) CALL.invokeExact(twice, i) != 2 * i) throw new Error();
                        addresses.add(twice.address());
                    }
                }
                System.out.print(addresses.size());
            }""")
        outcome = self.start("-Xtally:stats")
        self.assertIn("stubs for foreign calls: 2\n", outcome.stderr)
        self.assertLess(int(self.output(outcome)), 100)

    def test_closing_a_shared_arena_leaves_other_loops_alone(self) -> None:
        self.prepare("""
            static void spin() { while (!done) {} }
            public static void main(String[] arguments) throws Throwable {
                new Thread(A::spin).start();
                for (int i = 0; i < 100; i++) {
                    Thread.sleep(2);
                    Arena.ofShared().close();
                }
                Runtime.getRuntime().halt(0);
            }""")
        events = self.output(self.start("-Xtally:tier=eager,print=tiers,print-only=A.spin"))
        self.assertIn("compiled", events)
        self.assertNotIn("deoptimized", events)

    def test_counts_are_the_same_in_every_tier(self) -> None:
        self.prepare("""
            public static void main(String[] arguments) throws Throwable {
                MemorySegment twice = stub("twice", Arena.global());
                MemorySegment ints = Arena.global().allocate(JAVA_INT, 20_000);
                for (long i = 0; i < 20_000; i++)
                    ints.setAtIndex(JAVA_INT, i, (int) CALL.invokeExact(twice, (int) i));
            }""")
        for tier in "baseline", "eager":
            self.output(self.start(f"-Xtally:count={tier}.tally,count-stacks,tier={tier}"))
        for pair in ("baseline.tally", "eager.tally"), ("eager.tally", "baseline.tally"):
            self.output(self.tally("diff", "--fail-above", "0%", *pair))
        self.assertRegex(self.output(self.tally("report", "--top", "1000", "eager.tally")),
                         r"20,000 .*A\.twice")
