// Counted loops that are left early, at every distance from the start and the end.
import static support.Check.*;

import java.util.stream.IntStream;

public class EarlyExits {
    static int find(int[] array, int from, int value) {
        for (int i = from; i < array.length; i++) {
            if (array[i] == value) return i;
        }
        return -1;
    }

    static long sumUntil(int[] array, int low, int high) {
        long sum = 0;
        int i = array.length - 1;
        for (; i >= 0; i--) {
            sum = sum * 3 + array[i];
            if (array[i] == low) break;
            if (array[i] == high) return -sum;
        }
        return sum + i;
    }

    static int copyUntil(int[] from, int[] to, int value) {
        for (int i = 0; i < from.length; i++) {
            if (from[i] == value) return i;
            to[i] += from[i];
        }
        return -1;
    }

    static int markUntil(int[] from, int[] to, int value) {
        for (int i = 0; i < from.length; i++) {
            to[i]++;
            if (from[i] == value) return i;
        }
        return -1;
    }

    static int findInRows(int[] array, int value) {
        int rows = 0;
        next:
        for (int row = 0; row < 3; row++) {
            for (int i = row; i < array.length; i++) {
                if (array[i] == value + row) continue next;
                if (array[i] == 2 * value) break next;
            }
            rows++;
        }
        return rows;
    }

    public static void main(String[] args) {
        int[] array = IntStream.range(0, 101).toArray(), totals = new int[101];
        long digest = 0;
        for (int call = 0; call < HOT; call++) {
            int value = call % 107;
            digest = mix(digest, find(array, call % 5, value) + sumUntil(array, value, call % 31));
            digest = mix(digest, copyUntil(array, totals, value) + markUntil(array, totals, value));
            digest = mix(digest, findInRows(array, value));
        }
        show("digest", digest);
        show("totals", totals);
        attempt("before the start", () -> find(array, -1, 5));
        attempt("found before the end of a short array", () -> copyUntil(array, new int[9], 9));
        attempt("not found there", () -> copyUntil(array, new int[9], 10));
    }
}
