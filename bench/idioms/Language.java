import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.IntUnaryOperator;

/** Dispatch, exceptions, locks and reflection. */
final class Language {
    private static final int[] INTS = Numeric.INTS;
    private static final ThreadLocal<int[]> LOCAL = ThreadLocal.withInitial(() -> new int[1]);

    interface Shape {
        int size();
    }

    record Dot(int size) implements Shape {}

    record Line(int size) implements Shape {}

    record Box(int size) implements Shape {}

    record Ring(int size) implements Shape {}

    record Vector(double x, double y) {
        Vector plus(Vector other) {
            return new Vector(x + other.x, y + other.y);
        }
    }

    static final class Account implements Cloneable {
        int balance;

        synchronized void add(int amount) {
            if (amount < 0) throw new IllegalArgumentException();
            balance += amount;
        }

        int plus(int amount) {
            return balance + amount;
        }

        Account copy() throws CloneNotSupportedException {
            return (Account) clone();
        }
    }

    private Language() {}

    static void addTo(Map<String, Idioms.Idiom> all) {
        all.put("many-receivers", () -> sizes(shapes(4)));
        all.put("late-receiver", () -> lateSizes(shapes(40)));
        all.put("type-tests", () -> typeTests(shapes(4)));
        all.put("interpreter", Language::interpreter);
        all.put("string-switch", Language::stringSwitch);
        all.put("value-objects", Language::valueObjects);
        all.put("optional", Language::optional);
        all.put("throw", Language::throwDeep);
        all.put("throw-locked", Language::throwLocked);
        all.put("synchronized", Language::monitor);
        all.put("reentrant-lock", Language::reentrantLock);
        all.put("thread-local", Language::threadLocal);
        all.put("futures", Language::futures);
        all.put("clone", Language::copies);
        all.put("reflect-method", Language::reflectMethod);
        all.put("reflect-field", Language::reflectField);
        all.put("reflect-class", Language::reflectClass);
        all.put("proxy", Language::proxy);
        all.put("method-handle", Language::methodHandle);
        all.put("small-matrices", () -> smallMatrices(3));
    }

    /** The first three kinds each make up one in {@code period}. */
    static Shape[] shapes(int period) {
        Shape[] shapes = new Shape[1000];
        for (int i = 0; i < shapes.length; i++) {
            int kind = i % period;
            shapes[i] = kind == 0 ? new Dot(i) : kind == 1 ? new Line(i) : kind == 2 ? new Box(i) : new Ring(i);
        }
        return shapes;
    }

    static long sizes(Shape[] shapes) {
        long sum = 0;
        for (int i = 0; i < 600_000; i++) sum += shapes[i % 1000].size();
        return sum;
    }

    static long lateSizes(Shape[] shapes) {
        long sum = 0;
        for (int i = 0; i < 600_000; i++) sum += shapes[i % 1000].size();
        return sum;
    }

    static long typeTests(Object[] objects) {
        long sum = 0;
        for (int i = 0; i < 600_000; i++) {
            Object object = objects[i % 1000];
            if (object instanceof Box box) sum += box.size();
            else if (object instanceof Comparable) sum--;
            else if (object instanceof Shape) sum++;
        }
        return sum;
    }

    static long interpreter() {
        byte[] code = {0, 1, 2, 0, 3, 4, 1, 5, 2, 6, 7};
        long[] stack = new long[8];
        int top = 0, pc = 0;
        for (int laps = 0; laps < 150_000; ) {
            switch (code[pc++]) {
                case 0 -> stack[++top] = laps;
                case 1 -> { stack[top + 1] = stack[top]; top++; }
                case 2 -> stack[--top] += stack[top + 1];
                case 3 -> stack[--top] *= stack[top + 1];
                case 4 -> stack[top] >>= 2;
                case 5 -> stack[top] = -stack[top] / 3;
                case 6 -> stack[--top] ^= stack[top + 1];
                default -> { pc = 0; laps++; }
            }
        }
        return stack[0];
    }

    static long stringSwitch() {
        String[] names = "add sub mul load store jump".split(" ");
        long sum = 0;
        for (int i = 0; i < 400_000; i++) {
            sum += switch (names[i % 6]) {
                case "add" -> 1;
                case "mul", "sub" -> 2;
                case "load", "store" -> 3;
                default -> 4;
            };
        }
        return sum;
    }

    static long valueObjects() {
        Vector sum = new Vector(0, 0), kept = sum;
        for (int i = 0; i < 600_000; i++) {
            Vector step = new Vector(i, 1).plus(new Vector(1, i));
            if (i % 1000 == 0) kept = step;
            sum = sum.plus(step);
        }
        return (long) (sum.x() + kept.y());
    }

    static long optional() {
        long sum = 0;
        for (int i = 0; i < 500_000; i++) sum += Optional.of(i).filter(n -> n % 3 > 0).map(n -> n * 2L).orElse(1L);
        return sum;
    }

    static int descend(int depth) {
        if (depth == 0) throw new IllegalStateException("bottom");
        return descend(depth - 1) + 1;
    }

    static long throwDeep() {
        long sum = 0;
        for (int i = 0; i < 1000; i++) {
            try {
                sum += descend(i % 30);
            } catch (IllegalStateException e) {
                sum += e.getMessage().length();
            }
        }
        return sum;
    }

    static long throwLocked() {
        Account account = new Account();
        for (int i = 0; i < 10_000; i++) {
            try {
                account.add(i % 5 - 1);
            } catch (IllegalArgumentException e) {
                account.balance++;
            }
        }
        return account.balance;
    }

    static long monitor() {
        Account[] accounts = {new Account(), new Account()};
        for (int i = 0; i < 200_000; i++) accounts[i & 1].add(1);
        return accounts[0].balance;
    }

    static long reentrantLock() {
        ReentrantLock lock = new ReentrantLock();
        AtomicLong total = new AtomicLong();
        for (int i = 0; i < 100_000; i++) {
            lock.lock();
            try {
                total.addAndGet(i);
            } finally {
                lock.unlock();
            }
        }
        return total.get();
    }

    static long threadLocal() {
        LOCAL.remove();
        for (int i = 0; i < 600_000; i++) LOCAL.get()[0]++;
        return LOCAL.get()[0];
    }

    static long futures() {
        long sum = 0;
        for (int i = 0; i < 30_000; i++) {
            CompletableFuture<Integer> first = new CompletableFuture<>();
            CompletableFuture<Integer> last = first.thenApply(n -> n + 1).thenCombine(first, Integer::sum);
            first.complete(i);
            sum += last.join();
        }
        return sum;
    }

    static long copies() throws CloneNotSupportedException {
        Account account = new Account();
        int[] digits = new int[12];
        for (int i = 0; i < 150_000; i++) {
            account = account.copy();
            digits = digits.clone();
            account.balance += digits[i % 12]++;
        }
        return account.balance;
    }

    static long reflectMethod() throws ReflectiveOperationException {
        Method plus = Account.class.getDeclaredMethod("plus", int.class);
        long sum = 0;
        for (int i = 0; i < 100_000; i++) {
            sum += (Integer) plus.invoke(Account.class.getDeclaredConstructor().newInstance(), i);
        }
        return sum;
    }

    static long reflectField() throws ReflectiveOperationException {
        Field balance = Account.class.getDeclaredField("balance");
        Account account = new Account();
        for (int i = 0; i < 100_000; i++) balance.set(account, balance.getInt(account) + 1);
        return account.balance;
    }

    static long reflectClass() {
        Object[] objects = {"text", 1, new Account(), new Dot(1)};
        long sum = 0;
        for (int i = 0; i < 100_000; i++) {
            Class<?> type = objects[i & 3].getClass();
            sum += type.getModifiers() + type.getSuperclass().getName().length() + Array.getLength(INTS);
            if (type.isEnum() || type.isHidden() || Thread.holdsLock(type)) sum++;
        }
        return sum;
    }

    static long proxy() {
        IntUnaryOperator next = (IntUnaryOperator) Proxy.newProxyInstance(Language.class.getClassLoader(),
            new Class<?>[] {IntUnaryOperator.class}, (self, method, arguments) -> (Integer) arguments[0] + 1);
        int value = 0;
        for (int i = 0; i < 500_000; i++) value = next.applyAsInt(value);
        return value;
    }

    static long methodHandle() throws Throwable {
        MethodHandle plus = MethodHandles.lookup()
            .findVirtual(Account.class, "plus", MethodType.methodType(int.class, int.class)).bindTo(new Account());
        long sum = 0;
        for (int i = 0; i < 200_000; i++) sum += (int) plus.invokeExact(i) + (Integer) plus.invoke((Object) i);
        return sum;
    }

    static long smallMatrices(int size) {
        long sum = 0;
        for (int i = 0; i < 30_000; i++) {
            double[][] matrix = new double[size][size];
            matrix[i % size][1] = i;
            sum += (long) matrix[1][1];
        }
        return sum;
    }
}
