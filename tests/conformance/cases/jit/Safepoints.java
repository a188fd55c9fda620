// A collection has to be able to stop a thread in any loop, whatever that calls.
import static support.Check.*;

public class Safepoints {
    static volatile boolean isDone;
    static volatile int laps;

    /** Too long to inline, but with no call or loop of its own at which to stop. */
    static int scramble(int x) {
        x = (x ^ x >>> 1) * 40503 + (x << 1 ^ x >> 2) * (x + 1000) - (x | 2000) * (x & 3000);
        x = (x ^ x >>> 2) * 40505 + (x << 2 ^ x >> 3) * (x + 1001) - (x | 2001) * (x & 3001);
        x = (x ^ x >>> 3) * 40507 + (x << 3 ^ x >> 4) * (x + 1002) - (x | 2002) * (x & 3002);
        x = (x ^ x >>> 4) * 40509 + (x << 4 ^ x >> 5) * (x + 1003) - (x | 2003) * (x & 3003);
        x = (x ^ x >>> 5) * 40511 + (x << 5 ^ x >> 6) * (x + 1004) - (x | 2004) * (x & 3004);
        x = (x ^ x >>> 6) * 40513 + (x << 6 ^ x >> 2) * (x + 1005) - (x | 2005) * (x & 3005);
        x = (x ^ x >>> 7) * 40515 + (x << 7 ^ x >> 3) * (x + 1006) - (x | 2006) * (x & 3006);
        x = (x ^ x >>> 8) * 40517 + (x << 1 ^ x >> 4) * (x + 1007) - (x | 2007) * (x & 3007);
        x = (x ^ x >>> 9) * 40519 + (x << 2 ^ x >> 5) * (x + 1008) - (x | 2008) * (x & 3008);
        x = (x ^ x >>> 10) * 40521 + (x << 3 ^ x >> 6) * (x + 1009) - (x | 2009) * (x & 3009);
        return x;
    }

    static void spin(String name, Step loop) throws InterruptedException {
        isDone = false;
        laps = 0;
        Thread thread = spawn(loop);
        while (laps < 5 * LONG_LOOP) Thread.sleep(1);
        System.gc();
        isDone = true;
        thread.join();
        show(name, "stopped");
    }

    public static void main(String[] args) throws InterruptedException {
        spin("a long method", () -> {
            for (int x = 1; !isDone; laps++) x = scramble(x);
        });
        byte[] bytes = new byte[9];
        spin("an intrinsic", () -> {
            for (; !isDone; laps++) System.arraycopy(bytes, 0, bytes, 1, laps & 7);
        });
    }
}
