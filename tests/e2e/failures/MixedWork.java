import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.IntBinaryOperator;
import java.util.function.IntSupplier;

/**
 * Does many kinds of work, any of which may run out of a resource, and judges itself.
 *
 * <p>Each task must give its known result or throw the error that the resource calls for. Each
 * `finally` must run, with its objects intact, and each monitor must be left. The bookkeeping uses
 * only fields, as a call or an allocation could be the very thing that fails.
 */
public class MixedWork {
    static final int ALL_RIGHT = 0;
    static final int SPECIFIED_ERROR = 10;
    static final int WRONG = 11;

    static final int TASK_COUNT = 12;
    static final int ROUND_COUNT = 6;
    /** Enough calls for -Xtally:tier=eager to optimize a method. */
    static final int WARM = 24;

    static final Object LOCK = new Object();
    static final Throwable[] errors = new Throwable[TASK_COUNT * ROUND_COUNT];
    static final byte[] PLUGIN;
    static final Class<?> EXPECTED_ERROR;
    static volatile Object sink;
    static String complaint;
    static int openTries;
    static boolean hasLostWorker;

    static {
        try (InputStream in = MixedWork.class.getResourceAsStream("MixedWork$Plugin.class")) {
            PLUGIN = in.readAllBytes();
            EXPECTED_ERROR = Class.forName(System.getProperty("error"));
            Class.forName("java.lang.Shutdown");
        } catch (IOException | ClassNotFoundException e) {
            throw new AssertionError(e);
        }
    }

    static final class Pair {
        int first;
        Pair next;

        synchronized int add(int more) {
            sink = new int[2];
            return first + more;
        }
    }

    public static final class Plugin implements IntSupplier {
        @Override
        public int getAsInt() {
            return new int[2][3].length + 40;
        }
    }

    static final class PluginLoader extends ClassLoader {
        Class<?> define() {
            return defineClass(null, PLUGIN, 0, PLUGIN.length);
        }
    }

    static final class Lazy {
        static final int[] TABLE = {20, 22};
    }

    static final class Worker extends Thread {
        volatile int result;

        @Override
        public void run() {
            synchronized (LOCK) {
                result = new StringBuilder().append("forty").append(2).length() * 7;
            }
        }
    }

    /** The pairs stay out of the heap until the rare branch, or an error, deoptimizes the frame. */
    static int withRemovedObjects(int i) {
        Pair pair = new Pair();
        pair.next = new Pair();
        pair.next.first = i;
        openTries++;
        try {
            synchronized (LOCK) {
                synchronized (pair) {
                    if (i == WARM) {
                        sink = pair;
                    }
                    return pair.next.add(1);
                }
            }
        } finally {
            openTries -= pair.next.first == i ? 1 : 0;
        }
    }

    static int deoptimizing() {
        int sum = 0;
        for (int i = 0; i <= WARM; i++) {
            sum += withRemovedObjects(i) - i;
        }
        return sum - WARM + 41;
    }

    static int nested(int depth) {
        int[] removed = {depth, 1};
        openTries++;
        try {
            sink = new Object();
            return depth == 0 ? 0 : nested(depth - 1) + removed[1];
        } finally {
            openTries -= removed[0] == depth ? removed[1] : 0;
        }
    }

    static int throwing() {
        int[] none = {};
        try {
            return none[0];
        } catch (ArrayIndexOutOfBoundsException e) {
            return e.getMessage().equals("Index 0 out of bounds for length 0") ? 42 : 0;
        }
    }

    static int collecting() {
        Map<Integer, List<String>> groups = new HashMap<>();
        for (int i = 0; i < 12; i++) {
            groups.computeIfAbsent(i % 4, key -> new ArrayList<>()).add("item" + i);
        }
        IntBinaryOperator plus = Integer::sum;
        return plus.applyAsInt(groups.get(3).toString().length(), 20);
    }

    static int loading() throws ReflectiveOperationException {
        return ((IntSupplier) new PluginLoader().define().getConstructor().newInstance()).getAsInt();
    }

    /** So many arguments that some are on the stack while the method is being compiled. */
    static int lengths(String a, String b, String c, String d, String e, String f, String g, String h, String i,
            String j, String k, String l) {
        return a.length() + f.length() + i.length() + j.length() + k.length() + l.length();
    }

    static int passing() {
        String a = new String("7 chars");
        return lengths(a, a, a, a, a, a, a, a, new String(a), new String(a), new String(a), new String(a));
    }

    static int startingThread() throws InterruptedException {
        Worker worker = new Worker();
        worker.start();
        while (true) {
            try {
                worker.join();
                break;
            } catch (VirtualMachineError e) {
                hasLostWorker = true;
            }
        }
        if (worker.result == 0) {
            hasLostWorker = true;
            return 42;
        }
        return worker.result;
    }

    static int locking() {
        ReentrantLock lock = new ReentrantLock();
        lock.lock();
        try {
            return lock.getHoldCount() + 41;
        } finally {
            lock.unlock();
        }
    }

    static int collectingGarbage() {
        WeakReference<Object> weak = new WeakReference<>(new Object());
        int[] large = new int[20_000];
        large[19_999] = 42;
        System.gc();
        return weak.get() == null ? large[19_999] : 0;
    }

    static int invokingHandle() throws Throwable {
        MethodType type = MethodType.methodType(int.class, int.class);
        return (int) MethodHandles.lookup().findStatic(MixedWork.class, "nested", type).invokeExact(2) + 40;
    }

    /** Each gives 42. */
    static int perform(int task) throws Throwable {
        return switch (task) {
            case 0 -> deoptimizing();
            case 1 -> nested(42);
            case 2 -> throwing();
            case 3 -> passing();
            case 4 -> startingThread();
            case 5 -> loading();
            case 6 -> Lazy.TABLE[0] + Lazy.TABLE[1];
            case 7 -> locking();
            case 8 -> collectingGarbage();
            case 9 -> collecting();
            case 10 -> ByteBuffer.allocateDirect(64).putInt(8, 42).getInt(8);
            default -> invokingHandle();
        };
    }

    /** A class whose initializer has failed stays unusable (JVMS 5.5). */
    static boolean isSpecified(Throwable error) {
        for (Throwable link = error; link != null; link = link.getCause()) {
            if (EXPECTED_ERROR.isInstance(link) || link instanceof NoClassDefFoundError
                    && link.getMessage().startsWith("Could not initialize class")) {
                return true;
            }
        }
        return false;
    }

    static int judge() {
        int verdict = hasLostWorker ? SPECIFIED_ERROR : ALL_RIGHT;
        for (Throwable error : errors) {
            if (error != null && !isSpecified(error)) {
                error.printStackTrace();
                return WRONG;
            }
            verdict = error != null ? SPECIFIED_ERROR : verdict;
        }
        if (Thread.holdsLock(LOCK)) {
            complaint = "a monitor is still held";
        }
        if (complaint != null) {
            System.err.println(complaint);
            return WRONG;
        }
        return verdict;
    }

    public static void main(String[] args) {
        for (int i = 0; i < errors.length; i++) {
            try {
                if (perform(i % TASK_COUNT) != 42) {
                    complaint = "a result is wrong";
                }
            } catch (Throwable error) {
                errors[i] = error;
            }
            if (openTries != 0) {
                complaint = "a finally block was skipped, or lost its objects";
            }
        }
        while (true) {
            try {
                Runtime.getRuntime().halt(judge());
            } catch (VirtualMachineError error) {
                sink = error;
            }
        }
    }
}
