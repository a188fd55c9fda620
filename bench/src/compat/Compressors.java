import com.github.luben.zstd.ZstdInputStream;
import com.github.luben.zstd.ZstdOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.List;
import net.jpountz.lz4.LZ4Factory;
import org.xerial.snappy.Snappy;

/** Zstandard, Snappy and LZ4 through JNI's critical sections, and LZ4 through Unsafe. */
public class Compressors {
    static void report(String name, byte[] text, byte[] packed, byte[] unpacked) {
        System.out.println(name + " " + packed.length + " " + Arrays.hashCode(packed) + " " + Arrays.equals(text, unpacked));
    }

    public static void main(String[] args) throws IOException {
        StringBuilder lines = new StringBuilder();
        for (int i = 0; i < 20_000; i++) {
            lines.append("reading ").append(i * i % 977).append(" at gate ").append(i % 13).append('\n');
        }
        byte[] text = lines.toString().getBytes();
        ByteArrayOutputStream buffer = new ByteArrayOutputStream();
        try (OutputStream out = new ZstdOutputStream(buffer)) {
            out.write(text);
        }
        byte[] packed = buffer.toByteArray();
        try (ZstdInputStream in = new ZstdInputStream(new ByteArrayInputStream(packed))) {
            // The packed bytes differ between releases of libzstd, and a JDK may bring its own.
            System.out.println("zstd " + (packed.length < text.length) + " " + Arrays.equals(text, in.readAllBytes()));
        }
        packed = Snappy.compress(text);
        report("snappy", text, packed, Snappy.uncompress(packed));
        for (LZ4Factory lz4 : List.of(LZ4Factory.nativeInstance(), LZ4Factory.unsafeInstance())) {
            packed = lz4.fastCompressor().compress(text);
            report(lz4.toString(), text, packed, lz4.safeDecompressor().decompress(packed, text.length));
        }
    }
}
