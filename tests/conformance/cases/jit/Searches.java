import java.nio.ByteBuffer;
import java.util.Random;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import support.Check;

/** Searches and comparisons of texts with few letters, checksums of direct buffers, and large remainders. */
public class Searches {
    static final Random RANDOM = new Random(1);

    /** The wide letters share a byte with the narrow ones. */
    static String text(int length) {
        String letters = RANDOM.nextBoolean() ? "aab\u00e1" : "aaab\u6161\u0161";
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < length; i++) text.append(letters.charAt(RANDOM.nextInt(letters.length())));
        return text.toString();
    }

    static long search(int round) {
        String text = text(round % 150), word = text(round % 7);
        String twin = text.substring(0, RANDOM.nextInt(text.length() + 1)) + word;
        long digest = Check.mix(text.indexOf(word), text.indexOf(word, round % 160 - 3));
        digest = Check.mix(digest, text.indexOf(text.substring(text.length() * 3 / 4)));
        digest = Check.mix(digest, (text + "z").indexOf('z', round % 40) * 1000L + text.indexOf('\u0161'));
        return Check.mix(digest, text.compareTo(twin) * 100_000L + twin.compareTo(text));
    }

    static long sum(Checksum checksum, ByteBuffer buffer, int round) {
        checksum.update(buffer.clear().position(round % 70).limit(70 + round % 1900));
        return checksum.getValue();
    }

    static long remainders() {
        double x = Double.longBitsToDouble(RANDOM.nextLong()), y = Double.longBitsToDouble(RANDOM.nextLong());
        long digest = Check.mix(Double.hashCode(x % y), Double.hashCode(x % (x / 1024)));
        return Check.mix(digest, Double.hashCode(x % 0.1) + Float.hashCode((float) x % (float) (y % 1e9)));
    }

    public static void main(String[] args) {
        ByteBuffer buffer = ByteBuffer.allocateDirect(2000);
        while (buffer.hasRemaining()) buffer.putInt(RANDOM.nextInt());
        Checksum[] checksums = {new CRC32(), new CRC32C(), new Adler32()};
        long found = 0, summed = 0, left = 0;
        for (int round = 0; round < Check.HOT; round++) {
            found = Check.mix(found, search(round));
            summed = Check.mix(summed, sum(checksums[round % 3], buffer, round));
            left = Check.mix(left, remainders());
        }
        Check.show("digests", found, summed, left);
    }
}
