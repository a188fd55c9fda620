import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

public class Subroutines {
    public static void main(String[] args) throws Exception {
        URL[] path = {Path.of("old").toUri().toURL()};
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            Class<?> type = new URLClassLoader(path).loadClass("Finally");
            threads.add(Thread.startVirtualThread((Runnable) type.getConstructor().newInstance()));
        }
        for (Thread thread : threads) {
            while (!thread.join(java.time.Duration.ofMillis(50))) {
                System.gc();
            }
        }
    }
}
