"""-Xcheck:jni finds each kind of misuse, and finds none in the JDK."""

import signal

from support import JDK, ROOT, TALLY, Outcome, TallyTest

FATAL = {
    "deleted": "Bad global or local ref", "deleted-argument": "Bad global or local ref",
    "stale": "Bad global or local ref", "wild": "Bad global or local ref", "null": "Null object",
    "local-as-global": "Invalid global JNI handle", "no-class": "not a class",
    "no-string": "non-string", "no-array": "Non-array", "no-throwable": "not a Throwable",
    "element-type": "element type mismatch", "field-type": r"Field type \(instance\) mismatch",
    "field-holder": "Wrong field ID", "field-kind": "Non-static field ID",
    "method-holder": "Wrong object class or methodID", "method-kind": "Non-static method ID",
    "overrun": "failed bounds check", "released-twice": "released it twice"}
WARNINGS = {"pending": "exception pending", "unchecked": "without checking .* CallVoidMethod",
            "critical": "in the scope of"}


class CheckedJni(TallyTest):
    def commit(self, fault: str, option: str = "-Xcheck:jni") -> Outcome:
        return self.execute("prlimit", "--core=0", TALLY, option, "-Djava.library.path=.", "Misuse",
                            fault)

    def test_each_misuse_is_named(self) -> None:
        self.output(self.execute("cc", f"-I{JDK}/include", f"-I{JDK}/include/linux", "-shared",
                                 "-fPIC", ROOT / "tests/e2e/native/misuse.c", "-o", "libmisuse.so"))
        self.compile("Misuse", """
            class Misuse {
                int field;
                void run() {}
                static void take(Object object) {}
                static native void keep(Object object);
                static native boolean hasEveryFunction();
                static native void commit(String fault, Misuse self, int[] numbers);
                public static void main(String[] args) {
                    System.loadLibrary("misuse");
                    int[] numbers = new int[4];
                    keep(numbers);
                    commit(args[0], new Misuse(), numbers);
                    System.out.println(numbers[0] + " " + hasEveryFunction());
                }
            }""")
        self.assertEqual(self.output(self.commit("none")), "7 true\n")
        for fault, message in FATAL.items():
            with self.subTest(fault):
                outcome = self.commit(fault)
                self.assertEqual(outcome.returncode, -signal.SIGABRT, outcome)
                self.assertRegex(outcome.stdout, f"^FATAL ERROR in native method: .*{message}.*\n"
                                 "\tat Misuse.commit")
        for fault, message in WARNINGS.items():
            with self.subTest(fault):
                self.assertRegex(self.output(self.commit(fault, "-XX:+CheckJNICalls")),
                                 f"^WARNING in native method: .*{message}.*\n(\tat .*\n)+7 true")
                self.assertEqual(self.output(self.commit(fault, "-ea")), "7 true\n")
        self.assertIn("non-Java thread", self.commit("other-thread").stdout)

    def test_the_jdk_s_native_code_passes(self) -> None:
        self.write("Clean.java", """
            import java.io.*;
            import java.lang.management.ManagementFactory;
            import java.util.zip.*;
            public class Clean {
                public static void main(String[] args) throws Exception {
                    try (var out = new GZIPOutputStream(new FileOutputStream("data"))) {
                        out.write(new byte[100_000]);
                    }
                    var in = new GZIPInputStream(new FileInputStream("data"));
                    System.out.println(in.readAllBytes().length);
                    System.out.println(new ProcessBuilder("true").start().waitFor());
                    ManagementFactory.getThreadMXBean().dumpAllThreads(true, true);
                    ManagementFactory.getMemoryPoolMXBeans().forEach(pool -> pool.getUsage());
                }
            }""")
        outcome = self.tally("-Xcheck:jni", "Clean.java")
        self.assertEqual((self.output(outcome), outcome.stderr), ("100000\n0\n", ""))
