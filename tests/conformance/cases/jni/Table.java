// Every function of the JNIEnv table, with each type, and what they throw when misused.
import static support.Check.*;

import java.nio.ByteBuffer;
import java.util.function.IntSupplier;

public class Table {
    static class Base {
        int hidden = 1;

        boolean flip(boolean v) { return v; }
        byte flip(byte v) { return v; }
        char flip(char v) { return v; }
        short flip(short v) { return v; }
        int flip(int v) { return v; }
        long flip(long v) { return v; }
        float flip(float v) { return v; }
        double flip(double v) { return v; }
        Object flip(Object v) { return v; }
        void note(int v) { show("base note", v); }
    }

    static class Derived extends Base implements IntSupplier {
        static int hidden = 2;
        boolean Z; byte B; char C; short S; int I; long J; float F; double D; Object L;
        static boolean sZ; static byte sB; static char sC; static short sS; static int sI;
        static long sJ; static float sF; static double sD; static Object sL;

        Derived(long j, float f, String l) { J = j; F = f; L = l; }

        boolean flip(boolean v) { return !v; }
        byte flip(byte v) { return (byte) ~v; }
        char flip(char v) { return (char) ~v; }
        short flip(short v) { return (short) ~v; }
        int flip(int v) { return ~v; }
        long flip(long v) { return ~v; }
        float flip(float v) { return -v; }
        double flip(double v) { return -v; }
        Object flip(Object v) { return "not " + v; }
        void note(int v) { show("derived note", v); }
        public int getAsInt() { return 7; }

        static boolean twice(boolean v) { return v; }
        static byte twice(byte v) { return (byte) (2 * v); }
        static char twice(char v) { return (char) (2 * v); }
        static short twice(short v) { return (short) (2 * v); }
        static int twice(int v) { return 2 * v; }
        static long twice(long v) { return 2 * v; }
        static float twice(float v) { return 2 * v; }
        static double twice(double v) { return 2 * v; }
        static Object twice(Object v) { return "" + v + v; }
        static void remark(int v) { show("remark", v); }
    }

    public static class Defined {}

    static native int emptySlots();
    static native void primitives();
    static native void objects(byte[] classFile, ClassLoader loader, ByteBuffer heapBuffer);
    static native void strings(String text);
    static native void misuse(Object[] strings, int[] numbers);

    static void report(String label, Object value) {
        show(label, value);
    }

    static void reportThrown(String label, Throwable thrown) {
        show(label, thrown == null ? "nothing" : describe(thrown));
    }

    public static void main(String[] args) throws Exception {
        System.loadLibrary("Table");
        show("empty slots", emptySlots());
        primitives();
        byte[] classFile = Table.class.getResourceAsStream("Table$Defined.class").readAllBytes();
        objects(classFile, new ClassLoader(null) {}, ByteBuffer.allocate(4));
        for (String text : new String[] {"", "plain", "caf\u00e9\0!", "\u20ac\ud83d\ude00\ud800"}) {
            strings(text);
        }
        misuse(new String[1], new int[3]);
    }
}
