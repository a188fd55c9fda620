// Counted loops with a long variable, which a compiler unrolls and frees of range checks, near the
// places where a long or an int wraps.
import java.util.Objects;
import support.Check;

public class LongLoops {
    static final long MIN = Long.MIN_VALUE, MAX = Long.MAX_VALUE;
    static final int[] ARRAY = new int[100];
    static long steps;

    interface Loop {
        long run(long from, long to);
    }

    static long up(long from, long to) {
        long digest = 0;
        for (long i = from; i < to; i++) {
            digest = digest * 31 + i;
        }
        return digest;
    }

    static long down(long from, long to) {
        long digest = 0;
        for (long i = to; i > from; i--) {
            digest = digest * 31 + i;
        }
        return digest;
    }

    static long wrapping(long from, long to) {
        long digest = 0, left = 300;
        for (long i = from; i <= to; i += 3) {
            if (left-- == 0) {
                break;
            }
            digest = digest * 31 + i;
        }
        return digest;
    }

    static long narrowed(long from, long to) {
        for (long i = from; i < to; i++) {
            ARRAY[(int) i]++;
            steps++;
        }
        return 0;
    }

    static long scaled(long from, long to) {
        for (long i = from; i < to; i++) {
            steps += Objects.checkIndex(i * 1024, 100 * 1024L);
        }
        return 0;
    }

    /** The index wraps from the largest long to the smallest, which is still below the length. */
    static long shifted(long from, long to) {
        for (long i = 0; i < to; i++) {
            steps += Objects.checkIndex(from + i, MAX);
        }
        return 0;
    }

    static void check(String name, Loop loop, long... pairs) {
        for (int i = 0; i < 5000; i++) {
            loop.run(0, 100);
        }
        for (int i = 0; i < pairs.length; i += 2) {
            long from = pairs[i], to = pairs[i + 1];
            steps = 0;
            Check.show(name, from, to, Check.outcome(() -> loop.run(from, to)), steps);
        }
    }

    public static void main(String[] args) {
        long[] edges = {0, 0, 5, 3, MIN, MIN, MIN, MIN + 1, MIN, MIN + 2, MIN, MIN + 11, 0, MIN + 1, MAX - 1, 0, MAX - 11, MAX,
                MAX - 2, MAX, MAX, MAX, MAX - 20_000, MAX, MIN, MIN + 20_000, (1L << 31) - 7, (1L << 31) + 7};
        check("up", LongLoops::up, edges);
        check("down", LongLoops::down, edges);
        check("wrapping", LongLoops::wrapping, edges);
        check("narrowed", LongLoops::narrowed, 7, 93, 1L << 32, (1L << 32) + 100, 0, 101, -1, 50);
        check("scaled", LongLoops::scaled, 7, 93, 0, (1L << 54) + 50, 1L << 54, (1L << 54) + 50, 0, 101);
        check("shifted", LongLoops::shifted, 7, 93, MAX - 50, 100, -1, 100);
    }
}
