// Downcalls and upcalls with every kind of parameter and result, in registers and on the stack;
// variadic calls, errno, and upcalls on threads that the VM has never seen.
// @jdk 25
// @vm-args --enable-native-access=ALL-UNNAMED
import static java.lang.foreign.MemoryLayout.sequenceLayout;
import static java.lang.foreign.MemoryLayout.structLayout;
import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.*;
import java.util.function.Function;
import support.Check;

public class Shapes {
    static {
        System.loadLibrary("Shapes");
    }

    static final Linker LINKER = Linker.nativeLinker();
    static final Arena ARENA = Arena.global();
    static final MemoryLayout LONGS = structLayout(JAVA_LONG, JAVA_LONG);
    static final MethodHandle FAIL_WITH =
            link("fail_with", FunctionDescriptor.of(LONGS, JAVA_INT), Linker.Option.captureCallState("errno"));
    static final MethodHandle ABS = link("abs", FunctionDescriptor.of(JAVA_INT, JAVA_INT), Linker.Option.critical(false));

    static MethodHandle link(String name, FunctionDescriptor type, Linker.Option... options) {
        return LINKER.downcallHandle(SymbolLookup.loaderLookup().or(LINKER.defaultLookup()).findOrThrow(name), type, options);
    }

    static MemorySegment upcall(FunctionDescriptor type, Arena arena, Function<Object[], Object> body) throws Exception {
        MethodHandle apply = MethodHandles.lookup().unreflect(Function.class.getMethod("apply", Object.class));
        return LINKER.upcallStub(apply.bindTo(body).asCollector(Object[].class, type.argumentLayouts().size())
                .asType(type.toMethodType()), type, arena);
    }

    static String text(Object value) {
        if (value instanceof MemorySegment struct) {
            return HexFormat.of().formatHex(struct.toArray(JAVA_BYTE));
        }
        return value instanceof Character c ? "char " + (int) c : String.valueOf(value);
    }

    static void relay(String name, MemoryLayout type, Object a, Object b) throws Throwable {
        MemorySegment java = upcall(FunctionDescriptor.of(type, type, type, type, type, type), ARENA, values -> {
            Check.show(name + " given", Arrays.stream(values).map(Shapes::text).toList());
            System.gc();
            return values[4];
        });
        MethodHandle relay = link("relay_" + name, FunctionDescriptor.of(type, ADDRESS, type, type));
        Check.show(name + " returns", text((type instanceof GroupLayout ? relay.bindTo(ARENA) : relay).invoke(java, a, b)));
    }

    static MemorySegment filled(MemoryLayout type, int first) {
        MemorySegment struct = ARENA.allocate(type);
        for (int i = 0; i < struct.byteSize(); i++) {
            struct.set(JAVA_BYTE, i, (byte) (first + i));
        }
        return struct;
    }

    static void relayStruct(String name, MemoryLayout... members) throws Throwable {
        MemoryLayout type = structLayout(members);
        relay(name, type, filled(type, 0x10), filled(type, 0x40));
    }

    static void manyArguments() throws Throwable {
        FunctionDescriptor type = FunctionDescriptor.of(JAVA_DOUBLE);
        List<Object> arguments = new ArrayList<>();
        for (int i = 1; i <= 6; i++) {
            type = type.appendArgumentLayouts(JAVA_INT, JAVA_FLOAT, JAVA_LONG, JAVA_DOUBLE);
            arguments.addAll(List.of(-i, i / 4f, (long) i << 40, i / 8d));
        }
        arguments.addFirst(upcall(type, ARENA, values -> {
            Check.show("many given", values);
            return values[23];
        }));
        Check.show("many returns", link("relay_many", type.insertArgumentLayouts(0, ADDRESS)).invokeWithArguments(arguments));
    }

    static void variadic(int count) throws Throwable {
        FunctionDescriptor type = FunctionDescriptor.of(JAVA_DOUBLE, JAVA_INT);
        List<Object> arguments = new ArrayList<>(List.of(count));
        for (int i = 0; i < count; i++) {
            type = type.appendArgumentLayouts(JAVA_DOUBLE, JAVA_LONG);
            arguments.addAll(List.of(i + 0.5, (long) -i));
        }
        Check.show("variadic " + count, link("weigh", type, Linker.Option.firstVariadicArg(1)).invokeWithArguments(arguments));
    }

    static long capture(MemorySegment state, MemorySegment room, int error) throws Throwable {
        MemorySegment result = (MemorySegment) FAIL_WITH.invokeExact(SegmentAllocator.prefixAllocator(room), state, error);
        return result.get(JAVA_LONG, 0) + 3L * (int) ABS.invokeExact((int) result.get(JAVA_LONG, 8)) + 5L * state.get(JAVA_INT, 0);
    }

    static void errnoWhileCollecting() throws Throwable {
        MemorySegment state = ARENA.allocate(Linker.Option.captureStateLayout()), room = ARENA.allocate(LONGS);
        Thread collector = Check.spawn(() -> {
            for (int i = 0; i < 20; i++) {
                System.gc();
            }
        });
        int wrong = 0;
        for (int i = 0; i < Check.HOT || collector.isAlive(); i++) {
            wrong += capture(state, room, i % 100) == i % 100 * 9 ? 0 : 1;
        }
        Check.show("wrong errnos", wrong);
    }

    static void foreignThreads() throws Throwable {
        List<Thread> seen = new Vector<>();
        link("on_new_thread", FunctionDescriptor.ofVoid(ADDRESS))
                .invokeExact(upcall(FunctionDescriptor.ofVoid(), ARENA, _ -> seen.add(Thread.currentThread())));
        Check.show("same, daemon, alive", seen.get(0) == seen.get(1), seen.get(0).isDaemon(), seen.get(0).isAlive());
    }

    public static void main(String[] args) throws Throwable {
        relay("boolean", JAVA_BOOLEAN, false, false);
        relay("byte", JAVA_BYTE, (byte) 1, (byte) -2);
        relay("short", JAVA_SHORT, (short) 1, (short) -2);
        relay("char", JAVA_CHAR, (char) 1, (char) 0xfffe);
        relay("int", JAVA_INT, 7, Integer.MIN_VALUE);
        relay("long", JAVA_LONG, 7L << 33, Long.MIN_VALUE);
        relay("float", JAVA_FLOAT, 3f, -0f);
        relay("double", JAVA_DOUBLE, 3d, Double.MIN_VALUE);
        relayStruct("mixed", JAVA_INT, JAVA_FLOAT, JAVA_DOUBLE);
        relayStruct("reversed", JAVA_DOUBLE, JAVA_LONG);
        relayStruct("longs", JAVA_LONG, JAVA_LONG);
        relayStruct("floats", JAVA_FLOAT, JAVA_FLOAT, JAVA_FLOAT, JAVA_FLOAT);
        relayStruct("odd", sequenceLayout(3, JAVA_BYTE));
        relayStruct("large", sequenceLayout(5, JAVA_LONG));
        manyArguments();
        variadic(0);
        variadic(3);
        variadic(12);
        errnoWhileCollecting();
        foreignThreads();
    }
}
