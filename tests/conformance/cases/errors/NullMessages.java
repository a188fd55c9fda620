// The messages of the NullPointerExceptions that instructions throw, to the letter.
// @javac-args -g:source,lines
// @launch -cp {cp} NullMessages
// @launch -XX:-ShowCodeDetailsInExceptionMessages -cp {cp} NullMessages
import static support.Check.show;

import java.lang.invoke.MethodHandle;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import support.Check.Step;
import support.Gen;
import support.Loader;

public class NullMessages {
    static NullMessages none;
    static int zero;
    static int[] ints;
    static long[] longs;
    static byte[] bytes;
    static double[] doubles;

    NullMessages next;
    long wide;

    static void message(String label, Step step) {
        try {
            step.run();
        } catch (Throwable thrown) {
            show(label, thrown.getCause() == null ? thrown : thrown.getCause());
        }
    }

    static NullMessages nothing(long a, String[][] b, StringBuilder c, Map.Entry<?, ?> d) {
        return null;
    }

    void ofThis() {
        next.wide = 1;
    }

    void parameter(long first, String second) {
        second.length();
    }

    static void storedOnOnePath(String text, boolean keep) {
        if (!keep) {
            text = null;
        }
        text.length();
    }

    static void storedLater(String text) {
        for (int i = 0; i < 2; i++) {
            text.length();
            text = null;
        }
    }

    static void inHandler(String text) {
        text = null;
        try {
            throw new Error();
        } catch (Error expected) {
            text.length();
        }
    }

    static void afterSwitch(String text, int key) {
        switch (key) {
            case 1 -> text = "one";
            case 1000 -> text = null;
            default -> key++;
        }
        text.charAt(key);
    }

    static void namedLocal(MethodVisitor method) {
        Label start = new Label();
        Label end = new Label();
        method.visitInsn(Gen.ACONST_NULL);
        method.visitVarInsn(Gen.ASTORE, 300);
        method.visitLabel(start);
        method.visitVarInsn(Gen.ALOAD, 300);
        method.visitInsn(Gen.ICONST_0);
        method.visitInsn(Gen.SWAP);
        method.visitLabel(end);
        method.visitInsn(Gen.ATHROW);
        method.visitLocalVariable("größe", "Ljava/lang/Error;", null, start, end, 300);
        method.visitMaxs(2, 301);
    }

    public static void main(String[] args) {
        NullMessages ring = new NullMessages();
        ring.next = new NullMessages();
        String[][][] cube = new String[1][300][1];
        int[] indices = {0};
        message("int load", () -> zero = ints[0]);
        message("byte store", () -> bytes[0] = 1);
        message("long store", () -> longs[0] = 1);
        message("double update", () -> doubles[0]++);
        message("length", () -> zero = ints.length);
        message("array method", () -> ints.clone());
        message("wide field", () -> none.wide = 1);
        message("field update", () -> ring.next.next.wide += 2);
        message("this", () -> new NullMessages().ofThis());
        message("monitor", () -> {
            synchronized (none) {
                zero = 0;
            }
        });
        message("throw", () -> {
            throw null;
        });
        message("cast", () -> ((List<?>) (Object) none).add(0, null));
        message("result", () -> nothing(0, null, null, null).ofThis());
        message("either", () -> (zero == 0 ? none : ring).ofThis());
        message("constant indices", () -> cube[0][200][0].length());
        message("nested indices", () -> cube[indices[indices[zero]]][100]["".length()].length());
        message("computed index", () -> cube[zero + zero][5][0].concat(""));
        message("long chain", () -> {
            Object[][][][][][][] deep = new Object[1][1][1][1][1][1][1];
            deep[0][0][0][0][0][0][0].hashCode();
        });
        message("parameter", () -> ring.parameter(0, null));
        message("stored on one path", () -> storedOnOnePath(null, true));
        message("stored later", () -> storedLater(""));
        message("in a handler", () -> inHandler(""));
        message("after a switch", () -> afterSwitch(null, 2));
        message("named local", () -> new Loader(Gen.type("Named").with(writer -> namedLocal(
                writer.visitMethod(Gen.ACC_PUBLIC | Gen.ACC_STATIC, "entry", "()Ljava/lang/Object;", null, null))))
                .call("Named"));
        message("handle", () -> ((MethodHandle) null).invoke(1L, "two"));
        message("hidden frame", () -> ((Function<String, Integer>) String::length).apply(null));
        message("native method", () -> System.arraycopy(null, 0, null, 0, 0));
        message("made by reflection", () -> {
            throw NullPointerException.class.getConstructor().newInstance();
        });
        message("filled in again", () -> {
            try {
                none.ofThis();
            } catch (NullPointerException first) {
                throw first.fillInStackTrace();
            }
        });
    }
}
