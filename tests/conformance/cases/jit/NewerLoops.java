// The loops that the later JDKs offer for a compiler to replace: hash codes of arrays, ChaCha20 and
// Poly1305. Lengths fall on both sides of each vector's size, and some inputs are all ones.
// @jdk 21 25
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Random;
import javax.crypto.Cipher;
import javax.crypto.spec.ChaCha20ParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import support.Check;

public class NewerLoops {
    static final Random RANDOM = new Random(1);

    static byte[] bytes(int count) {
        byte[] bytes = new byte[count];
        RANDOM.nextBytes(bytes);
        return bytes;
    }

    static long hashes(int count) {
        ByteBuffer bytes = ByteBuffer.wrap(bytes(4 * count));
        short[] shorts = new short[count];
        char[] chars = new char[count];
        int[] ints = new int[count];
        bytes.asShortBuffer().get(shorts);
        bytes.asCharBuffer().get(chars);
        bytes.asIntBuffer().get(ints);
        return Arrays.hashCode(new int[] {Arrays.hashCode(bytes.array()), Arrays.hashCode(shorts), Arrays.hashCode(chars),
                Arrays.hashCode(ints), new String(chars).hashCode(),
                new String(bytes.array(), 0, count, StandardCharsets.ISO_8859_1).hashCode()});
    }

    static long encrypt(Cipher stream, Cipher sealing, int round) throws Exception {
        SecretKeySpec key = new SecretKeySpec(bytes(32), "ChaCha20");
        byte[] text = bytes(round * 7 % 1100), ones = new byte[round % 300];
        Arrays.fill(ones, (byte) -1);
        stream.init(Cipher.ENCRYPT_MODE, key, new ChaCha20ParameterSpec(bytes(12), -(round % 20)));
        long digest = Arrays.hashCode(stream.doFinal(text));
        sealing.init(Cipher.ENCRYPT_MODE, key, new IvParameterSpec(bytes(12)));
        sealing.updateAAD(ones);
        digest = Check.mix(digest, Arrays.hashCode(sealing.update(text, 0, text.length / 3)));
        return Check.mix(digest, Arrays.hashCode(sealing.doFinal(text, text.length / 3, text.length / 2)));
    }

    public static void main(String[] args) throws Exception {
        long hashed = 0, encrypted = 0;
        Cipher stream = Cipher.getInstance("ChaCha20"), sealing = Cipher.getInstance("ChaCha20-Poly1305");
        for (int round = 0; round < 10_000; round++) {
            hashed = Check.mix(hashed, hashes(round % 300));
            encrypted = Check.mix(encrypted, encrypt(stream, sealing, round));
        }
        Check.show("hashes", hashed);
        Check.show("ciphers", encrypted);
    }
}
