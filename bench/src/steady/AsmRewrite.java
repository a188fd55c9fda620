import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.analysis.Analyzer;
import org.objectweb.asm.tree.analysis.AnalyzerException;
import org.objectweb.asm.tree.analysis.BasicVerifier;

/** ASM: reads the classes of a jar into trees, analyzes their methods, and writes them again. */
public class AsmRewrite {
    static final List<byte[]> CLASSES = new ArrayList<>();

    static void read(String path) throws IOException {
        try (ZipFile jar = new ZipFile(path)) {
            for (ZipEntry entry : Collections.list(jar.entries())) {
                if (entry.getName().endsWith(".class")) {
                    try (InputStream in = jar.getInputStream(entry)) {
                        CLASSES.add(in.readAllBytes());
                    }
                }
            }
        }
    }

    public static void main(String[] args) throws IOException, AnalyzerException {
        if (CLASSES.isEmpty()) {
            read(args[0]);
        }
        Checksum checksum = new Checksum();
        for (byte[] bytes : CLASSES) {
            ClassNode tree = new ClassNode();
            new ClassReader(bytes).accept(tree, 0);
            for (MethodNode method : tree.methods) {
                checksum.add(new Analyzer<>(new BasicVerifier()).analyze(tree.name, method).length);
            }
            ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
            tree.accept(writer);
            checksum.add(Arrays.hashCode(writer.toByteArray()));
        }
        System.out.println("asm " + checksum);
    }
}
