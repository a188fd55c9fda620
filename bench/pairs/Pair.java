import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/**
 * One piece of work, before and after a change. Both versions return the same, however often they
 * run. A pair's fields are its input, and making them is not measured.
 */
abstract class Pair {
    final Random random = new Random(7);

    abstract long before() throws Exception;

    abstract long after() throws Exception;

    final int[] ints(int count, int bound) {
        return random.ints(count, 0, bound).toArray();
    }

    final double[] doubles(int count) {
        return random.doubles(count, 1, 100).toArray();
    }

    final List<Integer> boxes(int count, int bound) {
        return new ArrayList<>(Arrays.stream(ints(count, bound)).boxed().toList());
    }

    /** The numbers below count, shuffled. */
    final int[] permutation(int count) {
        int[] order = new int[count];
        for (int i = 0; i < count; i++) {
            int other = random.nextInt(i + 1);
            order[i] = order[other];
            order[other] = i;
        }
        return order;
    }

    final String word() {
        char[] letters = new char[3 + random.nextInt(8)];
        for (int i = 0; i < letters.length; i++) letters[i] = (char) ('a' + random.nextInt(26));
        return new String(letters);
    }

    /** Words drawn from a vocabulary of the given size. */
    final String[] words(int count, int distinct) {
        String[] vocabulary = new String[distinct];
        Arrays.setAll(vocabulary, i -> word());
        String[] words = new String[count];
        Arrays.setAll(words, i -> new String(vocabulary[random.nextInt(distinct)].toCharArray()));
        return words;
    }

    final String[] lines(int count, int fields, String separator) {
        String[] lines = new String[count];
        Arrays.setAll(lines, i -> String.join(separator, words(fields, fields)));
        return lines;
    }

    record Order(int id, String customer, int quantity, long cents) {}

    final List<Order> orders(int count) {
        String[] customers = words(count, 200);
        List<Order> orders = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            orders.add(new Order(i, customers[i], 1 + random.nextInt(10), random.nextInt(100_000)));
        }
        return orders;
    }
}
