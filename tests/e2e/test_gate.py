"""A gate must not pass by mistake, and what CI publishes must hold no secrets."""

import gzip
import subprocess

from counting import TALLY_JAR, CountingTest, method
from profiles import Profile, ProfileTest, till
from support import ROOT, TALLY

FORMAT_1 = ROOT / "tests/e2e/format1"

# Properties choose what goes wrong, so that the program's own code is the same in each run.
JOB = """\
    public class Job extends ClassLoader implements Runnable {
        static final String FAULT = System.getProperty("fault", "");
        static { spin("initializer"); if (FAULT.equals("initializer-throws")) throw new Error(); }
        static void spin(String at) { for (int i = FAULT.equals(at) ? 9999 : 0; i > 0; i--); }
        static void first() { spin("first"); }
        static void second() { spin("second"); }
        public Class<?> loadClass(String name) { spin("loader"); return Job.class; }
        public void run() { if (FAULT.equals("worker-throws")) throw new ArithmeticException(); }
        public static void main(String[] args) throws Exception {
            Thread worker = new Thread(new Job());
            worker.start();
            worker.join();
            Class.forName("Job", false, new Job());
            first();
            if (!FAULT.equals("renamed")) second();
            switch (FAULT) {
                case "throws" -> throw new IllegalStateException();
                case "exits" -> System.exit(2);
                case "exits-well" -> System.exit(0);
                case "forks" -> new ProcessBuilder("true").start().waitFor();
                case "waits" -> { System.out.println("waiting"); System.in.read(); }
                default -> {}
            }
        }
    }
    """


class Gates(CountingTest):
    def setUp(self) -> None:
        super().setUp()
        self.compile("Job", JOB)

    def run_job(self, profile: str, fault: str = "", *options: str) -> None:
        self.tally("count", "-o", profile, *options, f"-Dfault={fault}", "Job")

    def assert_gate(self, status: int, *causes: str, limit: str = "100%") -> None:
        self.assert_refused(self.tally("diff", "old", "new", "--fail-above", limit), *causes,
                            status=status)

    def start_waiting_job(self, profile: str) -> "subprocess.Popen[bytes]":
        job = self.enterContext(subprocess.Popen(
            [TALLY, "count", "-q", "-o", profile, "-Dfault=waits", "Job"], cwd=self.folder,
            env=self.environment(), stdin=subprocess.PIPE, stdout=subprocess.PIPE,
            stderr=subprocess.PIPE))
        assert job.stdout
        self.assertEqual(job.stdout.readline(), b"waiting\n")
        return job

    def test_runs_must_end_alike(self) -> None:
        self.run_job("old")
        for fault, ending in [
                ("throws", "status 1 with 1 uncaught java.lang.IllegalStateException"),
                ("initializer-throws", "status 1 with 1 uncaught java.lang.Error"),
                ("worker-throws", "status 0 with 1 uncaught java.lang.ArithmeticException"),
                ("exits", "status 2")]:
            with self.subTest(fault):
                self.run_job("new", fault)
                self.assert_gate(1, "ended differently", "status 0 in old", f"{ending} in new")
                self.assertIn(f"ended in {ending}", self.output(self.tally("report", "new")))
                self.output(self.tally("diff", "old", "new"))
        self.run_job("old", "exits")
        self.assert_gate(0, "neither run ended normally")
        self.run_job("old")
        self.run_job("new", "exits-well")
        self.assert_gate(0)

    def test_a_run_that_never_started(self) -> None:
        self.run_job("old")
        self.tally("count", "-o", "new", "Jbo")
        self.assert_gate(1, "nothing was counted", "new ended in status 1")
        self.tally("count", "-o", "old", "Jbo")
        self.assert_gate(1, "nothing was counted")

    def test_an_earlier_profile_does_not_stand_in(self) -> None:
        self.run_job("old")
        for failing in ["-jar", "absent.jar"], ["-Xmx1x", "Job"], ["--only", "Job.absent", "Job"]:
            with self.subTest(failing):
                self.run_job("new")
                self.assert_gate(0)
                self.tally("count", "-o", "new", *failing)
                self.assert_gate(1, "profile is missing", ".new.pending")
                self.assertEqual(method(self.read("new"), "Job.first")["calls"], 1)

    def test_the_profiles_of_forks_must_all_be_there(self) -> None:
        for folder, fork_count in ("old", 2), ("new", 1):
            (self.folder / folder).mkdir()
            for _ in range(fork_count):
                self.run_job(f"{folder}/%p.tally")
        self.assert_gate(1, "numbers of merged profiles differ", "2 in old, 1 in new")
        self.run_job("new/last.tally", "exits")
        self.assert_gate(1, "ended differently", "status 2 in new")
        self.run_job("new/last.tally")
        self.assert_gate(0)
        killed = self.start_waiting_job("new/%p.tally")
        killed.kill()
        killed.wait()
        self.assert_gate(1, "profile is missing", f".{killed.pid}.tally.pending")

    def test_forks_must_not_share_a_file(self) -> None:
        self.run_job("old")
        job = self.start_waiting_job("new")
        self.run_job("new")
        self.assertIn(b"put %p in the name", job.communicate()[1])
        self.assert_gate(1, "profile is missing")

    def test_work_may_not_move_out_of_sight(self) -> None:
        self.run_job("old")
        self.run_job("new", "initializer")
        self.assert_gate(3)
        self.run_job("new", "loader")
        self.assert_gate(1, "class loaders", "--include-vm")
        self.run_job("new", "forks")
        self.assert_gate(1, "starts more processes", limit="1000000%")

    def test_regions_add_up(self) -> None:
        self.run_job("old", "", "--only", "Job.first", "--only", "Job.second")
        regions = ["--only", "Job.second", "--only", "Job.first", "--only", "Job.first"]
        for fault, status in ("", 0), ("first", 3), ("second", 3):
            self.run_job("new", fault, *regions)
            self.assert_gate(status)
        self.assert_refused(self.tally("count", *regions, "-Dfault=renamed", "Job"), "'Job.second'")

    def test_some_forks_may_miss_the_region_but_not_all(self) -> None:
        for folder in "old", "new":
            (self.folder / folder).mkdir()
        fork = ["count", "-q", "--only", "Job.second", "-o"]
        self.output(self.tally(*fork, "old/%p.tally", "-Dfault=renamed", "Job"))
        self.output(self.tally(*fork, "old/%p.tally", "Job"))
        self.output(self.tally(*fork, "new/%p.tally", "-Dfault=renamed", "Job"))
        self.assert_gate(1, "nothing was counted")
        self.output(self.tally(*fork, "new/%p.tally", "-Dfault=second", "Job"))
        self.assert_gate(3)

    def test_a_counter_may_not_vanish(self) -> None:
        self.compile("Named", """\
            public class Named {
                public static void main(String[] a) { tally.Tally.counter("cache", a[0]).add(1); }
            }""", "-cp", TALLY_JAR)
        for profile, name in ("old", "misses"), ("new", "missed"):
            self.output(self.tally("count", "-o", profile, "-cp", f"{TALLY_JAR}:.", "Named", name))
        self.assert_gate(1, "no longer has that counter", limit="cache/misses=1%")


class Secrets(CountingTest, ProfileTest):
    def assert_reports_keep(self, secret: str, profile: str) -> None:
        for name in "text", "json", "csv", "callgrind", "pprof", "folded", "lcov", "html":
            self.output(self.tally("report", profile, "--format", name, "-o", "out"))
            data = (self.folder / "out").read_bytes()
            self.assertNotIn(secret.encode(), gzip.decompress(data) if name == "pprof" else data)
        for name in "text", "markdown", "json", "html":
            outcome = self.tally("diff", profile, profile, "--format", name)
            self.assertNotIn(secret, self.output(outcome))

    def test_a_profile_holds_values_only_on_request(self) -> None:
        self.compile("Job", JOB)
        command = ["-Ddb.password=hunter2", "-cp", ".:hunter2", "Job", "hunter2", "-phunter2"]
        self.assertRegex(self.count(*command)["profile"]["command"],
                         r"tally count -Ddb.password=\.\.\. -cp \.\.\. Job \.\.\.$")
        self.assertNotIn("hunter2", (self.folder / "profile.tally").read_text())
        self.count("--full-command", *command)
        self.assert_reports_keep("hunter2", "profile.tally")
        self.assertIn(" ".join(command), self.report("profile.tally", "--full-command"))

    def test_reports_of_released_profiles_hold_none(self) -> None:
        self.assertIn("hunter2", (FORMAT_1 / "old.tally").read_text())
        self.assert_reports_keep("hunter2", str(FORMAT_1 / "old.tally"))

    def test_what_is_kept_of_each_form_of_command(self) -> None:
        for command, kept in [
                ("java -jar -Da=s app.jar s", "java -jar -Da=... app.jar ..."),
                ("/bin/java -p s -m shop/Till -s", "/bin/java -p ... -m shop/Till ..."),
                ("java --module=shop/Till -s", "java --module=shop/Till ..."),
                ("java -XX:OnError=s=s @file -s", "java -XX:OnError=... @file ..."),
                ("tally count -o s --only=s count s", "tally count -o ... --only=... count ..."),
                ("java -ea Main.java", "java -ea Main.java"), ("java -cp", "java -cp"),
                ("keytool -storepass s", "keytool ..."), ("python3", "python3")]:
            for words in command, kept:
                report = self.report_json(Profile().record("command", *words.split()))
                self.assertEqual(report["profile"]["command"], kept)


class ReleasedProfiles(ProfileTest):
    """Release 0.1.0 wrote these, of format1/Till.java with 100 and with 110 items."""

    def test_they_open_whole(self) -> None:
        report = self.report_json(str(FORMAT_1 / "old.tally"), "--full-command")
        self.assertEqual(method(report, "Till.price")["calls"], 100)
        self.assertEqual((report["profile"]["rules"], report["profile"]["ending"]), ("1", "exit"))
        self.assertIn("-Ddb.password=hunter2 Till 100", report["profile"]["command"])
        self.assertIn("Till.total", self.report(str(FORMAT_1 / "old.tally"), "--format", "folded"))

    def test_they_diff_and_gate(self) -> None:
        old, new = FORMAT_1 / "old.tally", FORMAT_1 / "new.tally"
        outcome = self.tally("diff", old, new, "--fail-above", "1%")
        self.assertEqual((outcome.returncode, outcome.stderr), (3, ""))
        self.assertIn("Till.java:6", outcome.stdout)
        self.output(self.tally("diff", new, old, "--fail-above", "1%"))
        later = self.save(till(rules="2", ending="exit", status="0"))
        self.assertIn("Till.price", self.output(self.tally("diff", old, later)))
        self.assert_refused(self.tally("diff", old, later, "--fail-above", "1%"), "counting rules")


class RepeatedOptions(ProfileTest):
    def test_filters_add_up(self) -> None:
        text = self.report(till(), "--filter", "total", "--filter", "sort")
        self.assertEqual([name in text for name in ("Till.total", "Arrays.sort", "Till.main")],
                         [True, True, False])

    def test_source_paths_add_up(self) -> None:
        self.write("first/shop/Till.java", "// found in the first folder")
        (self.folder / "second").mkdir()
        self.assertIn("found in the first folder", self.report(
            till(), "--format", "html", "--source-path", "first", "--source-path", "second"))
