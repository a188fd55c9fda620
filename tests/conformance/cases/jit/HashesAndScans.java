// The library's loops that later JDKs put in one method each: hash codes of arrays, and the search for
// the first byte or character that an encoding can't hold.
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigInteger;
import java.util.Arrays;
import java.util.Random;

public class HashesAndScans {
    static long hashes(Random random, int length) {
        byte[] bytes = new byte[length + 1];
        char[] chars = new char[length];
        short[] shorts = new short[length];
        int[] ints = random.ints(length).toArray();
        for (int i = 0; i < length; i++) {
            bytes[i] = (byte) ints[i];
            chars[i] = (char) (ints[i] >> 4);
            shorts[i] = (short) (ints[i] >> 8);
        }
        return Arrays.hashCode(new int[] {Arrays.hashCode(bytes), Arrays.hashCode(chars), Arrays.hashCode(shorts),
                Arrays.hashCode(ints), new String(chars).hashCode(), new BigInteger(bytes).hashCode()});
    }

    static long scans(Random random, int length) {
        byte[] bytes = new byte[length + 3];
        char[] chars = new char[length + 3];
        Arrays.fill(bytes, (byte) 'a');
        Arrays.fill(chars, 'a');
        int odd = random.nextInt(length + 3);
        bytes[odd] = (byte) 0xc3;
        chars[odd] = '\u20ac';
        String wide = new String(chars, 1, length + 2);
        return new String(bytes, 1, length, UTF_8).hashCode() * 31L + new String(bytes, 2, length, US_ASCII).hashCode()
                + wide.substring(1, length + 1).hashCode() + wide.getBytes(UTF_8).length;
    }

    public static void main(String[] args) {
        Random random = new Random(1);
        long hashes = 0;
        long scans = 0;
        for (int i = 0; i < 100_000; i++) {
            hashes = hashes * 31 + hashes(random, i % 41);
            scans = scans * 31 + scans(random, i % 71);
        }
        System.out.println(hashes + " " + scans);
    }
}
