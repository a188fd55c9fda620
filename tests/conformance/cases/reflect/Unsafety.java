// sun.misc.Unsafe: fields, arrays, raw memory, and a mapped file that is cut short.
import static support.Check.*;

import java.lang.reflect.Field;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import sun.misc.Unsafe;

public class Unsafety {
    static long shared = 5;
    byte small = -3;
    double real = 0.5;
    Object link = "first";

    static void fields(Unsafe unsafe) throws Exception {
        Unsafety blank = (Unsafety) unsafe.allocateInstance(Unsafety.class), made = new Unsafety();
        long small = unsafe.objectFieldOffset(Unsafety.class.getDeclaredField("small"));
        long real = unsafe.objectFieldOffset(Unsafety.class.getDeclaredField("real"));
        long link = unsafe.objectFieldOffset(Unsafety.class.getDeclaredField("link"));
        unsafe.putDoubleVolatile(blank, real, unsafe.getDouble(made, real) + unsafe.getByte(made, small));
        show("fields", blank.small, blank.real, unsafe.compareAndSwapObject(made, link, "other", "lost"),
                unsafe.getAndSetObject(made, link, new StringBuilder("second")));
        churn(20);
        show("after a collection", made.link);
        Field field = Unsafety.class.getDeclaredField("shared");
        show("static", unsafe.getAndAddLong(unsafe.staticFieldBase(field), unsafe.staticFieldOffset(field), 2), shared);
        attempt("abstract", () -> unsafe.allocateInstance(Number.class));
    }

    static void memory(Unsafe unsafe) {
        long address = unsafe.reallocateMemory(unsafe.allocateMemory(4), 16);
        unsafe.setMemory(address, 16, (byte) 1);
        unsafe.putInt(address + 4, 7);
        int[] copy = new int[3];
        unsafe.copyMemory(null, address, copy, Unsafe.ARRAY_INT_BASE_OFFSET, 8);
        unsafe.freeMemory(address);
        show("copied", copy, Unsafe.ARRAY_OBJECT_INDEX_SCALE, unsafe.arrayIndexScale(char[].class));
        attempt("too much", () -> unsafe.allocateMemory(Long.MAX_VALUE / 2));
    }

    static long bump(MappedByteBuffer buffer, int index) {
        long value = buffer.getLong(index);
        buffer.putLong(index, value + 1);
        return value;
    }

    static void truncated() throws Exception {
        Path path = Files.createTempFile("mapped", null);
        try (FileChannel file = FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE)) {
            MappedByteBuffer buffer = file.map(FileChannel.MapMode.READ_WRITE, 0, 1 << 20);
            hot("whole", () -> bump(buffer, 8) - bump(buffer, 8));
            file.truncate(1 << 16);
            // The stock VM throws some time after the access.
            perform("truncated", () -> {
                sink = bump(buffer, 1 << 19);
                Thread.sleep(1);
                Files.exists(path);
            });
            show("what is left", bump(buffer, 8));
        }
    }

    public static void main(String[] args) throws Exception {
        Field field = Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        fields((Unsafe) field.get(null));
        memory((Unsafe) field.get(null));
        truncated();
    }
}
