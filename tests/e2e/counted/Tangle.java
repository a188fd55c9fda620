import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.InvocationTargetException;
import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import java.util.function.IntUnaryOperator;

/** Every way in which control can leave a block other than by its end, often enough to get hot. */
public final class Tangle {
    private static final int[] TABLE = {3, 1, 4, 1, 5};
    private static final RuntimeException THROWN = new IllegalStateException();
    private static final CountDownLatch ASLEEP = new CountDownLatch(1);

    interface Shape {
        int area(int scale);
    }

    record Square(int side) implements Shape {
        @Override
        public int area(int scale) {
            return side * side / scale;
        }
    }

    record Strip(int[] widths) implements Shape {
        @Override
        public int area(int scale) {
            return widths[scale];
        }
    }

    static final class Broken {
        static final int VALUE = TABLE[0] / (TABLE[1] - 1);
    }

    private Tangle() {}

    static int midBlock(int i, Object text) {
        int sum = i;
        try {
            sum += TABLE[i % 7];
            sum += 100 / (i % 11);
            sum += ((String) text).length();
            sum += new int[i % 13 - 1].length;
            sum = Math.addExact(sum, i % 17 == 0 ? Integer.MAX_VALUE : 1);
        } catch (ArithmeticException | ArrayIndexOutOfBoundsException e) {
            sum--;
        } catch (ClassCastException | NullPointerException e) {
            sum -= 2;
        } finally {
            sum *= 3;
        }
        return sum;
    }

    static synchronized int throwFrom(int depth) {
        if (depth == 0) throw THROWN;
        return throwFrom(depth - 1) + 1;
    }

    static int caughtNearby(int i) {
        try {
            synchronized (TABLE) {
                return i % 3 == 0 ? throwFrom(i % 4) : i;
            }
        } catch (IllegalStateException e) {
            return -1;
        }
    }

    static int switches(int i) {
        int sum = switch (i % 9) {
            case 0, 1, 2 -> 1;
            case 3 -> 2;
            case 5, 7 -> 3;
            default -> 4;
        };
        return sum + switch (i * 1000 % 7000) {
            case 0, 6000 -> 1;
            case 3000 -> 2;
            default -> 3;
        };
    }

    /** The rare cases come late, when the optimizer has taken it that they never do. */
    static long lateSurprises(int rounds) {
        long sum = 0;
        Shape shape = new Square(5);
        for (int i = 1; i <= rounds; i++) {
            if (i == rounds - 50) shape = new Strip(TABLE);
            try {
                for (int k = 0; k < 3; k++) sum += shape.area(i < rounds - 20 ? k + 1 : i % 7) + (i > k ? 1L : 2L);
            } catch (ArrayIndexOutOfBoundsException e) {
                sum++;
            }
        }
        return sum;
    }

    static long sumTo(int[] values, int end) {
        long sum = 0;
        for (int i = 0; i < end; i++) sum += values[i] > 2 ? values[i] : -1;
        return sum;
    }

    static int vectors(int[] values, int end) {
        int sum = 0;
        for (int i = 0; i < end; i++) values[i] = Math.max(values[i] + 1, end);
        for (int i = 0; i < end; i++) sum += values[i];
        return sum + values.clone().length + Arrays.copyOf(new String[2], end).length + new int[2][end].length;
    }

    static long throughTheLibrary(int i, MethodHandle handle) throws Throwable {
        IntUnaryOperator divide = x -> i / x;
        try {
            long sum = (int) handle.invokeExact(i) + divide.applyAsInt(i % 5);
            return sum + Arrays.stream(TABLE).map(x -> x / (i % 6)).sum() + ("n" + i).indexOf('7');
        } catch (ArithmeticException e) {
            return 0;
        }
    }

    static long once() throws ReflectiveOperationException {
        long sum = 0;
        for (int i = 0; i < 20; i++) {
            try {
                sum += i % 2 == 0 ? Broken.VALUE : (int) Tangle.class.getDeclaredMethod("throwFrom", int.class).invoke(null, 2);
            } catch (LinkageError | InvocationTargetException e) {
                sum++;
            }
        }
        return sum;
    }

    static long work(int rounds) throws Throwable {
        MethodType intToInt = MethodType.methodType(int.class, int.class);
        MethodHandle handle = MethodHandles.lookup().findStatic(Tangle.class, "switches", intToInt);
        MethodHandle subroutines = MethodHandles.lookup().findStatic(Class.forName("Subroutines"), "run", intToInt);
        Object[] texts = {"text", "more", 7, "words", null};
        long sum = lateSurprises(rounds);
        for (int i = 0; i < rounds; i++) {
            try {
                sum += vectors(new int[90], i % 91);
                sum += caughtNearby(i) + throughTheLibrary(i, handle) + (int) subroutines.invokeExact(i);
                sum += midBlock(i, texts[i % 5]) + sumTo(TABLE, i < rounds - 9 ? i % 6 : 7);
            } catch (NegativeArraySizeException | ArrayIndexOutOfBoundsException e) {
                sum++;
            }
        }
        return sum;
    }

    static Thread startWorker(int rounds) {
        Thread worker = new Thread(() -> {
            try {
                work(rounds);
            } catch (Throwable e) {
                throw new AssertionError(e);
            }
            throw THROWN;
        }, "worker");
        worker.setUncaughtExceptionHandler((thread, e) -> switches(1));
        worker.start();
        return worker;
    }

    static int sleepAt(int depth) {
        try {
            if (depth == 0) {
                ASLEEP.countDown();
                new CountDownLatch(1).await();
            }
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
        return sleepAt(depth - 1) + 1;
    }

    static final class Exit {
        static final int NEVER = exitAt(30);
    }

    static int exitAt(int depth) {
        int sum = 0;
        for (int i = 0; i < 3; i++) {
            if (depth == 0) System.exit(0);
            if (i == 2) sum += depth == 60 ? Exit.NEVER : exitAt(depth - 1);
        }
        return sum;
    }

    public static void main(String[] args) throws Throwable {
        int rounds = Integer.parseInt(args[0]);
        new Thread(() -> sleepAt(9), "sleeper").start();
        ASLEEP.await();
        System.out.println(once() + work(rounds));
        for (Thread worker : new Thread[] {startWorker(rounds / 2), startWorker(rounds / 3)}) worker.join();
        exitAt(2000);
    }
}
