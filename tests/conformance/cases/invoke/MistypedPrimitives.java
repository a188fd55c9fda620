// The JDK's own code can call a constant handle with no check of its type. The optimizer must not
// take a float for the int that the target expects.
// @javac-args --add-exports java.base/jdk.internal.misc=ALL-UNNAMED
// @vm-args --add-exports java.base/jdk.internal.misc=ALL-UNNAMED
import static java.lang.invoke.MethodType.methodType;
import static support.Check.*;
import static support.Gen.*;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.function.IntConsumer;
import jdk.internal.misc.Unsafe;
import support.Gen;

public class MistypedPrimitives {
    static final String HANDLE = "java/lang/invoke/MethodHandle";
    static final String NAME = "java/lang/invoke/Mistyped";
    static int calls;
    static int unpredictable;

    static void target(int garbage) {
        calls++;
        if ((garbage & 1023) == 0) {
            unpredictable++;
        }
    }

    public static void main(String[] args) throws Exception {
        System.getProperties().put("handle",
                MethodHandles.lookup().findStatic(MistypedPrimitives.class, "target", methodType(void.class, int.class)));
        String field = NAME + ".HANDLE:L" + HANDLE + ";";
        Gen caller = subtype(NAME, "java/lang/Object", "java/util/function/IntConsumer").constructor()
                .field(ACC_STATIC | ACC_FINAL, "HANDLE", "L" + HANDLE + ";")
                .method(ACC_STATIC, "<clinit>()V", "invokestatic java/lang/System.getProperties()Ljava/util/Properties;,"
                        + "ldc 'handle', invokevirtual java/util/Properties.get(Ljava/lang/Object;)Ljava/lang/Object;,"
                        + "checkcast " + HANDLE + ", putstatic " + field + ", return")
                .method(ACC_PUBLIC, "accept(I)V",
                        "getstatic " + field + ", iload 1, i2f, invokevirtual " + HANDLE + ".invokeBasic(F)V, return");
        byte[] file = caller.bytes();
        Class<?> defined = Unsafe.getUnsafe().defineClass(NAME, file, 0, file.length, null, null);
        IntConsumer consumer = (IntConsumer) defined.getConstructor().newInstance();
        for (int i = 0; i < LONG_LOOP; i++) {
            consumer.accept(i);
        }
        show("calls", calls);
    }
}
