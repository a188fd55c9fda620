package tally;

/** What one thread did in a region of code, from {@link Tally#measureWarm} or {@link Tally#measure}. */
public final class Counts {
    /** In the order of the VM's metrics. */
    private enum Metric { BYTECODES, CALLS, ALLOCATIONS, ALLOCATED_BYTES, MONITOR_ENTRIES, EXCEPTIONS, ELEMENTS }

    static final int METRICS = Metric.values().length;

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

    /** Calls nothing of the JDK's, whose work would count as the program's. */
    boolean isSameAs(Counts other) {
        for (int i = 0; i < METRICS; i++) {
            if (values[i] != other.values[i]) return false;
        }
        return true;
    }

    @Override
    public String toString() {
        return bytecodes() + " bytecodes, " + calls() + " calls, " + allocations() + " allocations, "
                + allocatedBytes() + " bytes";
    }
}
