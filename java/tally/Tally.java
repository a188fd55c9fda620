package tally;

/**
 * Exact counts from within a program.
 *
 * <pre>{@code
 * Counts counts = Tally.measureWarm(() -> till.total(basket));
 * assertTrue(counts.bytecodes() <= 5_000, counts::toString);
 * }</pre>
 */
public final class Tally {
    private static final int MAX_NAME_LENGTH = 200;

    /** More than the 16 calls after which JDK 17's reflection changes how it calls a method. */
    private static final int WARM_UP_RUNS = 20;

    private static final int AGREEING_RUNS = 3;
    private static final int MAX_MEASURED_RUNS = 20;

    /** Enough for the model machine to fill its caches and learn the branches. */
    private static final int MACHINE_WARM_UP_RUNS = 8;

    private Tally() {}

    /** {@return whether the program runs under tally count, or with -Xtally:count=FILE} */
    public static boolean isCounting() {
        return Vm.COUNTING;
    }

    /** {@return whether {@link Counts#cost} is available, as it is with the option --cost} */
    public static boolean isCountingCost() {
        return Vm.COUNTS_COST;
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
     * Runs some code until its counts repeat, and returns those of one run. What the code, a library
     * or the JDK sets up on first use is left out, so it does not matter whether an earlier test has
     * done that already. The code runs 23 to 40 times, and has to do the same work each time.
     * With --cost it runs 9 times more, on a model machine that has forgotten all else.
     *
     * @param region the code
     * @return the counts of one run
     * @throws IllegalStateException if no three runs in a row count the same
     * @throws UnsupportedOperationException if nothing is being counted; the code has then not run
     */
    public static Counts measureWarm(Runnable region) {
        checkCounting();
        for (int i = 0; i < WARM_UP_RUNS; i++) region.run();
        Counts latest = measure(region);
        Counts different = null;
        int agreeing = 1;
        for (int i = 1; i < MAX_MEASURED_RUNS; i++) {
            Counts next = measure(region);
            if (!next.isSameAs(latest)) {
                different = latest;
                latest = next;
                agreeing = 1;
            } else if (++agreeing == AGREEING_RUNS) {
                return Vm.COUNTS_COST ? measureOnFreshMachine(region) : latest;
            }
        }
        throw new IllegalStateException("the code does not do the same work in each run: one had "
                + different + ", and the next " + latest);
    }

    private static Counts measureOnFreshMachine(Runnable region) {
        Vm.resetMachine();
        for (int i = 0; i < MACHINE_WARM_UP_RUNS; i++) region.run();
        return measure(region);
    }

    /**
     * Runs some code once, and counts what this thread does in it. Loading classes is left out, but
     * filling caches is not, so the counts depend on what ran before. For a budget in a test, use
     * {@link #measureWarm}.
     *
     * @param region the code
     * @return its counts
     * @throws UnsupportedOperationException if nothing is being counted; the code has then not run
     */
    public static Counts measure(Runnable region) {
        checkCounting();
        long[] before = totals();
        region.run();
        long[] values = totals();
        for (int i = 0; i < values.length; i++) values[i] -= before[i];
        return new Counts(values);
    }

    private static void checkCounting() {
        if (!Vm.COUNTING) {
            throw new UnsupportedOperationException(
                    "counts are unavailable: run under tally count, or on Tally with -Xtally:count=FILE");
        }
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
