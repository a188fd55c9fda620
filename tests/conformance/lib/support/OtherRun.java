package support;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.Stream;

/**
 * Runs a case differently, to leave a snapshot that fits the case's own run badly: every class of the
 * class path is loaded and linked first, in reverse order, whether or not the case would do that.
 */
public final class OtherRun {
    private OtherRun() {}

    public static void main(String[] args) throws Throwable {
        Path root = Path.of("classes");
        try (Stream<Path> files = Files.walk(root)) {
            files.map(file -> root.relativize(file).toString())
                    .filter(name -> name.endsWith(".class"))
                    .sorted(Comparator.reverseOrder())
                    .map(name -> name.substring(0, name.lastIndexOf('.')).replace('/', '.'))
                    .forEach(OtherRun::link);
        }
        var main = Class.forName(args[0]).getMethod("main", String[].class);
        main.setAccessible(true);
        main.invoke(null, (Object) Arrays.copyOfRange(args, 1, args.length));
    }

    private static void link(String name) {
        try {
            Class.forName(name, false, OtherRun.class.getClassLoader()).getDeclaredConstructors();
        } catch (ClassNotFoundException | LinkageError | SecurityException expected) {
            // Many cases have classes that are broken on purpose.
        }
    }
}
