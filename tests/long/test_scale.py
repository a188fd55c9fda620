"""Many threads, a large heap, and a server that runs for long."""

import time

from support import ROOT, TallyTest

TOMCAT = "/usr/share/java/tomcat10-embed-core.jar"

# Each prints its peak memory in KB, and the CPU time that it has used.
SCALE = """
    import java.nio.file.*;
    import java.util.*;
    import java.util.concurrent.*;

    public class Scale {
        record Node(Node next, long[] payload) {}

        static void threads(int count) throws Exception {
            CyclicBarrier together = new CyclicBarrier(count, System::gc);
            List<FutureTask<Integer>> tasks = new ArrayList<>();
            for (int n = 0; n < count; n++) {
                tasks.add(new FutureTask<>(() -> {
                    List<String> own = new ArrayList<>();
                    for (int i = 0; i < 3000; i++) {
                        own.add("item " + i);
                        if (i % 1000 == 0) together.await();
                    }
                    return own.size();
                }));
                new Thread(tasks.get(n)).start();
            }
            for (var task : tasks) if (task.get() != 3000) throw new AssertionError();
        }

        static void heap(int megabytes) {
            Node[] lists = new Node[megabytes];
            for (int n = 0; n < megabytes; n++)
                for (int i = 0; i < 2048; i++) {
                    lists[n] = new Node(lists[n], new long[60]);
                    lists[n].payload[59] = n;
                }
            System.gc();
            for (int n = 0; n < megabytes; n++)
                for (Node node = lists[n]; node != null; node = node.next)
                    if (node.payload[59] != n) throw new AssertionError();
        }

        public static void main(String[] args) throws Exception {
            if (args[0].equals("threads")) threads(Integer.parseInt(args[1]));
            else heap(Integer.parseInt(args[1]));
            for (String line : Files.readAllLines(Path.of("/proc/self/status")))
                if (line.startsWith("VmHWM")) System.out.println(line.replaceAll("\\\\D", ""));
            System.out.println(ProcessHandle.current().info().totalCpuDuration().get());
        }
    }
"""

# Each minute it prints the live heap and the peak memory, in KB.
SOAK = """
    import java.nio.file.*;

    public class Soak {
        public static void main(String[] args) throws Exception {
            Thread watcher = new Thread(() -> {
                try {
                    for (int minute = 1; minute <= 10; minute++) {
                        Thread.sleep(60_000);
                        System.gc();
                        Runtime heap = Runtime.getRuntime();
                        System.out.println((heap.totalMemory() - heap.freeMemory()) / 1024);
                        for (String line : Files.readAllLines(Path.of("/proc/self/status")))
                            if (line.startsWith("VmHWM"))
                                System.out.println(line.replaceAll("\\\\D", ""));
                    }
                    System.exit(0);
                } catch (Exception e) {
                    throw new IllegalStateException(e);
                }
            });
            watcher.setDaemon(true);
            watcher.start();
            TomcatServe.main(new String[] {"100000000"}); // it throws if a request fails
        }
    }
"""


class Growth(TallyTest):
    timeout_s = 900.0

    def peak_kb(self, kind: str, size: int) -> int:
        """A virtual machine's first use of a page can cost ten times as much, so it runs again."""
        for _ in range(3):
            started = time.monotonic()
            peak, cpu = self.output(self.tally("-Xmx12g", "Scale", kind, str(size))).split()
            print(f"{kind} {size}: {time.monotonic() - started:.2f} s, {cpu} of CPU, {peak} KB")
        return int(peak)

    def assert_proportional(self, kind: str, size: int) -> None:
        self.compile("Scale", SCALE)
        self.assertLess(self.peak_kb(kind, size), 12 * self.peak_kb(kind, size // 10))

    def test_threads(self) -> None:
        self.assert_proportional("threads", 2000)

    def test_live_heap(self) -> None:
        self.assert_proportional("heap", 8200)


class Server(TallyTest):
    timeout_s = 900.0

    def test_ten_minutes_of_tomcat(self) -> None:
        sources = f"{ROOT}/bench/src/apps:{ROOT}/bench/src/common"
        self.compile("Soak", SOAK, "-encoding", "UTF-8", "-cp", TOMCAT, "-sourcepath", sources)
        # The limit keeps the nursery from growing with the machine's load.
        report = self.output(self.tally("-Xmx32m", "-cp", f".:{TOMCAT}", "Soak"))
        figures = [int(line) for line in report.split()]
        self.assertEqual(len(figures), 20)
        live_kb, peaks_kb = figures[::2], figures[1::2]
        print(f"live heap {live_kb} KB, peak memory {peaks_kb} KB")
        self.assertLess(min(live_kb[-3:]), 1.1 * min(live_kb[1:4]), live_kb)
        self.assertLess(peaks_kb[-1], 1.1 * peaks_kb[2], peaks_kb)
