package tally;

/** What one thread did in a region of code, from {@link Tally#measureWarm} or {@link Tally#measure}. */
public final class Counts {
    /** In the order of the VM's metrics. */
    private enum Metric {
        BYTECODES, CALLS, ALLOCATIONS, ALLOCATED_BYTES, MONITOR_ENTRIES, EXCEPTIONS, ELEMENTS,
        INSTRUCTIONS, LOADS, STORES, BRANCHES, NOPS,
        COST, COST_WORK, COST_MEMORY, COST_BRANCHES, COST_ALLOCATION, COST_SYNCHRONIZATION
    }

    static final int METRICS = Metric.values().length;

    /** The metrics that depend on nothing but what the code did. */
    private static final int PLAIN_METRICS = Metric.INSTRUCTIONS.ordinal();

    private final long[] values;

    Counts(long[] values) {
        this.values = values;
    }

    /** {@return the bytecode instructions that were started} */
    public long bytecodes() {
        return values[Metric.BYTECODES.ordinal()];
    }

    /** {@return the methods that were entered} */
    public long calls() {
        return values[Metric.CALLS.ordinal()];
    }

    /** {@return the objects and arrays that the code asked for, even if none had to be made} */
    public long allocations() {
        return values[Metric.ALLOCATIONS.ordinal()];
    }

    /** {@return the size of those objects and arrays} */
    public long allocatedBytes() {
        return values[Metric.ALLOCATED_BYTES.ordinal()];
    }

    /** {@return the synchronized blocks and methods that were entered} */
    public long monitorEntries() {
        return values[Metric.MONITOR_ENTRIES.ordinal()];
    }

    /** {@return the exceptions that were thrown} */
    public long exceptions() {
        return values[Metric.EXCEPTIONS.ordinal()];
    }

    /** {@return the elements that were passed to intrinsics, such as System.arraycopy} */
    public long elements() {
        return values[Metric.ELEMENTS.ordinal()];
    }

    /**
     * Estimates the time of warm, optimized code.
     *
     * @return cycles on Tally's model machine
     * @throws UnsupportedOperationException unless the run has the option --cost; so do the parts
     */
    public long cost() {
        return costOf(Metric.COST);
    }

    /** {@return the part of {@link #cost} that went into operations, calls and throws} */
    public long costWork() {
        return costOf(Metric.COST_WORK);
    }

    /** {@return the part of {@link #cost} that went into cache misses} */
    public long costMemory() {
        return costOf(Metric.COST_MEMORY);
    }

    /** {@return the part of {@link #cost} that went into branches and virtual calls} */
    public long costBranches() {
        return costOf(Metric.COST_BRANCHES);
    }

    /** {@return the part of {@link #cost} that went into objects that escaped} */
    public long costAllocation() {
        return costOf(Metric.COST_ALLOCATION);
    }

    /** {@return the part of {@link #cost} that went into locks, atomics and fences} */
    public long costSynchronization() {
        return costOf(Metric.COST_SYNCHRONIZATION);
    }

    private long costOf(Metric metric) {
        if (!Vm.COUNTS_COST) {
            throw new UnsupportedOperationException(
                    "cost is unavailable: run under tally count --cost, or with -Xtally:count-cost");
        }
        return values[metric.ordinal()];
    }

    /** Calls nothing of the JDK's, whose work would count as the program's. */
    boolean isSameAs(Counts other) {
        for (int i = 0; i < PLAIN_METRICS; i++) {
            if (values[i] != other.values[i]) return false;
        }
        return true;
    }

    @Override
    public String toString() {
        return bytecodes() + " bytecodes, " + calls() + " calls, " + allocations() + " allocations, "
                + allocatedBytes() + " bytes" + (Vm.COUNTS_COST ? ", " + cost() + " cycles" : "");
    }
}
