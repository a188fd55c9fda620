import java.util.concurrent.SynchronousQueue;

/** Two virtual threads pass a value back and forth, each under a few frames of its own. */
public class Handoff {
    private static final int DEPTH = 8;

    interface Body {
        void run() throws InterruptedException;
    }

    static void descend(int depth, Body body) throws InterruptedException {
        if (depth == 0) {
            body.run();
        } else {
            descend(depth - 1, body);
        }
    }

    static Thread start(Body body) {
        return Thread.startVirtualThread(() -> {
            try {
                descend(DEPTH, body);
            } catch (InterruptedException e) {
                throw new IllegalStateException(e);
            }
        });
    }

    public static void main(String[] args) throws InterruptedException {
        int rounds = Integer.parseInt(args[0]);
        SynchronousQueue<Long> there = new SynchronousQueue<>(), back = new SynchronousQueue<>();
        Checksum checksum = new Checksum();
        Thread echo = start(() -> {
            for (int i = 0; i < rounds; i++) {
                back.put(there.take() * 3 + 1);
            }
        });
        Thread caller = start(() -> {
            for (long i = 0; i < rounds; i++) {
                there.put(i);
                checksum.add(back.take().longValue());
            }
        });
        caller.join();
        echo.join();
        System.out.println(checksum);
    }
}
