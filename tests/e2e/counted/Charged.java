import java.lang.reflect.Method;
import java.util.*;
import java.util.function.*;
import java.util.stream.*;

/** Crosses between its own code and the JDK in every way that changes the current account. */
public class Charged {
    interface Sized { int size(); }
    static class Inherits extends ArrayList<Integer> implements Sized {}
    static class Own implements Sized { public int size() { return 1; } }
    static class Other implements Sized { public int size() { return 2; } }
    static class Third implements Sized { public int size() { return 3; } }
    static class Late { static final Sized[] ALL = {new Own(), new Inherits(), "text"::length}; }

    static final Map<Integer, Integer> MEMO = new TreeMap<>();
    static long sink;

    static void formats(int i) {
        sink += String.format("%5d %s %.2f %tY", i, "x", i / 3.0, new Date(0)).length();
    }

    static void calledBack(int i) {
        List<Integer> list = new ArrayList<>(List.of(i, 3, i % 7, 9));
        list.sort((a, b) -> Integer.toString(a).compareTo(Integer.toString(b)));
        sink += list.stream().map(String::valueOf).collect(Collectors.joining()).length();
    }

    static int recurses(int depth) {
        return depth == 0 ? MEMO.size() : Optional.of(depth).map(d -> recurses(d - 1)).get();
    }

    static void throwsThrough(int i) {
        try {
            List.of(i).forEach(each -> sink += Integer.parseInt(each % 3 == 0 ? "x" : "1"));
        } catch (NumberFormatException e) {
            MEMO.merge(i % 16, 1, Integer::sum);
        }
    }

    static void dispatches(Sized sized) {
        sink += sized.size();
    }

    static void pauses(int i) {
        List.of(i, i).forEach(each -> { if (each % 50 == 0) Thread.yield(); });
    }

    static void work() {
        Sized[] all = {new Own(), new Other(), new Third()};
        for (int i = 0; i < 3000; i++) {
            // Until here, optimized code may take it that a Sized is never a library's.
            if (i == 2000) all = Late.ALL;
            formats(i);
            calledBack(i);
            sink += recurses(i % 4);
            throwsThrough(i);
            dispatches(all[i % 3]);
            pauses(i);
        }
    }

    public static void main(String[] arguments) throws Exception {
        Runnable work = Charged::work;
        Thread thread = new Thread(work);
        if (arguments.length > 0) {
            Method start = Thread.class.getMethod("startVirtualThread", Runnable.class);
            thread = (Thread) start.invoke(null, work);
        } else {
            thread.start();
        }
        thread.join();
        work.run();
        List.of(1).forEach(status -> System.exit(0));
    }
}
