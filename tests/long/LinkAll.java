import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Links, without initializing, every class in the given jars, or with no arguments in the JDK's
 * image. Prints those that fail, and then how many did not.
 */
public final class LinkAll {
    private static int linked;

    private static void linkBelow(Path root, ClassLoader loader) throws IOException {
        try (Stream<Path> files = Files.walk(root)) {
            files.map(file -> root.relativize(file).toString())
                    .filter(name -> name.endsWith(".class") && !name.contains("-"))
                    .sorted()
                    .forEach(name -> link(name.replaceFirst("\\.class$", "").replace('/', '.'), loader));
        }
    }

    private static void link(String name, ClassLoader loader) {
        try {
            Class.forName(name, false, loader).getConstructors();
            linked++;
        } catch (ClassNotFoundException | LinkageError | SecurityException e) {
            System.out.println(name + ": " + e.getClass().getName());
        }
    }

    private static void linkImage() throws IOException {
        FileSystem image = FileSystems.getFileSystem(URI.create("jrt:/"));
        ModuleLayer layer = ModuleLayer.boot();
        for (String module : layer.modules().stream().map(Module::getName).sorted().toList()) {
            linkBelow(image.getPath("/modules", module), layer.findLoader(module));
        }
    }

    private static void linkJars(List<Path> jars) throws IOException {
        List<URL> urls = new ArrayList<>();
        for (Path jar : jars) {
            urls.add(jar.toUri().toURL());
        }
        ClassLoader parent = ClassLoader.getPlatformClassLoader();
        try (URLClassLoader loader = new URLClassLoader(urls.toArray(URL[]::new), parent)) {
            for (Path jar : jars) {
                try (FileSystem contents = FileSystems.newFileSystem(jar)) {
                    linkBelow(contents.getPath("/"), loader);
                }
            }
        }
    }

    public static void main(String[] args) throws IOException {
        if (args.length == 0) {
            linkImage();
        } else {
            linkJars(Stream.of(args).map(Path::of).toList());
        }
        System.out.println(linked);
    }
}
