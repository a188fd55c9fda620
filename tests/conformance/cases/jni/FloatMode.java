// Native code changes the rounding direction and turns off subnormal numbers. A call into Java, and a
// new thread, still compute as Java does, and the native code has its own mode again after the call.
import static support.Check.*;

public class FloatMode {
    static volatile double one = 1, tiny = 0x1p-60, least = Double.MIN_NORMAL;
    static volatile long large = (1L << 53) + 1;

    static native boolean callBack();
    static native void leaveOddMode();

    static double sumOfConstants() {
        double first = 1;
        return first + 0x1p-60;
    }

    static void compute() {
        int wrong = 0;
        for (int i = 0; i < LONG_LOOP; i++) {
            wrong += sumOfConstants() == 1 ? 0 : 1;
        }
        show("computed", one + tiny, least / 4, (double) large, (float) (one + 0x1p-40), wrong);
    }

    static void computeOnNewThread() {
        leaveOddMode();
        new Thread(FloatMode::compute).start();
    }

    public static void main(String[] args) {
        System.loadLibrary("FloatMode");
        show("the caller's mode is kept", callBack());
        new Thread(FloatMode::computeOnNewThread).start();
    }
}
