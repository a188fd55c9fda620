/**
 * What sampling saves when threads run the same profiled method, whose counters they share. Prints
 * the best time of a call, over several rounds. docs/internals/optimizer.md has the command.
 */
public class SharedMethod {
    static final int CALLS = 20_000_000;
    static final int ROUNDS = 7;

    static volatile int result;

    static int step(int x) { return x * 31 + 7; }

    static void work() {
        int x = 0;
        for (int i = 0; i < CALLS; i++) x = step(x);
        result = x;
    }

    static double nanosecondsPerCall(int threadCount) throws InterruptedException {
        long best = Long.MAX_VALUE;
        for (int round = 0; round < ROUNDS; round++) {
            Thread[] threads = new Thread[threadCount];
            for (int i = 0; i < threadCount; i++) threads[i] = new Thread(SharedMethod::work);
            long start = System.nanoTime();
            for (Thread thread : threads) thread.start();
            for (Thread thread : threads) thread.join();
            best = Math.min(best, System.nanoTime() - start);
        }
        return (double) best / CALLS;
    }

    public static void main(String[] args) throws InterruptedException {
        System.out.printf("ns a call: %.1f with one thread, %.1f with two%n",
                nanosecondsPerCall(1), nanosecondsPerCall(2));
    }
}
