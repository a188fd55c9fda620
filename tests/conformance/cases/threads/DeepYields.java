// Virtual threads yield again and again at changing depths, so that a VM which brings their frames back a
// few at a time meets its seams in every kind of return, throw and stack walk.
// @jdk 21 25
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import support.Check;

public class DeepYields {
    static class Step {
        int size() {
            return 1;
        }
    }

    /** Loading this invalidates optimized frames, some of which are in the heap just then. */
    static class LongStep extends Step {
        @Override
        int size() {
            return 2;
        }
    }

    final Random random;
    Step step = new Step();
    long digest;

    DeepYields(long seed) {
        random = new Random(seed);
    }

    void pause(Object held) {
        if (random.nextInt(3) == 0) Thread.yield();
        if (random.nextInt(200) == 0) {
            digest = Check.mix(digest, StackWalker.getInstance().walk(
                    frames -> frames.filter(frame -> frame.getMethodName().startsWith("give")).count()));
        }
        digest = Check.mix(digest, held.hashCode() + step.size());
    }

    double giveDouble(int depth) {
        String held = "d" + depth;
        pause(held);
        double result = depth == 0 ? 0.5 : giveText(depth - 1, held, 1, 2L, 3.0, held, 5, 6, held, 8, held).length() / 3.0;
        pause(held);
        return result + depth;
    }

    /** Some of these arguments lie in the caller's frame. */
    String giveText(int depth, String a, int b, long c, double d, String e, int f, int g, String h, int i, String j) {
        String result = depth == 0 ? "" : Long.toHexString(giveLong(depth - 1));
        pause(j);
        return result + a + b + c + d + e + f + g + h + i + j;
    }

    long giveLong(int depth) {
        List<Integer> held = List.of(depth);
        long result = 0;
        for (int again = random.nextInt(24) == 0 ? 2 : 1; again > 0 && depth > 0; again--) {
            result += random.nextInt(8) == 0 ? giveOrCatch(depth - 1) : Double.doubleToLongBits(giveDouble(depth - 1));
            pause(held);
        }
        if (random.nextInt(40) == 0) throw new IllegalStateException("at " + depth);
        return result;
    }

    int giveOrCatch(int depth) {
        try {
            synchronized (this) {
                return (int) giveLong(depth);
            }
        } catch (IllegalStateException e) {
            pause(e.getMessage());
            return Thread.holdsLock(this) ? -1 : -2;
        }
    }

    void run() {
        for (int round = 0; round < 300; round++) {
            if (round == 250) step = new LongStep();
            if (round % 100 == 99) System.gc();
            digest = Check.mix(digest, Check.outcome(() -> giveDouble(random.nextInt(70))).hashCode());
        }
    }

    public static void main(String[] args) throws InterruptedException {
        List<DeepYields> divers = List.of(new DeepYields(1), new DeepYields(2), new DeepYields(3));
        List<Thread> threads = new ArrayList<>();
        for (DeepYields diver : divers) threads.add(Thread.startVirtualThread(diver::run));
        for (Thread thread : threads) thread.join();
        for (DeepYields diver : divers) Check.show("digest", diver.digest);
    }
}
