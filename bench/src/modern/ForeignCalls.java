import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.AddressLayout;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;

/** Calls of the C library, and its calls back into Java. The first argument chooses the kind. */
@SuppressWarnings("restricted")
public class ForeignCalls {
    private static final int BATCH = 1_000;
    private static final Linker LINKER = Linker.nativeLinker();
    private static final FunctionDescriptor OF_INT = FunctionDescriptor.of(JAVA_INT, JAVA_INT);
    private static final MethodHandle ABS = link("abs", OF_INT);
    private static final MethodHandle CRITICAL_ABS = link("abs", OF_INT, Linker.Option.critical(false));
    private static final MethodHandle STRLEN = link("strlen", FunctionDescriptor.of(JAVA_LONG, ADDRESS));
    private static final MethodHandle QSORT =
            link("qsort", FunctionDescriptor.ofVoid(ADDRESS, JAVA_LONG, JAVA_LONG, ADDRESS));

    static MethodHandle link(String name, FunctionDescriptor type, Linker.Option... options) {
        return LINKER.downcallHandle(LINKER.defaultLookup().findOrThrow(name), type, options);
    }

    static long downcalls(int seed, MemorySegment text) throws Throwable {
        long sum = 0;
        for (int i = 0; i < BATCH; i++) {
            sum += (int) ABS.invokeExact(seed - i) + (long) STRLEN.invokeExact(text);
        }
        return sum;
    }

    static long criticalDowncalls(int seed) throws Throwable {
        long sum = 0;
        for (int i = 0; i < BATCH; i++) {
            sum += (int) CRITICAL_ABS.invokeExact(seed - i);
        }
        return sum;
    }

    static int compare(MemorySegment left, MemorySegment right) {
        return Integer.compare(left.get(JAVA_INT, 0), right.get(JAVA_INT, 0));
    }

    static MemorySegment comparator(Arena arena) throws ReflectiveOperationException {
        AddressLayout pointer = ADDRESS.withTargetLayout(JAVA_INT);
        FunctionDescriptor type = FunctionDescriptor.of(JAVA_INT, pointer, pointer);
        MethodHandle target = MethodHandles.lookup().findStatic(ForeignCalls.class, "compare", type.toMethodType());
        return LINKER.upcallStub(target, type, arena);
    }

    static long upcalls(int seed, MemorySegment numbers, MemorySegment comparator) throws Throwable {
        for (int i = 0; i < BATCH; i++) {
            numbers.setAtIndex(JAVA_INT, i, (seed + i) * 0x9E3779B9);
        }
        QSORT.invokeExact(numbers, (long) BATCH, JAVA_INT.byteSize(), comparator);
        return numbers.getAtIndex(JAVA_INT, BATCH / 2);
    }

    public static void main(String[] args) throws Throwable {
        Checksum checksum = new Checksum();
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment text = arena.allocateFrom("harbour"), numbers = arena.allocate(JAVA_INT, BATCH);
            MemorySegment comparator = comparator(arena);
            for (int round = Integer.parseInt(args[1]); round > 0; round--) {
                checksum.add(switch (args[0]) {
                    case "down" -> downcalls(round, text);
                    case "critical" -> criticalDowncalls(round);
                    case "up" -> upcalls(round, numbers, comparator);
                    default -> throw new IllegalArgumentException("no kind of call is named " + args[0]);
                });
            }
        }
        System.out.println(checksum);
    }
}
