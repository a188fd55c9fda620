// Thread.stop and Thread.suspend in each state of a thread, and other threads' deep traces.
// @jdk 17
import static support.Check.*;

import java.util.concurrent.locks.LockSupport;

@SuppressWarnings("removal")
public class Stopping {
    static final Object LOCK = new Object();
    static volatile long turns;

    static void stop(String label, Thread.State state, Step body) throws InterruptedException {
        turns = 0;
        Thread thread = spawn(() -> perform(label, () -> {
            turns++;
            body.run();
        }));
        while (turns == 0) {
            Thread.sleep(1);
        }
        awaitState(thread, state);
        thread.stop();
        thread.join();
    }

    static int depthSeenFromOutside(int depth) {
        return depth > 0 ? depthSeenFromOutside(depth - 1)
                : Thread.getAllStackTraces().get(Thread.currentThread()).length;
    }

    public static void main(String[] args) throws Exception {
        stop("spinning", Thread.State.RUNNABLE, () -> {
            while (true) {}
        });
        stop("sleeping", Thread.State.TIMED_WAITING, () -> Thread.sleep(Long.MAX_VALUE));
        stop("waiting", Thread.State.WAITING, () -> {
            synchronized (LOCK) {
                LOCK.wait();
            }
        });
        stop("parked", Thread.State.WAITING, () -> {
            while (true) {
                LockSupport.park();
            }
        });

        Thread unborn = new Thread(() -> show("ran"));
        unborn.stop();
        unborn.start();
        unborn.join();
        show("stopped before its start", unborn.getState());

        Thread busy = spawn(() -> {
            while (true) {
                turns++;
            }
        });
        busy.suspend();
        System.gc();
        long before = turns;
        Thread.sleep(20);
        show("suspended", turns == before, busy.getState());
        busy.resume();
        while (turns == before) {
            Thread.sleep(1);
        }
        show("frames beyond a throwable's limit", depthSeenFromOutside(2000) > 2000);
    }
}
