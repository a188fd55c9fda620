// Several threads do the same things for the first time at once, so that they meet wherever the VM
// loads, links or fills in something lazily.
import static support.Check.*;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Proxy;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.*;
import java.util.concurrent.*;
import java.util.stream.Collectors;

public class FirstUses {
    static final int THREADS = 8;

    interface Task { Object run() throws Throwable; }
    record Point(int x, String name) {}
    enum Colour { RED, GREEN }

    static List<Task> tasks() {
        return List.of(
                () -> List.of(3, 1, 2).stream().sorted().map(i -> i * 2).collect(Collectors.toList()),
                () -> String.format("%05d %s", 42, new BigDecimal("1.50").pow(3)),
                () -> LocalDate.parse("2020-02-29").plusYears(1),
                () -> new Point(1, "p").toString() + new Point(1, "p").equals(null),
                () -> MethodHandles.lookup()
                        .findVirtual(String.class, "repeat", MethodType.methodType(String.class, int.class))
                        .invoke("ab", 2),
                () -> Point.class.getDeclaredConstructors()[0].newInstance(2, "q"),
                () -> Colour.valueOf("GREEN").getDeclaringClass().getModifiers(),
                () -> ((Task) Proxy.newProxyInstance(Task.class.getClassLoader(),
                        new Class<?>[] {Task.class}, (proxy, method, args) -> method.getName())).run(),
                () -> StackWalker.getInstance().walk(frames -> frames.findFirst().isPresent()),
                () -> new Throwable().getStackTrace()[0].getClassName().intern(),
                () -> java.lang.reflect.Array.newInstance(Colour.class, 1, 2, 3).getClass(),
                () -> Class.forName("java.sql.Timestamp").getPackage().getName(),
                () -> ManagementFactory.getThreadMXBean().getThreadInfo(Thread.currentThread().getId(), 2) != null);
    }

    public static void main(String[] args) throws Exception {
        CyclicBarrier start = new CyclicBarrier(THREADS);
        Callable<String> work = () -> {
            StringJoiner results = new StringJoiner("\n");
            start.await();
            for (Task task : tasks()) {
                start.await();
                try {
                    results.add(String.valueOf(task.run()));
                } catch (Throwable thrown) {
                    results.add(thrown.toString());
                }
            }
            return results.toString();
        };
        ExecutorService pool = Executors.newFixedThreadPool(THREADS);
        Set<String> distinct = new HashSet<>();
        for (Future<String> result : pool.invokeAll(Collections.nCopies(THREADS, work))) {
            distinct.add(result.get());
        }
        pool.shutdown();
        show("results", distinct);
    }
}
