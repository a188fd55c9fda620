import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;

/**
 * Measures a service as a client sees it: {@code Latency SERVICE LIVE_MB SECONDS RATE [ROUNDS]}.
 *
 * <p>It first sends requests as fast as they are answered, and prints how many that were in a second.
 * Then, in each round, requests are due at the given rate. A request's delay counts from when it was
 * due, so one pause delays all those that should have been sent during it.
 */
public class Latency {
    static final long SECOND = 1_000_000_000L;
    /** A sleep may last this much longer than it was asked to. */
    static final long SLEEP_SLACK = 200_000;

    static long results;

    static Service start(String name, long liveBytes) throws Exception {
        return switch (name) {
            case "cache" -> new CacheService(liveBytes);
            case "tree" -> new TreeService(liveBytes);
            case "h2" -> new H2Service(liveBytes);
            case "tomcat" -> new TomcatService(liveBytes);
            default -> throw new IllegalArgumentException("there is no service " + name);
        };
    }

    static long requestsPerSecond(Service service, long duration) throws Exception {
        long start = System.nanoTime();
        long count = 0;
        for (; System.nanoTime() - start < duration; count++) {
            results += service.serve();
        }
        return count * SECOND / (System.nanoTime() - start);
    }

    static void awaitTime(long due) {
        for (long left; (left = due - System.nanoTime()) > 0;) {
            if (left > SLEEP_SLACK) {
                LockSupport.parkNanos(left - SLEEP_SLACK);
            }
        }
    }

    /** A service that cannot keep up is stopped after twice the time, with the rest still waiting. */
    static void measureDelays(Service service, long rate, long[] delays) throws Exception {
        long start = System.nanoTime();
        long end = start + 2 * delays.length * SECOND / rate;
        for (int i = 0; i < delays.length; i++) {
            long due = start + i * SECOND / rate;
            awaitTime(due);
            if (System.nanoTime() < end) {
                results += service.serve();
            }
            delays[i] = System.nanoTime() - due;
        }
        Arrays.sort(delays);
    }

    static long microseconds(long[] sorted, double share) {
        return sorted[(int) ((sorted.length - 1) * share)] / 1000;
    }

    public static void main(String[] args) throws Exception {
        Service service = start(args[0], Long.parseLong(args[1]) << 20);
        long seconds = Long.parseLong(args[2]);
        long rate = Long.parseLong(args[3]);
        int rounds = args.length > 4 ? Integer.parseInt(args[4]) : 1;
        long[] delays = new long[Math.toIntExact(seconds * rate)];
        requestsPerSecond(service, seconds * SECOND / 4); // for the compilers
        System.out.println("throughput " + requestsPerSecond(service, seconds * SECOND));
        for (int round = 0; round < rounds; round++) {
            measureDelays(service, rate, delays);
            System.out.println("delays_us " + microseconds(delays, 0.5) + " " + microseconds(delays, 0.99) + " "
                    + microseconds(delays, 0.999) + " " + microseconds(delays, 1));
        }
        System.exit(0);
    }
}
