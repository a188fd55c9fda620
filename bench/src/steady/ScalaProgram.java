import java.io.IOException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;

/** Scala: compiles a program once, and runs it on each call. */
public class ScalaProgram {
    static Method run;

    public static void main(String[] args) throws IOException, ReflectiveOperationException {
        if (run == null) {
            scala.tools.nsc.Main.process(new String[] {"-usejavacp", "-d", ".", args[0] + ".scala"});
            ClassLoader loader = new URLClassLoader(new URL[] {Path.of("").toUri().toURL()});
            run = loader.loadClass(args[0]).getMethod("run", int.class);
        }
        System.out.println(run.invoke(null, Integer.parseInt(args[1])));
    }
}
