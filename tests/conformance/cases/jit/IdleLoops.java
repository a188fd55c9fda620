// A loop that only steps its variables need not run, but they must end as if it had: with any
// stride, with no iteration at all, and when they wrap around.
import static support.Check.*;

public class IdleLoops {
    static long up(int from, int to, int step) {
        int i = from, small = 7;
        long large = 1;
        for (; i < to; i += 3) {
            small += step;
            large += 1L << 40;
        }
        return i * 31L + small ^ large;
    }

    static long down(int from, int to, int step) {
        int i = from, small = 0;
        do small += step; while ((i -= 5) >= to);
        return i * 31L + small;
    }

    /** Passes MAX_VALUE by wrapping, unless a step lands beyond `to`. */
    static long wrapping(int from, int to) {
        int i = from;
        long count = 0;
        for (; i <= to; i += 65535) count++;
        return count << 32 ^ i;
    }

    static int nested(int outer, int inner) {
        int total = 0;
        for (int i = 0; i < outer; i++) {
            for (int j = 0; j < inner; j++) total++;
        }
        return total;
    }

    public static void main(String[] args) {
        long sum = 0;
        for (int i = 0; i < HOT; i++) {
            int from = i % 23 - 11, to = i % 97 - 20;
            sum = sum * 31 + up(from, to, i) + down(to, from, -i) + wrapping(from, to * 9000);
            sum += nested(i & 3, i & 31);
        }
        show("warm", sum);
        show("up", up(Integer.MAX_VALUE - 3001, Integer.MAX_VALUE - 2, 1 << 30));
        show("none", up(Integer.MAX_VALUE, Integer.MIN_VALUE, 1));
        show("down", down(Integer.MIN_VALUE + 3000, Integer.MIN_VALUE + 5, 123456789));
        show("down, wrapping at once", down(Integer.MIN_VALUE + 1, Integer.MAX_VALUE - 1000, 1));
        show("wrapping", wrapping(0, Integer.MAX_VALUE - 32760));
        show("nested", nested(30, 1 << 20));
    }
}
