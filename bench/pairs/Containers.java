import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;

/** One collection in place of another, or another use of the same one. */
final class Containers {
    static long countWords(String[] words, Map<String, Integer> counts) {
        for (String word : words) counts.merge(word, 1, Integer::sum);
        return counts.size();
    }

    static long sum(Collection<Integer> values) {
        long sum = 0;
        for (int value : values) sum += value;
        return sum;
    }

    static class HashSetBecomesList extends Pair {
        final String[] words = words(5000, 200);

        long known(Collection<String> seen) {
            for (String word : words) if (!seen.contains(word)) seen.add(word);
            return seen.size();
        }

        long before() { return known(new HashSet<>()); }
        long after() { return known(new ArrayList<>()); }
    }

    static class HashMapBecomesTreeMap extends Pair {
        final String[] words = words(15_000, 2000);

        long before() { return countWords(words, new HashMap<>()); }
        long after() { return countWords(words, new TreeMap<>()); }
    }

    static class HashMapBecomesLinked extends Pair {
        final String[] words = words(30_000, 500);

        long before() { return countWords(words, new HashMap<>()); }
        long after() { return countWords(words, new LinkedHashMap<>()); }
    }

    static class IteratedListBecomesLinked extends Pair {
        final List<Integer> array = boxes(50_000, 1 << 20), linked = new LinkedList<>(array);

        long before() { return sum(array); }
        long after() { return sum(linked); }
    }

    static class IndexedListBecomesLinked extends Pair {
        final List<Integer> array = boxes(300, 1000), linked = new LinkedList<>(array);

        static long weigh(List<Integer> values) {
            long sum = 0;
            for (int round = 0; round < 20; round++) for (int i = 0; i < values.size(); i++) sum += i * values.get(i);
            return sum;
        }

        long before() { return weigh(array); }
        long after() { return weigh(linked); }
    }

    static class DequeBecomesLinkedList extends Pair {
        final List<Integer> jobs = boxes(40_000, 1000);

        long serve(Queue<Integer> queue) {
            long sum = 0;
            for (Integer job : jobs) {
                queue.add(job);
                if (queue.size() > 100) sum += queue.remove();
            }
            return sum;
        }

        long before() { return serve(new ArrayDeque<>()); }
        long after() { return serve(new LinkedList<>()); }
    }

    static class ListIsDrainedFromTheFront extends Pair {
        final List<Integer> jobs = boxes(4000, 1000);

        long before() {
            List<Integer> left = new ArrayList<>(jobs);
            long sum = 0;
            while (!left.isEmpty()) sum += left.remove(left.size() - 1);
            return sum;
        }

        long after() {
            List<Integer> left = new ArrayList<>(jobs);
            long sum = 0;
            while (!left.isEmpty()) sum += left.remove(0);
            return sum;
        }
    }

    static class MapIsPresized extends Pair {
        final List<Integer> keys = boxes(13_000, 1 << 30);

        long fill(Map<Integer, Integer> map) {
            for (Integer key : keys) map.put(key, key);
            return map.size();
        }

        long before() { return fill(new HashMap<>()); }
        long after() { return fill(new HashMap<>(20_000)); }
    }

    static class ListIsPresized extends Pair {
        final String[] words = words(40_000, 100);

        long fill(List<String> list) {
            for (String word : words) list.add(word);
            return list.size();
        }

        long before() { return fill(new ArrayList<>()); }
        long after() { return fill(new ArrayList<>(words.length)); }
    }

    static class EntriesAreLookedUpByKey extends Pair {
        final Map<String, Integer> counts = new HashMap<>();

        EntriesAreLookedUpByKey() {
            countWords(words(20_000, 10_000), counts);
        }

        long before() {
            long sum = 0;
            for (Map.Entry<String, Integer> entry : counts.entrySet()) sum += entry.getKey().length() * entry.getValue();
            return sum;
        }

        long after() {
            long sum = 0;
            for (String key : counts.keySet()) sum += key.length() * counts.get(key);
            return sum;
        }
    }

    static class KeyIsTestedBeforeGet extends Pair {
        final String[] words = words(30_000, 1000);
        final Map<String, Integer> counts = new TreeMap<>();

        KeyIsTestedBeforeGet() {
            countWords(words, counts);
        }

        long before() {
            long sum = 0;
            for (String word : words) sum += counts.getOrDefault(word, 0);
            return sum;
        }

        long after() {
            long sum = 0;
            for (String word : words) if (counts.containsKey(word)) sum += counts.get(word);
            return sum;
        }
    }

    static class HashMapBecomesEnumMap extends Pair {
        final TimeUnit[] units = java.util.Arrays.stream(ints(40_000, 7)).mapToObj(i -> TimeUnit.values()[i])
                .toArray(TimeUnit[]::new);

        long lookUp(Map<TimeUnit, String> names) {
            for (TimeUnit unit : TimeUnit.values()) names.put(unit, unit.name());
            long sum = 0;
            for (TimeUnit unit : units) sum += names.get(unit).length();
            return sum;
        }

        long before() { return lookUp(new HashMap<>()); }
        long after() { return lookUp(new EnumMap<>(TimeUnit.class)); }
    }

    static class KeysHashPoorly extends Pair {
        record Key(int id, int spread) {
            @Override public int hashCode() { return id % spread; }
            @Override public boolean equals(Object other) { return other instanceof Key key && key.id == id; }
        }

        final int[] ids = ints(20_000, 1000);

        long distinct(int spread) {
            HashSet<Key> keys = new HashSet<>();
            for (int id : ids) keys.add(new Key(id, spread));
            return keys.size();
        }

        long before() { return distinct(1000); }
        long after() { return distinct(170); }
    }

    static class ListCopiesOnWrite extends Pair {
        final String[] words = words(10_000, 100);

        long fill(List<String> list) {
            for (String word : words) {
                if (list.size() == 100) list.clear();
                list.add(word);
            }
            return list.size();
        }

        long before() { return fill(new ArrayList<>()); }
        long after() { return fill(new CopyOnWriteArrayList<>()); }
    }

    static class MapIsWrappedAsUnmodifiable extends Pair {
        final String[] words = words(30_000, 1000);
        final Map<String, Integer> plain = new HashMap<>(), wrapped = Collections.unmodifiableMap(plain);

        MapIsWrappedAsUnmodifiable() {
            countWords(words, plain);
        }

        long lookUp(Map<String, Integer> counts) {
            long sum = 0;
            for (String word : words) sum += counts.get(word);
            return sum;
        }

        long before() { return lookUp(plain); }
        long after() { return lookUp(wrapped); }
    }

    static class MergeBecomesGetAndPut extends Pair {
        final String[] words = words(30_000, 3000);

        long before() { return countWords(words, new HashMap<>()); }

        long after() {
            Map<String, Integer> counts = new HashMap<>();
            for (String word : words) counts.put(word, counts.getOrDefault(word, 0) + 1);
            return counts.size();
        }
    }
}
