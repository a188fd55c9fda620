import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Times small pieces of everyday Java once they are warm, to find what a compiler or runtime does
 * badly. Prints each one's result and its best time in milliseconds of its thread's CPU.
 */
public final class Idioms {
    private static final int LEAST_ROUNDS = 8;
    private static final long LEAST_NANOS = 500_000_000;

    /** A few milliseconds of work, whose result depends on all of it. */
    interface Idiom {
        long run() throws Throwable;
    }

    private Idioms() {}

    public static void main(String[] names) throws Throwable {
        Map<String, Idiom> all = new LinkedHashMap<>();
        Numeric.addTo(all);
        Structures.addTo(all);
        Language.addTo(all);
        Library.addTo(all);
        Throwing.addTo(all);
        Lanes.addTo(all);
        Intrinsics.addTo(all);
        time(all, names);
    }

    /** Times those that are named, or all; or lists them. */
    static void time(Map<String, Idiom> all, String[] names) throws Throwable {
        if (List.of(names).equals(List.of("--list"))) {
            all.keySet().forEach(System.out::println);
            return;
        }
        for (String name : names.length > 0 ? List.of(names) : all.keySet()) {
            if (!all.containsKey(name)) throw new IllegalArgumentException("no idiom " + name);
            time(name, all.get(name));
        }
    }

    private static void time(String name, Idiom idiom) throws Throwable {
        ThreadMXBean clock = ManagementFactory.getThreadMXBean();
        long best = Long.MAX_VALUE, total = 0, result = 0;
        for (int round = 0; round < LEAST_ROUNDS || total < LEAST_NANOS; round++) {
            long start = clock.getCurrentThreadCpuTime();
            result = idiom.run();
            long nanos = clock.getCurrentThreadCpuTime() - start;
            best = Math.min(best, nanos);
            total += nanos;
        }
        System.out.printf("%s %d %.4f%n", name, result, best / 1e6);
    }
}
