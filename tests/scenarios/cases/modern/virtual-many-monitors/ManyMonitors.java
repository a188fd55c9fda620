import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.LongAdder;

public class ManyMonitors {
    static final int COUNT = 300_000;

    static final class Box {
        Integer value;

        synchronized int take(CountDownLatch waiting) throws InterruptedException {
            waiting.countDown();
            while (value == null) wait();
            return value;
        }

        synchronized void put(int given) {
            value = given;
            notify();
        }

        synchronized void nudge() {
            notifyAll();
        }
    }

    public static void main(String[] args) throws InterruptedException {
        Box[] boxes = new Box[COUNT];
        CountDownLatch waiting = new CountDownLatch(COUNT), done = new CountDownLatch(COUNT);
        LongAdder sum = new LongAdder();
        for (int i = 0; i < COUNT; i++) {
            Box box = boxes[i] = new Box();
            Thread.startVirtualThread(() -> {
                try {
                    sum.add(box.take(waiting));
                } catch (InterruptedException e) {
                    throw new AssertionError(e);
                }
                done.countDown();
            });
        }
        waiting.await();
        System.gc();
        Box empty = new Box();
        for (int i = COUNT - 1; i >= 0; i--) {
            empty.nudge();
            boxes[i].put(i);
        }
        done.await();
        System.out.println(sum);
    }
}
