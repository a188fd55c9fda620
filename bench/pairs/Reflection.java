import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.function.IntUnaryOperator;

/** Reflection, proxies and method handles. */
final class Reflection {
    public static final class Meter {
        public int reading = 3;

        public Meter() {}

        public int scale(int value) { return value * reading % 1009; }
    }

    static final Meter METER = new Meter();

    static Method scaleMethod() {
        try {
            return Meter.class.getMethod("scale", int.class);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static MethodHandle scaleHandle() {
        try {
            return MethodHandles.lookup().findVirtual(Meter.class, "scale", MethodType.methodType(int.class, int.class));
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static long directly(int[] values) {
        long sum = 0;
        for (int value : values) sum += METER.scale(value);
        return sum;
    }

    static long reflectively(int[] values, Method scale) throws Exception {
        long sum = 0;
        for (int value : values) sum += (Integer) scale.invoke(METER, value);
        return sum;
    }

    static class CallBecomesReflective extends Pair {
        final int[] values = ints(20_000, 10_000);
        final Method scale = scaleMethod();

        long before() { return directly(values); }
        long after() throws Exception { return reflectively(values, scale); }
    }

    static class MethodIsLookedUpEachTime extends Pair {
        final int[] values = ints(10_000, 10_000);
        final Method scale = scaleMethod();

        long before() throws Exception { return reflectively(values, scale); }

        long after() throws Exception {
            long sum = 0;
            for (int value : values) sum += (Integer) scaleMethod().invoke(METER, value);
            return sum;
        }
    }

    static class FieldIsReadReflectively extends Pair {
        final Meter[] meters = java.util.stream.Stream.generate(Meter::new).limit(20_000).toArray(Meter[]::new);
        final Field reading = Meter.class.getFields()[0];

        long before() {
            long sum = 0;
            for (Meter meter : meters) sum += meter.reading;
            return sum;
        }

        long after() throws Exception {
            long sum = 0;
            for (Meter meter : meters) sum += reading.getInt(meter);
            return sum;
        }
    }

    static class CallUsesAConstantHandle extends Pair {
        static final MethodHandle SCALE = scaleHandle();
        final int[] values = ints(40_000, 10_000);

        long before() { return directly(values); }

        long after() {
            long sum = 0;
            try {
                for (int value : values) sum += (int) SCALE.invokeExact(METER, value);
            } catch (Throwable e) {
                throw new AssertionError(e);
            }
            return sum;
        }
    }

    static class CallUsesAHandleInAField extends Pair {
        final MethodHandle scale = scaleHandle();
        final int[] values = ints(40_000, 10_000);

        long before() { return directly(values); }

        long after() {
            long sum = 0;
            try {
                for (int value : values) sum += (int) scale.invokeExact(METER, value);
            } catch (Throwable e) {
                throw new AssertionError(e);
            }
            return sum;
        }
    }

    static class CallGoesThroughAProxy extends Pair {
        final int[] values = ints(20_000, 10_000);
        final IntUnaryOperator plain = METER::scale;
        final IntUnaryOperator proxy = (IntUnaryOperator) Proxy.newProxyInstance(getClass().getClassLoader(),
                new Class<?>[] {IntUnaryOperator.class}, (self, method, arguments) -> method.invoke(plain, arguments));

        long sum(IntUnaryOperator operator) {
            long sum = 0;
            for (int value : values) sum += operator.applyAsInt(value);
            return sum;
        }

        long before() { return sum(plain); }
        long after() { return sum(proxy); }
    }

    static class ObjectsAreMadeReflectively extends Pair {
        final Meter[] made = new Meter[10_000];

        long before() {
            for (int i = 0; i < made.length; i++) made[i] = new Meter();
            return made[9].reading;
        }

        long after() throws Exception {
            for (int i = 0; i < made.length; i++) made[i] = Meter.class.getConstructor().newInstance();
            return made[9].reading;
        }
    }

    static class InstanceofBecomesIsInstance extends Pair {
        final Object[] things = java.util.Arrays.stream(ints(40_000, 1000))
                .mapToObj(n -> n < 20 ? "text" : (Object) n).toArray();

        long before() {
            long sum = 0;
            for (Object thing : things) if (thing instanceof Integer) sum += (Integer) thing;
            return sum;
        }

        long after() {
            long sum = 0;
            for (Object thing : things) if (Integer.class.isInstance(thing)) sum += Integer.class.cast(thing);
            return sum;
        }
    }

    static class ClassIsFoundByName extends Pair {
        final java.util.Map<String, Class<?>> known = java.util.Map.of("java.util.Date", java.util.Date.class);

        long before() {
            long sum = 0;
            for (int i = 0; i < 2000; i++) sum += known.get("java.util.Date").getSimpleName().toUpperCase().length();
            return sum;
        }

        long after() throws Exception {
            long sum = 0;
            for (int i = 0; i < 2000; i++) sum += Class.forName("java.util.Date").getSimpleName().toUpperCase().length();
            return sum;
        }
    }
}
