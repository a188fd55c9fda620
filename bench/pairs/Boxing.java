import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;

/** Boxes and other small objects, of which some escape and some do not. */
final class Boxing {
    static class AccumulatorIsBoxed extends Pair {
        final int[] values = ints(50_000, 1000);

        long before() {
            long sum = 0;
            for (int value : values) sum += value;
            return sum;
        }

        long after() {
            Long sum = 0L;
            for (int value : values) sum += value;
            return sum;
        }
    }

    static class ArrayBecomesListOfBoxes extends Pair {
        int count = 30_000;

        long before() {
            int[] squares = new int[count];
            for (int i = 0; i < count; i++) squares[i] = i * i;
            long sum = 0;
            for (int square : squares) sum += square;
            return sum;
        }

        long after() {
            List<Integer> squares = new ArrayList<>();
            for (int i = 0; i < count; i++) squares.add(i * i);
            long sum = 0;
            for (int square : squares) sum += square;
            return sum;
        }
    }

    static class CounterMapHoldsMutableCells extends Pair {
        final int[] keys = ints(40_000, 100);

        long before() {
            Map<Integer, Long> totals = new HashMap<>();
            for (int key : keys) totals.put(key, totals.getOrDefault(key, 0L) + 1000);
            return totals.get(7);
        }

        long after() {
            Map<Integer, long[]> totals = new HashMap<>();
            for (int key : keys) totals.computeIfAbsent(key, k -> new long[1])[0] += 1000;
            return totals.get(7)[0];
        }
    }

    static class HistogramBecomesAMap extends Pair {
        final int[] keys = ints(30_000, 500);

        long before() {
            int[] counts = new int[500];
            for (int key : keys) counts[key]++;
            return counts[77];
        }

        long after() {
            Map<Integer, Integer> counts = new HashMap<>();
            for (int key : keys) counts.merge(key, 1, Integer::sum);
            return counts.get(77);
        }
    }

    static class IntsAreSortedAsIntegers extends Pair {
        final int[] values = ints(10_000, 1 << 20);

        long before() {
            int[] sorted = values.clone();
            Arrays.sort(sorted);
            return sorted[100];
        }

        long after() {
            Integer[] sorted = new Integer[values.length];
            for (int i = 0; i < values.length; i++) sorted[i] = values[i];
            Arrays.sort(sorted);
            return sorted[100];
        }
    }

    static class OperatorBecomesGenericFunction extends Pair {
        final int[] values = ints(40_000, 1 << 20);
        final IntUnaryOperator[] operators = {n -> n + 3, n -> n * 5, n -> n ^ 77};
        final List<Function<Integer, Integer>> functions = List.of(n -> n + 3, n -> n * 5, n -> n ^ 77);

        long before() {
            long sum = 0;
            for (int value : values) {
                for (IntUnaryOperator operator : operators) value = operator.applyAsInt(value);
                sum += value;
            }
            return sum;
        }

        long after() {
            long sum = 0;
            for (int value : values) {
                for (Function<Integer, Integer> function : functions) value = function.apply(value);
                sum += value;
            }
            return sum;
        }
    }

    static class NullBecomesOptional extends Pair {
        final String[] keys = words(20_000, 300);
        final Map<String, String> names = new HashMap<>();

        NullBecomesOptional() {
            for (String key : keys) names.put(key, key + "!");
        }

        long before() {
            long sum = 0;
            for (String key : keys) {
                String name = names.get(key);
                sum += name == null ? 0 : name.length();
            }
            return sum;
        }

        long after() {
            long sum = 0;
            for (String key : keys) sum += Optional.ofNullable(names.get(key)).map(String::length).orElse(0);
            return sum;
        }
    }

    static class PointsBecomeTemporaryRecords extends Pair {
        record Point(double x, double y) {
            Point minus(Point other) { return new Point(x - other.x, y - other.y); }
            double length() { return Math.sqrt(x * x + y * y); }
        }

        final double[] x = doubles(40_000), y = doubles(40_000);

        long before() {
            double path = 0;
            for (int i = 1; i < x.length; i++) {
                double dx = x[i] - x[i - 1], dy = y[i] - y[i - 1];
                path += Math.sqrt(dx * dx + dy * dy);
            }
            return (long) path;
        }

        long after() {
            double path = 0;
            for (int i = 1; i < x.length; i++) path += new Point(x[i], y[i]).minus(new Point(x[i - 1], y[i - 1])).length();
            return (long) path;
        }
    }

    static class TotalBecomesImmutable extends Pair {
        record Total(long sum, long count) {
            Total plus(int value) { return new Total(sum + value, count + 1); }
        }

        final int[] keys = ints(40_000, 64);

        long before() {
            long[] sums = new long[64], counts = new long[64];
            for (int i = 0; i < keys.length; i++) {
                sums[keys[i]] += i;
                counts[keys[i]]++;
            }
            return sums[3] / counts[3];
        }

        long after() {
            Total[] totals = new Total[64];
            Arrays.fill(totals, new Total(0, 0));
            for (int i = 0; i < keys.length; i++) totals[keys[i]] = totals[keys[i]].plus(i);
            return totals[3].sum / totals[3].count;
        }
    }

    static class BufferIsAllocatedEachTime extends Pair {
        final String[] names = words(3000, 500);
        final char[] shared = new char[1024];

        static int initials(String name, char[] buffer) {
            name.getChars(0, name.length(), buffer, 0);
            return buffer[0] + buffer[name.length() - 1];
        }

        long before() {
            long sum = 0;
            for (String name : names) sum += initials(name, shared);
            return sum;
        }

        long after() {
            long sum = 0;
            for (String name : names) sum += initials(name, new char[1024]);
            return sum;
        }
    }

    static class GetterCopiesDefensively extends Pair {
        final int[] weights = ints(40, 100), picks = ints(20_000, 40);

        int[] weights() { return weights; }
        int[] copyOfWeights() { return weights.clone(); }

        long before() {
            long sum = 0;
            for (int pick : picks) sum += weights()[pick];
            return sum;
        }

        long after() {
            long sum = 0;
            for (int pick : picks) sum += copyOfWeights()[pick];
            return sum;
        }
    }

    static class PackedKeyBecomesRecord extends Pair {
        record Cell(int x, int y) {}

        final int[] x = ints(20_000, 60), y = ints(20_000, 60);

        long before() {
            Map<Integer, Integer> visits = new HashMap<>();
            for (int i = 0; i < x.length; i++) visits.merge(x[i] * 64 + y[i], 1, Integer::sum);
            return visits.size();
        }

        long after() {
            Map<Cell, Integer> visits = new HashMap<>();
            for (int i = 0; i < x.length; i++) visits.merge(new Cell(x[i], y[i]), 1, Integer::sum);
            return visits.size();
        }
    }

    static class HashUsesVarargs extends Pair {
        final List<Order> orders = orders(10_000);

        long before() {
            long sum = 0;
            for (Order o : orders) sum += 31 * (31 * (31 + o.id()) + o.customer().hashCode()) + Long.hashCode(o.cents());
            return sum;
        }

        long after() {
            long sum = 0;
            for (Order o : orders) sum += java.util.Objects.hash(o.id(), o.customer(), o.cents());
            return sum;
        }
    }
}
