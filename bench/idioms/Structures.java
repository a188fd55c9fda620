import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Collections, and the objects that they hold. */
final class Structures {
    private static final int[] INTS = Numeric.INTS;

    record Point(int x, int y) {}

    record Tree(Tree left, Tree right) {
        static Tree of(int depth) {
            return depth == 0 ? new Tree(null, null) : new Tree(of(depth - 1), of(depth - 1));
        }

        int size() {
            return left == null ? 1 : 1 + left.size() + right.size();
        }
    }

    private Structures() {}

    static void addTo(Map<String, Idioms.Idiom> all) {
        all.put("trees", () -> IntStream.range(0, 50).map(i -> Tree.of(12).size()).sum());
        all.put("hash-map", () -> tally(new HashMap<>()));
        all.put("tree-map", () -> tally(new TreeMap<>()));
        all.put("concurrent-map", () -> tally(new ConcurrentHashMap<>()));
        all.put("record-set", Structures::recordSet);
        all.put("identity-map", Structures::identityMap);
        all.put("priority-queue", Structures::priorityQueue);
        all.put("deque", Structures::deque);
        all.put("small-lists", Structures::smallLists);
        all.put("iterators", Structures::iterators);
        all.put("sort-objects", Structures::sortObjects);
        all.put("sort-ints", () -> Arrays.stream(INTS, 0, 40_000).sorted().toArray()[99]);
        all.put("grouping", Structures::grouping);
        all.put("int-stream", () -> IntStream.range(0, 800_000).filter(i -> i % 3 > 0).mapToLong(i -> i).sum());
        all.put("bit-set", Structures::bitSet);
        all.put("varargs-hash", Structures::varargsHash);
    }

    static long tally(Map<Integer, Integer> counts) {
        for (int i = 0; i < 50_000; i++) counts.merge(INTS[i] % 3000, 1, Integer::sum);
        long sum = 0;
        for (Map.Entry<Integer, Integer> entry : counts.entrySet()) sum += entry.getKey() * entry.getValue();
        return sum;
    }

    static long recordSet() {
        Set<Point> seen = new HashSet<>();
        for (int i = 0; i < 90_000; i++) seen.add(new Point(INTS[i] % 300, INTS[i + 1] % 30));
        return seen.size();
    }

    static long identityMap() {
        Map<Object, Object> map = new IdentityHashMap<>();
        for (int i = 0; i < 20_000; i++) map.put(new Object(), map);
        return map.size();
    }

    static long priorityQueue() {
        PriorityQueue<Point> queue = new PriorityQueue<>(Comparator.comparingInt(Point::x));
        for (int i = 0; i < 15_000; i++) queue.add(new Point(INTS[i], i));
        long hash = 0;
        while (!queue.isEmpty()) hash = hash * 31 + queue.poll().x();
        return hash;
    }

    static long deque() {
        ArrayDeque<int[]> queue = new ArrayDeque<>();
        long sum = 0;
        for (int i = 0; i < 300_000; i++) {
            queue.add(new int[] {i, i % 7});
            if (queue.size() > 50) sum += queue.poll()[1];
        }
        return sum;
    }

    static long smallLists() {
        long sum = 0;
        for (int i = 0; i < 30_000; i++) {
            List<Integer> list = new ArrayList<>();
            for (int j = 0; j < i % 14; j++) list.add(j);
            sum += new ArrayList<>(list).size() + list.toArray(new Integer[0]).length;
        }
        return sum;
    }

    static long iterators() {
        List<Integer> some = List.of(1, 2, 3, 4, 5, 6, 7, 8);
        List<Iterable<Integer>> all = List.of(some, new ArrayList<>(some), new LinkedList<>(some), new HashSet<>(some));
        long sum = 0;
        for (int i = 0; i < 40_000; i++) {
            for (int value : all.get(i & 3)) sum += value;
        }
        return sum;
    }

    static long sortObjects() {
        List<String> words = new ArrayList<>(Library.WORDS);
        words.sort(Comparator.comparing(String::length).thenComparing(Comparator.naturalOrder()));
        return words.hashCode();
    }

    static long grouping() {
        return Arrays.stream(INTS).mapToObj(i -> new Point(i % 50, i))
            .collect(Collectors.groupingBy(Point::x, Collectors.summingLong(Point::y))).get(7);
    }

    static long bitSet() {
        BitSet bits = new BitSet();
        long sum = 0;
        for (int round = 0; round < 5; round++) {
            for (int value : INTS) bits.flip(value);
            for (int i = bits.nextSetBit(0); i >= 0; i = bits.nextSetBit(i + 1)) sum += i;
        }
        return sum;
    }

    static long varargsHash() {
        long sum = 0;
        for (int i = 0; i < 300_000; i++) sum += Objects.hash(i, "name", (long) i);
        return sum;
    }
}
