// Boxes that a compiler need not make: small values must still come from the cache, and others keep one identity.
import static support.Check.*;

import java.util.HashMap;
import java.util.Map;
import java.util.function.IntToLongFunction;

public class Boxes {
    static final Integer SMALL = 7, LARGE = 1007;
    static final Long SMALL_LONG = -128L;
    static final Map<Object, Integer> MAP = new HashMap<>();
    static int surprise = -1;

    static void sweep(String name, IntToLongFunction probe) {
        long digest = 0;
        surprise = Integer.MIN_VALUE;
        for (int call = 0; call < HOT; call++) digest = mix(digest, probe.applyAsLong(call % 1300 - 200));
        for (int value : new int[] {7, 1007, -128, -129, 127, 128, 0}) {
            surprise = value;
            digest = mix(digest, probe.applyAsLong(value));
        }
        show(name, digest);
    }

    static long bits(boolean... tests) {
        long bits = 1;
        for (boolean test : tests) bits = 2 * bits + (test ? 1 : 0);
        return bits;
    }

    public static void main(String[] args) {
        for (int i = -150; i < 1100; i += 3) {
            MAP.put(i, i);
            MAP.put((long) i, -i);
        }
        sweep("against real boxes", n -> {
            Integer box = n;
            return bits(box == SMALL, LARGE == box, box != null, Long.valueOf(n) == SMALL_LONG,
                Long.valueOf(n + (1L << 32)) == SMALL_LONG);
        });
        sweep("against each other", n -> bits(Integer.valueOf(n) == Integer.valueOf(n), Long.valueOf(n) == Long.valueOf(-n)));
        sweep("after a surprise", n -> {
            Integer box = n, alias = box;
            Long wide = (long) n;
            return n != surprise ? box + wide : bits(box == alias, box == Integer.valueOf(n), wide == Long.valueOf(n));
        });
        sweep("in a loop", n -> {
            Integer sum = n;
            for (int i = 0; i < (n & 6); i++) sum += i % 2 * 2 - 1;
            return n != surprise ? sum : bits(sum == Integer.valueOf(n));
        });
        sweep("in a holder", n -> {
            Object[] holder = {n, (long) n};
            return n != surprise ? (Integer) holder[0] + (Long) holder[1] : bits(holder[0] == Integer.valueOf(n));
        });
        sweep("as keys", n -> MAP.getOrDefault(n, 1) * 10_000L + MAP.getOrDefault((long) n, 2));
        sweep("locked", n -> {
            Object box = n;
            synchronized (box) {
                return bits(Thread.holdsLock(SMALL));
            }
        });
    }
}
