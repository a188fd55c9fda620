import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Changes that are made for the reader's sake. */
final class Refactorings {
    static long revenue(List<Pair.Order> orders) {
        long total = 0;
        for (Pair.Order order : orders) total += order.cents() * order.quantity() * 119 / 100;
        return total;
    }

    static class MethodsAreExtracted extends Pair {
        final int[] values = ints(60_000, 1 << 20);

        static int scramble(int x) { return spread(x * 0x2c1b3c6d); }
        static int spread(int x) { return x ^ x >>> 15; }
        static long combine(long hash, int x) { return hash * 31 + x; }

        long before() {
            long hash = 0;
            for (int value : values) {
                int x = value * 0x2c1b3c6d;
                hash = hash * 31 + (x ^ x >>> 15);
            }
            return hash;
        }

        long after() {
            long hash = 0;
            for (int value : values) hash = combine(hash, scramble(value));
            return hash;
        }
    }

    static class FieldsGetAccessors extends Pair {
        static final class Item {
            int price, count;
            int getPrice() { return price; }
            int getCount() { return count; }
        }

        final Item[] items = new Item[20_000];

        FieldsGetAccessors() {
            for (int i = 0; i < items.length; i++) {
                items[i] = new Item();
                items[i].price = random.nextInt(1000);
                items[i].count = random.nextInt(10);
            }
        }

        long before() {
            long total = 0;
            for (Item item : items) total += item.price * item.count + item.price;
            return total;
        }

        long after() {
            long total = 0;
            for (Item item : items) total += item.getPrice() * item.getCount() + item.getPrice();
            return total;
        }
    }

    static class IndexLoopBecomesForEach extends Pair {
        final List<Order> orders = orders(20_000);

        long before() {
            long total = 0;
            for (int i = 0; i < orders.size(); i++) {
                Order order = orders.get(i);
                total += order.cents() * order.quantity() * 119 / 100;
            }
            return total;
        }

        long after() { return revenue(orders); }
    }

    static class IteratorIsSpelledOut extends Pair {
        final List<Order> orders = orders(20_000);

        long before() { return revenue(orders); }

        long after() {
            long total = 0;
            Iterator<Order> rest = orders.iterator();
            while (true) {
                if (!rest.hasNext()) return total;
                Order order = rest.next();
                long net = order.cents() * order.quantity();
                long gross = net * 119 / 100;
                total = total + gross;
            }
        }
    }

    static class ArgumentsAreChecked extends Pair {
        final List<Order> orders = orders(20_000);

        static long gross(Order order) {
            Objects.requireNonNull(order, "order");
            Objects.requireNonNull(order.customer(), "customer");
            return order.cents() * order.quantity() * 119 / 100;
        }

        long before() { return revenue(orders); }

        long after() {
            long total = 0;
            for (Order order : orders) total += gross(order);
            return total;
        }
    }

    static class InvariantIsHoistedByHand extends Pair {
        final double[] values = doubles(50_000);
        double rate = 0.07, years = 3;

        long before() {
            double sum = 0;
            for (int i = 0; i < values.length; i++) sum += values[i] * (1 + rate * years / 12) / (years + 1);
            return (long) sum;
        }

        long after() {
            double sum = 0, growth = 1 + rate * years / 12, span = years + 1;
            double[] all = values;
            for (int i = 0, n = all.length; i < n; i++) sum += all[i] * growth / span;
            return (long) sum;
        }
    }

    static class RepeatedExpressionIsNamed extends Pair {
        final int[] a = ints(40_000, 1000), b = ints(40_000, 1000);

        long before() {
            long hash = 0;
            for (int i = 0; i < a.length; i++) hash = hash * 7 + (a[i] - b[i]) * (a[i] - b[i]) + (a[i] - b[i]) / 3;
            return hash;
        }

        long after() {
            long hash = 0;
            for (int i = 0; i < a.length; i++) {
                int gap = a[i] - b[i];
                hash = hash * 7 + gap * gap + gap / 3;
            }
            return hash;
        }
    }

    static class ResultsTravelInARecord extends Pair {
        record Split(int hours, int minutes) {}

        final int[] times = ints(60_000, 100_000);

        static Split split(int time) { return new Split(time / 60, time % 60); }

        long before() {
            long sum = 0;
            for (int time : times) sum += time / 60 ^ time % 60;
            return sum;
        }

        long after() {
            long sum = 0;
            for (int time : times) {
                Split split = split(time);
                sum += split.hours() ^ split.minutes();
            }
            return sum;
        }
    }

    static class NestingBecomesGuardClauses extends Pair {
        final List<Order> orders = orders(30_000);

        static long nested(Order order) {
            long fee = 0;
            if (order.quantity() > 2) {
                if (order.customer().length() > 4) {
                    fee = order.cents() / order.quantity();
                } else {
                    fee = order.customer().hashCode();
                }
            }
            return fee;
        }

        static long guarded(Order order) {
            if (order.quantity() <= 2) return 0;
            if (order.customer().length() <= 4) return order.customer().hashCode();
            return order.cents() / order.quantity();
        }

        long before() {
            long sum = 0;
            for (Order order : orders) sum += nested(order);
            return sum;
        }

        long after() {
            long sum = 0;
            for (Order order : orders) sum += guarded(order);
            return sum;
        }
    }

    static class DisabledChecksAreAdded extends Pair {
        static final boolean TRACES = Boolean.getBoolean("pairs.trace");
        final int[] values = ints(60_000, 1000);

        long before() {
            long hash = 0;
            for (int value : values) hash = (hash ^ value) * 0x100000001b3L;
            return hash;
        }

        long after() {
            long hash = 0;
            for (int value : values) {
                assert value >= 0 : "negative " + value;
                if (TRACES) System.out.println("mixing " + value);
                hash = (hash ^ value) * 0x100000001b3L;
            }
            return hash;
        }
    }

    static class ConstructorBecomesBuilder extends Pair {
        static final class Builder {
            int id, quantity;
            String customer;
            long cents;
            Builder id(int value) { id = value; return this; }
            Builder quantity(int value) { quantity = value; return this; }
            Builder customer(String value) { customer = value; return this; }
            Builder cents(long value) { cents = value; return this; }
            Order build() { return new Order(id, customer, quantity, cents); }
        }

        final String[] names = words(20_000, 100);

        long before() {
            List<Order> made = new ArrayList<>();
            for (int i = 0; i < names.length; i++) made.add(new Order(i, names[i], 2, 99));
            return made.size();
        }

        long after() {
            List<Order> made = new ArrayList<>();
            for (int i = 0; i < names.length; i++) made.add(new Builder().id(i).customer(names[i]).quantity(2).cents(99).build());
            return made.size();
        }
    }

    static class AmountsGetAType extends Pair {
        record Money(long cents) {
            Money times(int factor) { return new Money(cents * factor); }
            Money withTax() { return new Money(cents * 119 / 100); }
        }

        final List<Order> orders = orders(20_000);

        long before() { return revenue(orders); }

        long after() {
            long total = 0;
            for (Order order : orders) total += new Money(order.cents()).times(order.quantity()).withTax().cents();
            return total;
        }
    }

    static class MultiplicationBecomesShift extends Pair {
        final int[] values = ints(60_000, 1 << 20), table = ints(4096, 100);

        long before() {
            long sum = 0;
            for (int value : values) sum += table[(value * 8 + value * 2) & 4095];
            return sum;
        }

        long after() {
            long sum = 0;
            for (int value : values) sum += table[((value << 3) + (value << 1)) & 4095];
            return sum;
        }
    }

    static class SwapIsExtracted extends Pair {
        final int[] data = ints(400, 1 << 20);

        static boolean isBefore(int[] a, int i, int j) { return a[i] < a[j]; }

        static void swap(int[] a, int i, int j) {
            int held = a[i];
            a[i] = a[j];
            a[j] = held;
        }

        long before() {
            int[] a = data.clone();
            for (int i = 1; i < a.length; i++) {
                for (int j = i; j > 0 && a[j] < a[j - 1]; j--) {
                    int held = a[j];
                    a[j] = a[j - 1];
                    a[j - 1] = held;
                }
            }
            return a[200];
        }

        long after() {
            int[] a = data.clone();
            for (int i = 1; i < a.length; i++) for (int j = i; j > 0 && isBefore(a, j, j - 1); j--) swap(a, j, j - 1);
            return a[200];
        }
    }

    static class GroupingUsesComputeIfAbsent extends Pair {
        final List<Order> orders = orders(20_000);

        long before() {
            Map<String, List<Order>> groups = new HashMap<>();
            for (Order order : orders) {
                List<Order> group = groups.get(order.customer());
                if (group == null) groups.put(order.customer(), group = new ArrayList<>());
                group.add(order);
            }
            return groups.size();
        }

        long after() {
            Map<String, List<Order>> groups = new HashMap<>();
            for (Order order : orders) groups.computeIfAbsent(order.customer(), name -> new ArrayList<>()).add(order);
            return groups.size();
        }
    }

    static class LocalsBecomeFieldsOfAHelper extends Pair {
        static final class Statistics {
            long count, sum, squares;

            void add(int value) {
                count++;
                sum += value;
                squares += (long) value * value;
            }
        }

        final List<Integer> values = boxes(40_000, 1000);

        long before() {
            long count = 0, sum = 0, squares = 0;
            for (int value : values) {
                count++;
                sum += value;
                squares += (long) value * value;
            }
            return (squares - sum) / count;
        }

        long after() {
            Statistics all = new Statistics();
            for (int value : values) all.add(value);
            return (all.squares - all.sum) / all.count;
        }
    }

    static class EqualsBecomesObjectsEquals extends Pair {
        final String[] left = words(30_000, 4), right = Arrays.copyOfRange(left, 1, 30_000);

        long before() {
            long same = 0;
            for (int i = 0; i < right.length; i++) if (left[i].equals(right[i])) same++;
            return same;
        }

        long after() {
            long same = 0;
            for (int i = 0; i < right.length; i++) if (Objects.equals(left[i], right[i])) same++;
            return same;
        }
    }

    static class RowsAreHoisted extends Pair {
        final int[][] grid = Layout.grid(this, 200);

        long before() {
            long hash = 0;
            for (int y = 1; y < grid.length; y++) {
                for (int x = 0; x < grid[y].length; x++) hash = hash * 3 + grid[y][x] * grid[y - 1][x];
            }
            return hash;
        }

        long after() {
            long hash = 0;
            for (int y = 1; y < grid.length; y++) {
                int[] row = grid[y], above = grid[y - 1];
                for (int x = 0; x < row.length; x++) hash = hash * 3 + row[x] * above[x];
            }
            return hash;
        }
    }

    static class LiteralBecomesComputedConstant extends Pair {
        static final int BUCKETS = Integer.getInteger("pairs.buckets", 1000);
        final int[] values = ints(60_000, 1 << 30), weights = ints(1000, 10);

        long before() {
            long sum = 0;
            for (int value : values) sum += weights[value % 1000];
            return sum;
        }

        long after() {
            long sum = 0;
            for (int value : values) sum += weights[value % BUCKETS];
            return sum;
        }
    }

    static class ParserIsSplitIntoSteps extends Pair {
        static final class Scanner {
            final String text;
            int position;

            Scanner(String text) { this.text = text; }
            boolean hasMore() { return position < text.length(); }
            char take() { return text.charAt(position++); }
        }

        final String[] lines = lines(3000, 6, " ");

        long before() {
            long sum = 0;
            for (String line : lines) {
                int hash = 0;
                for (int i = 0; i < line.length(); i++) {
                    char c = line.charAt(i);
                    if (c == ' ') {
                        sum += hash % 97;
                        hash = 0;
                    } else {
                        hash = hash * 31 + c;
                    }
                }
            }
            return sum;
        }

        long after() {
            long sum = 0;
            for (String line : lines) {
                int hash = 0;
                for (Scanner scanner = new Scanner(line); scanner.hasMore(); ) {
                    char c = scanner.take();
                    if (c == ' ') {
                        sum += hash % 97;
                        hash = 0;
                    } else {
                        hash = hash * 31 + c;
                    }
                }
            }
            return sum;
        }
    }
}
