import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.Map;

/** Simple loops over arrays and buffers, which a compiler may vectorize, and other work on arrays. */
final class Lanes {
    private static final int N = 4_096, ROUNDS = 100;
    private static final int[] A = Arrays.copyOf(Numeric.INTS, N), B = new int[N];
    private static final long[] LONGS = new long[N];
    private static final short[] SHORTS = new short[N];
    private static final byte[] BYTES = new byte[N], MORE_BYTES = new byte[N];
    private static final float[] X = new float[N], Y = new float[N];
    private static final double[] U = new double[N], V = new double[N];
    private static final String[] NAMES = new String[N];
    private static final Object[] OBJECTS = new Object[N];
    private static final IntBuffer DIRECT = ByteBuffer.allocateDirect(4 * N).order(ByteOrder.nativeOrder()).asIntBuffer();

    static {
        for (int i = 0; i < N; i++) {
            BYTES[i] = (byte) A[i];
            U[i] = X[i] = A[i] % 1_000 / 8f;
            LONGS[i] = A[i] * 77L;
            NAMES[i] = "n" + i;
        }
    }

    private Lanes() {}

    static Idioms.Idiom repeat(Idioms.Idiom once) {
        return () -> {
            long sum = 0;
            for (int round = 0; round < ROUNDS; round++) sum += once.run();
            return sum;
        };
    }

    static void addTo(Map<String, Idioms.Idiom> all) {
        all.put("descending", repeat(() -> {
            for (int i = N - 1; i >= 0; i--) B[i] = A[i] * 3 + 1;
            return B[7];
        }));
        all.put("byte-shift", repeat(() -> {
            for (int i = 0; i < N; i++) MORE_BYTES[i] = (byte) (BYTES[i] >> 2);
            return MORE_BYTES[7];
        }));
        all.put("byte-product", repeat(() -> {
            for (int i = 0; i < N; i++) MORE_BYTES[i] = (byte) (BYTES[i] * 5);
            return MORE_BYTES[7];
        }));
        all.put("short-shift", repeat(() -> {
            for (int i = 0; i < N; i++) SHORTS[i] = (short) (SHORTS[i] << 3 ^ 11);
            return SHORTS[7] & 7;
        }));
        all.put("narrowing", repeat(() -> {
            for (int i = 0; i < N; i++) MORE_BYTES[i] = (byte) (A[i] >>> 8);
            return MORE_BYTES[7];
        }));
        all.put("abs", repeat(() -> {
            for (int i = 0; i < N; i++) B[i] = Math.abs(A[i]);
            return B[7];
        }));
        all.put("negate", repeat(() -> {
            for (int i = 0; i < N; i++) Y[i] = -Math.abs(X[i]);
            return (long) Y[7];
        }));
        all.put("float-max", repeat(() -> {
            for (int i = 0; i < N; i++) Y[i] = Math.max(X[i], 0f);
            return (long) Y[7];
        }));
        all.put("fma", repeat(() -> {
            for (int i = 0; i < N; i++) V[i] = Math.fma(U[i], 1.5, U[i]);
            return (long) V[7];
        }));
        all.put("int-to-float", repeat(() -> {
            for (int i = 0; i < N; i++) Y[i] = A[i] * 0.5f;
            return (long) Y[7];
        }));
        all.put("long-product", repeat(() -> {
            long sum = 0;
            for (int i = 0; i < N; i++) sum += LONGS[i] * LONGS[i];
            return sum;
        }));
        all.put("widening-sum", repeat(() -> {
            long sum = 0;
            for (int i = 0; i < N; i++) sum += A[i];
            return sum;
        }));
        all.put("variable-shift", repeat(() -> {
            for (int i = 0, count = A[0] & 7; i < N; i++) B[i] = A[i] << count;
            return B[7];
        }));
        all.put("rotate", repeat(() -> {
            for (int i = 0; i < N; i++) B[i] = Integer.rotateLeft(A[i], 7);
            return B[7];
        }));
        all.put("count-if", repeat(() -> {
            int count = 0;
            for (int i = 0; i < N; i++) if ((A[i] & 255) > 127) count++;
            return count;
        }));
        all.put("dot-product", repeat(() -> {
            double sum = 0;
            for (int i = 0; i < N; i++) sum += U[i] * U[i];
            return (long) sum;
        }));
        all.put("direct-ints", repeat(() -> {
            for (int i = 0; i < N; i++) DIRECT.put(i, A[i] + 1);
            return DIRECT.get(7);
        }));
        all.put("fill-objects", repeat(() -> {
            Arrays.fill(OBJECTS, NAMES[1]);
            return OBJECTS.length;
        }));
        all.put("copy-objects", repeat(() -> {
            System.arraycopy(NAMES, 0, OBJECTS, 0, N);
            return Arrays.copyOf(NAMES, 500).length;
        }));
        all.put("copy-checked", repeat(() -> {
            System.arraycopy(NAMES, 0, OBJECTS, 0, 500);
            return Arrays.copyOf(OBJECTS, 500, String[].class).length;
        }));
        all.put("clone-small", repeat(() -> {
            long sum = 0;
            for (int[] small = {1, 2, 3, 4, 5}; sum < 2_000; sum += small[1]) OBJECTS[0] = small = small.clone();
            return sum;
        }));
        all.put("small-grid", repeat(() -> {
            long sum = 0;
            for (int i = 0; i < 500; i++) {
                int[][] grid = new int[2][2];
                grid[0][1] = i;
                grid[1][0] = A[i];
                sum += grid[0][1] * grid[1][0] - grid[1][1];
            }
            return sum;
        }));
        all.put("large-grid", repeat(() -> new double[30][40][2].length));
        all.put("large-array", () -> (OBJECTS[0] = new long[1 << 20]) == null ? 0 : 1);
        all.put("equal-arrays", repeat(() -> Arrays.mismatch(A, A.clone()) + Arrays.hashCode(BYTES)));
    }
}
