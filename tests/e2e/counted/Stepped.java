import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Runs a small method. Given an argument, single-steps it too, and prints how many steps that took. */
public final class Stepped {
    private Stepped() {}

    /** Counts the steps that this thread takes within a range of addresses, from here on. */
    private static native void startStepping(long start, long size);

    private static native long stopStepping();

    static int collatz(long n) {
        int steps = 0;
        for (; n != 1; steps++) {
            switch ((int) (n % 6)) {
                case 0, 2, 4 -> n /= 2;
                case 1, 3, 5 -> n = 3 * n + 1;
                default -> throw new AssertionError();
            }
        }
        return steps;
    }

    public static void main(String[] args) throws IOException {
        collatz(27);
        if (args.length == 0) return;
        Path map = Path.of("/tmp/perf-" + ProcessHandle.current().pid() + ".map");
        String[] fields = Files.readAllLines(map).stream().filter(line -> line.contains("Stepped.collatz"))
                .findFirst().orElseThrow().split(" ");
        Files.delete(map);
        System.loadLibrary("stepper");
        startStepping(Long.parseLong(fields[0], 16), Long.parseLong(fields[1], 16));
        collatz(27);
        System.out.println(stopStepping());
    }
}
