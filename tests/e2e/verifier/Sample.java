import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntSupplier;

/** Something for each of the verifier's rules, to be damaged by Mutants. */
public class Sample extends FilterInputStream {
    private long total;
    private static double scale;

    class Inner {
        final long start = total;
    }

    Sample(InputStream in, boolean wrap) {
        super(wrap ? new Sample(in == null ? System.in : in, false) : in);
    }

    Sample(int count) {
        this(null, switch (count) {
            case 0 -> false;
            default -> {
                while (count > 10) { // a loop while `this` is uninitialized
                    count /= 2;
                }
                yield count > 5;
            }
        });
    }

    int protectedMembers(Sample other, FilterInputStream filter, int[] array) throws Exception {
        other.in = in;
        filter.close();
        other.clone();
        return array.clone().length + super.read() + other.in.available() + filter.read();
    }

    double twoSlots(long a, double b, float c, long[] longs, double[] doubles) {
        total = longs[(int) a] += a << 3;
        scale = doubles[0]++ * (b = c + a);
        return total++ > a ? b : scale % c;
    }

    static Serializable arrays(byte[] b, boolean[] z, char[] c, short[] s, float[] f, Number[][] n) {
        z[b[0]] = c[s[1]]++ > f[2];
        n[0] = new Integer[n.length];
        Object[] either = z[0] ? n : new String[2][3];
        return either[0] instanceof int[] ints ? ints : new long[1];
    }

    Number handlers(Object lock, String text) {
        try (InputStream stream = in) {
            synchronized (lock) {
                int parsed = Integer.parseInt(text);
                return parsed + stream.read();
            }
        } catch (IOException | NumberFormatException e) {
            throw new IllegalStateException(text == null ? "none" : text, e);
        } finally {
            total--;
        }
    }

    static List<Object> loops(int count, Iterable<String> names) {
        List<Object> result = new ArrayList<>();
        for (String name : names) {
            for (long i = 0; i < count; i++) {
                IntSupplier length = name::length;
                result.add(switch (length.getAsInt()) {
                    case 1, 2, 3 -> name + i;
                    case 4 -> Sample.class;
                    default -> switch (count) {
                        case 10, 1000 -> 0.5;
                        default -> null;
                    };
                });
            }
        }
        return result;
    }
}
