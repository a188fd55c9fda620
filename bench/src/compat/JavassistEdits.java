import java.lang.reflect.InvocationTargetException;
import javassist.ClassPool;
import javassist.CtClass;
import javassist.CtMethod;
import javassist.CtNewMethod;
import javassist.Loader;

/** Javassist compiles source to bytecode of its own style, and edits methods in place. */
public class JavassistEdits {
    public static void main(String[] args) throws Exception {
        ClassPool pool = ClassPool.getDefault();
        CtClass made = pool.makeClass("Collatz");
        CtMethod steps = CtNewMethod.make("""
                public static int steps(long n) {
                    if (n < 1L) throw new IllegalArgumentException("from " + n);
                    int count = 0;
                    for (; n != 1L; count++) n = n % 2L == 0L ? n / 2L : 3L * n + 1L;
                    return count;
                }""", made);
        made.addMethod(steps);
        steps.insertBefore("System.out.print($1 + \": \");");
        steps.insertAfter("System.out.println($_);", true);
        Class<?> loaded = new Loader(pool).loadClass("Collatz");
        for (long start : new long[] {27, 837_799, 0}) {
            try {
                loaded.getMethod("steps", long.class).invoke(null, start);
            } catch (InvocationTargetException e) {
                System.out.println(e.getCause());
            }
        }
    }
}
