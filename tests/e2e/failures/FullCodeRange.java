import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** Fills the code range with the methods of classes that stay in use. */
public class FullCodeRange implements Opcodes {
    static final List<Object> inUse = new ArrayList<>();

    static final class Loader extends ClassLoader {
        Object instantiate(byte[] file) throws ReflectiveOperationException {
            return defineClass(null, file, 0, file.length).getConstructor().newInstance();
        }
    }

    /** Its constructor has a loop of so many allocations, which is compiled but never runs. */
    static byte[] bulkyClass(int allocations) {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_FRAMES);
        writer.visit(V17, ACC_PUBLIC, "Bulky", null, "java/lang/Object", null);
        MethodVisitor code = writer.visitMethod(ACC_PUBLIC, "<init>", "()V", null, null);
        Label loop = new Label();
        code.visitVarInsn(ALOAD, 0);
        code.visitMethodInsn(INVOKESPECIAL, "java/lang/Object", "<init>", "()V", false);
        code.visitVarInsn(ALOAD, 0);
        code.visitJumpInsn(IFNULL, loop);
        code.visitInsn(RETURN);
        code.visitLabel(loop);
        for (int i = 0; i < allocations; i++) {
            code.visitInsn(ICONST_1);
            code.visitIntInsn(NEWARRAY, T_INT);
            code.visitInsn(POP);
        }
        code.visitJumpInsn(GOTO, loop);
        code.visitMaxs(0, 0);
        return writer.toByteArray();
    }

    static Throwable fill(byte[] file) throws ReflectiveOperationException {
        try {
            while (true) {
                inUse.add(new Loader().instantiate(file));
            }
        } catch (InvocationTargetException wrapper) {
            return wrapper.getCause();
        } catch (OutOfMemoryError error) {
            return error;
        }
    }

    /** Only a second version of its baseline code can go on from the branch. */
    static int speculating(int number) {
        return number < 0 ? (number ^ 5) * -7 + number / 3 % 5 + (number >> 31 & 8) : number;
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        for (int i = 0; i < 1000; i++) {
            speculating(i);
        }
        byte[] large = bulkyClass(8000);
        byte[] medium = bulkyClass(100);
        byte[] small = bulkyClass(0);
        Throwable error = fill(large);
        fill(medium);
        fill(small);
        int result = speculating(-3);
        inUse.clear();
        System.out.println(error.getMessage());
        System.out.println("deoptimized: " + result);
        for (int i = 0; i < 20; i++) {
            inUse.add(new Loader().instantiate(large));
        }
        System.out.println("runs again once classes are unused");
    }
}
