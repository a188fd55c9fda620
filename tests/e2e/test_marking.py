"""The runtime's side of marking cycles: stacks, long copies, unloading, and an idle process."""

import re

from support import TallyTest

PROGRAM = """
    import java.lang.invoke.MethodHandles;
    import java.lang.ref.WeakReference;
    import java.nio.file.*;
    import java.util.*;
    import java.util.concurrent.*;

    public class Cycles {
        record Box(int value, Box next) {}
        static class Hidden {}

        static final Object[] ring = new Object[4096];
        static int turn;

        // Each array lives long enough to become old.
        static void churn(int megabytes) {
            for (int i = 0; i < megabytes * 256; i++) ring[turn++ % ring.length] = new byte[4080];
        }

        static void check(boolean holds) { if (!holds) throw new AssertionError(); }

        // Only the frames hold the boxes.
        static void descend(int depth, Phaser phaser) {
            Box box = new Box(depth, new Box(-depth, null));
            if (depth > 0) descend(depth - 1, phaser);
            if (depth % 50 == 0) phaser.arriveAndAwaitAdvance();
            check(box.value == depth && box.next.value == -depth);
        }

        static void stacks() throws Exception {
            Phaser phaser = new Phaser(41);
            List<FutureTask<Void>> tasks = new ArrayList<>();
            for (int i = 0; i < 40; i++) {
                tasks.add(new FutureTask<>(() -> descend(150, phaser), null));
                new Thread(tasks.get(i)).start();
            }
            for (int round = 0; round < 4; round++) {
                churn(100);
                phaser.arriveAndAwaitAdvance();
            }
            for (var task : tasks) task.get();
        }

        static void copies() {
            Thread other = new Thread(() -> { while (true) churn(1); });
            other.setDaemon(true);
            other.start();
            Object[] boxes = new Object[3_000_000];
            int[] values = new int[boxes.length];
            for (int round = 0; round < 6; round++) {
                for (int i = round; i < boxes.length; i += 1000)
                    boxes[i] = new Box(values[i] = i + 1, null);
                int from = round % 2, to = 1 - from;
                System.arraycopy(boxes, from, boxes, to, boxes.length - 1);
                System.arraycopy(values, from, values, to, values.length - 1);
                boxes = round % 3 == 0 ? boxes.clone()
                        : Arrays.copyOf(boxes, boxes.length, round % 3 == 1 ? Box[].class
                                                                            : Object[].class);
                values = values.clone();
            }
            for (int i = 0; i < boxes.length; i++)
                check(values[i] == (boxes[i] == null ? 0 : ((Box) boxes[i]).value));
        }

        static void unloading() throws Exception {
            byte[] bytes = Files.readAllBytes(Path.of("Cycles$Hidden.class"));
            List<WeakReference<Class<?>>> watched = new ArrayList<>();
            for (int i = 0; i < 200; i++) {
                var lookup = MethodHandles.lookup().defineHiddenClass(bytes, true);
                watched.add(new WeakReference<>(lookup.lookupClass()));
            }
            while (watched.stream().anyMatch(reference -> !reference.refersTo(null))) churn(8);
            churn(100);
        }

        static long residentPages() throws Exception {
            return Long.parseLong(Files.readString(Path.of("/proc/self/statm")).split(" ")[1]);
        }

        // One array in sixteen stays, so hardly a block is free until the others have moved.
        static void idle() throws Exception {
            byte[][] kept = new byte[200_000][];
            for (int i = 0; i < kept.length; i++) kept[i] = new byte[1000];
            for (int i = 0; i < kept.length; i++) if (i % 16 != 0) kept[i] = null;
            for (long busy = residentPages(); residentPages() > busy / 4;) Thread.sleep(200);
            check(kept[16].length == 1000);
        }

        public static void main(String[] args) throws Exception {
            Cycles.class.getDeclaredMethod(args[0]).invoke(null);
        }
    }
"""


class Cycles(TallyTest):
    def figures(self, part, *options):
        self.compile("Cycles", PROGRAM)
        outcome = self.tally("-Xmx400m", "-Xtally:stats", *options, "Cycles", part)
        self.assertEqual(outcome.returncode, 0, outcome.stderr)
        lines = re.findall(r"^(.*): (\d+)$", outcome.stderr, re.M)
        figures = {name: int(value) for name, value in lines}
        self.assertGreater(figures["heap: marking cycles"], 0)
        return figures

    def test_dormant_stacks_keep_their_objects(self):
        for tier in "baseline", "eager":
            figures = self.figures("stacks", f"-Xtally:mark-stress,nursery=2,tier={tier}")
            self.assertGreater(figures["threads: stacks that collections passed over"],
                               20 * figures["heap: minor collections"])

    def test_long_copies_beside_collections(self):
        self.figures("copies", "-Xtally:mark-stress,tier=baseline")
        self.figures("copies", "-XX:MaxGCPauseMillis=1", "-Xtally:tier=eager")

    def test_a_marking_unloads_classes(self):
        figures = self.figures("unloading", "-Xtally:mark-stress")
        self.assertGreaterEqual(figures["classes: unloaded"], 200)
        self.assertEqual(figures["heap: full collections"], 0)

    def test_an_idle_process_gives_memory_back(self):
        figures = self.figures("idle", "-XX:MaxGCPauseMillis=1")
        self.assertGreater(figures["heap: old blocks emptied by minor collections"], 0)
