package tally;

/**
 * Exact counts from within a program.
 *
 * <pre>{@code
 * Counts counts = Tally.measure(() -> till.total(basket));
 * assertTrue(counts.bytecodes() <= 5_000, counts::toString);
 * }</pre>
 */
public final class Tally {
    private static final int MAX_NAME_LENGTH = 200;

    private Tally() {}

    /** {@return whether the program runs under tally count, or with -Xtally:count=FILE} */
    public static boolean isCounting() {
        return Vm.COUNTING;
    }

    /**
     * Finds or makes a counter. Keep it in a static field: this is slow, and adding is not.
     *
     * @param group what the report sums it under; it has no slash
     * @param name its name in that group
     * @return the counter
     * @throws IllegalArgumentException if a name is empty or longer than 200 characters
     * @throws IllegalStateException if there are 65,536 counters already
     */
    public static Counter counter(String group, String name) {
        checkName(group);
        checkName(name);
        if (group.contains("/")) throw new IllegalArgumentException("a slash in the group " + group);
        return new Counter(Vm.COUNTING ? Vm.findCounter(group, name) : Vm.NO_SLOT);
    }

    /**
     * Runs some code, and counts what this thread does in it. Loading and initializing classes is
     * left out, so the first run counts like any other unless the code has caches of its own.
     *
     * @param region the code
     * @return its counts
     * @throws UnsupportedOperationException if nothing is being counted; the code has then not run
     */
    public static Counts measure(Runnable region) {
        if (!Vm.COUNTING) {
            throw new UnsupportedOperationException(
                    "counts are unavailable: run under tally count, or on Tally with -Xtally:count=FILE");
        }
        long[] before = totals();
        region.run();
        long[] values = totals();
        for (int i = 0; i < values.length; i++) values[i] -= before[i];
        return new Counts(values);
    }

    private static long[] totals() {
        long[] totals = new long[Counts.METRICS];
        if (!Vm.readTotals(totals)) {
            throw new UnsupportedOperationException("counts are unavailable in a class initializer");
        }
        return totals;
    }

    private static void checkName(String name) {
        if (name.isEmpty() || name.length() > MAX_NAME_LENGTH) {
            throw new IllegalArgumentException(
                    "a counter's group and name take 1 to " + MAX_NAME_LENGTH + " characters");
        }
    }
}
