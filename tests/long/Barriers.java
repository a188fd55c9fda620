import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import sun.misc.Unsafe;

/**
 * Runs methods that need barriers, and saves the newest machine code of each as NAME.bin. The fields
 * are shorts, whose loads and stores stand out in that code. Needs -Xtally:perf-map.
 */
public final class Barriers {
    private static final VarHandle PLAIN = findPlain();

    private volatile short shared;
    private short plain;
    private final short frozen;

    private Barriers(short value) {
        frozen = value;
    }

    private static VarHandle findPlain() {
        try {
            return MethodHandles.lookup().findVarHandle(Barriers.class, "plain", short.class);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    private short readVolatile() {
        return shared;
    }

    private void writeVolatile(short value) {
        shared = value;
    }

    private void writePlain(short value) {
        plain = value;
    }

    private short readAcquire() {
        return (short) PLAIN.getAcquire(this);
    }

    private void writeRelease(short value) {
        PLAIN.setRelease(this, value);
    }

    private synchronized void writeLocked(short value) {
        plain = value;
    }

    private static void callUninitialized() {
        Late.run();
    }

    private static Object newUnloaded() {
        return new Unloaded();
    }

    private static void saveCode() throws Exception {
        Field field = Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        Unsafe unsafe = (Unsafe) field.get(null);
        Path map = Path.of("/tmp/perf-" + ProcessHandle.current().pid() + ".map");
        for (String line : Files.readAllLines(map)) {
            String[] words = line.split("[ .(]");
            if (!words[2].equals("Barriers")) {
                continue;
            }
            byte[] code = new byte[Integer.parseInt(words[1], 16)];
            unsafe.copyMemory(null, Long.parseLong(words[0], 16), code,
                    Unsafe.ARRAY_BYTE_BASE_OFFSET, code.length);
            Files.write(Path.of(words[3] + ".bin"), code);
        }
        Files.delete(map);
    }

    public static void main(String[] args) throws Exception {
        for (short i = 0; i < 5000; i++) {
            Barriers barriers = new Barriers(i);
            barriers.writeVolatile(barriers.frozen);
            barriers.writePlain(barriers.readVolatile());
            barriers.writeRelease(barriers.readAcquire());
            barriers.writeLocked(i);
        }
        callUninitialized();
        newUnloaded();
        saveCode();
    }

    private static final class Unloaded {}

    private static final class Late {
        private static final long STARTED = System.nanoTime();

        static long run() {
            return STARTED;
        }
    }
}
