package tally.cache;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.jar.JarFile;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Does once what most programs do. The snapshot of the booted VM holds the JDK's classes that this
 * needs, loaded and compiled but not initialized, so that a program's first run is quick too.
 */
final class Warmup {
    private Warmup() {}

    public static void main(String[] args) throws Throwable {
        System.out.println(args[0]);
        if (args[0].equals("most")) {
            doTheRest();
        }
    }

    private static void doTheRest() throws Throwable {
        Path home = Path.of(System.getProperty("java.home"));
        List<String> lines = readText(home.resolve("release"));
        System.out.println(useHandles());
        System.out.printf("%-8s %5d %.2f%n", collect(lines), lines.size(), 0.5);
        System.err.println(readJar(home.resolve("lib/jrt-fs.jar")));
        System.err.println(reflectAndThrow());
        System.exit(0);
    }

    private static List<String> readText(Path file) throws IOException {
        List<String> lines = new ArrayList<>(Files.readAllLines(file));
        try (BufferedReader reader = Files.newBufferedReader(file)) {
            lines.addAll(Arrays.asList(reader.readLine().split("\\W+")));
        }
        lines.add(Files.readString(file).trim().toLowerCase());
        return lines;
    }

    private static String useHandles() throws Throwable {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        MethodHandle length = lookup.findVirtual(String.class, "length", MethodType.methodType(int.class));
        MethodHandles.arrayElementVarHandle(int[].class).setVolatile(new int[1], 0, 1);
        return "length " + (int) length.invokeExact("text") + new AtomicReference<>().compareAndSet(null, "");
    }

    private static String collect(List<String> lines) {
        Map<String, Integer> counts = new TreeMap<>();
        lines.forEach(line -> counts.merge(line, 1, Integer::sum));
        Map<Integer, List<String>> groups = new LinkedHashMap<>(
                lines.stream().collect(Collectors.groupingBy(String::length)));
        int total = IntStream.range(0, groups.size()).filter(n -> n > 0).map(n -> n * n).sum();
        return counts.entrySet().stream()
                .sorted(Map.Entry.<String, Integer>comparingByValue().reversed()
                        .thenComparing(Map.Entry::getKey, Comparator.naturalOrder()))
                .limit(total).map(Map.Entry::getKey).collect(Collectors.joining(", "));
    }

    private static String readJar(Path jar) throws IOException, ClassNotFoundException {
        try (JarFile file = new JarFile(jar.toFile());
                URLClassLoader loader = new URLClassLoader(new URL[] {jar.toUri().toURL()}, null) {
                    @Override
                    public Class<?> loadClass(String name) throws ClassNotFoundException {
                        return name.startsWith("java.") ? super.loadClass(name) : findClass(name);
                    }
                }) {
            return file.getManifest().getMainAttributes().getValue("Manifest-Version")
                    + loader.loadClass("jdk.internal.jrtfs.JrtUtils");
        }
    }

    private static String reflectAndThrow() throws ReflectiveOperationException {
        Method parse = Integer.class.getMethod("parseInt", String.class);
        StringWriter trace = StringWriter.class.getConstructor().newInstance();
        try {
            parse.invoke(null, "no number");
        } catch (ReflectiveOperationException expected) {
            expected.printStackTrace(new PrintWriter(trace));
        }
        return trace.toString();
    }
}
