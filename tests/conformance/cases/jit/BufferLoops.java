// Loops over buffers and raw memory that a compiler may vectorize, at every length, offset and overlap
// near a vector's size, in the heap and outside it.
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import sun.misc.Unsafe;
import support.Check;

public class BufferLoops {
    static final int BYTES = 1024;
    static final Unsafe UNSAFE = unsafe();

    interface Loop {
        long run(ByteBuffer buffer, int to, int from, int count);
    }

    static long number(ByteBuffer buffer, int to, int from, int count) {
        for (int i = 0; i < count; i++) buffer.putInt(to + 4 * i, (from + i) * 3 ^ i << 2);
        return 0;
    }

    static long scale(ByteBuffer buffer, int to, int from, int count) {
        for (int i = 0; i < count; i++) buffer.putInt(to + 4 * i, buffer.getInt(from + 4 * i) * 5 + 1);
        return 0;
    }

    static long sumByOffset(ByteBuffer buffer, int to, int from, int count) {
        long sum = to;
        for (int at = from; at < from + 8 * count; at += 8) sum += buffer.getLong(at);
        return sum;
    }

    static long widen(ByteBuffer buffer, int to, int from, int count) {
        for (int i = 0; i < count; i++) buffer.putInt(to + 4 * i, buffer.get(from + i) - 7);
        return 0;
    }

    static long storeAndSum(ByteBuffer buffer, int to, int from, int count) {
        int sum = 0;
        for (int i = 0; i < count; i++) {
            buffer.putInt(to + 4 * i, i);
            sum += buffer.getInt(from + 4 * i);
        }
        return sum;
    }

    /** In the heap, the array is the buffer's own. */
    static long fromArray(ByteBuffer buffer, int to, int from, int count) {
        byte[] array = buffer.hasArray() ? buffer.array() : new byte[BYTES];
        for (int i = 0; i < count; i++) buffer.put(to + i, (byte) (array[from + i] + 3));
        return 0;
    }

    static void check(String name, Loop loop, ByteBuffer buffer) {
        buffer.order(ByteOrder.LITTLE_ENDIAN);
        for (int i = 0; i < 2000; i++) loop.run(buffer, 0, 0, 100);
        long digest = 0;
        for (int gap = -40; gap <= 40; gap++) {
            for (int count : new int[] {0, 7, 8, 9, 33, 67, 100}) {
                for (int i = 0; i < BYTES; i++) buffer.put(i, (byte) (i * 31 + gap));
                digest = Check.mix(Check.mix(digest, loop.run(buffer, 64 + gap, 64, count)), buffer.hashCode());
            }
        }
        Check.show(name, buffer.isDirect(), digest, Check.outcome(() -> loop.run(buffer, BYTES - 60, BYTES - 50, 100)),
                buffer.hashCode());
    }

    /** The offset widens a sum of ints. */
    static void widened(int[] array, int first, long base, int count) {
        for (int i = 0; i < count; i++) UNSAFE.putInt(array, base + ((long) (first + i) << 2), i);
    }

    static Unsafe unsafe() {
        try {
            Field field = Unsafe.class.getDeclaredField("theUnsafe");
            field.setAccessible(true);
            return (Unsafe) field.get(null);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    public static void main(String[] args) {
        for (ByteBuffer buffer : new ByteBuffer[] {ByteBuffer.allocateDirect(BYTES), ByteBuffer.allocate(BYTES)}) {
            check("number", BufferLoops::number, buffer);
            check("scale", BufferLoops::scale, buffer);
            check("sum by offset", BufferLoops::sumByOffset, buffer);
            check("widen", BufferLoops::widen, buffer);
            check("store and sum", BufferLoops::storeAndSum, buffer);
            check("from array", BufferLoops::fromArray, buffer);
        }
        int[] array = new int[200];
        for (int i = 0; i < 3000; i++) widened(array, i, Unsafe.ARRAY_INT_BASE_OFFSET - 4L * i, 200 - i % 50);
        Check.show("raw array", Arrays.hashCode(array));
    }
}
