"""Memory stays flat while classes come and go."""

from support import TallyTest

ASM = "/usr/share/java/asm.jar"

# Each class has a name, members and strings of its own, and is verified, compiled and run.
CHURN = """
    import java.lang.invoke.MethodHandles;
    import java.nio.file.*;
    import java.util.function.IntSupplier;
    import org.objectweb.asm.*;

    public class Churn extends ClassLoader implements Opcodes {
        public static int twice(Churn unused, int value) { return 2 * value; }

        static byte[] generate(int n) {
            String name = "Generated" + n;
            ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
            writer.visit(V17, ACC_PUBLIC, name, null, "java/lang/Object",
                         new String[] {"java/util/function/IntSupplier"});
            writer.visitField(ACC_STATIC, "field" + n, "Ljava/lang/String;", null, "text" + n);
            MethodVisitor code = writer.visitMethod(ACC_PUBLIC, "<init>", "()V", null, null);
            code.visitVarInsn(ALOAD, 0);
            code.visitMethodInsn(INVOKESPECIAL, "java/lang/Object", "<init>", "()V", false);
            code.visitInsn(RETURN);
            code.visitMaxs(0, 0);
            code = writer.visitMethod(ACC_PUBLIC, "getAsInt", "()I", null, null);
            code.visitInsn(ACONST_NULL);
            code.visitLdcInsn(n);
            code.visitMethodInsn(INVOKESTATIC, "Churn", "twice", "(LChurn;I)I", false);
            code.visitInsn(IRETURN);
            code.visitMaxs(0, 0);
            return writer.toByteArray();
        }

        public static void main(String[] args) throws Throwable {
            for (int n = 1; n <= 100_000; n++) {
                byte[] file = generate(n);
                Class<?> made = args[0].equals("hidden")
                    ? MethodHandles.lookup().defineHiddenClass(file, true).lookupClass()
                    : new Churn().defineClass(null, file, 0, file.length);
                IntSupplier instance = (IntSupplier) made.getConstructor().newInstance();
                if (instance.getAsInt() != 2 * n) throw new AssertionError(n);
                if (n == 50_000 || n == 100_000)
                    for (String line : Files.readAllLines(Path.of("/proc/self/status")))
                        if (line.startsWith("VmHWM")) System.out.println(line.split("\\\\s+")[1]);
            }
            System.gc();
            System.out.println(java.lang.management.ManagementFactory.getClassLoadingMXBean()
                                   .getUnloadedClassCount());
        }
    }
"""


class Unloading(TallyTest):
    timeout_s = 300.0

    def assert_flat(self, kind: str) -> None:
        self.compile("Churn", CHURN, "-cp", ASM)
        limits = "-Xmx16m", "-XX:MaxMetaspaceSize=16m"
        report = self.output(self.tally(*limits, "-cp", f".:{ASM}", "Churn", kind))
        early_peak_kb, late_peak_kb, unloaded = map(int, report.split())
        self.assertGreater(unloaded, 99_990)
        self.assertLess(late_peak_kb, 1.1 * early_peak_kb)

    def test_loaders(self) -> None:
        self.assert_flat("loaders")

    def test_hidden_classes(self) -> None:
        self.assert_flat("hidden")
