import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.lang.reflect.Modifier;

/** Lists the pairs, or times or counts one version of one. bench/cost-model runs this. */
public final class Pairs {
    private static final Class<?>[] KINDS = {
        Algorithms.class, Arithmetic.class, Boxing.class, Branches.class, Containers.class, Dispatch.class,
        Encodings.class, Exceptions.class, Graphs.class, Layout.class, Locks.class, Numerics.class,
        Refactorings.class, Reflection.class, Services.class, Streams.class, Strings.class,
    };

    private static final long WARM_UP_NS = 550_000_000;
    private static final long BATCH_NS = 15_000_000;
    private static final long SLICE_NS = 1_000_000;
    private static final int COUNTED_RUNS = 16;

    private static long result;

    private Pairs() {}

    private static void run(Pair pair, boolean isAfter) throws Exception {
        result = isAfter ? pair.after() : pair.before();
    }

    /** By the thread's own clock, which stands still while other processes have the processor. */
    private static double nanosecondsPerRun(Pair pair, boolean isAfter, long durationNs) throws Exception {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        long start = threads.getCurrentThreadCpuTime();
        long elapsed = 0;
        int runs = 0;
        for (; elapsed < durationNs; elapsed = threads.getCurrentThreadCpuTime() - start) {
            for (long end = System.nanoTime() + SLICE_NS; System.nanoTime() < end; runs++) run(pair, isAfter);
        }
        return (double) elapsed / runs;
    }

    /** Times a batch for each byte of input, so that two processes can take turns. */
    private static void time(Pair pair, boolean isAfter) throws Exception {
        System.out.println(nanosecondsPerRun(pair, isAfter, WARM_UP_NS));
        while (System.in.read() >= 0) System.out.println(nanosecondsPerRun(pair, isAfter, BATCH_NS));
    }

    /** The region of tally count --only. */
    private static void counted(Pair pair, boolean isAfter) throws Exception {
        for (int i = 0; i < COUNTED_RUNS; i++) run(pair, isAfter);
    }

    private static void list() {
        for (Class<?> kind : KINDS) {
            for (Class<?> member : kind.getDeclaredClasses()) {
                if (!Pair.class.isAssignableFrom(member) || Modifier.isAbstract(member.getModifiers())) continue;
                System.out.println(member.getName().replace('$', '.'));
            }
        }
    }

    /** Takes "list", or "time" or "count", a pair, and "before" or "after". */
    public static void main(String[] args) throws Exception {
        if (args[0].equals("list")) {
            list();
            return;
        }
        Pair pair = (Pair) Class.forName(args[1].replace('.', '$')).getDeclaredConstructor().newInstance();
        boolean isAfter = args[2].equals("after");
        run(pair, isAfter);
        if (args[0].equals("time")) {
            time(pair, isAfter);
        } else {
            counted(pair, isAfter);
            System.out.println(COUNTED_RUNS);
        }
        System.out.println(result);
    }
}
