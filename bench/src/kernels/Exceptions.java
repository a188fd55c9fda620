import java.util.Random;

/** Exceptions: validation of dirty records, with wrapping, cleanup and implicit throws. */
public class Exceptions {
    @SuppressWarnings("serial")
    static class RejectedException extends Exception {
        RejectedException(String message, Throwable cause) {
            super(message, cause);
        }
    }

    /** Control flow only, so it has no stack trace. */
    @SuppressWarnings("serial")
    static class Skip extends RuntimeException {
        Skip() {
            super(null, null, false, false);
        }
    }

    static class Scope implements AutoCloseable {
        static long closed;

        @Override
        public void close() {
            closed++;
        }
    }

    static final int[] RATES = {3, 5, 0, 7, 11, 13, 17};

    static int price(String field) throws RejectedException {
        try {
            int amount = Integer.parseInt(field);
            if (amount % 5 == 0) {
                throw new Skip();
            }
            return amount / RATES[amount % 8];
        } catch (NumberFormatException | ArithmeticException e) {
            throw new RejectedException("bad field " + field, e);
        }
    }

    @SuppressWarnings("try")
    static int nested(String field, int depth) throws RejectedException {
        try (Scope scope = new Scope()) {
            return depth == 0 ? price(field) : 1 + nested(field, depth - 1);
        }
    }

    public static void main(String[] args) {
        int records = Integer.parseInt(args[0]);
        Scope.closed = 0;
        Random random = new Random(9);
        Checksum checksum = new Checksum();
        for (int i = 0; i < records; i++) {
            String field = random.nextInt(100_000) + (random.nextInt(8) == 0 ? "x" : "");
            try {
                checksum.add(nested(field, random.nextInt(8)));
            } catch (RejectedException e) {
                checksum.add(e.getMessage()).add(e.getCause().getClass().getName());
                if (i % 64 == 0) {
                    checksum.add(e.getStackTrace().length);
                }
            } catch (Skip | ArrayIndexOutOfBoundsException e) {
                checksum.add(e instanceof Skip ? 1 : 2);
            }
        }
        System.out.println("exceptions " + checksum + ", scopes " + Scope.closed);
    }
}
