// Sorting of primitives, whose inner steps a compiler may replace since JDK 22. Lengths fall on both
// sides of each vector's size, the ranges start anywhere, and the elements have ties and extremes.
import java.util.Arrays;
import java.util.Random;
import support.Check;

public class Sorting {
    static final Random RANDOM = new Random(1);
    static final double[] EDGES = {Double.NaN, 0.0, -0.0, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY,
            Double.MIN_VALUE, -Float.MIN_VALUE, Double.MAX_VALUE, -1};

    static double element(int kind, int index) {
        switch (kind) {
            case 0: return RANDOM.nextInt(4);
            case 1: return EDGES[RANDOM.nextInt(EDGES.length)];
            case 2: return RANDOM.nextInt(8) == 0 ? EDGES[RANDOM.nextInt(EDGES.length)] : RANDOM.nextInt();
            case 3: return index % 37 - RANDOM.nextInt(3);
            default: return RANDOM.nextLong() >> RANDOM.nextInt(64);
        }
    }

    static long sortAll(int count, int kind) {
        int[] ints = new int[count];
        long[] longs = new long[count];
        float[] floats = new float[count];
        double[] doubles = new double[count];
        for (int i = 0; i < count; i++) {
            doubles[i] = element(kind, i);
            ints[i] = (int) doubles[i];
            longs[i] = (long) doubles[i];
            floats[i] = (float) doubles[i];
        }
        int from = RANDOM.nextInt(count / 8 + 1), to = count - RANDOM.nextInt(count / 8 + 1);
        Arrays.sort(ints, from, to);
        Arrays.sort(longs, from, to);
        Arrays.sort(floats, from, to);
        Arrays.sort(doubles, from, to);
        return Arrays.hashCode(new int[] {Arrays.hashCode(ints), Arrays.hashCode(longs), Arrays.hashCode(floats),
                Arrays.hashCode(doubles)});
    }

    public static void main(String[] args) {
        long digest = 0;
        for (int round = 0; round < 4_000; round++)
            digest = Check.mix(digest, sortAll(round % 7 == 0 ? round : round % 151, round % 5));
        Check.show("ranges", digest);
        int[] many = RANDOM.ints(2_200_000).toArray(), copy = Arrays.copyOf(many, 100_000);
        Arrays.sort(many);
        Arrays.parallelSort(copy);
        Check.show("long", Check.mix(Arrays.hashCode(many), Arrays.hashCode(copy)));
    }
}
