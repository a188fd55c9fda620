import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import sun.misc.Unsafe;

/** Limits its own address space, uses all of that up, and then needs the VM to do new work. */
public class NoAddressSpace {
    static final long[] blocks = new long[1 << 16];

    static void limitAddressSpace() throws Exception {
        String pid = String.valueOf(ProcessHandle.current().pid());
        // Each new thread gets 64 MB from malloc, so those that a child takes are started before measuring.
        usedKb();
        new ProcessBuilder("prlimit", "--pid", pid).start().waitFor();
        new ProcessBuilder("prlimit", "--pid", pid, "--as=" + (usedKb() + 100_000) * 1024).start().waitFor();
    }

    static long usedKb() throws Exception {
        String status = Files.readString(Path.of("/proc/self/status"));
        return Long.parseLong(status.replaceAll("(?s).*VmSize:\\s*(\\d+).*", "$1"));
    }

    static void startThread() throws InterruptedException {
        Thread thread = new Thread(null, null, "large", 16 << 20);
        try {
            thread.start();
            thread.join();
            System.out.println("thread started");
        } catch (OutOfMemoryError error) {
            System.out.println("thread refused");
        }
    }

    public static void main(String[] args) throws Exception {
        Field field = Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        Unsafe unsafe = (Unsafe) field.get(null);
        limitAddressSpace();
        int count = 0;
        for (long size = 1 << 20; size >= 16; ) {
            try {
                blocks[count] = unsafe.allocateMemory(size);
                count++;
            } catch (OutOfMemoryError error) {
                size /= 4;
            }
        }
        System.out.println("memory refused");
        startThread();
        System.gc();
        System.out.println(IntStream.range(0, 3).boxed().map(number -> "" + number).toList());
        while (count > 0) {
            unsafe.freeMemory(blocks[--count]);
        }
        startThread();
    }
}
