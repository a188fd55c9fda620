import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Loops against streams, and one pipeline against another. */
final class Streams {
    static List<List<Integer>> smallLists(Pair pair) {
        return Stream.generate(() -> pair.boxes(4, 1000)).limit(5000).toList();
    }

    static class LongLoopBecomesStream extends Pair {
        final List<Order> orders = orders(30_000);

        long before() {
            long total = 0;
            for (Order order : orders) if (order.quantity() > 1) total += order.cents();
            return total;
        }

        long after() { return orders.stream().filter(order -> order.quantity() > 1).mapToLong(Order::cents).sum(); }
    }

    static class ShortLoopsBecomeStreams extends Pair {
        final List<List<Integer>> lists = smallLists(this);

        long before() {
            long total = 0;
            for (List<Integer> list : lists) for (int value : list) total += value;
            return total;
        }

        long after() {
            long total = 0;
            for (List<Integer> list : lists) total += list.stream().mapToInt(Integer::intValue).sum();
            return total;
        }
    }

    static class RangeLoopBecomesIntStream extends Pair {
        final int[] values = ints(60_000, 1000);

        long before() {
            long sum = 0;
            for (int i = 0; i < values.length; i++) sum += values[i] * i % 1001;
            return sum;
        }

        long after() { return IntStream.range(0, values.length).mapToLong(i -> values[i] * i % 1001).sum(); }
    }

    static class PrimitiveStreamIsBoxed extends Pair {
        final int[] values = ints(40_000, 1000);

        long before() { return Arrays.stream(values).map(n -> n * 3).sum(); }
        long after() { return Arrays.stream(values).boxed().map(n -> n * 3).reduce(0, Integer::sum); }
    }

    static class GroupingLoopBecomesCollector extends Pair {
        final List<Order> orders = orders(20_000);

        long before() {
            Map<String, List<Order>> groups = new HashMap<>();
            for (Order order : orders) groups.computeIfAbsent(order.customer(), name -> new ArrayList<>()).add(order);
            return groups.size();
        }

        long after() { return orders.stream().collect(Collectors.groupingBy(Order::customer)).size(); }
    }

    static class MinimumBecomesSortedFirst extends Pair {
        final List<Order> orders = orders(5000);

        long before() { return orders.stream().min(Comparator.comparingLong(Order::cents)).get().cents(); }
        long after() { return orders.stream().sorted(Comparator.comparingLong(Order::cents)).findFirst().get().cents(); }
    }

    static class StagesAreCollectedInBetween extends Pair {
        final List<Order> orders = orders(20_000);

        long before() {
            return orders.stream().filter(order -> order.cents() > 1000).map(Order::customer).mapToInt(String::length).sum();
        }

        long after() {
            List<Order> large = orders.stream().filter(order -> order.cents() > 1000).collect(Collectors.toList());
            List<String> names = large.stream().map(Order::customer).collect(Collectors.toList());
            return names.stream().mapToInt(String::length).sum();
        }
    }

    static class NestedLoopsBecomeFlatMap extends Pair {
        final List<List<Integer>> lists = smallLists(this);

        long before() {
            List<Integer> all = new ArrayList<>();
            for (List<Integer> list : lists) for (Integer value : list) all.add(value);
            return all.size();
        }

        long after() { return lists.stream().flatMap(List::stream).collect(Collectors.toList()).size(); }
    }

    static class FlatMapBecomesMapMulti extends Pair {
        final List<List<Integer>> lists = smallLists(this);

        long before() { return lists.stream().flatMap(List::stream).mapToLong(n -> n).sum(); }
        long after() { return lists.stream().<Integer>mapMulti(List::forEach).mapToLong(n -> n).sum(); }
    }

    static class AnyMatchBecomesCount extends Pair {
        final List<List<Integer>> lists = Stream.generate(() -> boxes(200, 10)).limit(500).toList();

        long before() { return lists.stream().filter(list -> list.stream().anyMatch(n -> n == 3)).count(); }
        long after() { return lists.stream().filter(list -> list.stream().filter(n -> n == 3).count() > 0).count(); }
    }

    static class SetBecomesDistinct extends Pair {
        final List<String> words = List.of(words(20_000, 4000));

        long before() { return new HashSet<>(words).size(); }
        long after() { return words.stream().distinct().count(); }
    }

    static class BuilderBecomesJoining extends Pair {
        final List<String> words = List.of(words(15_000, 1000));

        long before() {
            StringBuilder text = new StringBuilder();
            for (String word : words) text.append(word).append(", ");
            return text.toString().length() - 2;
        }

        long after() { return words.stream().collect(Collectors.joining(", ")).length(); }
    }

    static class LoopBecomesForEach extends Pair {
        final List<String> words = new ArrayList<>(List.of(words(15_000, 1000)));

        long before() {
            Map<String, Integer> counts = new HashMap<>();
            for (String word : words) counts.merge(word, 1, Integer::sum);
            return counts.size();
        }

        long after() {
            Map<String, Integer> counts = new HashMap<>();
            words.forEach(word -> counts.merge(word, 1, Integer::sum));
            return counts.size();
        }
    }

    static class CharLoopBecomesChars extends Pair {
        final String[] words = words(10_000, 5000);

        long before() {
            long count = 0;
            for (String word : words) for (int i = 0; i < word.length(); i++) if (word.charAt(i) == 'e') count++;
            return count;
        }

        long after() {
            long count = 0;
            for (String word : words) count += word.chars().filter(c -> c == 'e').count();
            return count;
        }
    }

    static class LambdasBecomeMethodReferences extends Pair {
        final List<Order> orders = orders(20_000);

        long before() { return orders.stream().map(order -> order.customer()).mapToInt(name -> name.length()).sum(); }
        long after() { return orders.stream().map(Order::customer).mapToInt(String::length).sum(); }
    }
}
