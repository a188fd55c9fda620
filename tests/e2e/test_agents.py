"""What only Tally shows of a run under a Java agent: its counts, its caches and its memory. The
scenarios compare the rest with the stock java."""

import re

from counting import TIERS, CountingTest, method
from support import JDK, ROOT

SUBJECT = """
    public class Subject {
        static int work(int n) { return %s; }
        static Throwable trace(Runnable meanwhile) {
            meanwhile.run();
            return new Throwable("version 000000");
        }
    }
"""


class Agents(CountingTest):
    has_snapshots = True

    def build(self, main: str) -> None:
        hook = ROOT / "tests/scenarios/cases/agents/support/Hook.java"
        self.javac(hook, self.write("Subject.java", SUBJECT % "n"), self.write("Main.java", main))
        manifest = self.write("manifest", "Premain-Class: Hook\nCan-Redefine-Classes: true\n")
        self.output(self.execute(JDK / "bin/jar", "cfm", "hook.jar", manifest, "Hook.class"))

    def test_counts_are_of_the_bytecode_that_ran(self) -> None:
        self.build("""
            public class Main {
                static void repeat(int count) { for (int i = 0; i < count; i++) Subject.work(i); }
                public static void main(String[] args) throws Exception {
                    repeat(30_000);
                    Hook.redefine("next", Subject.class);
                    repeat(20_000);
                    Hook.redefine(".", Subject.class);
                    repeat(10_000);
                }
            }""")
        self.javac("-d", "next", self.write("next/Subject.java", SUBJECT % "n * n + 1"))
        for tier in TIERS:
            report = self.count("-Xtally:cache=off", *tier, "-javaagent:hook.jar", "Main")
            work = method(report, "Subject.work")
            self.assertEqual((work["calls"], work["bytecodes"]), (60_000, 40_000 * 2 + 20_000 * 6))

    def test_classes_wake_under_an_agent(self) -> None:
        self.build("""
            import java.lang.instrument.ClassFileTransformer;
            public class Main {
                public static void main(String[] args) {
                    Hook.instrumentation.addTransformer(new ClassFileTransformer() {});
                    System.out.printf("%d%n", java.util.stream.IntStream.range(0, 9).sum());
                }
            }""")
        for _ in range(3):
            stats = self.tally("-Xtally:stats", "-javaagent:hook.jar", "Main").stderr
        defined, woken = (int(re.findall(rf"classes: {name}.*: (\d+)", stats)[0])
                          for name in ("defined", "woken"))
        self.assertGreater(woken, 100)
        self.assertLess(defined - woken, 8, stats)

    def test_a_boot_class_is_redefined_as_strictly_as_it_is_loaded(self) -> None:
        self.build("""
            import java.lang.instrument.ClassDefinition;
            import java.nio.file.*;
            public class Main {
                public static void main(String[] args) throws Exception {
                    var file = new String(Files.readAllBytes(Path.of("Subject.class")), "latin1");
                    byte[] bytes = file.replace("run", "r;n").getBytes("latin1");
                    try {
                        var definition = new ClassDefinition(Subject.class, bytes);
                        Hook.instrumentation.redefineClasses(definition);
                    } catch (ClassFormatError e) {
                        System.out.println("refused");
                    }
                }
            }""")
        self.output(self.execute(JDK / "bin/jar", "cf", "boot.jar", "Subject.class"))
        outcome = self.assert_like_java("-Xverify:all", "-Xbootclasspath/a:boot.jar",
                                        "-javaagent:hook.jar", "Main")
        self.assertEqual(outcome.stdout, "refused\n")

    def test_an_agent_switches_the_logs_of_loading_and_unloading_together(self) -> None:
        source = self.write("silence.c", """
            #include <jvmti.h>
            JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
              jvmtiEnv *jvmti;
              (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2);
              return (*jvmti)->SetVerboseFlag(jvmti, JVMTI_VERBOSE_CLASS, JNI_FALSE);
            }""")
        self.output(self.execute("cc", f"-I{JDK}/include", f"-I{JDK}/include/linux", "-shared",
                                 "-fPIC", source, "-o", "libsilence.so"))
        self.build("""
            import java.net.*;
            public class Main {
                public static void main(String[] args) throws Exception {
                    URL[] here = {new java.io.File(".").toURI().toURL()};
                    Class.forName("Subject", true, new URLClassLoader(here, null));
                    System.gc();
                }
            }""")
        self.assertIn("unloading class Subject", self.output(self.tally("-verbose:class", "Main")))
        agent = f"-agentpath:{self.folder}/libsilence.so"
        self.assertNotIn("Subject", self.output(self.tally("-verbose:class", agent, "Main")))

    def test_old_versions_are_unloaded_unless_something_has_them(self) -> None:
        self.build("""
            import java.lang.instrument.ClassDefinition;
            import java.nio.file.*;
            public class Main {
                static String file;
                static void use(int version) {
                    byte[] bytes = file.replace("000000", String.valueOf(100_000 + version))
                            .getBytes(java.nio.charset.StandardCharsets.ISO_8859_1);
                    try {
                        var definition = new ClassDefinition(Subject.class, bytes);
                        Hook.instrumentation.redefineClasses(definition);
                    } catch (Exception e) {
                        throw new IllegalStateException(e);
                    }
                }
                public static void main(String[] args) throws Exception {
                    file = new String(Files.readAllBytes(Path.of("Subject.class")), "ISO-8859-1");
                    use(0);
                    Throwable early = Subject.trace(() -> {});
                    use(1);
                    Throwable active = Subject.trace(() -> {
                        for (int i = 2; i < 8_000; i++) {
                            use(i);
                            int calls = i % 100 == 0 ? 5_000 : 1;
                            for (int j = 0; j < calls; j++) Subject.trace(() -> {});
                        }
                        System.gc();
                    });
                    for (Throwable it : new Throwable[] {early, active, Subject.trace(() -> {})})
                        System.out.println(it.getMessage() + " " + it.getStackTrace()[0]);
                }
            }""")
        outcome = self.tally("-Xtally:cache=off", "-XX:MaxMetaspaceSize=16m", "-javaagent:hook.jar",
                             "Main")
        self.assertEqual(self.output(outcome).splitlines(),
                         [f"version {number} Subject.trace(Subject.java:6)"
                          for number in (100_000, 100_001, 107_999)])
