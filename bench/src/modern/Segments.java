import static java.lang.foreign.MemoryLayout.PathElement.groupElement;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

/** Loops over native memory, by index, by offset and through a struct's layout. */
public class Segments {
    private static final int COUNT = 4_096;
    private static final MemoryLayout TRADE =
            MemoryLayout.structLayout(JAVA_LONG.withName("amount"), JAVA_DOUBLE.withName("price"));
    private static final VarHandle AMOUNT = TRADE.arrayElementVarHandle(groupElement("amount"));
    private static final VarHandle PRICE = TRADE.arrayElementVarHandle(groupElement("price"));

    static void fill(MemorySegment numbers, int seed) {
        for (int i = 0; i < COUNT; i++) {
            numbers.setAtIndex(JAVA_INT, i, seed + i);
        }
    }

    static void scale(MemorySegment from, MemorySegment to) {
        for (long i = 0, count = from.byteSize() / Integer.BYTES; i < count; i++) {
            to.setAtIndex(JAVA_INT, i, from.getAtIndex(JAVA_INT, i) * 3 + 1);
        }
    }

    static int sum(MemorySegment numbers) {
        int sum = 0;
        for (long offset = 0; offset < numbers.byteSize(); offset += Integer.BYTES) {
            sum += numbers.get(JAVA_INT, offset);
        }
        return sum;
    }

    static long trade(MemorySegment trades, long seed) {
        long total = 0;
        for (long i = 0; i < COUNT / 4; i++) {
            long amount = (long) AMOUNT.get(trades, 0L, i) + seed;
            AMOUNT.set(trades, 0L, i, amount);
            PRICE.set(trades, 0L, i, (double) PRICE.get(trades, 0L, i) + 0.5);
            total ^= amount;
        }
        return total;
    }

    public static void main(String[] args) {
        Checksum checksum = new Checksum();
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment first = arena.allocate(JAVA_INT, COUNT), second = arena.allocate(JAVA_INT, COUNT);
            MemorySegment trades = arena.allocate(TRADE, COUNT / 4);
            for (int round = Integer.parseInt(args[0]); round > 0; round--) {
                fill(first, round);
                scale(first, second);
                checksum.add(sum(second)).add(trade(trades, round));
            }
        }
        System.out.println(checksum);
    }
}
