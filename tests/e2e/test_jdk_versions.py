"""One build on JDK 17, 21 and 25: what it reports, accepts and refuses on each."""

import re
import subprocess
import zipfile
from pathlib import Path

from counting import TALLY_JAR, TIERS, CountingTest, methods
from support import BUILD, JDK, Environment, TallyTest

FIND_JDK = Path(__file__).resolve().parents[2] / "tools/find-jdk"
PROGRAM = """
    public class A {
        public static void main(String[] arguments) {
            Runnable print = () -> System.out.println("on " + Runtime.version().feature());
            print.run();
            System.out.println(System.getProperty("java.vm.specification.version"));
        }
    }"""


def on(version: int) -> Environment:
    return {"JAVA_HOME": JDK if version == 17 else
            subprocess.check_output([FIND_JDK, str(version)], text=True).strip()}


class EachJdk(TallyTest):
    def test_class_files_up_to_the_jdks_own_version(self) -> None:
        self.compile("A", PROGRAM)
        file = self.folder / "A.class"
        for version in (17, 21, 25):
            for major, minor, options, cause in (
                    (version + 44, 0, [], None), (version + 45, 0, [], f"up to {version + 44}.0"),
                    (version + 44, 0xffff, ["--enable-preview"], None),
                    (version + 44, 0xffff, [], "Preview features are not enabled")):
                content = file.read_bytes()
                file.write_bytes(content[:4] + minor.to_bytes(2) + major.to_bytes(2) + content[8:])
                outcome = self.tally(*options, "A", env=on(version))
                if cause:
                    self.assert_refused(outcome, cause)
                else:
                    self.assertEqual(self.output(outcome), f"on {version}\n{version}\n")

    def test_the_intrinsics_fit_each(self) -> None:
        for version in (21, 25):
            home = str(on(version)["JAVA_HOME"])
            self.output(self.execute(BUILD / "tests/intrinsics_test", home))

    def test_the_functions_that_each_imports_are_there(self) -> None:
        def symbols(which: str, *libraries: Path) -> set[str]:
            return set(re.findall(r"\bJVM_\w+",
                                  self.output(self.execute("nm", "-D", which, *libraries))))

        imported = {"JVM_AOTEndRecording"}  # by later updates of JDK 25
        for version in (21, 25):
            libraries = Path(str(on(version)["JAVA_HOME"]), "lib").glob("*.so")
            imported |= symbols("--undefined-only", *libraries)
        exported = symbols("--defined-only", BUILD / "lib/tally/libjvm.so")
        self.assertEqual(imported - exported, set())

    def test_a_home_for_each(self) -> None:
        self.compile("A", PROGRAM)
        for version in (21, 25):
            home = Path(self.output(self.tally("home", env=on(version))).strip())
            outcome = self.execute(home / "bin/java", "-showversion", "A")
            self.assertIn(f"on {version}", self.output(outcome))
            self.assertIn("Tally", outcome.stderr)

    def test_reflection_generates_no_lambda_forms(self) -> None:
        self.compile("A", """
            public class A {
                static long total;
                String text;
                Runnable task;
                A(String text, int a, long b, Object c) { this.text = text; }
                int add(int x, String y) { return x + y.length(); }
                public static void main(String[] args) throws Exception {
                    Object a = A.class.getDeclaredConstructors()[0].newInstance("a", 1, 2, null);
                    var add = A.class.getDeclaredMethod("add", int.class, String.class);
                    System.out.println(add.invoke(a, 1, "b"));
                    for (var field : A.class.getDeclaredFields()) field.set(a, field.get(a));
                }
            }""")
        for version in (21, 25):
            loaded = self.output(self.tally("-verbose:class", "A", env=on(version)))
            self.assertNotIn("InvokerBytecodeGenerator", loaded)
            self.assertIn("InvokerBytecodeGenerator", self.output(
                self.tally("-verbose:class", "-Xtally:spin=off", "A", env=on(version))))

    def test_counts_repeat_and_a_diff_names_both_jdks(self) -> None:
        self.compile("A", PROGRAM)
        for name, version in ("old", 21), ("new", 25), ("again", 25):
            self.output(self.tally(f"-Xtally:count={name}.tally", "A", env=on(version)))
        self.output(self.tally("diff", "--fail-above", "0%", "new.tally", "again.tally"))
        self.assertRegex(self.tally("diff", "old.tally", "new.tally").stderr,
                         "JDK builds differ.*'21.*'25")

    def test_a_jdk_that_lacks_a_field_is_refused_by_name(self) -> None:
        with zipfile.ZipFile(JDK / "jmods/java.base.jmod") as module:
            content = module.read("classes/java/lang/Thread.class")
        patched = self.folder / "patch/java/lang/Thread.class"
        patched.parent.mkdir(parents=True)
        patched.write_bytes(content.replace(b"\x09stillborn", b"\x09stillbarn"))
        self.assert_refused(self.tally("--patch-module", "java.base=patch", "-version"),
                            "unsupported JDK: java/lang/Thread has no member stillborn")

    def test_options_of_later_jdks(self) -> None:
        self.compile("A", """
            class A {
                static volatile boolean finalized;
                protected void finalize() { finalized = true; }
                public static void main(String[] arguments) {
                    new A();
                    System.gc();
                    System.runFinalization();
                    System.out.println(finalized);
                }
            }""", "-nowarn")
        outcome = self.tally("--finalization=disabled", "-XX:+UseCompactObjectHeaders", "A",
                             env=on(25))
        self.assertEqual(self.output(outcome), "false\n")
        for option in "--finalization=maybe", "--sun-misc-unsafe-memory-access=maybe":
            self.assert_refused(self.tally(option, "A", env=on(25)), "maybe")


class VirtualThreads(CountingTest):
    def compile_on_25(self, name: str, source: str) -> None:
        self.output(self.execute(f"{on(25)['JAVA_HOME']}/bin/javac", "-J-XX:TieredStopAtLevel=1",
                                 "-cp", TALLY_JAR, self.write(f"{name}.java", source)))

    def test_counts_do_not_depend_on_the_carriers(self) -> None:
        self.compile_on_25("Hops", """
            import java.util.*;
            import java.util.concurrent.locks.LockSupport;
            public class Hops {
                static synchronized int step(int i) {
                    if (i % 100 == 0) Thread.yield();
                    return new int[i % 3].length;
                }
                static void work() {
                    for (int i = 0; i < 20_000; i++) if (step(i) == 1 && i % 7 == 0) Thread.yield();
                }
                static void stay() { LockSupport.park(); }
                public static void main(String[] arguments) throws Exception {
                    Thread.Builder builder = Thread.ofPlatform().daemon();
                    if (arguments.length > 0) builder = Thread.ofVirtual();
                    List<Thread> threads = new ArrayList<>();
                    for (int i = 0; i < 4; i++) threads.add(builder.start(Hops::work));
                    for (Thread thread : threads) thread.join();
                    Thread parked = builder.start(Hops::stay);
                    while (parked.getState() != Thread.State.WAITING) Thread.sleep(1);
                }
            }""")

        def count(*arguments: str) -> dict[str, tuple[int, int]]:
            self.output(self.tally("count", *arguments, env=on(25)))
            return {name: (found["calls"], found["bytecodes"])
                    for name, found in methods(self.read()).items()
                    if name.startswith(("Hops.step", "Hops.work", "Hops.stay"))}

        expected = count("Hops")
        self.assertEqual(len(expected), 3)
        for options in [*TIERS, ["--stacks"]]:
            with self.subTest(options):
                self.assertEqual(count(*options, "-Djdk.virtualThreadScheduler.parallelism=3",
                                       "Hops", "virtual"), expected)

    def test_measuring_follows_the_virtual_thread(self) -> None:
        self.compile_on_25("Measure", """
            static long sink;
            static void work(int amount) { for (int i = 0; i < amount; i++) sink = i; }
            static long measure(int amount) {
                return tally.Tally.measure(() -> {
                    for (int i = 0; i < 10; i++) {
                        work(amount);
                        Thread.yield();
                    }
                }).bytecodes();
            }
            void main() throws Exception {
                var threads = new ArrayList<Thread>();
                for (int amount : new int[] {100_000, 200_000, 400_000}) {
                    threads.add(Thread.startVirtualThread(() -> {
                        measure(0);
                        IO.println(measure(amount) / (10 * amount));
                    }));
                }
                for (Thread thread : threads) thread.join();
            }""")
        for options in [["-Djdk.virtualThreadScheduler.parallelism=1"], ["--stacks"]]:
            outcome = self.tally("count", *options, "-cp", f".:{TALLY_JAR}", "Measure", env=on(25))
            self.assertEqual(self.output(outcome).split(), ["8"] * 3)  # those of one iteration

    def test_a_system_thread_each_if_asked(self) -> None:
        self.compile_on_25("Kind", """
            void main() throws Exception {
                Thread.startVirtualThread(() -> {
                    Thread self = Thread.currentThread();
                    if (!Thread.getAllStackTraces().containsKey(self)) IO.println(self.getClass());
                }).join();
            }""")
        for flag in "-XX:+VMContinuations", "-XX:-VMContinuations":
            self.assertEqual("Bound" in self.output(self.tally(flag, "Kind", env=on(25))),
                             flag.startswith("-XX:-"))
