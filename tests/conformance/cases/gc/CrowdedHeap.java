// Threads keep three quarters of the heap in reference arrays of awkward sizes, replace them, and store
// new objects into both ends of the old ones. A collector that packs such arrays has to move them.
// @vm-args -Xmx64m
import static support.Check.*;

import java.util.Random;
import java.util.stream.IntStream;

public class CrowdedHeap {
    static final int THREADS = 3, TOTAL = 48 << 20;
    static final int[] LENGTHS = {2750, 4100, 8200, 300};

    static void stamp(Object[] array, int slot) {
        array[0] = "first " + slot;
        array[array.length - 1] = new int[] {slot};
    }

    static long churn(int seed) {
        Random random = new Random(seed);
        Object[][] arrays = new Object[TOTAL / THREADS / (IntStream.of(LENGTHS).sum())][];
        long wrong = 0;
        for (int step = 0; step < 3 * arrays.length; step++) {
            int slot = step < arrays.length ? step : random.nextInt(arrays.length);
            Object[] old = arrays[slot];
            if (old != null) {
                wrong += old[0].equals("first " + slot) && ((int[]) old[old.length - 1])[0] == slot ? 0 : 1;
            }
            if (old == null || random.nextBoolean()) {
                arrays[slot] = new Object[LENGTHS[slot % LENGTHS.length]];
            }
            stamp(arrays[slot], slot);
        }
        sink = arrays;
        return wrong;
    }

    public static void main(String[] args) throws InterruptedException {
        long[] wrong = {-1, -1, -1};
        Thread[] threads = new Thread[THREADS];
        for (int i = 0; i < THREADS; i++) {
            int seed = i;
            threads[i] = new Thread(() -> wrong[seed] = churn(seed));
            threads[i].start();
        }
        for (Thread thread : threads) {
            thread.join();
        }
        show("wrong", wrong[0], wrong[1], wrong[2]);
    }
}
