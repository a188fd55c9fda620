import groovy.lang.Binding;
import groovy.lang.GroovyShell;
import groovy.lang.Script;
import java.io.File;
import java.io.IOException;

/** Groovy: compiles a script once, and runs it on each call. */
public class GroovyScript {
    static Script script;

    public static void main(String[] args) throws IOException {
        if (script == null) {
            script = new GroovyShell(new Binding(new String[] {args[1]})).parse(new File(args[0]));
        }
        script.run();
    }
}
