import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.MessageDigest;
import java.security.Security;
import java.security.Signature;
import java.util.HexFormat;
import javax.crypto.Cipher;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.bouncycastle.crypto.generators.SCrypt;
import org.bouncycastle.jce.provider.BouncyCastleProvider;

/** Bouncy Castle as a security provider: long unrolled methods of shifts, rotations and carries. */
public class BouncyCiphers {
    public static void main(String[] args) throws Exception {
        Security.addProvider(new BouncyCastleProvider());
        byte[] key = SCrypt.generate("password".getBytes(), "salt".getBytes(), 1024, 8, 1, 32);
        byte[] data = new byte[200_000];
        for (String name : new String[] {"AES/GCM/NoPadding", "Serpent/CTR/NoPadding", "Twofish/CBC/PKCS7Padding"}) {
            Cipher cipher = Cipher.getInstance(name, "BC");
            cipher.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(key, name.split("/")[0]), new IvParameterSpec(key, 0, 16));
            data = cipher.doFinal(data);
        }
        for (String name : new String[] {"BLAKE2B-256", "KECCAK-256", "RIPEMD160", "Skein-512-256", "Tiger"}) {
            System.out.println(name + " " + HexFormat.of().formatHex(MessageDigest.getInstance(name, "BC").digest(data)));
        }
        KeyPair pair = KeyPairGenerator.getInstance("Ed25519", "BC").generateKeyPair();
        Signature signature = Signature.getInstance("Ed25519", "BC");
        signature.initSign(pair.getPrivate());
        signature.update(key);
        byte[] signed = signature.sign();
        signature.initVerify(pair.getPublic());
        signature.update(key);
        System.out.println("verified " + signature.verify(signed));
    }
}
