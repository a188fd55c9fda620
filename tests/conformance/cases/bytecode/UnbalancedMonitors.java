// Structured locking (JVMS 2.11.10): a method must leave the monitors that it entered, and no others.
import static support.Check.*;
import static support.Gen.*;

import java.util.function.BiFunction;
import support.Gen;
import support.Loader;

public class UnbalancedMonitors {
    static final String APPLY = "apply(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/Object;";
    static final String DONE = "ldc 'done', areturn";
    static final String THROW = "invokestatic UnbalancedMonitors.fail()V,";

    public static void fail() {
        throw new ArithmeticException();
    }

    public static void collect() {
        churn(1);
    }

    /** The code has two objects in locals 1 and 2. */
    @SuppressWarnings("unchecked")
    static BiFunction<Object, Object, Object> define(int access, String code) throws Exception {
        Gen gen = new Gen(V1_5, ACC_PUBLIC | ACC_SUPER, "Locker", "java/lang/Object", "java/util/function/BiFunction");
        gen.constructor().method(ACC_PUBLIC | access, APPLY, code);
        return (BiFunction<Object, Object, Object>) new Loader(gen).create("Locker");
    }

    static void check(String label, int access, String code) throws Exception {
        check(label, access, 3000, code);
    }

    static void check(String label, int access, int calls, String code) throws Exception {
        BiFunction<Object, Object, Object> locker = define(access, code);
        hot(label, calls, () -> {
            Object first = new Object();
            Object second = new Object();
            return outcome(() -> locker.apply(first, second)) + ", holds " + Thread.holdsLock(first) + " "
                    + Thread.holdsLock(second) + " " + Thread.holdsLock(locker);
        });
    }

    public static void main(String[] args) throws Exception {
        check("returns with one held", 0, "aload 1, monitorenter," + DONE);
        check("throws with one held", 0, "aload 1, monitorenter," + THROW + DONE);
        check("enters twice and leaves once", 0,
                "aload 1, monitorenter, aload 1, monitorenter, aload 1, monitorexit," + DONE);
        check("leaves what it never entered", 0, "aload 1, monitorexit," + DONE);
        check("leaves the wrong one", 0, "aload 1, monitorenter, aload 2, monitorexit," + DONE);
        check("the local changes", 0, "aload 1, monitorenter, aload 2, astore 1, aload 1, monitorexit," + DONE);
        check("one path forgets", 0, "aload 1, monitorenter, aload 2, ifnonnull End, aload 1, monitorexit, End:," + DONE);
        check("the handler does not catch it", 0, "catch From To Handler java/lang/Error, aload 1, monitorenter, From:,"
                + THROW + "aload 1, monitorexit, To:," + DONE + ", Handler:, aload 1, monitorexit, athrow");
        check("catches the complaint about its return", 0, "catch From To Handler any, aload 1, monitorenter, From:,"
                + DONE + ", To:, Handler:, aload 1, monitorexit, ldc 'caught', areturn");
        check("null", 0, "aconst_null, monitorexit," + DONE);

        check("out of order", 0,
                "aload 1, monitorenter, aload 2, monitorenter, aload 1, monitorexit, aload 2, monitorexit," + DONE);
        check("kept on the operand stack", 0, 50,
                "aload 1, dup, monitorenter, invokestatic UnbalancedMonitors.collect()V, monitorexit," + DONE);
        check("left in a subroutine", 0,
                "aload 1, monitorenter, jsr Leave," + DONE + ", Leave:, astore 3, aload 1, monitorexit, ret 3");

        check("leaves its own", ACC_SYNCHRONIZED, "aload 0, monitorexit," + DONE);
        check("leaves its own and throws", ACC_SYNCHRONIZED, "aload 0, monitorexit," + THROW + DONE);
        check("leaves its own for a while", ACC_SYNCHRONIZED, "aload 0, monitorexit, aload 0, monitorenter," + DONE);
        check("holds another besides its own", ACC_SYNCHRONIZED, "aload 1, monitorenter," + THROW + DONE);

        BiFunction<Object, Object, Object> leaver = define(0, "aload 1, monitorexit," + DONE);
        hot("leaves its caller's", 3000, () -> {
            Object lock = new Object();
            synchronized (lock) {
                return outcome(() -> leaver.apply(lock, null)) + ", holds " + Thread.holdsLock(lock);
            }
        });
    }
}
