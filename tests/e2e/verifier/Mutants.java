import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * Damages the code, exception tables and stack maps of real classes, and prints what linking says
 * of each mutant. Arguments: the seed, the mutants to make of each class, and the classes.
 */
public final class Mutants {
    private record Range(int start, int length) {}

    /** Defines one class itself, and leaves all others to its parent. */
    private static final class Loader extends ClassLoader {
        Class<?> define(byte[] bytes) {
            return defineClass(null, bytes, 0, bytes.length);
        }
    }

    private final byte[] original;
    private final ByteBuffer in;
    private final List<Range> ranges = new ArrayList<>();
    private String[] texts;

    private Mutants(byte[] original) {
        this.original = original;
        in = ByteBuffer.wrap(original);
        skip(8);
        readPool();
        skip(6);
        skip(2 * in.getChar());
        for (int fieldsThenMethods = 0; fieldsThenMethods < 2; fieldsThenMethods++) {
            for (int left = in.getChar(); left > 0; left--) {
                skip(6);
                readAttributes();
            }
        }
    }

    private void skip(int length) {
        in.position(in.position() + length);
    }

    private void take(int length) {
        if (length > 0) {
            ranges.add(new Range(in.position(), length));
        }
        skip(length);
    }

    private void readPool() {
        texts = new String[in.getChar()];
        for (int i = 1; i < texts.length; i++) {
            switch (in.get()) {
                case 1 -> {
                    int length = in.getChar();
                    texts[i] = new String(original, in.position(), length);
                    skip(length);
                }
                case 5, 6 -> {
                    skip(8);
                    i++;
                }
                case 7, 8, 16 -> skip(2);
                case 15 -> skip(3);
                default -> skip(4);
            }
        }
    }

    private void readAttributes() {
        for (int left = in.getChar(); left > 0; left--) {
            String name = texts[in.getChar()];
            int length = in.getInt();
            if (name.equals("Code")) {
                skip(4);
                take(in.getInt());
                take(8 * in.getChar());
                readAttributes();
            } else if (name.equals("StackMapTable")) {
                take(length);
            } else {
                skip(length);
            }
        }
    }

    private byte[] mutate(Random random) {
        byte[] bytes = original.clone();
        Range range = ranges.get(random.nextInt(ranges.size()));
        for (int left = 1 + random.nextInt(2); left > 0; left--) {
            int at = range.start + random.nextInt(range.length);
            bytes[at] = (byte) switch (random.nextInt(4)) {
                case 0 -> random.nextInt(256);
                case 1 -> bytes[at] + random.nextInt(9) - 4;
                case 2 -> 87 + random.nextInt(9); // pop to swap
                default -> bytes[range.start + random.nextInt(range.length)];
            };
        }
        return bytes;
    }

    private static String link(byte[] bytes) {
        try {
            new Loader().define(bytes).getConstructors();
            return "accepted";
        } catch (LinkageError | SecurityException e) {
            return e.toString().lines().findFirst().orElseThrow();
        }
    }

    public static void main(String[] args) throws IOException {
        Random random = new Random(Long.parseLong(args[0]));
        for (String name : List.of(args).subList(2, args.length)) {
            try (InputStream file = ClassLoader.getSystemResourceAsStream(name + ".class")) {
                Mutants mutants = new Mutants(file.readAllBytes());
                System.out.println(name + ": " + link(mutants.original));
                for (int i = 0; i < Integer.parseInt(args[1]); i++) {
                    System.out.println(name + " " + i + ": " + link(mutants.mutate(random)));
                }
            }
        }
    }
}
