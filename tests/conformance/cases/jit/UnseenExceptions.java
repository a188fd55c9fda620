import java.util.Arrays;
import support.Check;

/** A compiler may leave out an exception that is never looked at, and unlock for one itself. Neither may show. */
public class UnseenExceptions {
    static final Object[] MIXED = {"a", 1, null, 2};
    static final int[] INTS = {1, 2, 3};
    static final RuntimeException SIGNAL = new IllegalStateException();
    static int finished;

    static int risk(int i) {
        Object[] strings = new String[1];
        if (i % 5 == 0) strings[0] = MIXED[i % 2];
        return (Integer) MIXED[i % 4] + INTS[i % 7 / 2] / (i % 3);
    }

    static int ignore(int i) {
        try {
            try {
                return risk(i);
            } catch (ClassCastException e) {
                return -1;
            } catch (ArrayStoreException | NullPointerException e) {
                return -2;
            }
        } catch (RuntimeException e) {
            return -3;
        }
    }

    static int ignoreBeyondFinally(int i) {
        try {
            try {
                return risk(i);
            } finally {
                finished++;
            }
        } catch (RuntimeException e) {
            return -1;
        }
    }

    static String lookRarely(int i, boolean looks) {
        try {
            return "" + INTS[i];
        } catch (IndexOutOfBoundsException e) {
            return looks ? e.getClass().getName() : "";
        }
    }

    synchronized int locked(int i) {
        if (i % 11 == 0) throw SIGNAL;
        try {
            return i % 13 == 0 ? Integer.parseInt("x" + i) : risk(i);
        } catch (ArithmeticException e) {
            return Thread.holdsLock(this) ? 1 : 0;
        }
    }

    static synchronized int lockedTwice(UnseenExceptions other, int i) {
        return other.locked(i) + 1;
    }

    static int unlock(UnseenExceptions shared, int i) {
        UnseenExceptions object = i % 2 == 0 ? shared : new UnseenExceptions();
        try {
            return i % 9 < 5 ? object.locked(i) : lockedTwice(object, i);
        } catch (RuntimeException e) {
            return Thread.holdsLock(shared) || Thread.holdsLock(UnseenExceptions.class) ? -100 : -1;
        }
    }

    static Object grid(int columns, boolean escapes) {
        long[][] grid = new long[3][columns];
        String[][][] none = new String[0][columns + 1][];
        grid[1][columns - 1] = 7;
        return escapes ? Arrays.deepToString(grid) + none.getClass() : grid[1][0] + grid[2][0];
    }

    public static void main(String[] args) {
        UnseenExceptions shared = new UnseenExceptions();
        long ignored = 0, beyond = 0, unlocked = 0, grids = 0;
        for (int i = 0; i < 2 * Check.HOT; i++) {
            ignored = Check.mix(ignored, ignore(i) + lookRarely(i % 5, false).length());
            beyond = Check.mix(beyond, ignoreBeyondFinally(i));
            unlocked = Check.mix(unlocked, unlock(shared, i));
            grids += (Long) grid(1 + i % 2, false);
        }
        Check.show("digests", ignored, beyond, finished, unlocked, grids, lookRarely(4, true), grid(2, true));
        Check.attempt("negative", () -> grid(-1, true));
    }
}
