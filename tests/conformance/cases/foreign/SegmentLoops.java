// Loops over memory segments, whose checks of bounds, alignment and liveness a compiler makes before
// the loop. Each runs hot, and then with arguments for which some iteration must throw.
// @jdk 25
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import support.Check;

public class SegmentLoops {
    static final int INTS = 200;
    static Arena closing;

    interface Loop {
        long run(MemorySegment segment, long from, long to, long offset);
    }

    static long byInt(MemorySegment segment, long from, long to, long offset) {
        for (int i = (int) from; i < (int) to; i++) {
            segment.setAtIndex(JAVA_INT, i + (int) offset, i);
        }
        return 0;
    }

    static long byIntProduct(MemorySegment segment, long from, long to, long offset) {
        for (int i = (int) from; i < (int) to; i++) {
            segment.set(JAVA_INT, i * 4 + offset, i);
        }
        return 0;
    }

    static long byLong(MemorySegment segment, long from, long to, long offset) {
        long sum = 0;
        for (long i = from; i < to; i++) {
            sum = sum * 3 + segment.get(JAVA_INT, i * 4 + offset);
            segment.set(JAVA_INT, i * 4 + offset, (int) sum);
        }
        return sum;
    }

    static long downwards(MemorySegment segment, long from, long to, long offset) {
        for (long at = to * 4 - 4; at >= from * 4; at -= 12) {
            segment.set(JAVA_INT, at + offset, (int) at);
        }
        return 0;
    }

    /** Each load must see the store before it, which has another type and another base address. */
    static long overlapping(MemorySegment segment, long from, long to, long offset) {
        MemorySegment shifted = segment.asSlice(1);
        long sum = 0;
        for (long i = from; i < to; i++) {
            segment.set(JAVA_INT, offset, (int) i);
            shifted.set(JAVA_BYTE, offset, (byte) (i * 7));
            sum += segment.get(JAVA_INT, offset);
        }
        return sum;
    }

    static long closedMidway(MemorySegment segment, long from, long to, long offset) {
        for (long i = from; i < to; i++) {
            if (i == INTS / 2 && closing != null) {
                closing.close();
            }
            segment.setAtIndex(JAVA_INT, i, 1);
        }
        return 0;
    }

    static void attempt(String name, Loop loop, MemorySegment segment, long from, long to, long offset) {
        segment.fill((byte) 1);
        Check.show(name, from, to, offset, Check.outcome(() -> loop.run(segment, from, to, offset)),
                Arrays.hashCode(segment.toArray(JAVA_INT)));
    }

    static void warm(Loop loop, MemorySegment segment) {
        for (int i = 0; i < 1500; i++) {
            loop.run(segment, 0, INTS, 0);
        }
    }

    static void check(String name, Loop loop, MemorySegment segment, long[][] arguments) {
        warm(loop, segment);
        for (long[] some : arguments) {
            attempt(name, loop, segment, some[0], some[1], some[2]);
        }
    }

    public static void main(String[] args) {
        MemorySegment offHeap = Arena.global().allocate(4 * INTS, 8), onHeap = MemorySegment.ofArray(new int[INTS]);
        // Only the first failure meets the hoisted checks, so the loops differ in which comes first.
        check("int", SegmentLoops::byInt, offHeap, new long[][] {{0, INTS, 0}, {5, 5, 0}, {0, INTS, 1}, {0, 9, -1}});
        check("int product", SegmentLoops::byIntProduct, offHeap,
                new long[][] {{(1 << 29) - 9, (1 << 29) + 9, 36 - (1L << 31)}, {1 << 30, (1 << 30) + 9, 0}});
        check("long", SegmentLoops::byLong, offHeap,
                new long[][] {{3, 50, 8}, {0, 50, Long.MAX_VALUE - 3}, {0, 50, 2}, {1L << 62, (1L << 62) + 50, 0}});
        check("down", SegmentLoops::downwards, onHeap, new long[][] {{1, 50, 0}, {0, 50, 2}, {0, 50, -8}, {0, INTS + 1, 0}});
        check("overlapping", SegmentLoops::overlapping, offHeap, new long[][] {{0, 50, 4}, {0, 50, 4 * INTS}});
        attempt("read only", (s, from, to, offset) -> byInt(s.asReadOnly(), from, to, offset), offHeap, 0, INTS, 0);

        Arena arena = Arena.ofConfined();
        MemorySegment confined = arena.allocate(4 * INTS, 8);
        warm(SegmentLoops::closedMidway, confined);
        closing = arena;
        Check.attempt("closed", () -> closedMidway(confined, 0, INTS, 0));
    }
}
