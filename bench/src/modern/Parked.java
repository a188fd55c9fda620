import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.LongAdder;

/** Many virtual threads are all parked at once, and are then let go and joined. */
public class Parked {
    public static void main(String[] args) throws InterruptedException {
        Thread[] threads = new Thread[Integer.parseInt(args[0])];
        CountDownLatch started = new CountDownLatch(threads.length), gate = new CountDownLatch(1);
        LongAdder total = new LongAdder();
        for (int i = 0; i < threads.length; i++) {
            long value = i;
            threads[i] = Thread.startVirtualThread(() -> {
                started.countDown();
                try {
                    gate.await();
                } catch (InterruptedException e) {
                    throw new IllegalStateException(e);
                }
                total.add(value);
            });
        }
        started.await();
        gate.countDown();
        for (Thread thread : threads) {
            thread.join();
        }
        System.out.println(total.sum());
    }
}
