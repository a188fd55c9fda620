import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorOutputStream;
import org.tukaani.xz.LZMA2Options;
import org.tukaani.xz.XZInputStream;
import org.tukaani.xz.XZOutputStream;

/** XZ for Java, or Commons Compress's bzip2: packs a text and unpacks it. */
public class Packing {
    static final byte[] TEXT = new Prose(36).words(40_000).getBytes(StandardCharsets.UTF_8);

    static LZMA2Options xzOptions() throws IOException {
        LZMA2Options options = new LZMA2Options();
        options.setDictSize(1 << 18);
        return options;
    }

    public static void main(String[] args) throws IOException {
        boolean isXz = args[0].equals("xz");
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream out = isXz ? new XZOutputStream(packed, xzOptions()) : new BZip2CompressorOutputStream(packed, 3)) {
            out.write(TEXT);
        }
        InputStream source = new ByteArrayInputStream(packed.toByteArray());
        try (InputStream in = isXz ? new XZInputStream(source) : new BZip2CompressorInputStream(source)) {
            System.out.println(packed.size() + " " + Arrays.equals(TEXT, in.readAllBytes()));
        }
    }
}
