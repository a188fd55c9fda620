import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.python.core.PyCode;
import org.python.util.PythonInterpreter;

/** Jython: compiles a script once, and runs it on each call. */
public class JythonScript {
    static PythonInterpreter python;
    static PyCode script;

    public static void main(String[] args) throws IOException {
        if (script == null) {
            PythonInterpreter.initialize(System.getProperties(), null, args);
            python = new PythonInterpreter();
            script = python.compile(Files.readString(Path.of(args[0])));
        }
        python.setOut(System.out);
        python.exec(script);
    }
}
