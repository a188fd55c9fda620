import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/** javac, as a build daemon runs it: the same sources again and again, with one file manager. */
public class JavacCompile {
    static final JavaCompiler COMPILER = ToolProvider.getSystemJavaCompiler();
    static final StandardJavaFileManager FILES = COMPILER.getStandardFileManager(null, null, null);
    static boolean isConfigured;

    public static void main(String[] args) throws IOException {
        List<String> options = isConfigured ? List.of("-proc:none")
                : List.of("-proc:none", "-d", "out", "--patch-module", "java.logging=" + args[0] + "/java.logging");
        isConfigured = true;
        List<String> names = Files.readAllLines(Path.of(args[1])).stream().map(line -> line.replace("\"", "")).toList();
        if (!COMPILER.getTask(null, FILES, null, options, null, FILES.getJavaFileObjectsFromStrings(names)).call()) {
            throw new IllegalStateException("the sources did not compile");
        }
        System.out.println("compiled " + names.size());
    }
}
