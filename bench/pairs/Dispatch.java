import java.util.Arrays;
import java.util.Comparator;
import java.util.function.IntBinaryOperator;
import java.util.function.IntFunction;

/** Calls with one, two or many targets. */
final class Dispatch {
    interface Shape { int area(); }
    record Square(int side) implements Shape { public int area() { return side * side; } }
    record Tile(int side) implements Shape { public int area() { return side * side; } }
    record Plate(int side) implements Shape { public int area() { return side * side; } }
    record Panel(int side) implements Shape { public int area() { return side * side; } }

    static Shape[] shapes(int count, java.util.function.IntUnaryOperator kindAt) {
        IntFunction<Shape> make = i -> switch (kindAt.applyAsInt(i)) {
            case 0 -> new Square(i % 50);
            case 1 -> new Tile(i % 50);
            case 2 -> new Plate(i % 50);
            default -> new Panel(i % 50);
        };
        Shape[] shapes = new Shape[count];
        Arrays.setAll(shapes, make);
        return shapes;
    }

    static long totalArea(Shape[] shapes) {
        long total = 0;
        for (Shape shape : shapes) total += shape.area();
        return total;
    }

    static class OneClassBecomesFourInTurn extends Pair {
        final Shape[] alike = shapes(30_000, i -> 0), mixed = shapes(30_000, i -> i % 4);

        long before() { return totalArea(alike); }
        long after() { return totalArea(mixed); }
    }

    static class OneClassBecomesFourAtRandom extends Pair {
        final Shape[] alike = shapes(60_000, i -> 0), mixed = shapes(60_000, i -> random.nextInt(4));

        long before() { return totalArea(alike); }
        long after() { return totalArea(mixed); }
    }

    static class TwoClassesBecomeThree extends Pair {
        final Shape[] two = shapes(30_000, i -> i % 2), three = shapes(30_000, i -> i % 3);

        long before() { return totalArea(two); }
        long after() { return totalArea(three); }
    }

    static class ShapesAreGroupedByClass extends Pair {
        final Shape[] mixed = shapes(60_000, i -> random.nextInt(4)), grouped = mixed.clone();

        ShapesAreGroupedByClass() {
            Arrays.sort(grouped, Comparator.comparing(shape -> shape.getClass().getName()));
        }

        long before() { return totalArea(mixed); }
        long after() { return totalArea(grouped); }
    }

    static class CallBecomesInstanceofChain extends Pair {
        final Shape[] shapes = shapes(30_000, i -> i % 4);

        long before() { return totalArea(shapes); }

        long after() {
            long total = 0;
            for (Shape shape : shapes) {
                if (shape instanceof Square square) total += square.area();
                else if (shape instanceof Tile tile) total += tile.area();
                else if (shape instanceof Plate plate) total += plate.area();
                else total += ((Panel) shape).area();
            }
            return total;
        }
    }

    static class HelperGoesBehindAnInterface extends Pair {
        interface Tax { long on(long cents); }

        static final class FlatTax implements Tax {
            public long on(long cents) { return cents * 19 / 100; }
        }

        final java.util.List<Order> orders = orders(20_000);
        Tax tax = new FlatTax();

        long before() {
            long total = 0;
            for (Order order : orders) total += order.quantity() * order.cents() * 19 / 100;
            return total;
        }

        long after() {
            long total = 0;
            for (Order order : orders) total += tax.on(order.quantity() * order.cents());
            return total;
        }
    }

    static class AnonymousClassBecomesLambda extends Pair {
        final int[] values = ints(100_000, 1000);

        int fold(IntBinaryOperator operator) {
            int result = 0;
            for (int value : values) result = operator.applyAsInt(result, value);
            return result;
        }

        long before() {
            return fold(new IntBinaryOperator() {
                public int applyAsInt(int a, int b) { return a * 33 ^ b; }
            });
        }

        long after() { return fold((a, b) -> a * 33 ^ b); }
    }

    static class LoopsShareOneFold extends Pair {
        final int[] values = ints(20_000, 1000);

        int fold(IntBinaryOperator operator) {
            int result = 0;
            for (int value : values) result = operator.applyAsInt(result, value);
            return result;
        }

        long before() {
            int sum = 0, bits = 0, most = 0, hash = 0;
            for (int value : values) sum += value;
            for (int value : values) bits ^= value;
            for (int value : values) most = Math.max(most, value);
            for (int value : values) hash = 31 * hash + value;
            return sum + bits + most + hash;
        }

        long after() {
            return fold(Integer::sum) + fold((a, b) -> a ^ b) + fold(Math::max) + fold((a, b) -> 31 * a + b);
        }
    }

    static class SwitchBecomesEnumBodies extends Pair {
        enum Step {
            ADD { long apply(long x) { return x + 7; } },
            TRIPLE { long apply(long x) { return x * 3; } },
            FLIP { long apply(long x) { return ~x; } },
            HALVE { long apply(long x) { return x >> 1; } };

            abstract long apply(long x);
        }

        final Step[] program = Arrays.stream(ints(40, 4)).mapToObj(i -> Step.values()[i]).toArray(Step[]::new);

        long before() {
            long x = 1;
            for (int round = 0; round < 1000; round++) {
                for (Step step : program) {
                    x = switch (step) {
                        case ADD -> x + 7;
                        case TRIPLE -> x * 3;
                        case FLIP -> ~x;
                        case HALVE -> x >> 1;
                    };
                }
            }
            return x;
        }

        long after() {
            long x = 1;
            for (int round = 0; round < 1000; round++) for (Step step : program) x = step.apply(x);
            return x;
        }
    }

    static class ExpressionIsInterpreted extends Pair {
        interface Term { long value(long x); }
        record Variable() implements Term { public long value(long x) { return x; } }
        record Constant(long n) implements Term { public long value(long x) { return n; } }
        record Sum(Term a, Term b) implements Term { public long value(long x) { return a.value(x) + b.value(x); } }
        record Product(Term a, Term b) implements Term { public long value(long x) { return a.value(x) * b.value(x); } }

        final int[] inputs = ints(20_000, 1000);
        final Term x = new Variable();
        final Term term = new Sum(new Product(new Sum(x, new Constant(3)), x), new Product(new Constant(5), new Sum(x, x)));

        long before() {
            long sum = 0;
            for (long n : inputs) sum += (n + 3) * n + 5 * (n + n);
            return sum;
        }

        long after() {
            long sum = 0;
            for (long n : inputs) sum += term.value(n);
            return sum;
        }
    }

    static class CallPassesThroughDecorators extends Pair {
        interface Source { int lengthOf(String key); }
        record Counted(Source inner) implements Source { public int lengthOf(String key) { return inner.lengthOf(key); } }
        record Checked(Source inner) implements Source { public int lengthOf(String key) { return inner.lengthOf(key); } }

        final String[] keys = words(20_000, 500);
        Source plain = key -> key.indexOf('e') + key.toUpperCase().length();
        Source decorated = new Counted(new Checked(plain));

        long ask(Source source) {
            long sum = 0;
            for (String key : keys) sum += source.lengthOf(key);
            return sum;
        }

        long before() { return ask(plain); }
        long after() { return ask(decorated); }
    }
}
