// arraycopy and clone at each size, overlap and type, and what later loads see of them.
import static support.Check.*;

import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntToLongFunction;

public class Copies {
    static class Plain {
        int number = 5;
        Object held = "held";

        Plain copy() {
            try {
                return (Plain) clone();
            } catch (CloneNotSupportedException e) {
                return this;
            }
        }
    }

    static class Twin extends Plain implements Cloneable {}

    static final class Wide extends Twin {
        long more = 1L << 40;
    }

    static void sweep(String name, IntToLongFunction probe) {
        long digest = 0;
        for (int call = 0; call < HOT + 2000; call++) {
            try {
                digest = mix(digest, probe.applyAsLong(call < HOT ? call % 1000 : HOT - call));
            } catch (RuntimeException thrown) {
                digest = mix(digest, thrown.getClass().getName().hashCode());
            }
        }
        show(name, digest);
    }

    static byte[] bytes() {
        byte[] bytes = new byte[50];
        for (int i = 0; i < bytes.length; i++) bytes[i] = (byte) (i * 7);
        return bytes;
    }

    public static void main(String[] args) {
        sweep("bytes", n -> {
            byte[] bytes = bytes();
            int before = bytes[4];
            System.arraycopy(bytes, n % 5, bytes, n / 5 % 5, n / 25);
            return Arrays.hashCode(bytes) + before * 1000L + bytes[4];
        });
        Object[] numbers = new Object[24];
        Arrays.setAll(numbers, i -> i);
        sweep("overlapping references", n -> {
            Object[] copy = numbers.clone();
            System.arraycopy(copy, n % 7, copy, n / 7 % 7, n / 49);
            return Arrays.hashCode(copy);
        });
        Object[] names = new Object[300];
        Arrays.setAll(names, i -> i == 290 ? i : i % 9 == 0 ? null : "name " + i);
        String[] checked = new String[300];
        sweep("checked over several cards", n -> {
            if (n % 16 != 0) return Arrays.hashCode(Arrays.copyOfRange(checked, 280, 300));
            Arrays.fill(checked, "old");
            System.arraycopy(names, 3, checked, 1, Math.abs(n) % (n < 0 ? 297 : 280));
            return Arrays.hashCode(checked);
        });
        sweep("chars and longs", n -> {
            char[] chars = "a string that is over 32 bytes".toCharArray();
            long[] longs = {1, 2, 3, 4, 5, 6, 7, 8, 9};
            System.arraycopy(chars, n % 3, chars, n / 3 % 3, n / 50);
            System.arraycopy(longs, n % 3, longs, n / 3 % 3, n / 150);
            return Arrays.hashCode(chars) + Arrays.hashCode(longs);
        });
        sweep("a constant count", n -> {
            double[] reals = {1, 2, 3, 4, 5, 6};
            System.arraycopy(reals, n % 4, reals, n / 4 % 4, 3);
            return Arrays.hashCode(reals);
        });
        sweep("into a new array", n -> {
            int[] from = {n, 2, 3, 4}, to = new int[4];
            System.arraycopy(from, 0, to, 0, n % 5);
            return to[0] + to[3];
        });
        Object[] sources = {new byte[] {1, 2}, new boolean[2], null, "text", new Object[2]};
        sweep("of an unknown class", n -> {
            byte[] to = new byte[2];
            System.arraycopy(sources[n < 0 ? -n % 5 : 0], 0, to, 0, 2);
            return to[1] + Array.getLength(sources[n < 0 ? -n / 5 % 5 : 4]);
        });
        sweep("references", n -> {
            String[] to = {"a", "b"};
            String before = to[0];
            System.arraycopy(new Object[] {"c", n < 0 ? 1 : "d"}, 0, to, 0, n & 2);
            return (before + to[0] + to[1]).hashCode();
        });
        Plain[] originals = {new Twin(), new Wide(), new Plain()};
        sweep("instances", n -> {
            Plain original = originals[n < 0 ? -n % 3 : n % 2];
            original.number = n;
            Plain copy = original.copy();
            copy.number++;
            return original.number + copy.number + copy.held.hashCode() + (copy instanceof Wide wide ? wide.more : 0);
        });
        Runnable lambda = () -> {};
        List<Class<?>> classes = List.of(Object.class, int.class, Wide.class, List.class, Wide[].class, lambda.getClass());
        sweep("class queries", n -> {
            Class<?> type = classes.get(n % 6);
            return type.getModifiers() + (type.isHidden() ? 1 : 0) + String.valueOf(type.getSuperclass()).hashCode();
        });
    }
}
