// JDK 21 can print the frames whose monitors keep a virtual thread on its carrier.
// @jdk 21
// @launch -Djdk.tracePinnedThreads=short -cp {cp} TracedPins
// @launch -Djdk.tracePinnedThreads=full -cp {cp} TracedPins
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.concurrent.locks.LockSupport;

public class TracedPins {
    static void free() {
        LockSupport.parkNanos(1_000_000);
    }

    static synchronized void twice(Object other) {
        synchronized (other) {
            free();
        }
    }

    static void once() {
        synchronized (TracedPins.class) {
            twice("other");
        }
    }

    public static void main(String[] args) throws InterruptedException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        PrintStream out = System.out;
        System.setOut(new PrintStream(bytes));
        Thread.startVirtualThread(TracedPins::once).join();
        // The first line has the thread's number.
        bytes.toString().lines().skip(1).forEach(out::println);
    }
}
