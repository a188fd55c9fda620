import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** The same work on data that lies otherwise, or in another order. */
final class Layout {
    static long byRows(int[][] grid) {
        long sum = 0;
        for (int y = 0; y < grid.length; y++) for (int x = 0; x < grid.length; x++) sum += grid[y][x];
        return sum;
    }

    static long byColumns(int[][] grid) {
        long sum = 0;
        for (int x = 0; x < grid.length; x++) for (int y = 0; y < grid.length; y++) sum += grid[y][x];
        return sum;
    }

    static int[][] grid(Pair pair, int size) {
        int[][] grid = new int[size][];
        Arrays.setAll(grid, y -> pair.ints(size, 100));
        return grid;
    }

    static double[][] matrix(Pair pair, int size) {
        double[][] matrix = new double[size][];
        Arrays.setAll(matrix, y -> pair.doubles(size));
        return matrix;
    }

    static long gather(int[] values, int[] order) {
        long sum = 0;
        for (int index : order) sum += values[index];
        return sum;
    }

    static long follow(int[] next, int steps) {
        int at = 0;
        for (int i = 0; i < steps; i++) at = next[at];
        return at < 0 ? 0 : steps;
    }

    static int[] ring(int[] order) {
        int[] next = new int[order.length];
        for (int i = 0; i < order.length; i++) next[order[i]] = order[(i + 1) % order.length];
        return next;
    }

    static int[] ascending(int count) {
        return java.util.stream.IntStream.range(0, count).toArray();
    }

    static class LargeGridIsWalkedByColumns extends Pair {
        final int[][] grid = grid(this, 1500);

        long before() { return byRows(grid); }
        long after() { return byColumns(grid); }
    }

    static class MediumGridIsWalkedByColumns extends Pair {
        final int[][] grid = grid(this, 400);

        long before() { return byRows(grid); }
        long after() { return byColumns(grid); }
    }

    static class FlatGridIsWalkedByColumns extends Pair {
        final int size = 1024;
        final int[] cells = ints(size * size, 100);

        long before() {
            long sum = 0;
            for (int y = 0; y < size; y++) for (int x = 0; x < size; x++) sum += cells[y * size + x];
            return sum;
        }

        long after() {
            long sum = 0;
            for (int x = 0; x < size; x++) for (int y = 0; y < size; y++) sum += cells[y * size + x];
            return sum;
        }
    }

    static class MatrixLoopsAreInterchanged extends Pair {
        final int n = 128;
        final double[][] a = matrix(this, n), b = matrix(this, n);

        long before() {
            double[][] c = new double[n][n];
            for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) for (int k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j];
            return (long) c[5][7];
        }

        long after() {
            double[][] c = new double[n][n];
            for (int i = 0; i < n; i++) for (int k = 0; k < n; k++) for (int j = 0; j < n; j++) c[i][j] += a[i][k] * b[k][j];
            return (long) c[5][7];
        }
    }

    static class TransposeIsBlocked extends Pair {
        final int n = 1024;
        final int[] from = ints(n * n, 100), to = new int[n * n];

        long before() {
            for (int y = 0; y < n; y++) for (int x = 0; x < n; x++) to[x * n + y] = from[y * n + x];
            return to[12345];
        }

        long after() {
            for (int top = 0; top < n; top += 8) {
                for (int left = 0; left < n; left += 8) {
                    for (int y = top; y < top + 8; y++) for (int x = left; x < left + 8; x++) to[x * n + y] = from[y * n + x];
                }
            }
            return to[12345];
        }
    }

    static class LargeArrayIsReadAtRandom extends Pair {
        final int[] values = ints(1 << 24, 100), shuffled = ints(1 << 20, 1 << 24);
        final int[] sorted = ascending(1 << 20);

        long before() { return Long.signum(gather(values, sorted)); }
        long after() { return Long.signum(gather(values, shuffled)); }
    }

    static class MediumArrayIsReadAtRandom extends Pair {
        final int[] values = ints(1 << 19, 100), shuffled = permutation(1 << 19), sorted = ascending(1 << 19);

        long before() { return gather(values, sorted); }
        long after() { return gather(values, shuffled); }
    }

    static class SmallArrayIsReadAtRandom extends Pair {
        final int[] values = ints(2048, 100), shuffled = permutation(2048), sorted = ascending(2048);

        long repeat(int[] order) {
            long sum = 0;
            for (int round = 0; round < 50; round++) sum += gather(values, order);
            return sum;
        }

        long before() { return repeat(sorted); }
        long after() { return repeat(shuffled); }
    }

    static class LargeRingIsShuffled extends Pair {
        final int[] inOrder = ring(ascending(1 << 21)), shuffled = ring(permutation(1 << 21));

        long before() { return follow(inOrder, 200_000); }
        long after() { return follow(shuffled, 200_000); }
    }

    static class SmallRingIsShuffled extends Pair {
        final int[] inOrder = ring(ascending(1 << 16)), shuffled = ring(permutation(1 << 16));

        long before() { return follow(inOrder, 100_000); }
        long after() { return follow(shuffled, 100_000); }
    }

    static class ObjectsBecomeColumns extends Pair {
        static final class Particle {
            double x, y, z, vx, vy, vz, mass, charge;
        }

        final double[] masses = doubles(200_000);
        final Particle[] particles = new Particle[masses.length];

        ObjectsBecomeColumns() {
            for (int i = 0; i < masses.length; i++) (particles[i] = new Particle()).mass = masses[i];
        }

        long before() {
            double total = 0;
            for (Particle particle : particles) total += particle.mass;
            return (long) total;
        }

        long after() {
            double total = 0;
            for (double mass : masses) total += mass;
            return (long) total;
        }
    }

    static class NodesAreLinkedAtRandom extends Pair {
        static final class Node {
            Node next;
            long weight = 1;
        }

        final Node inOrder = link(ascending(100_000)), shuffled = link(permutation(100_000));

        static Node link(int[] order) {
            Node[] nodes = new Node[order.length];
            Arrays.setAll(nodes, i -> new Node());
            for (int i = 1; i < order.length; i++) nodes[order[i - 1]].next = nodes[order[i]];
            return nodes[order[0]];
        }

        static long weigh(Node first) {
            long sum = 0;
            for (Node node = first; node != null; node = node.next) sum += node.weight;
            return sum;
        }

        long before() { return weigh(inOrder); }
        long after() { return weigh(shuffled); }
    }

    static class GridIsFlattened extends Pair {
        final int size = 200;
        final int[][] grid = grid(this, size);
        final int[] cells = Arrays.stream(grid).flatMapToInt(Arrays::stream).toArray();
        final int[] xs = ints(50_000, size), ys = ints(50_000, size);

        long before() {
            long sum = 0;
            for (int i = 0; i < xs.length; i++) sum += grid[ys[i]][xs[i]];
            return sum;
        }

        long after() {
            long sum = 0;
            for (int i = 0; i < xs.length; i++) sum += cells[ys[i] * size + xs[i]];
            return sum;
        }
    }

    static class DenseArrayBecomesLargeMap extends Pair {
        final int[] values = ints(200_000, 1 << 20), keys = ints(50_000, 200_000);
        final Map<Integer, Integer> map = new HashMap<>();

        DenseArrayBecomesLargeMap() {
            for (int i = 0; i < values.length; i++) map.put(i, values[i]);
        }

        long before() { return gather(values, keys); }

        long after() {
            long sum = 0;
            for (int key : keys) sum += map.get(key);
            return sum;
        }
    }

    static class BytesAreReadThroughABuffer extends Pair {
        final byte[] bytes = new byte[200_000];

        BytesAreReadThroughABuffer() {
            random.nextBytes(bytes);
        }

        long before() {
            long sum = 0;
            for (int i = 0; i < bytes.length; i += 4) {
                sum += bytes[i] << 24 | (bytes[i + 1] & 255) << 16 | (bytes[i + 2] & 255) << 8 | bytes[i + 3] & 255;
            }
            return sum;
        }

        long after() {
            long sum = 0;
            for (ByteBuffer buffer = ByteBuffer.wrap(bytes); buffer.hasRemaining(); ) sum += buffer.getInt();
            return sum;
        }
    }

    static class ArrayIsReadWithAStride extends Pair {
        final long[] values = new long[1 << 20];

        long every(int stride) {
            long sum = 0;
            for (int start = 0; start < stride; start++) for (int i = start; i < values.length; i += stride) sum += values[i];
            return sum;
        }

        long before() { return every(1); }
        long after() { return every(16); }
    }
}
