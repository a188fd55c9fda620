import java.math.BigInteger;
import java.util.Arrays;

/** Statistics, signals and simulations. */
final class Numerics {
    static class VarianceTakesOnePass extends Pair {
        final double[] values = doubles(20_000);

        long before() {
            double sum = 0, squares = 0;
            for (double value : values) sum += value;
            double mean = sum / values.length;
            for (double value : values) squares += (value - mean) * (value - mean);
            return Math.round(squares / values.length);
        }

        long after() {
            double mean = 0, squares = 0;
            for (int i = 0; i < values.length; i++) {
                double step = values[i] - mean;
                mean += step / (i + 1);
                squares += step * (values[i] - mean);
            }
            return Math.round(squares / values.length);
        }
    }

    static class SumIsCompensated extends Pair {
        final double[] values = doubles(20_000);

        long before() {
            double sum = 0;
            for (double value : values) sum += value;
            return Math.round(sum);
        }

        long after() {
            double sum = 0, lost = 0;
            for (double value : values) {
                double term = value - lost, next = sum + term;
                lost = next - sum - term;
                sum = next;
            }
            return Math.round(sum);
        }
    }

    static class PolynomialUsesHorner extends Pair {
        final double[] xs = doubles(3000), coefficients = doubles(7);

        long before() {
            long large = 0;
            for (double x : xs) {
                double sum = 0;
                for (int i = 0; i < coefficients.length; i++) sum += coefficients[i] * Math.pow(x, i);
                if (sum > 1e6) large++;
            }
            return large;
        }

        long after() {
            long large = 0;
            for (double x : xs) {
                double sum = 0;
                for (int i = coefficients.length - 1; i >= 0; i--) sum = sum * x + coefficients[i];
                if (sum > 1e6) large++;
            }
            return large;
        }
    }

    static class DistanceUsesHypot extends Pair {
        final double[] xs = doubles(10_000), ys = doubles(10_000);

        long before() {
            double length = 0;
            for (int i = 0; i < xs.length; i++) length += Math.sqrt(xs[i] * xs[i] + ys[i] * ys[i]);
            return Math.round(length);
        }

        long after() {
            double length = 0;
            for (int i = 0; i < xs.length; i++) length += Math.hypot(xs[i], ys[i]);
            return Math.round(length);
        }
    }

    static class BlurIsSeparated extends Pair {
        static final int SIDE = 160, REACH = 5;
        final int[] image = ints(SIDE * SIDE, 256), rows = new int[SIDE * SIDE], out = new int[SIDE * SIDE];

        long before() {
            for (int y = 0; y <= SIDE - REACH; y++) {
                for (int x = 0; x <= SIDE - REACH; x++) {
                    int sum = 0;
                    for (int dy = 0; dy < REACH; dy++) for (int dx = 0; dx < REACH; dx++) sum += image[(y + dy) * SIDE + x + dx];
                    out[y * SIDE + x] = sum;
                }
            }
            return out[999];
        }

        long after() {
            for (int y = 0; y < SIDE; y++) {
                for (int x = 0; x <= SIDE - REACH; x++) {
                    int sum = 0;
                    for (int dx = 0; dx < REACH; dx++) sum += image[y * SIDE + x + dx];
                    rows[y * SIDE + x] = sum;
                }
            }
            for (int y = 0; y <= SIDE - REACH; y++) {
                for (int x = 0; x <= SIDE - REACH; x++) {
                    int sum = 0;
                    for (int dy = 0; dy < REACH; dy++) sum += rows[(y + dy) * SIDE + x];
                    out[y * SIDE + x] = sum;
                }
            }
            return out[999];
        }
    }

    static class EdgesWrapByFloorMod extends Pair {
        final int[] cells = ints(20_000, 2), next = new int[cells.length];

        long before() {
            int last = cells.length - 1;
            for (int i = 0; i <= last; i++) next[i] = cells[i == 0 ? last : i - 1] ^ (cells[i] | cells[i == last ? 0 : i + 1]);
            return next[0] + 2 * next[99];
        }

        long after() {
            int count = cells.length;
            for (int i = 0; i < count; i++) next[i] = cells[Math.floorMod(i - 1, count)] ^ (cells[i] | cells[Math.floorMod(i + 1, count)]);
            return next[0] + 2 * next[99];
        }
    }

    static class DivisorIsFoundByBigInteger extends Pair {
        final int[] as = ints(2000, 1 << 30), bs = ints(2000, 1 << 30);

        static int gcd(int a, int b) { return b == 0 ? a : gcd(b, a % b); }

        long before() {
            long sum = 0;
            for (int i = 0; i < as.length; i++) sum += gcd(as[i], bs[i]);
            return sum;
        }

        long after() {
            long sum = 0;
            for (int i = 0; i < as.length; i++) sum += BigInteger.valueOf(as[i]).gcd(BigInteger.valueOf(bs[i])).intValue();
            return sum;
        }
    }

    static class MedianIsFoundByCounting extends Pair {
        final int[] levels = ints(20_000, 256);

        long before() {
            int[] sorted = levels.clone();
            Arrays.sort(sorted);
            return sorted[sorted.length / 2];
        }

        long after() {
            int[] counts = new int[256];
            for (int level : levels) counts[level]++;
            int level = 0;
            for (int seen = counts[0]; seen <= levels.length / 2; ) seen += counts[++level];
            return level;
        }
    }

    static class ForcesUseSymmetry extends Pair {
        final double[] xs = doubles(200), ys = doubles(200);

        double pull(int i, int j) {
            double dx = xs[j] - xs[i], dy = ys[j] - ys[i], square = dx * dx + dy * dy + 1;
            return dx / (square * Math.sqrt(square));
        }

        long before() {
            double[] force = new double[xs.length];
            for (int i = 0; i < xs.length; i++) for (int j = 0; j < xs.length; j++) force[i] += pull(i, j);
            return Math.round(1000 * force[7]);
        }

        long after() {
            double[] force = new double[xs.length];
            for (int i = 0; i < xs.length; i++) {
                for (int j = 0; j < i; j++) {
                    double pull = pull(i, j);
                    force[i] += pull;
                    force[j] -= pull;
                }
            }
            return Math.round(1000 * force[7]);
        }
    }

    static class ScalingLoopsAreFused extends Pair {
        final double[] in = doubles(3000), out = new double[in.length];

        long before() {
            for (int i = 0; i < in.length; i++) out[i] = in[i] - 50;
            for (int i = 0; i < in.length; i++) out[i] *= 0.02;
            for (int i = 0; i < in.length; i++) out[i] *= out[i];
            return (long) (1e6 * out[5]);
        }

        long after() {
            for (int i = 0; i < in.length; i++) {
                double scaled = (in[i] - 50) * 0.02;
                out[i] = scaled * scaled;
            }
            return (long) (1e6 * out[5]);
        }
    }

    static class KnapsackCountsInLongs extends Pair {
        final int[] weights = ints(60, 90), values = ints(60, 1000);

        long before() {
            int[] best = new int[1001];
            for (int item = 0; item < weights.length; item++) {
                for (int room = 1000; room >= weights[item]; room--) best[room] = Math.max(best[room], best[room - weights[item]] + values[item]);
            }
            return best[1000];
        }

        long after() {
            long[] best = new long[1001];
            for (int item = 0; item < weights.length; item++) {
                for (int room = 1000; room >= weights[item]; room--) best[room] = Math.max(best[room], best[room - weights[item]] + values[item]);
            }
            return best[1000];
        }
    }

    static class FilterCoefficientsGetNames extends Pair {
        record Filter(double gain, double feedback) {
            double next(double input, double last) { return gain * input + feedback * last; }
        }

        final double[] signal = doubles(20_000);
        final Filter filter = new Filter(0.1, 0.9);

        long before() {
            double last = 0;
            for (double input : signal) last = 0.1 * input + 0.9 * last;
            return (long) (1000 * last);
        }

        long after() {
            double last = 0;
            for (double input : signal) last = filter.next(input, last);
            return (long) (1000 * last);
        }
    }
}
