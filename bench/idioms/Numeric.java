import java.util.Arrays;
import java.util.Map;
import java.util.Random;

/** Loops over numbers and arrays. */
final class Numeric {
    static final int[] INTS = new Random(1).ints(100_000, 0, 1_000_000).toArray();
    static final double[] DOUBLES = new Random(2).doubles(100_000).toArray();

    private Numeric() {}

    static void addTo(Map<String, Idioms.Idiom> all) {
        all.put("fibonacci", () -> fibonacci(30));
        all.put("queens", () -> queens(new int[9], 0));
        all.put("sieve", Numeric::sieve);
        all.put("edit-distance", Numeric::editDistance);
        all.put("knapsack", Numeric::knapsack);
        all.put("shortest-paths", Numeric::shortestPaths);
        all.put("stencil", Numeric::stencil);
        all.put("life", Numeric::life);
        all.put("mandelbrot", Numeric::mandelbrot);
        all.put("spectral", Numeric::spectral);
        all.put("bodies", Numeric::bodies);
        all.put("fourier", Numeric::fourier);
        all.put("collatz", Numeric::collatz);
        all.put("modular-power", Numeric::modularPower);
        all.put("permutations", Numeric::permutations);
        all.put("linear-search", Numeric::linearSearch);
        all.put("exact-arithmetic", Numeric::exactArithmetic);
        all.put("rounding", Numeric::rounding);
        all.put("long-sum", Numeric::longSum);
        all.put("fill", Numeric::fill);
    }

    static int fibonacci(int n) {
        return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
    }

    static boolean isSafe(int[] columns, int row, int column) {
        for (int i = 0; i < row; i++) {
            if (columns[i] == column || Math.abs(columns[i] - column) == row - i) return false;
        }
        return true;
    }

    static int queens(int[] columns, int row) {
        if (row == columns.length) return 1;
        int count = 0;
        for (int column = 0; column < columns.length; column++) {
            if (!isSafe(columns, row, column)) continue;
            columns[row] = column;
            count += queens(columns, row + 1);
        }
        return count;
    }

    static long sieve() {
        boolean[] isComposite = new boolean[1_000_000];
        int count = 0;
        for (int i = 2; i < isComposite.length; i++) {
            if (isComposite[i]) continue;
            count++;
            for (int j = 2 * i; j < isComposite.length; j += i) isComposite[j] = true;
        }
        return count;
    }

    static long editDistance() {
        String a = Library.TEXT.substring(0, 900), b = Library.TEXT.substring(2000, 2900);
        int[][] d = new int[a.length() + 1][b.length() + 1];
        for (int i = 0; i <= a.length(); i++) d[i][0] = d[0][i] = i;
        for (int i = 1; i <= a.length(); i++) {
            for (int j = 1; j <= b.length(); j++) {
                int change = d[i - 1][j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
                d[i][j] = Math.min(change, Math.min(d[i - 1][j], d[i][j - 1]) + 1);
            }
        }
        return d[a.length()][b.length()];
    }

    static long knapsack() {
        long[] best = new long[10_001];
        for (int item = 0; item < 300; item++) {
            int weight = INTS[item] % 500 + 1, value = INTS[item + 300];
            for (int room = 10_000; room >= weight; room--) {
                best[room] = Math.max(best[room], best[room - weight] + value);
            }
        }
        return best[10_000];
    }

    static long shortestPaths() {
        int n = 140;
        int[][] d = new int[n][];
        for (int i = 0; i < n; i++) d[i] = Arrays.copyOfRange(INTS, i * n, i * n + n);
        for (int k = 0; k < n; k++) {
            for (int i = 0; i < n; i++) {
                for (int j = 0; j < n; j++) {
                    if (d[i][k] + d[k][j] < d[i][j]) d[i][j] = d[i][k] + d[k][j];
                }
            }
        }
        return Arrays.deepHashCode(d);
    }

    static long stencil() {
        int n = 200;
        double[][] now = new double[n][], next = new double[n][n];
        for (int i = 0; i < n; i++) now[i] = Arrays.copyOfRange(DOUBLES, i * n, i * n + n);
        for (int step = 0; step < 60; step++) {
            for (int i = 1; i < n - 1; i++) {
                for (int j = 1; j < n - 1; j++) {
                    next[i][j] = (now[i - 1][j] + now[i + 1][j] + now[i][j - 1] + now[i][j + 1]) / 4;
                }
            }
            double[][] old = now;
            now = next;
            next = old;
        }
        return (long) (now[50][50] * 1e9);
    }

    static long life() {
        int n = 100;
        boolean[][] cells = new boolean[n][n];
        for (int i = 0; i < n * n; i++) cells[i / n][i % n] = INTS[i] % 3 == 0;
        for (int step = 0; step < 8; step++) {
            boolean[][] next = new boolean[n][n];
            for (int y = 0; y < n; y++) {
                for (int x = 0; x < n; x++) {
                    int around = 0;
                    for (int dy = -1; dy <= 1; dy++) {
                        for (int dx = -1; dx <= 1; dx++) {
                            if (cells[(y + dy + n) % n][(x + dx + n) % n]) around++;
                        }
                    }
                    next[y][x] = around == 3 || (around == 4 && cells[y][x]);
                }
            }
            cells = next;
        }
        return Arrays.deepHashCode(cells);
    }

    static long mandelbrot() {
        long steps = 0;
        for (int pixel = 0; pixel < 40_000; pixel++) {
            double cx = pixel % 200 / 100.0 - 1.5, cy = pixel / 200 / 100.0 - 1, x = 0, y = 0;
            for (int i = 0; i < 60 && x * x + y * y < 4; i++, steps++) {
                double next = x * x - y * y + cx;
                y = 2 * x * y + cy;
                x = next;
            }
        }
        return steps;
    }

    static long spectral() {
        double sum = 0;
        for (int i = 0; i < 1000; i++) {
            for (int j = 0; j < 1000; j++) sum += DOUBLES[j] / ((i + j) * (i + j + 1) / 2 + i + 1);
        }
        return (long) (sum * 1e9);
    }

    static final class Body {
        double x, y, vx, vy, mass;
    }

    static long bodies() {
        Body[] bodies = new Body[6];
        for (int i = 0; i < bodies.length; i++) {
            bodies[i] = new Body();
            bodies[i].x = DOUBLES[i];
            bodies[i].y = DOUBLES[i + 10];
            bodies[i].mass = DOUBLES[i + 20];
        }
        for (int step = 0; step < 20_000; step++) {
            for (int i = 0; i < bodies.length; i++) {
                for (int j = i + 1; j < bodies.length; j++) attract(bodies[i], bodies[j]);
            }
            for (Body body : bodies) {
                body.x += body.vx;
                body.y += body.vy;
            }
        }
        return (long) (bodies[0].x * 1e6);
    }

    static void attract(Body a, Body b) {
        double dx = a.x - b.x, dy = a.y - b.y, square = dx * dx + dy * dy;
        double force = 1e-6 / (square * Math.sqrt(square));
        a.vx -= dx * b.mass * force;
        a.vy -= dy * b.mass * force;
        b.vx += dx * a.mass * force;
        b.vy += dy * a.mass * force;
    }

    static long fourier() {
        int n = 1 << 16;
        double[] re = Arrays.copyOf(DOUBLES, n), im = new double[n];
        for (int half = n / 2; half > 0; half /= 2) {
            for (int start = 0; start < n; start += 2 * half) {
                for (int k = 0; k < half; k++) {
                    int i = start + k, j = i + half;
                    double x = re[i] - re[j], y = im[i] - im[j], c = DOUBLES[k], s = 1 - c;
                    re[i] += re[j];
                    im[i] += im[j];
                    re[j] = x * c - y * s;
                    im[j] = x * s + y * c;
                }
            }
        }
        return (long) (re[77] * 1e6);
    }

    static long collatz() {
        long steps = 0;
        for (long start = 1; start < 15_000; start++) {
            for (long n = start; n != 1; steps++) n = n % 2 == 0 ? n / 2 : 3 * n + 1;
        }
        return steps;
    }

    static long modularPower() {
        long sum = 0;
        for (int i = 0; i < 8000; i++) {
            long modulus = INTS[i] * 1000L + 7, base = i, result = 1;
            for (int exponent = INTS[i + 1]; exponent > 0; exponent >>= 1) {
                if ((exponent & 1) == 1) result = result * base % modulus;
                base = base * base % modulus;
            }
            sum += result;
        }
        return sum;
    }

    static long permutations() {
        int[] order = {0, 1, 2, 3, 4, 5, 6, 7}, counts = new int[8], copy = new int[8];
        long flips = 0;
        for (int i = 1; i < 8; i++) {
            if (counts[i] == i) {
                counts[i] = 0;
                continue;
            }
            swap(order, i % 2 * counts[i]++, i);
            System.arraycopy(order, 0, copy, 0, 8);
            for (; copy[0] != 0; flips++) {
                for (int low = 0, high = copy[0]; low < high; low++, high--) swap(copy, low, high);
            }
            i = 0;
        }
        return flips;
    }

    static void swap(int[] array, int i, int j) {
        int old = array[i];
        array[i] = array[j];
        array[j] = old;
    }

    static int indexOf(int[] array, int value) {
        for (int i = 0; i < array.length; i++) {
            if (array[i] == value) return i;
        }
        return -1;
    }

    static long linearSearch() {
        long sum = 0;
        for (int i = 0; i < 4000; i++) sum += indexOf(INTS, INTS[i]);
        return sum;
    }

    static long exactArithmetic() {
        long sum = 0;
        for (int i = 0; i < 1_000_000; i++) {
            long product = Math.multiplyExact((long) INTS[i & 0xffff] * 5000, (long) i);
            sum = Math.addExact(sum / 2, product) + Math.floorMod(Math.multiplyExact(i, 9), 7);
        }
        return sum;
    }

    static long rounding() {
        long sum = 0;
        for (int i = 0; i < 400_000; i++) {
            double x = DOUBLES[i & 0xffff] * 100 - 50;
            sum += Math.round(x) + (int) Math.signum(x) + (int) Math.pow(x, 2) + Double.compare(x, 1);
        }
        return sum;
    }

    static long longSum() {
        long sum = 0;
        for (int round = 0; round < 60; round++) {
            for (int value : INTS) sum += value;
        }
        return sum;
    }

    static long fill() {
        int[] ints = new int[500];
        byte[] bytes = new byte[2000];
        Object[] objects = new Object[200];
        for (int i = 0; i < 10_000; i++) {
            Arrays.fill(ints, i);
            Arrays.fill(bytes, (byte) i);
            Arrays.fill(objects, null);
        }
        return ints[7] + bytes[7];
    }
}
