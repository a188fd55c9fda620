import java.math.BigDecimal;
import java.util.Arrays;

/** Division, floating point, and loops that can or cannot be vectorized. */
final class Arithmetic {
    static class MaskBecomesRemainder extends Pair {
        final int[] keys = ints(100_000, 1 << 30), buckets = ints(1024, 100);

        long before() {
            long sum = 0;
            for (int key : keys) sum += buckets[key & (buckets.length - 1)];
            return sum;
        }

        long after() {
            long sum = 0;
            for (int key : keys) sum += buckets[key % buckets.length];
            return sum;
        }
    }

    static class ConstantDivisorBecomesField extends Pair {
        static final long BASE = 10;
        long base = 10;
        final int[] values = ints(20_000, 1 << 30);

        long before() {
            long digits = 0;
            for (int value : values) for (long rest = value; rest > 0; rest /= BASE) digits += rest % BASE;
            return digits;
        }

        long after() {
            long digits = 0;
            for (int value : values) for (long rest = value; rest > 0; rest /= base) digits += rest % base;
            return digits;
        }
    }

    static class PowBecomesMultiplication extends Pair {
        final double[] values = doubles(20_000);

        long before() {
            double sum = 0;
            for (double x : values) sum += Math.pow(x, 3);
            return (long) (sum / 1000);
        }

        long after() {
            double sum = 0;
            for (double x : values) sum += x * x * x;
            return (long) (sum / 1000);
        }
    }

    static class SquareIsWrittenWithPow extends Pair {
        final double[] values = doubles(50_000);

        long before() {
            double sum = 0;
            for (double x : values) sum += (x - 50) * (x - 50);
            return (long) sum;
        }

        long after() {
            double sum = 0;
            for (double x : values) sum += Math.pow(x - 50, 2);
            return (long) sum;
        }
    }

    static class RootIsTakenBeforeComparing extends Pair {
        final double[] x = doubles(50_000), y = doubles(50_000);

        long before() {
            long near = 0;
            for (int i = 0; i < x.length; i++) if (x[i] * x[i] + y[i] * y[i] < 100) near++;
            return near;
        }

        long after() {
            long near = 0;
            for (int i = 0; i < x.length; i++) if (Math.sqrt(x[i] * x[i] + y[i] * y[i]) < 10) near++;
            return near;
        }
    }

    static class CentsBecomeBigDecimal extends Pair {
        final int[] cents = ints(20_000, 100_000);

        long before() {
            long total = 0;
            for (int amount : cents) total += 3L * amount;
            return total;
        }

        long after() {
            BigDecimal total = BigDecimal.ZERO, three = BigDecimal.valueOf(3);
            for (int amount : cents) total = total.add(BigDecimal.valueOf(amount, 2).multiply(three));
            return total.movePointRight(2).longValue();
        }
    }

    static class CopyLoopBecomesArraycopy extends Pair {
        final int[] from = ints(4000, 100), to = new int[4000];

        long before() {
            for (int round = 0; round < 100; round++) for (int i = 0; i < from.length; i++) to[i] = from[i];
            return to[77];
        }

        long after() {
            for (int round = 0; round < 100; round++) System.arraycopy(from, 0, to, 0, from.length);
            return to[77];
        }
    }

    static class FillLoopBecomesArraysFill extends Pair {
        final long[] cells = new long[3000];

        long before() {
            for (int round = 0; round < 100; round++) for (int i = 0; i < cells.length; i++) cells[i] = round;
            return cells[5];
        }

        long after() {
            for (int round = 0; round < 100; round++) Arrays.fill(cells, round);
            return cells[5];
        }
    }

    static class VectorLoopGainsATest extends Pair {
        final int[] a = ints(2000, 1000), b = ints(2000, 1000), sum = new int[2000];

        long before() {
            for (int round = 0; round < 100; round++) for (int i = 0; i < a.length; i++) sum[i] = a[i] + 3 * b[i];
            return sum[9];
        }

        long after() {
            for (int round = 0; round < 100; round++) {
                for (int i = 0; i < a.length; i++) if (b[i] != 1000 - round / 99) sum[i] = a[i] + 3 * b[i];
            }
            return sum[9];
        }
    }

    static class SumUsesFourAccumulators extends Pair {
        final double[] values = Arrays.stream(ints(100_000, 100)).asDoubleStream().toArray();

        long before() {
            double sum = 0;
            for (int i = 0; i < values.length; i++) sum += values[i];
            return (long) sum;
        }

        long after() {
            double a = 0, b = 0, c = 0, d = 0;
            for (int i = 0; i < values.length; i += 4) {
                a += values[i];
                b += values[i + 1];
                c += values[i + 2];
                d += values[i + 3];
            }
            return (long) (a + b + c + d);
        }
    }

    static class BitLoopBecomesBitCount extends Pair {
        final int[] masks = ints(20_000, 1 << 30);

        long before() {
            long bits = 0;
            for (int mask : masks) for (int rest = mask; rest != 0; rest >>>= 1) bits += rest & 1;
            return bits;
        }

        long after() {
            long bits = 0;
            for (int mask : masks) bits += Integer.bitCount(mask);
            return bits;
        }
    }

    static class SineComesFromATable extends Pair {
        final int[] degrees = ints(20_000, 360);
        final double[] sines = new double[360];

        SineComesFromATable() {
            Arrays.setAll(sines, i -> Math.sin(Math.toRadians(i)));
        }

        long before() {
            double sum = 0;
            for (int angle : degrees) sum += Math.sin(Math.toRadians(angle));
            return (long) sum;
        }

        long after() {
            double sum = 0;
            for (int angle : degrees) sum += sines[angle];
            return (long) sum;
        }
    }

    static class HashIsReducedAtEachStep extends Pair {
        final int[] values = ints(100_000, 1000);

        long before() {
            long hash = 0;
            for (int value : values) hash = hash * 31 + value;
            return hash == 0 ? 0 : 1;
        }

        long after() {
            long hash = 0;
            for (int value : values) hash = (hash * 31 + value) % 1_000_000_007L;
            return hash == 0 ? 0 : 1;
        }
    }

    static class AdditionChecksForOverflow extends Pair {
        final int[] prices = ints(50_000, 1000), counts = ints(50_000, 10);

        long before() {
            long hash = 0;
            for (int i = 0; i < prices.length; i++) hash = hash * 1_000_003 ^ (prices[i] * counts[i] + 7);
            return hash;
        }

        long after() {
            long hash = 0;
            for (int i = 0; i < prices.length; i++) hash = hash * 1_000_003 ^ Math.addExact(prices[i] * counts[i], 7);
            return hash;
        }
    }

    static class DivisionBecomesReciprocal extends Pair {
        final double[] values = doubles(2000), scaled = new double[2000];

        long before() {
            for (int round = 1; round <= 64; round++) {
                double total = round;
                for (int i = 0; i < values.length; i++) scaled[i] = values[i] / total;
            }
            return (long) (1000 * scaled[3]);
        }

        long after() {
            for (int round = 1; round <= 64; round++) {
                double factor = 1.0 / round;
                for (int i = 0; i < values.length; i++) scaled[i] = values[i] * factor;
            }
            return (long) (1000 * scaled[3]);
        }
    }
}
