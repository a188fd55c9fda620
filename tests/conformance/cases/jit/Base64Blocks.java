import java.util.Arrays;
import java.util.Base64;
import java.util.Random;
import support.Check;

/** Base64 in all three forms, at every length near a vector's size, and with a stray byte at any place. */
public class Base64Blocks {
    public static void main(String[] args) {
        Base64.Encoder[] encoders = {Base64.getEncoder(), Base64.getUrlEncoder(), Base64.getMimeEncoder()};
        Base64.Decoder[] decoders = {Base64.getDecoder(), Base64.getUrlDecoder(), Base64.getMimeDecoder()};
        Random random = new Random(1);
        long encoded = 0, decoded = 0;
        for (int round = 0; round < 12_000; round++) {
            byte[] bytes = new byte[round % 211];
            random.nextBytes(bytes);
            byte[] text = encoders[round % 3].encode(bytes);
            encoded = Check.mix(encoded, Arrays.hashCode(text));
            if (round % 4 == 0 && text.length > 0) text[random.nextInt(text.length)] = (byte) random.nextInt();
            // What is past the result, and what was written before an error, must be as the JDK's loop leaves it.
            byte[] into = new byte[bytes.length + round % 5];
            Base64.Decoder decoder = decoders[round % 3];
            decoded = Check.mix(decoded, Check.outcome(() -> decoder.decode(text, into)).hashCode());
            decoded = Check.mix(decoded, Arrays.hashCode(into));
        }
        Check.show("digests", encoded, decoded);
    }
}
