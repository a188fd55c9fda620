package tally;

/** What Tally itself implements, in src/jdk/natives/counting_api.c. No other JVM can link these methods. */
final class Vm {
    /** The slot of every counter when nothing counts. */
    static final int NO_SLOT = 0;

    static final boolean COUNTING = askIfCounting();
    static final boolean COUNTS_COST = COUNTING && askIfCountingCost();

    private Vm() {}

    private static boolean askIfCounting() {
        try {
            return isCounting();
        } catch (UnsatisfiedLinkError onAnotherJvm) {
            return false;
        }
    }

    private static boolean askIfCountingCost() {
        try {
            return isCountingCost();
        } catch (UnsatisfiedLinkError onAnEarlierRelease) {
            return false;
        }
    }

    private static native boolean isCounting();

    private static native boolean isCountingCost();

    /** Empties the caches and predictors of this thread's model machine. */
    static native void resetMachine();

    static native int findCounter(String group, String name);

    /** Returns this thread's new value. If that is negative, {@link #carry} must follow. */
    static native long add(int slot, long amount);

    static native void carry(int slot);

    /** This thread's totals so far. Returns false if what it is doing is not counted. */
    static native boolean readTotals(long[] totals);
}
