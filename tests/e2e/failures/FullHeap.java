/** Optimized frames with removed objects must be deoptimized when the heap has no room for one. */
public class FullHeap {
    static final int DEPTH = 200;
    static final Object LOCK = new Object();
    static Object[] hoard;
    static long[] escaped;
    static int finished;
    static boolean fills;

    /** Goes on after the first errors, until not even the smallest object fits. */
    static void fill() {
        for (int errors = 0; fills; ) {
            try {
                hoard = new Object[] {hoard};
            } catch (OutOfMemoryError error) {
                if (++errors == 8) {
                    throw error;
                }
            }
        }
    }

    static void descend(int depth) {
        long[] removed = {depth, 1, 2, 3, 4, 5, 6, 7};
        try {
            synchronized (LOCK) {
                if (depth == 0) {
                    fill();
                } else {
                    descend(depth - 1);
                }
            }
        } finally {
            finished += removed[0] == depth ? removed[1] : 0;
        }
    }

    static void sometimesEscape(boolean escapes) {
        long[] removed = {7, 7, 7, 7};
        if (escapes) {
            escaped = removed;
        }
    }

    public static void main(String[] args) {
        for (int i = 0; i < 2000; i++) {
            descend(3);
            sometimesEscape(false);
        }
        finished = 0;
        fills = true;
        try {
            descend(DEPTH);
        } catch (OutOfMemoryError error) {
            sometimesEscape(true);
            hoard = null;
        }
        System.out.println("finally blocks: " + finished + " of " + (DEPTH + 1));
        System.out.println("holds the lock: " + Thread.holdsLock(LOCK));
        System.out.println("rare path: " + escaped[3]);
    }
}
