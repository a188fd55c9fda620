import java.util.Arrays;
import java.util.Random;
import java.util.function.IntUnaryOperator;

/** Methods in pairs that do the same work in two ways, each called once from main. */
public final class Priced {
    static final int COUNT = 20_000;
    static final int SIZE = 600;

    record Point(int x, int y) {
        Point plus(Point other) { return new Point(x + other.x, y + other.y); }
    }

    static final class Flag { volatile int value; }

    static Object kept;
    static int[] chosen = new int[COUNT];

    static int inline(int[] values) {
        int hash = 0;
        for (int value : values) hash = (hash * 1009 ^ value) >>> 1;
        return hash;
    }

    static int mix(int hash, int value) { return (hash * 1009 ^ value) >>> 1; }

    static int extracted(int[] values) {
        int hash = 0;
        for (int value : values) hash = mix(hash, value);
        return hash;
    }

    static int temporaries(int[] values) {
        int sum = 0;
        for (int value : values) sum += new Point(value, 1).plus(new Point(2, value)).x;
        return sum;
    }

    static void escaping(int[] values) {
        for (int value : values) kept = new Point(value, 1).plus(new Point(2, value));
    }

    static int byRows(int[][] grid) {
        int sum = 0;
        for (int y = 0; y < SIZE; y++) for (int x = 0; x < SIZE; x++) sum += grid[y][x];
        return sum;
    }

    static int byColumns(int[][] grid) {
        int sum = 0;
        for (int x = 0; x < SIZE; x++) for (int y = 0; y < SIZE; y++) sum += grid[y][x];
        return sum;
    }

    static void sorted(int[] values) {
        int count = 0;
        for (int value : values) if (value < 50) chosen[count++] = value;
    }

    static int narrowSum(int[] values) {
        int sum = 0;
        for (int value : values) if (value < 50) sum += value;
        return sum;
    }

    static long widenedSum(int[] values) {
        long sum = 0;
        for (int value : values) if (value < 50) sum += value;
        return sum;
    }

    static void shuffled(int[] values) {
        int count = 0;
        for (int value : values) if (value < 50) chosen[count++] = value;
    }

    static void oneTarget(IntUnaryOperator[] steps) {
        for (int i = 0; i < COUNT; i++) steps[i % 3].applyAsInt(i);
    }

    static void threeTargets(IntUnaryOperator[] steps) {
        for (int i = 0; i < COUNT; i++) steps[i % 3].applyAsInt(i);
    }

    static void ownLocks() {
        for (int i = 0; i < COUNT; i++) synchronized (new Object()) { chosen[0] = i; }
    }

    static void sharedLock() {
        for (int i = 0; i < COUNT; i++) synchronized (chosen) { chosen[0] = i; }
    }

    static void volatileStores(Flag flag) {
        for (int i = 0; i < COUNT; i++) flag.value = i;
    }

    static void vector(int[] values) {
        for (int i = 0; i < values.length; i++) chosen[i] = values[i] * 3 + 1;
    }

    static int scale(int value) { return value * 3 + 1; }

    static void vectorWithCall(int[] values) {
        for (int i = 0; i < values.length; i++) chosen[i] = scale(values[i]);
    }

    static void scalar(int[] values) {
        for (int i = 0; i < values.length; i++) chosen[values[i]] = values[i] * 3 + 1;
    }

    static void nearSearch(String text) {
        for (int i = 0; i < 100; i++) text.indexOf('a');
    }

    static void farSearch(String text) {
        for (int i = 0; i < 100; i++) text.indexOf('z');
    }

    static void trace(int depth) {
        if (depth > 0) trace(depth - 1); else kept = new Exception();
    }

    static void shallowTrace() { trace(0); }

    static void deepTrace() { trace(200); }

    public static void main(String[] args) {
        int[] values = new Random(1).ints(COUNT, 0, 100).toArray();
        inline(values);
        extracted(values);
        temporaries(values);
        escaping(values);
        int[][] grid = new int[SIZE][SIZE];
        byRows(grid);
        byColumns(grid);
        sorted(Arrays.stream(values).sorted().toArray());
        shuffled(values);
        narrowSum(values);
        widenedSum(values);
        IntUnaryOperator same = n -> n;
        oneTarget(new IntUnaryOperator[] {same, same, same});
        threeTargets(new IntUnaryOperator[] {same, n -> n, n -> n});
        ownLocks();
        sharedLock();
        volatileStores(new Flag());
        vector(values);
        vectorWithCall(values);
        scalar(values);
        String text = "a".repeat(COUNT) + "z";
        nearSearch(text);
        farSearch(text);
        shallowTrace();
        deepTrace();
        System.out.println(String.format("%s %d", new Point(1, 2), grid.clone().length));
    }
}
