import java.math.BigInteger;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;

/** Another way to the same result. */
final class Algorithms {
    static class BinarySearchBecomesLinear extends Pair {
        final int[] table = Arrays.stream(permutation(256)).map(n -> 3 * n).sorted().toArray();
        final int[] keys = ints(20_000, 768);

        long before() {
            long found = 0;
            for (int key : keys) if (Arrays.binarySearch(table, key) >= 0) found++;
            return found;
        }

        long after() {
            long found = 0;
            for (int key : keys) {
                for (int entry : table) {
                    if (entry == key) {
                        found++;
                        break;
                    }
                }
            }
            return found;
        }
    }

    static class InsertionSortBecomesLibrarySort extends Pair {
        final int[] data = ints(3000, 1 << 20);

        long before() {
            int[] a = data.clone();
            for (int i = 1; i < a.length; i++) {
                int value = a[i], j = i - 1;
                for (; j >= 0 && a[j] > value; j--) a[j + 1] = a[j];
                a[j + 1] = value;
            }
            return a[1500];
        }

        long after() {
            int[] a = data.clone();
            Arrays.sort(a);
            return a[1500];
        }
    }

    static class SortBecomesHeapForTopTen extends Pair {
        final List<Integer> scores = boxes(10_000, 1 << 20);

        long before() {
            List<Integer> sorted = new ArrayList<>(scores);
            sorted.sort(Comparator.reverseOrder());
            return sorted.get(9);
        }

        long after() {
            PriorityQueue<Integer> best = new PriorityQueue<>();
            for (Integer score : scores) {
                best.add(score);
                if (best.size() > 10) best.poll();
            }
            return best.peek();
        }
    }

    static class RecursionIsMemoized extends Pair {
        static long fibonacci(int n) {
            return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
        }

        static long fibonacci(int n, Map<Integer, Long> known) {
            if (n < 2) return n;
            Long value = known.get(n);
            if (value == null) known.put(n, value = fibonacci(n - 1, known) + fibonacci(n - 2, known));
            return value;
        }

        long before() {
            long sum = 0;
            for (int i = 0; i < 200; i++) sum += fibonacci(10 + i % 6);
            return sum;
        }

        long after() {
            long sum = 0;
            for (int i = 0; i < 200; i++) sum += fibonacci(10 + i % 6, new HashMap<>());
            return sum;
        }
    }

    static class TrialDivisionBecomesSieve extends Pair {
        final int limit = 30_000;

        long before() {
            long primes = 0;
            for (int n = 2; n < limit; n++) {
                int divisor = 2;
                while (divisor * divisor <= n && n % divisor != 0) divisor++;
                if (divisor * divisor > n) primes++;
            }
            return primes;
        }

        long after() {
            boolean[] composite = new boolean[limit];
            long primes = 0;
            for (int n = 2; n < limit; n++) {
                if (composite[n]) continue;
                primes++;
                for (int multiple = 2 * n; multiple < limit; multiple += n) composite[multiple] = true;
            }
            return primes;
        }
    }

    static class WindowSumIsRecomputed extends Pair {
        final int[] values = ints(50_000, 1000);
        int width = 16;

        long before() {
            long best = 0, sum = 0;
            for (int i = 0; i < values.length; i++) {
                sum += values[i];
                if (i >= width) sum -= values[i - width];
                best = Math.max(best, sum);
            }
            return best;
        }

        long after() {
            long best = 0;
            for (int i = 0; i + width <= values.length; i++) {
                long sum = 0;
                for (int j = 0; j < width; j++) sum += values[i + j];
                best = Math.max(best, sum);
            }
            return best;
        }
    }

    static class DistinctBySetBecomesBySort extends Pair {
        final int[] values = ints(20_000, 50_000);

        long before() {
            Set<Integer> seen = new HashSet<>();
            for (int value : values) seen.add(value);
            return seen.size();
        }

        long after() {
            int[] sorted = values.clone();
            Arrays.sort(sorted);
            long distinct = 1;
            for (int i = 1; i < sorted.length; i++) if (sorted[i] != sorted[i - 1]) distinct++;
            return distinct;
        }
    }

    static class EditDistanceKeepsTwoRows extends Pair {
        final char[] from = String.join("", words(60, 30)).toCharArray();
        final char[] to = String.join("", words(60, 30)).toCharArray();

        long before() {
            int[][] d = new int[from.length + 1][to.length + 1];
            for (int j = 0; j <= to.length; j++) d[0][j] = j;
            for (int i = 1; i <= from.length; i++) {
                d[i][0] = i;
                for (int j = 1; j <= to.length; j++) {
                    int change = d[i - 1][j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1);
                    d[i][j] = Math.min(change, Math.min(d[i - 1][j], d[i][j - 1]) + 1);
                }
            }
            return d[from.length][to.length];
        }

        long after() {
            int[] above = new int[to.length + 1], row = new int[to.length + 1];
            for (int j = 0; j <= to.length; j++) above[j] = j;
            for (int i = 1; i <= from.length; i++) {
                row[0] = i;
                for (int j = 1; j <= to.length; j++) {
                    int change = above[j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1);
                    row[j] = Math.min(change, Math.min(above[j], row[j - 1]) + 1);
                }
                int[] done = above;
                above = row;
                row = done;
            }
            return above[to.length];
        }
    }

    static class TreeWalkUsesAStack extends Pair {
        record Node(Node left, Node right, int value) {}

        final Node root = grow(14);

        Node grow(int depth) {
            return depth == 0 ? null : new Node(grow(depth - 1), grow(depth - 1), random.nextInt(100));
        }

        static long sum(Node node) {
            return node == null ? 0 : node.value + sum(node.left) + sum(node.right);
        }

        long before() {
            return sum(root);
        }

        long after() {
            long sum = 0;
            ArrayDeque<Node> waiting = new ArrayDeque<>();
            waiting.push(root);
            while (!waiting.isEmpty()) {
                Node node = waiting.pop();
                sum += node.value;
                if (node.right != null) waiting.push(node.right);
                if (node.left != null) waiting.push(node.left);
            }
            return sum;
        }
    }

    static class VisitedSetBecomesBitSet extends Pair {
        final int[][] edges = new int[8000][];

        VisitedSetBecomesBitSet() {
            Arrays.setAll(edges, i -> ints(4, edges.length));
        }

        long before() {
            Set<Integer> visited = new HashSet<>();
            int[] queue = new int[edges.length + 1];
            int end = 1;
            for (int next = 0; next < end; next++) {
                for (int to : edges[queue[next]]) if (visited.add(to)) queue[end++] = to;
            }
            return end;
        }

        long after() {
            BitSet visited = new BitSet();
            int[] queue = new int[edges.length + 1];
            int end = 1;
            for (int next = 0; next < end; next++) {
                for (int to : edges[queue[next]]) {
                    if (visited.get(to)) continue;
                    visited.set(to);
                    queue[end++] = to;
                }
            }
            return end;
        }
    }

    static class ComparatorChainBecomesOneLambda extends Pair {
        final List<Order> orders = orders(4000);

        long before() {
            List<Order> sorted = new ArrayList<>(orders);
            sorted.sort(Comparator.comparingInt(Order::quantity).thenComparing(Order::customer)
                    .thenComparingLong(Order::cents));
            return sorted.get(99).id();
        }

        long after() {
            List<Order> sorted = new ArrayList<>(orders);
            sorted.sort((a, b) -> {
                int order = Integer.compare(a.quantity(), b.quantity());
                if (order == 0) order = a.customer().compareTo(b.customer());
                return order != 0 ? order : Long.compare(a.cents(), b.cents());
            });
            return sorted.get(99).id();
        }
    }

    static class MaximumIsFoundBySorting extends Pair {
        final List<Integer> values = boxes(20_000, 1 << 20);

        long before() {
            long sum = 0;
            for (int i = 0; i < values.size(); i += 20) sum += Collections.max(values.subList(i, i + 20));
            return sum;
        }

        long after() {
            long sum = 0;
            for (int i = 0; i < values.size(); i += 20) {
                List<Integer> part = new ArrayList<>(values.subList(i, i + 20));
                Collections.sort(part);
                sum += part.get(19);
            }
            return sum;
        }
    }

    static class FactorialMultipliesInHalves extends Pair {
        static BigInteger product(int from, int to) {
            if (from == to) return BigInteger.valueOf(from);
            int middle = (from + to) / 2;
            return product(from, middle).multiply(product(middle + 1, to));
        }

        long before() {
            BigInteger product = BigInteger.ONE;
            for (int i = 1; i <= 2000; i++) product = product.multiply(BigInteger.valueOf(i));
            return product.bitLength();
        }

        long after() {
            return product(1, 2000).bitLength();
        }
    }

    static class NestedLoopJoinBecomesHashJoin extends Pair {
        final List<Order> left = orders(400), right = orders(400);

        long before() {
            long total = 0;
            for (Order a : left) for (Order b : right) if (a.id() == b.id()) total += a.cents() * b.quantity();
            return total;
        }

        long after() {
            Map<Integer, Order> byId = new HashMap<>();
            for (Order b : right) byId.put(b.id(), b);
            long total = 0;
            for (Order a : left) total += a.cents() * byId.get(a.id()).quantity();
            return total;
        }
    }

    static class OneMoreRoundOfMixing extends Pair {
        final int[] values = ints(50_000, 1 << 30);

        static long mix(long x, int rounds) {
            for (int i = 0; i < rounds; i++) x = (x ^ x >>> 29) * 0x9e3779b97f4a7c15L + 1;
            return x;
        }

        long before() {
            long zeros = 0;
            for (int value : values) if (mix(value, 3) == 0) zeros++;
            return zeros;
        }

        long after() {
            long zeros = 0;
            for (int value : values) if (mix(value, 5) == 0) zeros++;
            return zeros;
        }
    }
}
