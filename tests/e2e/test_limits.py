"""Limits on the process's memory: the VM fits itself into them, or says what to change."""

from support import TALLY, Outcome, TallyTest

MB = 1 << 20
PROGRAM = """
    import java.util.*;

    class Fill {
        public static void main(String[] args) {
            System.out.println(Runtime.getRuntime().maxMemory() >> 20);
            List<byte[]> kept = new ArrayList<>();
            try {
                while (kept.size() < Integer.parseInt(args[0])) kept.add(new byte[1 << 20]);
                System.out.println("filled");
            } catch (OutOfMemoryError e) {
                kept = null;
                System.out.println("out of memory");
            }
        }
    }
"""


class Limits(TallyTest):
    def setUp(self) -> None:
        super().setUp()
        self.compile("Fill", PROGRAM)

    def limited(self, resource: str, megabytes: int, *args: str) -> Outcome:
        return self.execute("prlimit", f"--{resource}={megabytes * MB}", TALLY, *args)

    def assert_one_line(self, outcome: Outcome, *causes: str) -> None:
        self.assert_refused(outcome, *causes)
        self.assertEqual(len((outcome.stdout + outcome.stderr).splitlines()), 1, outcome)

    def test_the_whole_heap_is_usable_in_little_address_space(self) -> None:
        outcome = self.limited("as", 768, "-Xmx256m", "Fill", "240")
        self.assertEqual(self.output(outcome).split(), ["256", "filled"])

    def test_the_default_heap_is_half_of_the_address_space(self) -> None:
        outcome = self.limited("as", 4096, "-XX:MaxRAM=64g", "Fill", "0")
        self.assertEqual(self.output(outcome).split(), ["2048", "filled"])

    def test_too_little_address_space(self) -> None:
        self.assert_one_line(self.limited("as", 1024, "-Xmx2g", "Fill", "0"),
                             "2048 MB", "ulimit -v", "-Xmx")
        self.assert_one_line(self.limited("as", 100, "Fill", "0"), "ulimit -v")

    def test_too_little_data(self) -> None:
        for megabytes in 16, 60, 87:
            self.assert_one_line(self.limited("data", megabytes, "Fill", "0"), "ulimit -d")
        self.assertIn("filled", self.output(self.limited("data", 88, "Fill", "0")))

    def test_a_heap_that_meets_the_data_limit_is_exhausted(self) -> None:
        outcome = self.limited("data", 200, "-Xmx1g", "Fill", "500")
        self.assertEqual(self.output(outcome), "1024\nout of memory\n")

    def test_a_sanitized_host_has_no_room_for_a_large_heap(self) -> None:
        asan = self.output(self.execute("gcc", "-print-file-name=libasan.so")).strip()
        env = {"LD_PRELOAD": asan, "ASAN_OPTIONS": "handle_segv=0:detect_leaks=0"}
        large = self.tally("-Xmx4g", "Fill", "0", env=env)
        self.assert_one_line(large, "no free addresses", "-Xmx")
        default = self.output(self.tally("-XX:MaxRAM=64g", "Fill", "1", env=env)).split()
        self.assertGreater(int(default[0]), 1024)


class Snapshots(TallyTest):
    has_snapshots = True

    def test_they_need_the_preferred_places_but_not_the_full_sizes(self) -> None:
        self.output(self.tally("-version"))
        self.output(self.tally("cache", "wait"))
        stats = ["-Xtally:stats,stats-only=cache", "-version"]
        limited = self.execute("prlimit", f"--as={1024 * MB}", f"--data={256 * MB}", TALLY, *stats)
        self.assertIn("booted VM: used", limited.stderr)
        self.assertIn("booted VM: not used: the addresses that snapshots need are in use",
                      self.tally("-Xtally:high-addresses", *stats).stderr)
