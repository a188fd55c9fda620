// What a compiler moves out of a loop must not fail where the loop itself would not have.
import static support.Check.*;

public class Hoisting {
    static final int[] TABLE = new int[64];

    static long divide(int count, int divisor, long wide) {
        long sum = 0;
        for (int i = 0; i < count; i++) {
            if (divisor != 0 && i % 3 != 0) sum += 1000 / divisor;
            if (i < wide) sum += Long.MIN_VALUE % wide;
            sum += TABLE[i & 63]++;
        }
        return sum;
    }

    static int cast(Object object, int count, int from) {
        int sum = 0;
        for (int i = 0; i < count; i++) sum += i >= from ? ((String) object).length() : 1;
        return sum;
    }

    static int nest(int[] array, int shift) {
        int sum = 0;
        for (int row = -1; row <= 1; row++) {
            for (int column = -1; column <= 1; column++) sum += array[shift + 3 * row + column] * column;
        }
        return sum;
    }

    public static void main(String[] args) {
        long digest = 0;
        for (int call = 0; call < HOT; call++) {
            digest = mix(digest, divide(30, 7, 25) + cast("ab", 30, 5) + nest(TABLE, 4 + call % 50));
        }
        show("digest", digest);
        for (int round = 0; round < 2; round++) {
            attempt("zeros that are not divided by", () -> divide(30, 0, 0));
            attempt("a cast that is not reached", () -> cast(5, 30, 30) + cast(null, 30, 30));
            attempt("one that is", () -> cast(5, 30, 29));
            attempt("past the end", () -> nest(TABLE, 61));
        }
    }
}
