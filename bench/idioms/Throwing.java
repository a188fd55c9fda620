import java.util.Map;
import java.util.concurrent.locks.ReentrantLock;

/** Exceptions as control flow, stack traces, and locks that a compiler could remove. */
final class Throwing {
    private static final int[] INTS = Numeric.INTS;
    private static final Object[] MIXED = {"a", 1, null, 2, "b", 3L, 4, 5};
    private static final Signal SIGNAL = new Signal();
    private static final int ROUNDS = 20_000;

    @SuppressWarnings("serial")
    static final class Signal extends RuntimeException {
        Signal() {
            super(null, null, false, false);
        }
    }

    static final class Till {
        int total;

        synchronized void add(int amount) {
            if ((amount & 3) == 0) throw SIGNAL;
            total += amount;
        }
    }

    private Throwing() {}

    static void addTo(Map<String, Idioms.Idiom> all) {
        all.put("catch-null", Throwing::catchNull);
        all.put("catch-bounds", Throwing::catchBounds);
        all.put("catch-cast", Throwing::catchCast);
        all.put("catch-division", Throwing::catchDivision);
        all.put("catch-from-callee", Throwing::catchFromCallee);
        all.put("throw-signal", () -> signals(0));
        all.put("throw-signal-deep", () -> signals(12));
        all.put("throw-synchronized", Throwing::throwSynchronized);
        all.put("throw-finally", Throwing::throwThroughFinally);
        all.put("number-format", Throwing::numberFormat);
        all.put("stack-trace", () -> traces(20));
        all.put("stack-walker", () -> walks(20));
        all.put("local-lock", Throwing::localLock);
        all.put("deep-recursion", () -> descend(4_000) + descend(4_001) + descend(4_002));
    }

    static long catchNull() {
        long sum = 0;
        for (int i = 0; i < ROUNDS; i++) {
            try {
                sum += MIXED[i & 7].hashCode();
            } catch (NullPointerException e) {
                sum--;
            }
        }
        return sum;
    }

    static long catchBounds() {
        long sum = 0;
        for (int i = 0; i < ROUNDS; i++) {
            try {
                sum += INTS[(i & 7) - 2];
            } catch (ArrayIndexOutOfBoundsException e) {
                sum--;
            }
        }
        return sum;
    }

    static long catchCast() {
        long sum = 0;
        for (int i = 0; i < ROUNDS; i++) {
            try {
                sum += (Integer) MIXED[i & 7];
            } catch (ClassCastException | NullPointerException e) {
                sum--;
            }
        }
        return sum;
    }

    static long catchDivision() {
        long sum = 0;
        for (int i = 0; i < ROUNDS; i++) {
            try {
                sum += i / (i & 7);
            } catch (ArithmeticException e) {
                sum--;
            }
        }
        return sum;
    }

    static int element(int index) {
        return INTS[index];
    }

    static long catchFromCallee() {
        long sum = 0;
        for (int i = 0; i < ROUNDS; i++) {
            try {
                sum += element((i & 7) - 2);
            } catch (RuntimeException e) {
                sum--;
            }
        }
        return sum;
    }

    static int signal(int depth, int value) {
        if (depth > 0) return signal(depth - 1, value) + 1;
        if ((value & 1) == 0) throw SIGNAL;
        return value;
    }

    static long signals(int depth) {
        long sum = 0;
        for (int i = 0; i < ROUNDS / (1 + depth); i++) {
            try {
                sum += signal(depth, i);
            } catch (Signal e) {
                sum--;
            }
        }
        return sum;
    }

    static long throwSynchronized() {
        Till till = new Till();
        for (int i = 0; i < ROUNDS; i++) {
            try {
                till.add(i);
            } catch (Signal e) {
                till.total--;
            }
        }
        return till.total;
    }

    static long throwThroughFinally() {
        ReentrantLock lock = new ReentrantLock();
        long sum = 0;
        for (int i = 0; i < ROUNDS; i++) {
            try {
                lock.lock();
                try {
                    sum += signal(1, i);
                } finally {
                    lock.unlock();
                }
            } catch (Signal e) {
                sum--;
            }
        }
        return sum;
    }

    static long numberFormat() {
        long sum = 0;
        for (int i = 0; i < 2_000; i++) {
            try {
                sum += Integer.parseInt(i % 4 == 0 ? "12x" : "123");
            } catch (NumberFormatException e) {
                sum += e.getMessage().length();
            }
        }
        return sum;
    }

    static long traces(int depth) {
        if (depth > 0) return traces(depth - 1) + 1;
        long sum = 0;
        for (int i = 0; i < 200; i++) sum += new Throwable().getStackTrace()[5].getMethodName().length();
        return sum;
    }

    static long walks(int depth) {
        if (depth > 0) return walks(depth - 1) + 1;
        long sum = 0;
        for (int i = 0; i < 200; i++) sum += StackWalker.getInstance().walk(frames -> frames.limit(12).count());
        return sum;
    }

    static long localLock() {
        long sum = 0;
        Till till = new Till();
        for (int i = 0; i < 10 * ROUNDS; i++) {
            synchronized (till) {
                sum += till.total;
            }
            till = new Till();
            till.total = i;
        }
        return sum;
    }

    static long descend(int depth) {
        return depth == 0 ? 1 : descend(depth - 1) * 3 + depth;
    }
}
