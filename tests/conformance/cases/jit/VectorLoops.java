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

    static void downwards(int[] to, int t, int[] from, int f, int n) {
        for (int i = n - 1; i >= 0; i--) to[t + i] = Math.abs(from[f + i]) - i + Integer.rotateLeft(-to[t + i], 7);
        for (int i = 0; i < n; i++) to[n - i] = to[n - i] << f ^ from[n - i] >> to[n - i] ^ (n - i) >>> t;
    }

    static int twoIndices(int[] to, int t, int[] from, int n) {
        for (int i = 0; i < n; i++) to[t++] += from[i];
        for (int i = 0, j = n; i < n / 2; i++, j -= 2) to[j] ^= from[i];
        return t;
    }

    static void narrow(byte[] bytes, short[] shorts, char[] chars, int[] ints, int n) {
        for (int i = 0; i < n; i++) bytes[i] = (byte) (bytes[i] * 5 + (ints[i] >>> 9));
        for (int i = 0; i < n; i++) shorts[i] = (short) (shorts[i] << 3 ^ -shorts[i] ^ shorts[i] << 17);
        for (int i = 0; i < n; i++) chars[i] = (char) (chars[i] >>> 2 | (byte) ints[i] | (char) shorts[i] >> 9);
        for (int i = 0; i < n; i++) ints[i] += (short) (ints[i] * i);
    }

    static long convert(int[] ints, long[] longs, float[] floats, double[] doubles, int n) {
        long sum = 0;
        for (int i = 0; i < n; i++) sum += ints[i];
        for (int i = 0; i < n; i++) longs[i] += (long) (ints[i] + i) << 3;
        for (int i = 0; i < n; i++) doubles[i] = Math.fma(doubles[i], ints[i], -floats[i]) + i;
        for (int i = 0; i < n; i++) floats[i] = Math.fma(floats[i], 3f, (float) doubles[i]) + ints[i];
        return sum;
    }

    static int extremes(Random random, int n) {
        float[] edges = {0f, -0f, Float.NaN, 1f, -1f, Float.NEGATIVE_INFINITY, Float.MIN_VALUE};
        float[] a = new float[n], b = new float[n], most = new float[n];
        double[] least = new double[n];
        for (int i = 0; i < n; i++) {
            a[i] = edges[random.nextInt(edges.length)];
            b[i] = edges[random.nextInt(edges.length)];
        }
        for (int i = 0; i < n; i++) most[i] = Math.max(a[i], b[i]);
        for (int i = 0; i < n; i++) least[i] = Math.min((double) a[i], -Math.abs((double) b[i]));
        return Arrays.hashCode(most) + Arrays.hashCode(least);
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
        downwards(ints, t, same ? ints : ints.clone(), f, n);
        result += twoIndices(ints, t, same ? ints : ints.clone(), n);
        narrow(bytes, shorts, chars, ints, n);
        result += convert(ints, longs, floats, doubles, n) + extremes(random, n);
        return result * 31 + Arrays.deepHashCode(new Object[] {ints, longs, doubles, floats, bytes, chars, shorts});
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
            twoIndices(cutShort, 35, cutShort.clone(), 100);
        } catch (ArrayIndexOutOfBoundsException e) {
            System.out.println(Arrays.toString(cutShort));
        }
        try {
            add(cutShort, 30, cutShort.clone(), 0, 100, 2);
        } catch (ArrayIndexOutOfBoundsException e) {
            System.out.println(Arrays.toString(cutShort));
        }
    }
}
