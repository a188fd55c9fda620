"""The runtime's side of marking cycles: stacks, long copies, weak tables, and an idle process."""

import re

from support import TallyTest

PROGRAM = """
    import java.lang.invoke.MethodHandles;
    import java.lang.ref.WeakReference;
    import java.nio.*;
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

        static void dive(int depth) {
            Box box = new Box(depth, null);
            if (depth > 0) dive(depth - 1);
            else churn(400);
            check(box.value == depth);
        }

        static void deep() { dive(100_000); }

        // A stack trace can be taken only where a pause could pass.
        static void awaitStopIn(String method, Runnable work) throws Exception {
            Thread other = new Thread(() -> { while (!Thread.interrupted()) work.run(); });
            other.start();
            while (Arrays.stream(other.getStackTrace()).noneMatch(
                    frame -> frame.getMethodName().equals(method))) churn(1);
            churn(40);
            other.interrupt();
        }

        static void buffers() throws Exception {
            int[] values = new int[4 << 20];
            ByteBuffer buffer = ByteBuffer.allocateDirect(4 * values.length);
            awaitStopIn("setMemory0", () -> ByteBuffer.allocateDirect(8 << 20));
            awaitStopIn("copyMemory0", () -> buffer.put(0, buffer, 1, buffer.limit() - 1));
            boolean isLittle = ByteOrder.nativeOrder() == ByteOrder.LITTLE_ENDIAN;
            buffer.order(isLittle ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
            awaitStopIn("copySwapMemory0", () -> buffer.asIntBuffer().get(values));
        }

        static void overlaps() {
            byte[] bytes = new byte[3_000_000];
            new Random(19).nextBytes(bytes);
            ByteBuffer buffer = ByteBuffer.allocateDirect(bytes.length).put(0, bytes);
            for (int from : new int[] {0, 1001}) {
                buffer.put(1001 - from, buffer, from, bytes.length - 1001);
                System.arraycopy(bytes, from, bytes, 1001 - from, bytes.length - 1001);
                check(buffer.equals(ByteBuffer.wrap(bytes)));
            }
            churn(100);
        }

        // Strings are interned again while they are dying, being swept, or about to be moved.
        static void strings() {
            String[] kept = new String[100_000], copies = new String[kept.length];
            Random random = new Random(19);
            WeakReference<String> watched = new WeakReference<>(("s" + -kept.length).intern());
            for (int i = 0; i < 1_000_000 || !watched.refersTo(null); i++) {
                int key = random.nextInt(kept.length);
                String text = "s" + key;
                String interned = (copies[key] == null ? text : copies[key]).intern();
                check(interned.equals(text) && (kept[key] == null || kept[key] == interned));
                kept[key] = random.nextBoolean() ? interned : null;
                copies[key] = new String(text);
            }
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
            self.assertGreater(figures["threads: parts of stacks that collections passed over"],
                               20 * figures["heap: minor collections"])

    def test_long_copies_beside_collections(self):
        self.figures("copies", "-Xtally:mark-stress,tier=baseline")
        self.figures("copies", "-XX:MaxGCPauseMillis=1", "-Xtally:tier=eager")

    def test_a_pause_traces_only_the_frames_that_have_run(self):
        figures = self.figures("deep", "-Xss64m", "-Xtally:nursery=2", "-XX:MaxGCPauseMillis=1")
        self.assertGreater(figures["heap: minor collections"], 150)
        old_collections = figures["heap: marking cycles"] + figures["heap: full collections"]
        self.assertLess(figures["threads: frames that collections traced"],
                        100_000 * (old_collections + 20))

    def test_pauses_pass_within_a_copy_between_buffers(self):
        self.figures("buffers", "-Xtally:mark-stress")

    def test_long_copies_within_a_buffer(self):
        self.figures("overlaps", "-Xtally:mark-stress")

    def test_interned_strings_are_swept_beside_the_program(self):
        figures = self.figures("strings", "-Xtally:mark-stress,nursery=2")
        self.assertEqual(figures["heap: full collections"], 0)

    def test_a_marking_unloads_classes(self):
        figures = self.figures("unloading", "-Xtally:mark-stress")
        self.assertGreaterEqual(figures["classes: unloaded"], 200)
        self.assertEqual(figures["heap: full collections"], 0)

    def test_an_idle_process_gives_memory_back(self):
        figures = self.figures("idle", "-XX:MaxGCPauseMillis=1")
        self.assertGreater(figures["heap: old blocks emptied by minor collections"], 0)
