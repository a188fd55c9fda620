// A constructor may store to a final field more than once: in a loop, or before it calls another
// constructor that does too. Compiled code trusts the final fields of hidden classes, and must still
// see the last store.
import static org.objectweb.asm.Opcodes.*;
import static support.Check.*;

import java.lang.invoke.MethodHandles;
import java.util.function.IntUnaryOperator;
import support.Gen;

public class ConstructedFinals {
    static final String LEVEL = "Gauge.level:I";
    static final String SUM = "Gauge.sum:I";

    /** applyAsInt makes a Gauge with the constructor that has this code, and adds up its fields. */
    static IntUnaryOperator make(String constructor) throws Exception {
        Gen gen = new Gen(V1_5, ACC_PUBLIC | ACC_SUPER, "Gauge", "java/lang/Object",
                "java/util/function/IntUnaryOperator")
            .constructor()
            .field(ACC_FINAL, "level", "I")
            .field(0, "sum", "I")
            .method(ACC_PUBLIC, "<init>(I)V", constructor)
            // Too long to be inlined.
            .method(ACC_PUBLIC, "<init>(II)V", "aload 0, invokespecial java/lang/Object.<init>()V, "
                + "iinc 1 1, ".repeat(400) + "aload 0, iload 1, putfield " + LEVEL + ", return")
            .method(ACC_PUBLIC, "applyAsInt(I)I", "new Gauge, dup, iload 1, invokespecial Gauge.<init>(I)V, "
                + "dup, getfield " + LEVEL + ", swap, getfield " + SUM + ", iadd, ireturn");
        return (IntUnaryOperator) MethodHandles.lookup().defineHiddenClass(gen.bytes(), true)
            .lookupClass().getConstructor().newInstance();
    }

    static void repeat(String label, IntUnaryOperator gauge) throws InterruptedException {
        for (int round = 0; round < 4; round++) {
            long sum = 0;
            for (int i = 0; i < HOT; i++) {
                sum += gauge.applyAsInt(3 + (i & 3));
            }
            show(label, sum);
            Thread.sleep(20);
        }
    }

    public static void main(String[] args) throws Exception {
        repeat("in a loop", make("aload 0, invokespecial java/lang/Object.<init>()V, "
            + "aload 0, iconst_1, putfield " + LEVEL + ", "
            + "Again:, aload 0, dup, getfield " + SUM + ", aload 0, getfield " + LEVEL + ", iadd, putfield " + SUM
            + ", aload 0, iload 1, putfield " + LEVEL + ", iinc 1 -1, iload 1, ifgt Again, return"));
        repeat("before another constructor", make("aload 0, iconst_1, putfield " + LEVEL + ", "
            + "aload 0, iload 1, iconst_0, invokespecial Gauge.<init>(II)V, return"));
    }
}
