"""The options that scripts pass to `java`, each checked by its effect."""

import re
import tempfile
from pathlib import Path

from support import Outcome, TallyTest

PROBE = """
    import java.nio.ByteBuffer;
    import java.util.*;

    public class Probe {
        static int depth;

        static void descend() { depth++; descend(); }

        static void printDepth() {
            try { descend(); } catch (StackOverflowError e) { System.out.println(depth); }
        }

        static Object answer(String question, String subject) throws Exception {
            List<Object> kept = new ArrayList<>();
            switch (question) {
                case "heap": return Runtime.getRuntime().maxMemory() >> 20;
                case "cpus": return Runtime.getRuntime().availableProcessors();
                case "direct": return ByteBuffer.allocateDirect(2 << 20);
                case "fill": while (true) kept.add(new long[1 << 14]);
                case "trace": return new Throwable().getStackTrace().length;
                case "loader": return Class.forName(subject).getClassLoader() == null;
                case "asserts": return Class.forName(subject).desiredAssertionStatus();
                case "module": return ModuleLayer.boot().findModule(subject).isPresent();
                case "gc":
                    var weak = new java.lang.ref.WeakReference<>(new Object());
                    System.gc();
                    return weak.get() == null;
                case "define":
                    byte[] bytes = Probe.class.getResourceAsStream("Probe.class").readAllBytes();
                    while (true) kept.add(new ClassLoader() {
                        { defineClass(null, bytes, 0, bytes.length); }
                    });
                case "depth":
                    Thread thread = new Thread(Probe::printDepth);
                    if (subject.equals("main")) thread.run(); else thread.start();
                    thread.join();
                    return "";
                case "spin":
                    long sum = 0;
                    for (int i = 0; i < 300_000; i++) sum += Integer.toString(i).length();
                    return sum;
                default: return question;
            }
        }

        public static void main(String[] args) throws Exception {
            try {
                System.out.println(answer(args[0], args[args.length - 1]));
            } catch (OutOfMemoryError e) {
                System.out.println(e.getMessage().replaceAll("[0-9]+", "N"));
            }
        }
    }"""


class ProbeTest(TallyTest):
    """Compiles the probe once for the class."""

    classes: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.classes = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))

    def setUp(self) -> None:
        super().setUp()
        if not (self.classes / "Probe.class").exists():
            self.compile("Probe", PROBE)
            for file in self.folder.glob("*.class"):
                (self.classes / file.name).write_bytes(file.read_bytes())
                file.unlink()

    def words(self, options: str, question: str) -> list[str]:
        return [*options.split(), "-cp", f"{self.classes}:.", "Probe", *question.split()]

    def probe(self, options: str, question: str = "ran") -> Outcome:
        return self.tally(*self.words(options, question))

    def answer(self, options: str, question: str = "ran") -> str:
        return self.output(self.probe(options, question)).strip()


class Limits(ProbeTest):
    def test_heap(self) -> None:
        self.assertEqual(self.answer("-Xms8m -Xmx1g -XX:MaxHeapSize=48m", "heap"), "48")
        self.assertEqual(self.answer("-XX:MaxRAM=1g -XX:MaxRAMPercentage=37.5", "heap"), "384")
        for gigabytes in 28, 29, 56, 57, 116, 128:
            self.assertEqual(self.answer(f"-Xmx{gigabytes}g", "heap"), str(gigabytes * 1024))
        self.assertEqual(self.answer("-Xmx16m", "fill"), "Java heap space")
        stock = self.output(self.java(*self.words("", "heap")))
        self.assertGreaterEqual(int(self.answer("", "heap")), int(stock))

    def test_exit_when_out_of_memory(self) -> None:
        outcome = self.assert_like_java(*self.words("-Xmx16m -XX:+ExitOnOutOfMemoryError", "fill"))
        self.assertEqual(outcome.returncode, 3)

    def test_command_when_out_of_memory(self) -> None:
        outcome = self.tally("-XX:OnOutOfMemoryError=kill -9 %p", *self.words("-Xmx16m", "fill"))
        self.assertEqual(outcome.returncode, -9, outcome)

    def test_direct_memory(self) -> None:
        self.assertIn("direct buffer memory", self.answer("-XX:MaxDirectMemorySize=1m", "direct"))

    def test_metaspace(self) -> None:
        self.assertEqual(self.answer("-XX:MaxMetaspaceSize=16m", "define"), "Metaspace")

    def test_stack(self) -> None:
        for options in "", "-Xss256k", "-Xss8m":
            for question in "depth main", "depth other":
                with self.subTest(options=options, question=question):
                    stock = self.output(self.java("-Xint", *self.words(options, question)))
                    self.assertGreaterEqual(int(self.answer(options, question)), int(stock))

    def test_processors(self) -> None:
        self.assertEqual(self.answer("-XX:ActiveProcessorCount=37", "cpus"), "37")


class Behaviour(ProbeTest):
    def test_explicit_collections(self) -> None:
        self.assertRegex(self.answer("-verbose:gc", "gc"), r"Pause Full \(System.gc\(\)\).*\ntrue")
        self.assertEqual(self.answer("-XX:+DisableExplicitGC", "gc"), "false")

    def test_a_fixed_nursery(self) -> None:
        self.compile("Churn", """class Churn {
            static volatile Object last;
            public static void main(String[] a) {
                for (int i = 0; i < 200 << 10; i++) last = new byte[1000];
            }
        }""")
        for size_mb in (4, 40):
            log = self.output(self.tally("-verbose:gc", f"-Xtally:nursery={size_mb}", "Churn"))
            self.assertAlmostEqual(log.count("Pause Young"), 200 / size_mb, delta=40 / size_mb + 1)

    def test_verbose_class(self) -> None:
        self.assertRegex(self.answer("-verbose:class"), r"(?s)java.lang.Object .* Probe source: ")

    def test_stack_traces(self) -> None:
        self.assertEqual(self.answer("-XX:MaxJavaStackTraceDepth=1", "trace"), "1")
        self.assertEqual(self.answer("-XX:-StackTraceInThrowable", "trace"), "0")

    def test_assertions(self) -> None:
        for options, expected in (("-ea", "false"), ("-esa", "true"), ("-ea:java...", "true"),
                                  ("-ea:java.util.Map", "true"), ("-ea:java.ut...", "false"),
                                  ("-da:java.util... -ea:java...", "false")):
            self.assertEqual(self.answer(options, "asserts java.util.Map"), expected, options)

    def test_boot_class_path_and_patches(self) -> None:
        self.javac("--patch-module", "java.base=patch",
                   self.write("patch/java/util/Added.java", "package java.util; class Added {}"))
        self.assertEqual(self.answer("--patch-module=java.base=.", "loader java.util.Added"),
                         "true")
        self.compile("Extra", "class Extra {}")
        self.assertEqual(self.answer("", "loader Extra"), "false")
        self.assertEqual(self.answer("-Xbootclasspath/a:.", "loader Extra"), "true")

    def test_modules(self) -> None:
        self.javac(self.write("module-info.java", "module extra {}"))
        self.assertEqual(self.answer("--module-path . --add-modules extra", "module extra"), "true")
        self.assertEqual(self.answer("--limit-modules java.base", "module java.sql"), "false")

    def test_preview(self) -> None:
        self.compile("New", "class New { void f(Object o) { switch (o) { default -> {} } } }",
                     "--enable-preview", "--release", "17")
        self.assert_refused(self.probe("", "loader New"), "UnsupportedClassVersionError")
        self.assertEqual(self.answer("--enable-preview", "loader New"), "false")

    def test_options_file(self) -> None:
        self.write("options", "-Xmx40m '-Dp=a b'")
        self.assertEqual(self.answer("-XX:VMOptionsFile=options", "heap"), "40")

    def test_ruling_out_the_optimizer(self) -> None:
        for options, optimizes in (
                ("-Xint", False), ("-XX:TieredStopAtLevel=1", False), ("-XX:-UseCompiler", False),
                ("-XX:CompilationMode=quick-only", False), ("-Xint -Xmixed", True),
                ("-XX:TieredStopAtLevel=3 -XX:TieredStopAtLevel=4", True)):
            outcome = self.probe(f"{options} -Xtally:tier=eager,print=tiers", "spin")
            self.assertEqual("optimized" in self.output(outcome) + outcome.stderr, optimizes,
                             options)

    def test_printing_flags(self) -> None:
        self.assertEqual(self.answer("-XX:+PrintCommandLineFlags -Xmx40m -XX:+DisableExplicitGC"),
                         "-XX:MaxHeapSize=41943040 -XX:+DisableExplicitGC \nran")
        self.assert_like_java(*self.words("-XX:+PrintVMOptions -XX:+UseG1GC", "ran"))
        self.assertRegex(self.answer("-XX:+PrintFlagsFinal -Xss2m"),
                         r"ThreadStackSize += 2048 +{product} {command line}")

    def test_messages_can_go_to_standard_error(self) -> None:
        outcome = self.assert_like_java(*self.words(
            "-XX:+DisplayVMOutputToStderr -XX:+PrintFlagsFinal -XX:OnOutOfMemoryError=true -Xmx16m",
            "fill"))
        self.assertRegex(outcome.stderr, "(?s)MaxHeapSize.*OutOfMemoryError.*Executing")

    def test_logs(self) -> None:
        for options, logs in (("-Xlog:gc", True), ("-Xlog:gc*=info:stdout", True),
                              ("-Xlog:gc -Xlog:disable", False), ("-Xlog:gc=off", False)):
            outcome = self.probe(options, "gc")
            self.assertEqual(("Pause Full" in self.output(outcome), outcome.stderr), (logs, ""))
        self.assertRegex(self.answer("-Xlog:safepoint::none", "gc"),
                         r"^Safepoint .* Total: \d+ ns\n")


class Acceptance(ProbeTest):
    def test_every_flag_of_the_stock_java_is_accepted(self) -> None:
        table = self.output(self.java("-XX:+UnlockDiagnosticVMOptions", "-XX:+PrintFlagsFinal",
                                      "-XX:+UnlockExperimentalVMOptions", "-version"))
        rows = re.findall(r"(?m)^ *(\w+) (\w+) += (\S*) +\{", table)
        self.assertEqual(len(rows), len(table.splitlines()) - 1)
        flags = [f"-XX:{'+' if value == 'true' else '-'}{name}" if kind == "bool"
                 else f"-XX:{name}={value}" for kind, name, value in rows]
        outcome = self.probe(" ".join(flags) + " -XX:-PrintFlagsFinal")
        self.assertEqual((self.output(outcome), outcome.stderr), ("ran\n", ""))

    def test_so_are_the_forms_that_it_does_not_list(self) -> None:
        self.assert_like_java(*self.words(
            "-XX:SuspendRetryCount=1 -XX:+TraceSuspendWaitFailures -XX:-CreateMinidumpOnCrash"
            " -XX:DefaultMaxRAMFraction=4 -XX:MaxRAMPercentage=2.5e1 -XX:MaxNewSize=0x4000000"
            " -XX:FlightRecorderOptions:stackdepth=9 -XX:ActiveProcessorCount=-2 -Xlog:disable"
            " -XX:ErrorFile:=log", "ran"))

    def test_tuning_is_silent(self) -> None:
        outcome = self.probe(
            "-server -Xint -XX:+UseG1GC -Xshare:auto -XX:TieredStopAtLevel=1 -Xmn8m -Xverify:none"
            " -XX:+UnlockDiagnosticVMOptions -XX:MaxGCPauseMillis=200 -XX:-UsePerfData"
            " -XX:ReservedCodeCacheSize=240m -XX:CompileCommand=exclude,a.B::c -Xcheck:jni"
            " -XX:SoftRefLRUPolicyMSPerMB=50 -XX:-OmitStackTraceInFastThrow -XX:+AlwaysPreTouch"
            " -XX:+HeapDumpOnOutOfMemoryError -XX:-HeapDumpOnOutOfMemoryError"
            " -Xlog:jni+resolve=off -Xlog:all=warning:stderr:uptime")
        self.assertEqual((self.output(outcome), outcome.stderr), ("ran\n", ""))

    def test_what_has_no_effect_says_so(self) -> None:
        for option in ("-XX:+HeapDumpAfterFullGC", "-Xlog:os+thread:file=threads.log:time",
                       "-verbose:jni", "-XX:+PrintCompilation",
                       "-XX:NativeMemoryTracking=summary", "-XX:ArchiveClassesAtExit=app.jsa",
                       "-XX:-UseSignalChaining",
                       "--illegal-access=permit"):
            outcome = self.probe(option)
            self.assertEqual(self.output(outcome), "ran\n")
            name = re.escape(option.partition("=")[0])
            self.assertRegex(outcome.stderr, f"^tally: warning: {name}.* has no effect: .+\n$")
        self.assertEqual(self.probe("-XX:+PrintCompilation -XX:-PrintWarnings").stderr, "")

    def test_a_refusal_is_one_line_with_the_cause_and_the_remedy(self) -> None:
        for option, cause, remedy in (
                ("-XX:+NoSuchFlag", "Unrecognized VM option 'NoSuchFlag'", "remove it"),
                ("-Xnosuch", "Unrecognized option: -Xnosuch", "remove it"),
                ("-XX:UseG1GC", "Missing +/-", "-XX:+UseG1GC"),
                ("-XX:+UseG1GC=1", "UseG1GC=1", "-XX:+UseG1GC"),
                ("-XX:+MaxHeapSize", "Unexpected +/-", "-XX:MaxHeapSize=VALUE"),
                ("-XX:ErrorFile", "ErrorFile", "equals sign"),
                ("-XX:MaxGCPauseMillis=soon", "MaxGCPauseMillis=soon", "a whole number"),
                ("-XX:MaxHeapSize=-1", "MaxHeapSize=-1", "not negative"),
                ("-XX:TieredStopAtLevel=5", "TieredStopAtLevel=5", "0 to 4"),
                ("-XX:MaxRAMPercentage=lots", "MaxRAMPercentage", "a number"),
                ("-XX:MaxRAMPercentage=101", "MaxRAMPercentage", "0 to 100"),
                ("-Xmx129g", "Too large", "-Xmx128g"), ("-Xms1t", "Too large", "-Xms128g"),
                ("-XX:MaxGCPauseMillis=0", "MaxGCPauseMillis=0", "above 0"),
                ("-Xmx1x", "-Xmx1x", "-Xmx512m"), ("-Xmx1k", "Too small", "-Xmx2m"),
                ("-Xmnx", "-Xmnx", "-Xmn64m"), ("-Xss1k", "too small", "-Xss136k"),
                ("-Xms1g -Xmx16m", "Initial heap size", "lower -Xms"),
                ("-Xlog:gc=loud", "'loud'", "must be off"),
                ("-Xtally:tier=fast", "'fast'", "baseline"),
                ("-XX:VMOptionsFile=absent", "No such file", "check its path"),
                ("-Djava.ext.dirs=lib", "java.ext.dirs", "class path")):
            outcome = self.probe(option)
            self.assert_refused(outcome, cause, remedy)
            self.assertEqual((outcome.stdout, outcome.stderr.count("\n")), ("", 1), outcome)
