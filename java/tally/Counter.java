package tally;

/**
 * A named counter, from {@link Tally#counter}. Its total over all threads goes into the profile.
 *
 * <p>Each thread adds to a copy of its own, inline and without atomics, and the adding is left out
 * of every other count. Unless Tally is counting, it does nothing.
 */
public final class Counter {
    private final int slot;

    Counter(int slot) {
        this.slot = slot;
    }

    /** Adds 1. */
    public void increment() {
        add(1);
    }

    /**
     * Adds an amount. A total of 2<sup>64</sup> or more is reported as an overflow.
     *
     * @param amount what to add
     * @throws IllegalArgumentException if it is negative
     */
    public void add(long amount) {
        if (amount < 0) throw new IllegalArgumentException("a negative amount: " + amount);
        if (Vm.COUNTING && Vm.add(slot, amount) < 0) Vm.carry(slot);
    }
}
