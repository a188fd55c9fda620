"""The options that scripts pass to `java`, each checked by its effect."""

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

    def test_tuning_is_accepted(self) -> None:
        self.assertEqual(self.answer(
            "-server -Xint -XX:+UseG1GC -Xshare:auto -XX:TieredStopAtLevel=1 -Xmn8m -Xverify:none"
            " -Xlog:gc*:file=gc.log:time -XX:+HeapDumpOnOutOfMemoryError -XX:HeapDumpPath=dump"
            " -XX:+UnlockDiagnosticVMOptions -XX:MaxGCPauseMillis=200 -XX:-UsePerfData"
            " -XX:ReservedCodeCacheSize=240m -XX:CompileCommand=exclude,a.B::c -Xcheck:jni"
            " -XX:SoftRefLRUPolicyMSPerMB=50 -XX:-OmitStackTraceInFastThrow"), "ran")

    def test_refusals_name_their_cause(self) -> None:
        for option, cause in (("-XX:+NoSuchFlag", "Unrecognized VM option 'NoSuchFlag'"),
                              ("-XX:UseG1GC", "Missing +/-"), ("-Xss1k", "too small"),
                              ("-XX:MaxRAMPercentage=lots", "MaxRAMPercentage"),
                              ("-Xms1g -Xmx16m", "Initial heap size"),
                              ("-javaagent:agent.jar", "agents"), ("-agentlib:jdwp", "agents"),
                              ("-XX:StartFlightRecording=x", "Flight Recorder")):
            self.assert_refused(self.probe(option), cause)
