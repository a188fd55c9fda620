import java.util.Arrays;
import java.util.Random;

/** Loops that a compiler may vectorize, at every length, offset and overlap near a vector's size. */
public class VectorLoops {
    static void add(int[] to, int t, int[] from, int f, int n, int k) {
        for (int i = 0; i < n; i++) to[t + i] = from[f + i] * k + (to[t + i] >>> 3 ^ from[f + i] >> 33);
    }

    static void smooth(double[] to, double[] from, int n, double k) {
        for (int i = 1; i < n - 1; i++) to[i] = Math.sqrt(from[i - 1] * from[i - 1] + k) / 3 - from[i + 1];
    }

    static void scale(float[] a, int n, float k) {
        for (int i = 0; i < n; i++) a[i] = a[i] * k + 0.25f;
    }

    static void mask(byte[] to, int t, byte[] from, int f, int n, int k) {
        for (int i = 0; i < n; i++) to[t + i] = (byte) ((from[f + i] ^ k) + to[t + i]);
    }

    static void halve(byte[] a, int n) {
        for (int i = 0; i < n; i++) a[i] = (byte) ((a[i] + 100) >> 1);
    }

    static void stretch(char[] to, short[] from, int n) {
        for (int i = 0; i < n; i++) to[i] = (char) (from[i] * 77 - to[i]);
    }

    static void widen(int[] to, byte[] bytes, char[] chars, short[] shorts, int from, int last) {
        for (int i = from; i <= last; i++) to[i] = Math.max(bytes[i] * 300, shorts[i]) - chars[i];
    }

    static void fill(long[] a, int from, int to, long value) {
        for (int i = from; i < to; i++) a[i] = value;
    }

    static long mix(long[] a, int n, long sum) {
        for (int i = 0; i < n; i++) {
            a[i] = (a[i] << 7) - (a[i] >>> 5);
            sum += a[i];
        }
        return sum;
    }

    static int reductions(int[] a, byte[] bytes, int n) {
        int least = 1 << 30, most = -5, all = -1, odd = 9, sum = 3, running = 0;
        for (int i = 0; i < n; i++) least = Math.min(least, a[i]);
        for (int i = 0; i < n; i++) most = Math.max(a[i], most);
        for (int i = 0; i < n; i++) all &= a[i] | 0x7ff0fff7;
        for (int i = 0; i < n; i++) odd ^= a[i];
        for (int i = 0; i < n; i++) sum += bytes[i] & 0xff;
        for (int i = 0; i < n; i++) a[i] = running += a[i];
        return Arrays.hashCode(new int[] {least, most, all, odd, sum, running});
    }

    static long round(Random random, int n) {
        int size = n + 40, t = random.nextInt(40), f = random.nextInt(40);
        int[] ints = random.ints(size).toArray();
        long[] longs = random.longs(size).toArray();
        double[] doubles = random.doubles(size).toArray();
        byte[] bytes = new byte[size];
        random.nextBytes(bytes);
        char[] chars = new char[size];
        short[] shorts = new short[size];
        float[] floats = new float[size];
        for (int i = 0; i < size; i++) {
            chars[i] = (char) ints[i];
            shorts[i] = (short) longs[i];
            floats[i] = (float) doubles[i];
        }
        boolean same = random.nextBoolean();
        add(ints, t, same ? ints : ints.clone(), f, n, n);
        smooth(doubles, same ? doubles : doubles.clone(), n, t);
        scale(floats, n, f);
        mask(bytes, t, same ? bytes : bytes.clone(), f, n, n);
        halve(bytes, n);
        stretch(chars, shorts, n);
        long result = reductions(ints, bytes, n) + mix(longs, n, t) + Arrays.hashCode(ints);
        widen(ints, bytes, chars, shorts, t, n);
        fill(longs, f, n, -t);
        return result * 31 + Arrays.deepHashCode(new Object[] {ints, longs, doubles, floats, bytes, chars});
    }

    public static void main(String[] args) {
        Random random = new Random(1);
        for (int batch = 0; batch < 12; batch++) {
            long hash = round(random, 20_000 + batch);
            for (int n = 0; n < 300; n++) hash = hash * 31 + round(random, n);
            System.out.println(hash);
        }
        int[] cutShort = new int[100];
        Arrays.fill(cutShort, 9);
        try {
            add(cutShort, 30, cutShort.clone(), 0, 100, 2);
        } catch (ArrayIndexOutOfBoundsException e) {
            System.out.println(Arrays.toString(cutShort));
        }
    }
}
