import java.util.Arrays;

/** Throws, stack traces, and handlers that never run. */
final class Exceptions {
    static final class Rejected extends RuntimeException {
        private static final long serialVersionUID = 1;

        Rejected(boolean hasTrace) {
            super("rejected", null, false, hasTrace);
        }
    }

    static int descend(int depth, int value, boolean hasTrace) {
        if (depth > 0) return descend(depth - 1, value, hasTrace) + 1;
        if (value < 10) throw new Rejected(hasTrace);
        return value;
    }

    static long rejections(int[] values, int depth, boolean hasTrace) {
        long rejected = 0;
        for (int value : values) {
            try {
                descend(depth, value, hasTrace);
            } catch (Rejected e) {
                rejected++;
            }
        }
        return rejected;
    }

    static class ValidationBecomesCatch extends Pair {
        final String[] fields = Arrays.stream(ints(3000, 10_000)).mapToObj(n -> n % 10 == 0 ? "none" : "" + n)
                .toArray(String[]::new);

        long before() {
            long sum = 0;
            for (String field : fields) if (Character.isDigit(field.charAt(0))) sum += Integer.parseInt(field);
            return sum;
        }

        long after() {
            long sum = 0;
            for (String field : fields) {
                try {
                    sum += Integer.parseInt(field);
                } catch (NumberFormatException e) {
                    continue;
                }
            }
            return sum;
        }
    }

    static class ExceptionGainsATrace extends Pair {
        final int[] values = ints(5000, 100);

        long before() { return rejections(values, 0, false); }
        long after() { return rejections(values, 0, true); }
    }

    static class DeepExceptionGainsATrace extends Pair {
        final int[] values = ints(2000, 100);

        long before() { return rejections(values, 20, false); }
        long after() { return rejections(values, 20, true); }
    }

    static class ThrowComesFromDeeper extends Pair {
        final int[] values = ints(2000, 100);

        long before() { return rejections(values, 4, true); }
        long after() { return rejections(values, 30, true); }
    }

    static class ErrorCodeBecomesThrow extends Pair {
        final int[] values = ints(3000, 100);

        static int check(int depth, int value) {
            if (depth == 0) return value < 10 ? -1 : value;
            int result = check(depth - 1, value);
            return result < 0 ? result : result + 1;
        }

        long before() {
            long rejected = 0;
            for (int value : values) if (check(8, value) < 0) rejected++;
            return rejected;
        }

        long after() { return rejections(values, 8, false); }
    }

    static class LoopGainsAnIdleHandler extends Pair {
        final String[] fields = Arrays.stream(ints(20_000, 1 << 20)).mapToObj(String::valueOf).toArray(String[]::new);

        long before() {
            long sum = 0;
            for (String field : fields) sum += Integer.parseInt(field);
            return sum;
        }

        long after() {
            long sum = 0;
            for (String field : fields) {
                try {
                    sum += Integer.parseInt(field);
                } catch (NumberFormatException e) {
                    throw new IllegalStateException("bad field " + field, e);
                }
            }
            return sum;
        }
    }

    static class ExceptionIsWrapped extends Pair {
        final int[] values = ints(3000, 100);

        static int wrapping(int value) {
            try {
                return descend(2, value, true);
            } catch (Rejected e) {
                throw new IllegalArgumentException(e);
            }
        }

        long before() { return rejections(values, 2, true); }

        long after() {
            long rejected = 0;
            for (int value : values) {
                try {
                    wrapping(value);
                } catch (IllegalArgumentException e) {
                    rejected++;
                }
            }
            return rejected;
        }
    }

    static class LogRecordsItsCaller extends Pair {
        final String[] messages = words(500, 100);

        long before() {
            long length = 0;
            for (String message : messages) length += ("INFO " + message.toUpperCase()).length();
            return length;
        }

        long after() {
            long length = 0;
            for (String message : messages) {
                if (new Throwable().getStackTrace()[0].getLineNumber() != 0) {
                    length += ("INFO " + message.toUpperCase()).length();
                }
            }
            return length;
        }
    }

    static class ResourceIsClosedByTry extends Pair {
        static final class Scope implements AutoCloseable {
            int open;
            Scope enter() { open++; return this; }
            public void close() { open--; }
        }

        final String[] words = words(10_000, 300);
        final Scope scope = new Scope();

        long before() {
            long sum = 0;
            for (String word : words) {
                sum += scope.enter().open + word.replace('a', 'b').hashCode();
                scope.close();
            }
            return sum;
        }

        long after() {
            long sum = 0;
            for (String word : words) {
                try (Scope entered = scope.enter()) {
                    sum += entered.open + word.replace('a', 'b').hashCode();
                }
            }
            return sum;
        }
    }
}
