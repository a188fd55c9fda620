// Reflective calls and field accesses of every shape: results, conversions, errors and frames.
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Supplier;

public class Accessors {
    static final Object[] VALUES = {
        null, true, (byte) -3, (short) -300, 'x', 70_000, 1L << 40, 1.5f, -2.25, "text", List.of(1), new int[0],
    };

    interface Greeter {
        String name();
        default String greet() { return "hello " + name(); }
        private String secret() { return "secret of " + name(); }
        static String shared() { return "shared"; }
    }

    static class Base implements Greeter {
        public String name() { return "base"; }
        private String own() { return "private"; }
    }

    static class Derived extends Base {
        @Override public String name() { return "derived"; }
    }

    static class Calls {
        static void none() {}
        static boolean z(boolean x) { return x; }
        static byte b(byte x) { return x; }
        short s(short x) { return x; }
        char c(char x) { return x; }
        static int i(int x) { return x; }
        long j(long x) { return x; }
        static float f(float x) { return x; }
        double d(double x) { return x; }
        static Object object(Object x) { return x instanceof int[] ? "array" : x; }
        final String string(String x) { return x; }
        static int list(List<?> x) { return x.size(); }
        static int varargs(int... x) { return x.length; }
        String three(long a, String b, double c) { return a + b + c; }
        static String five(byte a, double b, Object c, long d, CharSequence e) { return "" + a + b + c + d + e; }
        static void miscasts() { System.out.println((String) (Object) 1); }
    }

    static class Made {
        final String text;
        Made() { text = "none"; }
        private Made(long a) { text = "long " + a; }
        Made(String a, int b, float c, Object d) { text = a + b + c + d; }
        Made(char a, String b) { throw new IllegalStateException(a + b); }
        @Override public String toString() { return text; }
    }

    static class Fields {
        static boolean z;
        byte b;
        volatile short s;
        char c;
        static volatile int i;
        long j;
        float f;
        static double d;
        Object object;
        volatile String string;
        static List<?> list;
        static final String CONSTANT = "constant".trim();
    }

    static class Failing {
        static int value = 1 / Integer.parseInt("0");
        static void run() {}
    }

    /** Its accessors are made while it is being initialized, and another thread must wait for that. */
    static class Slow {
        static int value = 1;
        static int value() { return value; }
        static {
            try {
                Field field = Slow.class.getDeclaredField("value");
                Method method = Slow.class.getDeclaredMethod("value");
                System.out.println("while initializing: " + field.get(null) + " " + method.invoke(null));
                readers = new Reader[] {new Reader(field), new Reader(method)};
                for (Thread reader : readers) reader.start();
                Thread.sleep(100);
            } catch (Exception e) {
                throw new AssertionError(e);
            }
            value = 2;
        }
    }

    static Reader[] readers;

    static class Reader extends Thread {
        final Object member;
        String seen;
        Reader(Object member) { this.member = member; }
        @Override public void run() {
            seen = outcome(() -> member instanceof Field f ? f.get(null) : ((Method) member).invoke(null));
        }
    }

    static String describe(Throwable e) {
        StringBuilder text = new StringBuilder(e.getClass().getSimpleName());
        if (!(e instanceof ClassCastException || e.getCause() != null)) text.append(": ").append(e.getMessage());
        for (StackTraceElement frame : e.getStackTrace()) {
            if (frame.getMethodName().startsWith("lambda$")) break;
            text.append(" < ").append(frame.getMethodName());
        }
        return e.getCause() == null ? text.toString() : text + " from " + describe(e.getCause());
    }

    static String outcome(Callable<Object> action) {
        try {
            Object result = action.call();
            return result == null ? "null" : result.getClass().getSimpleName() + " " + (result instanceof int[] ? "" : result);
        } catch (Throwable e) {
            return describe(e);
        }
    }

    static void show(String what, Callable<Object> action) { System.out.println(what + " = " + outcome(action)); }

    static <T> List<T> sorted(T[] members) {
        return Arrays.stream(members).sorted(Comparator.comparing(Object::toString)).toList();
    }

    static Method method(Class<?> holder, String name) {
        return sorted(holder.getDeclaredMethods()).stream().filter(m -> m.getName().equals(name)).findFirst().get();
    }

    static void conversions() {
        for (Method method : sorted(Calls.class.getDeclaredMethods())) {
            if (method.getParameterCount() != 1) continue;
            for (Object value : VALUES) show(method.getName(), () -> method.invoke(new Calls(), new Object[] {value}));
        }
    }

    static void calls() {
        show("none", () -> method(Calls.class, "none").invoke("ignored", (Object[]) null));
        show("extra", () -> method(Calls.class, "none").invoke(null, 1));
        show("three", () -> method(Calls.class, "three").invoke(new Calls(), 1, "-", 'a'));
        show("five", () -> method(Calls.class, "five").invoke(null, (byte) 1, 2, null, 4, "e"));
        show("five, wrong", () -> method(Calls.class, "five").invoke(null, (byte) 1, 2, null, 4, 5));
        show("no receiver", () -> method(Calls.class, "three").invoke(null, 1, "-", 2));
        show("other receiver", () -> method(Calls.class, "three").invoke("", 1, "-", 2));
        show("miscasts", () -> method(Calls.class, "miscasts").invoke(null));
        for (String name : List.of("name", "greet", "secret", "shared"))
            show(name, () -> method(Greeter.class, name).invoke(new Derived()));
        for (String name : List.of("name", "own")) show(name, () -> method(Base.class, name).invoke(new Derived()));
        show("Object's", () -> Object.class.getMethod("toString").invoke(List.of(2)));
        Supplier<String> lambda = () -> "from a hidden class";
        show("hidden", () -> method(lambda.getClass(), "get").invoke(lambda));
    }

    static void constructors() {
        for (Constructor<?> made : sorted(Made.class.getDeclaredConstructors())) {
            for (Object[] arguments : new Object[][] {null, {7}, {"a"}, {null}, {'a', "b"}, {"a", 1, 2, 3}, {1, 1, 2, 3}})
                show("new " + made.getParameterCount(), () -> made.newInstance(arguments));
        }
    }

    static void fields() {
        Fields target = new Fields();
        for (Field field : sorted(Fields.class.getDeclaredFields())) {
            for (Object value : VALUES) {
                show(field.getName(), () -> {
                    field.set(target, value);
                    return field.get(target);
                });
            }
            show("as a long", () -> field.getLong(target));
            show("of null", () -> field.get(null));
            show("of another", () -> field.get(""));
        }
    }

    static void initializers() throws Exception {
        show("failing", () -> Failing.class.getDeclaredConstructor().newInstance());
        show("failed field", () -> Failing.class.getDeclaredField("value").get(null).toString());
        Class.forName("Accessors$Slow");
        for (Reader reader : readers) {
            reader.join();
            System.out.println("another thread saw " + reader.seen);
        }
    }

    /** Often enough for the JDK to customize a handle, and for the optimizer. */
    static void hot() throws Exception {
        Method sensitive = Class.class.getMethod("getMethod", String.class, Class[].class);
        Method lookup = java.lang.invoke.MethodHandles.class.getMethod("lookup");
        Method j = method(Calls.class, "j");
        Field field = Fields.class.getDeclaredField("j");
        Fields target = new Fields();
        for (int i = 0; i < 300; i++) sensitive.invoke(String.class, "length", new Class<?>[0]);
        for (int i = 0; i < 100_000; i++) {
            field.setLong(target, field.getLong(target) + (Long) j.invoke(new Calls(), i) + (Integer) CONSTANT.invoke(null, i));
        }
        System.out.println(target.j + " " + sensitive.invoke(String.class, "length", null) + " " + lookup.invoke(null));
        try {
            CONSTANT.invoke(null, "text");
        } catch (IllegalArgumentException | InvocationTargetException e) {
            System.out.println(e.getClass());
        }
    }

    static final Method CONSTANT = method(Calls.class, "i");

    public static void main(String[] args) throws Exception {
        conversions();
        calls();
        constructors();
        fields();
        initializers();
        hot();
    }
}
