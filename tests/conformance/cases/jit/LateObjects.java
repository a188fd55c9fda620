// An optimizer may put off an allocation until its constructor. Here the object has been copied to
// another variable before that, and perhaps locked, which javac never does.
import static org.objectweb.asm.Opcodes.*;

import java.lang.invoke.MethodHandles;
import java.util.function.Supplier;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import support.Check;

public class LateObjects {
    static LateObjects constructed;
    static int lockedCount;
    final Object held;

    LateObjects(Object held) {
        this.held = held;
        constructed = this;
        lockedCount += Thread.holdsLock(this) ? 1 : 0;
    }

    abstract static class Maker implements Supplier<Object> {}

    static Maker maker(boolean locks) throws ReflectiveOperationException {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        writer.visit(V17, 0, locks ? "Locking" : "Copying", null, "LateObjects$Maker", null);
        MethodVisitor code = writer.visitMethod(0, "<init>", "()V", null, null);
        code.visitVarInsn(ALOAD, 0);
        code.visitMethodInsn(INVOKESPECIAL, "LateObjects$Maker", "<init>", "()V", false);
        code.visitInsn(RETURN);
        code.visitMaxs(0, 0);
        code = writer.visitMethod(ACC_PUBLIC, "get", "()Ljava/lang/Object;", null, null);
        code.visitTypeInsn(NEW, "LateObjects");
        code.visitInsn(DUP);
        code.visitVarInsn(ASTORE, 1);
        code.visitInsn(DUP);
        code.visitInsn(locks ? MONITORENTER : POP);
        code.visitInsn(ICONST_1);
        code.visitIntInsn(NEWARRAY, T_INT);
        code.visitMethodInsn(INVOKESPECIAL, "LateObjects", "<init>", "(Ljava/lang/Object;)V", false);
        code.visitVarInsn(ALOAD, 1);
        code.visitInsn(DUP);
        code.visitInsn(locks ? MONITOREXIT : POP);
        code.visitInsn(ARETURN);
        code.visitMaxs(0, 0);
        return (Maker) MethodHandles.lookup().defineClass(writer.toByteArray()).getDeclaredConstructor().newInstance();
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        for (Maker maker : new Maker[] {maker(false), maker(true)}) {
            int same = 0;
            for (int i = 0; i < Check.HOT; i++) same += maker.get() == constructed ? 1 : 0;
            Check.show("same", same, "locked", lockedCount);
        }
    }
}
