import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.util.function.IntUnaryOperator;

/** Each method named show... is there for one optimization. passes.txt has its final graph. */
public class Passes {
    record Point(int x, int y) {
        Point plus(Point other) { return new Point(x + other.x, y + other.y); }
    }

    static final MethodHandle SUBTRACT;
    static final VarHandle COUNT;

    static {
        try {
            MethodHandles.Lookup lookup = MethodHandles.lookup();
            MethodType type = MethodType.methodType(int.class, int.class, int.class);
            SUBTRACT = MethodHandles.insertArguments(lookup.findStatic(Passes.class, "subtract", type), 1, 5);
            COUNT = lookup.findVarHandle(Passes.class, "count", int.class);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    int count;
    int scale = 3;
    Object held = "text";

    static int subtract(int a, int b) { return a - b; }

    static int showAlgebra(int a, int b) { return (a * 8 + 1 + 2) - (b + a) + (a + b) + (b & 15) % 4 + (b >>> 1) / 10; }

    static int showUnreachedEdge(int a) { return a < 0 ? Integer.toString(a).length() : a; }

    static int showSelection(int a, int b) { return ((a & 1) == 0 ? a : b + 1) * b; }

    static int showLoadsAndStores(Passes p, int a) {
        p.count = a;
        p.scale = p.scale;
        return p.count + p.scale + p.scale;
    }

    static int showTypeTests(Passes p) { return p.held instanceof String ? ((String) p.held).length() : 0; }

    static int showBoxing(int a) { return Integer.valueOf(a).intValue() + 1; }

    static int showBoxInState(int a, int b) {
        Integer box = a;
        return 100 / b + box;
    }

    static boolean showBoxIdentity(Passes p, int a) { return p.held == Integer.valueOf(a); }

    static void showShortCopy(int[] array) { System.arraycopy(array, 0, array, 1, 2); }

    static int showLambda(int a, int b) {
        IntUnaryOperator add = x -> x + b;
        return add.applyAsInt(a);
    }

    static int showMethodHandle(int a) throws Throwable { return (int) SUBTRACT.invokeExact(a); }

    static int showVarHandle(Passes p) { return (int) COUNT.getAndAdd(p, 2); }

    static int showObjectInLoop(int n) {
        Point sum = new Point(0, 0);
        for (int i = n; i > 1; i >>= 1) sum = sum.plus(new Point(i, 1));
        return sum.x() * sum.y();
    }

    static int showLockOfVirtualObject(int a, int b) {
        int[] cell = {a};
        synchronized (cell) {
            return cell[0] / b;
        }
    }

    static int showLockOfConfinedObject(int a, int b) {
        int[][] cells = {{a}, {b}};
        int[] cell = cells[a & 1];
        synchronized (cell) {
            return cell[0] / b;
        }
    }

    record Link(Object value, Link next) {}

    static Link showLateAllocation(Object value) { return new Link(value, new Link(value, null)); }

    static int showHoistingAndRangeChecks(Passes p, int[] array, int n) {
        for (int i = 0; i < n; i++) {
            if (array[i + 1] == p.scale * n) return i;
        }
        return -1;
    }

    static int sum(int... values) {
        int sum = 0;
        for (int value : values) sum += value;
        return sum;
    }

    static int showFlattening(int a, int b) { return sum(a, 2, b); }

    static void showFieldInRegister(Passes p, int n) {
        for (int i = n; i > 1; i >>= 1) p.count += i;
    }

    synchronized void add(int n) { count += n; }

    static void showLockCoarsening(Passes p) {
        p.add(1);
        p.add(2);
    }

    static int showUnrolling(int[] array) {
        int sum = 0;
        for (int value : array) sum = sum >> 1 ^ value;
        return sum;
    }

    static int showSkippedIterations(int count, int step) {
        int sum = 0;
        for (int i = 0; i < count; i++) sum += step;
        return sum;
    }

    static class Entry {
        volatile int key;

        Entry(int key) { this.key = key; }
    }

    static int showPartialEscape(Passes p, int key) {
        Entry entry = new Entry(key);
        if ((key & 7) != 0) return entry.key;
        p.held = entry;
        return 0;
    }

    static Entry showVolatileInNewObject(int key) { return new Entry(key); }

    static Passes ifPositive(Passes p, int n) { return n > 0 ? p : null; }

    static int showTestOfResult(Passes p, int n) {
        p.count++;
        Passes found = ifPositive(p, n);
        return found == null ? 0 : found.count;
    }

    static final Entry NONE = new Entry(0);

    static Entry entryIfPositive(int key) { return key > 0 ? new Entry(key) : NONE; }

    static int showChainOnNewObject(int n) { return entryIfPositive(n).key; }

    static int showBooleanOnlyInState(Object object) { return object instanceof Passes ? 1 : 2; }

    static int showCastOfReceiver(Object object) { return ((CharSequence) object).isEmpty() ? 1 : 2; }

    static int showCastOfHolder(Object object) { return ((Passes) object).count; }

    public static void main(String[] args) throws Throwable {
        Passes p = new Passes();
        int[] array = new int[40];
        for (int i = 0; i < 400; i++) {
            array[20] = i % 2 * 90;
            showAlgebra(i, i);
            showCastOfReceiver("text");
            showCastOfHolder(p);
            showPartialEscape(new Passes(), i);
            showVolatileInNewObject(i);
            showTestOfResult(p, i & 1);
            showChainOnNewObject(i & 3);
            showBooleanOnlyInState(p);
            showUnreachedEdge(i);
            showBoxInState(i, 1);
            showBoxIdentity(p, i);
            showShortCopy(new int[3]);
            showSelection(i, i);
            showLoadsAndStores(p, i);
            showTypeTests(p);
            showBoxing(i);
            showLambda(i, i);
            showMethodHandle(i);
            showVarHandle(p);
            showObjectInLoop(i + 100);
            showLockOfVirtualObject(i, 7);
            showLockOfConfinedObject(i, 7);
            showLateAllocation(p);
            showHoistingAndRangeChecks(p, array, 30);
            showFlattening(i, i);
            showFieldInRegister(p, i + 100);
            showLockCoarsening(p);
            showUnrolling(array);
            showSkippedIterations(i + 100, i);
        }
    }
}
