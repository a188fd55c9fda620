import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.mozilla.javascript.Context;
import org.mozilla.javascript.Script;
import org.mozilla.javascript.tools.shell.Global;

/** Rhino: compiles a script once, and runs it on each call. */
public class RhinoScript {
    static final Context CONTEXT = Context.enter();
    static final Global GLOBAL = new Global(CONTEXT);
    static Script script;

    public static void main(String[] args) throws IOException {
        if (script == null) {
            script = CONTEXT.compileString(Files.readString(Path.of(args[0])), args[0], 1, null);
            GLOBAL.put("arguments", GLOBAL, CONTEXT.newArray(GLOBAL, new Object[] {args[1]}));
        }
        script.exec(CONTEXT, GLOBAL);
    }
}
