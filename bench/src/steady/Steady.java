import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/**
 * Calls another class's main method again and again for some seconds, after a first call that may set things up.
 * Every call must print the same. That text goes to standard output once, and the calls' times to standard error.
 */
public class Steady {
    static String outputOf(Method main, String[] args) throws ReflectiveOperationException {
        ByteArrayOutputStream captured = new ByteArrayOutputStream();
        PrintStream standard = System.out;
        System.setOut(new PrintStream(captured, true, StandardCharsets.UTF_8));
        try {
            main.invoke(null, (Object) args);
        } finally {
            System.setOut(standard);
        }
        return captured.toString(StandardCharsets.UTF_8);
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        Method main = Class.forName(args[1]).getMethod("main", String[].class);
        String[] rest = Arrays.copyOfRange(args, 2, args.length);
        String first = outputOf(main, rest);
        StringBuilder times = new StringBuilder("iterations_ns");
        long end = System.nanoTime() + (long) (Double.parseDouble(args[0]) * 1e9);
        for (long start = System.nanoTime(); start < end; start = System.nanoTime()) {
            String output = outputOf(main, rest);
            times.append(' ').append(System.nanoTime() - start);
            if (!output.equals(first)) {
                throw new IllegalStateException("the output changed from " + first + " to " + output);
            }
        }
        System.out.print(first);
        System.err.println(times);
    }
}
