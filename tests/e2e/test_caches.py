"""The start-up caches: that they are made and used, and never change what a program does."""

import os
import re
import shutil
import subprocess
import sys
import zipfile
import zlib
from pathlib import Path

from support import JDK, TALLY, Environment, Outcome, TallyTest

# It has enough lambdas to deserve a snapshot of its own.
LAMBDAS = "".join(f"((Runnable) () -> sum[0] += {n}).run();" for n in range(10))
GREETER = """
    public class Main {
        static { System.out.println("initialized"); }
        interface Noisy {
            Object NOISE = Main.say("interface initialized");
            void run();
            default void twice() {}
        }
        static Object say(String text) { System.out.println(text); return text; }
        public static void main(String[] args) {
            int[] sum = {0};
            %s
            ((Noisy) () -> say("lambda")).run();
            System.out.println(Words.greeting() + " " + sum[0]);
        }
    }
    class Words { static String greeting() { return "hello"; } }
    """ % LAMBDAS
GREETING = "initialized\ninterface initialized\nlambda\nhello 45\n"

PROBE = """
    import java.io.*;
    import java.nio.file.*;
    import java.util.*;
    public class Main {
        public static void main(String[] args) throws Exception {
            int[] sum = {0};
            %s
            if (args[0].equals("order")) {
                System.out.println(Set.of(1, 2, 3, 4, 5, 6, 7, 8, 9) + " " + Math.random());
                return;
            }
            for (String key : List.of("own", "user.dir", "user.home", "java.io.tmpdir",
                    "java.library.path", "sun.java.command", "file.encoding",
                    "jdk.module.addopens.0"))
                System.out.println(key + "=" + System.getProperty(key));
            System.out.println(System.getenv("PROBE") + " " + TimeZone.getDefault().getID());
            System.out.println(new File("a").getAbsolutePath() + Path.of("a").toAbsolutePath());
            System.out.println(Files.readString(Path.of("a")) + System.in.read());
            System.out.println(Locale.getDefault() + " \\u00e9");
            System.out.println(Runtime.getRuntime().availableProcessors());
            System.out.println(Runtime.getRuntime().maxMemory() < 100 << 20);
            Module own = Main.class.getModule();
            System.out.println(Object.class.getModule().isOpen("java.lang", own));
            System.out.println(Thread.currentThread().getId() + " " + Thread.activeCount());
            System.out.println(Main.class.desiredAssertionStatus());
            try {
                java.nio.ByteBuffer.allocateDirect(100 << 20);
            } catch (OutOfMemoryError full) {
                System.out.println("no direct memory");
            }
        }
    }
    """ % LAMBDAS


class CacheTest(TallyTest):
    has_snapshots = True

    @property
    def snapshots(self) -> list[Path]:
        return sorted(self.cache.glob("tally/snapshots/*.snapshot"))

    def settle(self, *args: str | Path, env: Environment | None = None) -> Outcome:
        outcome = self.tally("-Xtally:stats", *args, env=env)
        self.output(outcome)
        self.output(self.tally("cache", "wait"))
        return outcome

    def assert_greets(self, verdict: str, *args: str, greeting: str = GREETING) -> None:
        outcome = self.settle(*args or ["Main"])
        self.assertEqual(outcome.stdout, greeting)
        self.assertRegex(outcome.stderr, f"cache: application: {verdict}")

    def built(self, *args: str, greeting: str) -> int:
        """How many classes a run that starts from its snapshot has to build afresh."""
        outcome = self.settle(*args)
        self.assertEqual(outcome.stdout, greeting)
        self.assertIn("cache: application: used", outcome.stderr)
        counts = dict(re.findall(r"classes: (defined|woken).*: (\d+)", outcome.stderr))
        self.assertGreater(int(counts["woken"]), 0)
        return int(counts["defined"]) - int(counts["woken"])

    def make_jar(self, name: str, *classes: str, manifest: str = "") -> Path:
        with zipfile.ZipFile(self.folder / name, "w") as jar:
            jar.writestr("META-INF/MANIFEST.MF", f"Main-Class: Main\n{manifest}")
            for pattern in classes:
                for file in self.folder.glob(pattern):
                    jar.write(file, file.name)
                    file.unlink()
        return self.folder / name


class Use(CacheTest):
    def test_made_used_listed_and_cleared(self) -> None:
        self.compile("Main", GREETER)
        self.assert_greets("not used: -Xtally:cache=off", "-Xtally:cache=off", "Main")
        self.assertEqual(self.snapshots, [])
        self.assert_greets("not used: there is none yet")
        self.assert_greets("used")
        self.assert_greets("used", "-Xtally:gc-stress=100", "Main")
        self.assert_greets("not used", "-Xtally:tier=eager", "Main")
        self.assert_greets("used", "-Xtally:tier=eager", "Main")
        self.assert_greets("not used: it is too large", "-Xmx2m", "Main")
        self.assertRegex(self.output(self.tally("cache")), r"(?s)Main\n.*at most 512 MB")
        self.assertEqual([file.stat().st_mode & 0o077 for file in self.snapshots], [0] * 4)
        self.output(self.tally("cache", "clear"))
        self.assertEqual(self.snapshots, [])
        self.assert_refused(self.tally("cache", "purge"), "purge")

    def test_the_second_run_writes_what_the_first_has_asked_for(self) -> None:
        self.compile("Main", GREETER)
        self.output(self.tally("Main"))
        self.assertEqual(self.snapshots, [])
        outcome = self.tally("-Xtally:stats", "Main")
        self.assertEqual(self.output(outcome), GREETING)
        self.assertIn("cache: application: used", outcome.stderr)
        self.assertEqual(list(self.cache.glob("tally/snapshots/*.request*")), [])

    def test_carried_to_another_job(self) -> None:
        """These are the steps of docs/ci.md."""
        self.compile("Main", GREETER)
        self.make_jar("app.jar", "*.class")
        self.settle("-jar", "app.jar")
        self.output(self.execute("tar", "-C", self.cache, "-cf", "saved.tar", "tally/snapshots"))
        shutil.rmtree(self.cache / "tally")
        (self.folder / "checkout").mkdir()
        shutil.copy(self.folder / "app.jar", self.folder / "checkout")
        self.output(self.execute("tar", "-C", self.cache, "-xf", "saved.tar"))
        self.assertEqual(self.built("-jar", "checkout/app.jar", greeting=GREETING), 0)

    def test_the_booted_vm_alone(self) -> None:
        self.compile("Main", GREETER)
        for _ in range(2):
            self.assert_greets("not used: -Xtally:cache-application=off",
                               "-Xtally:cache-application=off", "Main")
        self.assertEqual(len(self.snapshots), 1)

    def test_with_only_the_boot_loaders_modules(self) -> None:
        self.compile("Main", GREETER)
        for verdict in ("not used", "used"):
            self.assert_greets(verdict, "--limit-modules", "java.base", "Main")

    def test_through_a_home_and_its_tools(self) -> None:
        javac = Path(self.output(self.tally("home")).strip()) / "bin/javac"
        source = self.write("A.java", "class A {}")
        for verdict in ("not used", "used"):
            outcome = self.execute(javac, "-J-Xtally:stats", source)
            self.output(self.tally("cache", "wait"))
            self.assertIn(f"cache: application: {verdict}", outcome.stderr)
            (self.folder / "A.class").unlink()

    def test_what_boot_prints_is_not_lost(self) -> None:
        self.compile("Main", GREETER)
        for _ in range(2):
            outcome = self.settle("--add-opens=java.base/no.such=ALL-UNNAMED", "Main")
            self.assertIn("WARNING: package no.such not in java.base", outcome.stderr)
        self.assertNotIn("has been requested", outcome.stderr)


class EachRunsOwn(CacheTest):
    def test_values_are_fresh(self) -> None:
        self.compile("Main", PROBE)
        program = ["-cp", str(self.make_jar("probe.jar", "*.class")), "Main"]
        self.write("a", "first")
        self.settle("-Down=first", *program, "first", env={"PROBE": "first", "TZ": "Asia/Tokyo"})
        self.folder = self.write("elsewhere/a", "second").parent
        env = {"PROBE": "second", "TZ": "Europe/Paris"}
        options = ["-Down=second", "-Xmx64m", "-XX:ActiveProcessorCount=7", "-ea", "-Duser.home=/h",
                   "-Djava.io.tmpdir=/t", "-Djava.library.path=/l"]
        outcome = self.tally("-Xtally:stats", *options, *program, "second", env=env, stdin="in")
        self.assertIn("cache: application: used", outcome.stderr)
        expected = self.java(*options, *program, "second", env=env, stdin="in")
        self.assertEqual(self.output(outcome), self.output(expected))

        orders, randoms = zip(*(self.output(self.tally(*program, "order")).rsplit(" ", 1)
                                for _ in range(12)))
        self.assertGreater(len(set(orders)), 1)
        self.assertEqual(len(set(randoms)), 12)

    def test_literals_are_not_interned_early(self) -> None:
        self.compile("Main", """
            public class Main { public static void main(String[] args) {
                int[] sum = {0};
                %s
                String made = new String(new char[] {'q', 'z'});
                System.out.println(made.intern() == made && made == "qz");
            } }""" % LAMBDAS)
        for verdict in ("not used", "used"):
            outcome = self.settle("Main")
            self.assertIn(f"cache: application: {verdict}", outcome.stderr)
            self.assertEqual(outcome.stdout, "true\n")

    def test_the_jdks_classes_do_not_show_before_they_are_used(self) -> None:
        self.compile("Main", """
            import java.lang.management.ManagementFactory;
            import java.util.*;
            public class Main { public static void main(String[] args) throws Exception {
                int[] sum = {0};
                %s
                if (args.length > 0) {
                    new java.util.logging.XMLFormatter().getTail(null);
                    java.time.Duration.ofDays(1).toString();
                }
                String literal = new StringBuilder("</lo").append("g>\\n").toString();
                System.out.println(literal.intern() == literal);
                System.out.println(new java.util.logging.XMLFormatter().getTail(null) == literal);
                System.out.println(Package.getPackage("java.time"));
                System.out.println(java.time.Period.class.getPackage());
                System.out.println(Package.getPackage("java.time"));
                System.out.println(new Object().hashCode());
                var classes = ManagementFactory.getClassLoadingMXBean();
                System.out.println(classes.getLoadedClassCount());
                System.out.println(Arrays.toString(Package.getPackages()));
            } }""" % LAMBDAS)
        without = self.output(self.tally("-Xtally:cache=off", "Main"))
        self.assertEqual(without.splitlines()[:2], ["true", "true"])
        self.assertIn("package java.util.logging", without)
        self.settle("Main", "more")
        outcome = self.settle("Main")
        self.assertIn("cache: application: used", outcome.stderr)
        self.assertEqual(outcome.stdout, without)

    def test_keyed_values_get_their_own(self) -> None:
        self.compile("Main", PROBE)
        self.write("a", "")
        self.settle("Main", "first")
        options = ["--add-opens=java.base/java.lang=ALL-UNNAMED", "-Duser.language=fr"]
        program = ["-Djava.library.path=/l", "Main", "x"]
        for changes, env in [(options, {}), ([], {"LC_ALL": "C"})]:
            for verdict in ("not used", "used"):
                outcome = self.settle(*changes, *program, env=env)
                self.assertIn(f"cache: application: {verdict}", outcome.stderr)
                self.assertEqual(outcome.stdout, self.java(*changes, *program, env=env).stdout)

    def test_signal_handlers_and_hooks(self) -> None:
        self.compile("Main", """
            public class Main { public static void main(String[] args) throws Exception {
                Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.print("hook")));
                ProcessHandle self = ProcessHandle.current();
                new ProcessBuilder("sh", "-c", "kill " + self.pid()).start();
                Thread.sleep(60_000);
            } }""")
        for verdict in ("not used", "used"):
            outcome = self.tally("-Xtally:stats", "Main")
            self.tally("cache", "wait")
            self.assertEqual((outcome.stdout, outcome.returncode), ("hook", 143))
            self.assertIn(f"cache: booted VM: {verdict}", outcome.stderr)


class ChangedFiles(CacheTest):
    CHANGED = GREETING.replace("hello", "howdy")

    def setUp(self) -> None:
        super().setUp()
        self.compile("Main", GREETER)

    def change(self, original: Path, copy: Path) -> None:
        """Keeps the size and the date, and the inode too."""
        before = original.stat()
        content = original.read_bytes()
        if original.suffix == ".jar":
            with zipfile.ZipFile(original) as jar:
                words = jar.read("Words.class")
            old, new = (zlib.crc32(each).to_bytes(4, "little")
                        for each in (words, words.replace(b"hello", b"howdy")))
            content = content.replace(old, new)
        copy.write_bytes(content.replace(b"hello", b"howdy"))
        os.utime(copy, ns=(before.st_atime_ns, before.st_mtime_ns))

    def test_jar_of_the_same_size_and_date(self) -> None:
        words = self.make_jar("words.jar", "Words.class")
        self.make_jar("main.jar", "Main*.class", manifest="Class-Path: early.jar words.jar\n")
        original = words.read_bytes()
        self.settle("-jar", "main.jar")
        self.assert_greets("used", "-jar", "main.jar")
        self.change(words, words)
        self.assertEqual(self.built("-jar", "main.jar", greeting=self.CHANGED), 1)
        (self.folder / "early.jar").write_bytes(original)
        self.assertEqual(self.built("-jar", "main.jar", greeting=GREETING), 0)

    def test_class_file_that_hides_another(self) -> None:
        (self.folder / "early").mkdir()
        self.settle("-cp", "early:.", "Main")
        self.assert_greets("used", "-cp", "early:.", "Main")
        self.change(self.folder / "Words.class", self.folder / "early/Words.class")
        self.assertEqual(self.built("-cp", "early:.", "Main", greeting=self.CHANGED), 1)

    def test_a_cache_and_jars_that_were_copied_elsewhere(self) -> None:
        """These are the steps of docs/ci.md, in two jobs."""
        self.make_jar("app-1.jar", "*.class")
        self.settle("-jar", "app-1.jar")
        self.output(self.execute("tar", "-cf", "cache.tar", "-C", self.cache, "tally"))
        self.cache = self.folder / "second/cache"
        self.cache.mkdir(parents=True)
        self.output(self.execute("tar", "-xf", "cache.tar", "-C", self.cache))
        shutil.copyfile(self.folder / "app-1.jar", self.folder / "second/app-2.jar")
        self.assertEqual(self.built("-jar", "second/app-2.jar", greeting=GREETING), 0)
        self.assertEqual(len(self.snapshots), 2)

    def test_class_that_the_program_defines_itself(self) -> None:
        self.change(self.folder / "Words.class", self.folder / "patched")
        self.compile("Patcher", """
            import java.nio.file.*;
            public class Patcher { public static void main(String[] args) throws Exception {
                byte[] patched = Files.readAllBytes(Path.of("patched"));
                java.lang.invoke.MethodHandles.lookup().defineClass(patched);
                Main.main(args);
            } }""")
        for verdict in ("not used", "used"):
            self.assert_greets(verdict, "Patcher", greeting=self.CHANGED)


class BeforeModules(CacheTest):
    """With these options a snapshot ends before the module system starts."""

    def make_module(self, word: str, folder: str) -> None:
        source = GREETER.replace("hello", word).replace(
            "int[] sum", "java.util.logging.Logger.getGlobal().fine(java.sql.Date.class.getName());"
            "int[] sum")
        self.javac("-d", folder, self.write("app/p/Main.java", f"package p; {source}"),
                   self.write("app/module-info.java", "module app { requires java.sql; }"))

    def test_module_path(self) -> None:
        self.make_module("hello", "one/app")
        self.make_module("howdy", "two/app")
        for _ in range(2):
            self.settle("-p", "one", "-m", "app/p.Main")
        self.assertEqual(self.built("-p", "one", "-m", "app/p.Main", greeting=GREETING), 0)
        changed = GREETING.replace("hello", "howdy")
        self.assertEqual(self.built("-p", "two", "-m", "app/p.Main", greeting=changed), 1)
        self.assert_greets("used", "-p", "one", "--patch-module=app=two/app", "-m", "app/p.Main",
                           greeting=changed)
        missing = ["-p", "one", "--limit-modules=java.base", "-m", "none/p.Main"]
        self.assertEqual(self.tally(*missing).stdout, self.java(*missing).stdout)

    def test_security_manager_and_system_loader(self) -> None:
        self.compile("Main", """
            public class Main extends ClassLoader {
                public Main(ClassLoader parent) { super(parent); System.out.println("made"); }
                public static void main(String[] args) {
                    int[] sum = {0};
                    %s
                    try {
                        System.out.println(getSystemClassLoader().getClass());
                        System.out.println(sun.misc.Signal.class);
                    } catch (SecurityException denied) {
                        System.out.println(denied);
                    }
                }
            }""" % LAMBDAS)
        self.settle("-Xbootclasspath/a:none", "Main")
        for option in ["-Djava.security.manager", "-Djava.system.class.loader=Main",
                       "-Xbootclasspath/a:."] * 2:
            outcome = self.settle(option, "Main")
            self.assertIn("cache: booted VM: used", outcome.stderr)
            self.assertEqual(outcome.stdout, self.java(option, "Main").stdout)
        self.assertEqual(len(self.snapshots), 2)

    def test_a_patch_of_java_base_rules_snapshots_out(self) -> None:
        self.compile("Main", GREETER)
        self.assert_greets("not used: --patch-module java.base", "--patch-module=java.base=.",
                           "Main")


class RememberedProfiles(CacheTest):
    SHAPES = """
        public class Main {
            interface Shape { int area(); }
            record Square(int side) implements Shape { public int area() { return side * side; } }
            record Line(int length) implements Shape { public int area() { return 0; } }
            record Dot(int size) implements Shape { public int area() { return 1; } }
            static int weigh(Shape shape, int n) { return n %% 3000 == 2999 ? 7 : shape.area(); }
            public static void main(String[] args) throws Exception {
                int[] sum = {0};
                %s
                Shape[] shapes = args[0].equals("dots") ? new Shape[] {new Dot(1), () -> 5}
                                                        : new Shape[] {new Square(3), new Line(2)};
                for (int n = 0; n < Integer.parseInt(args[1]); n++) {
                    sum[0] += weigh(shapes[n %% 2], n);
                    if (n %% 400 == 399) Thread.sleep(20);
                }
                System.out.println(sum[0]);
            }
        }""" % LAMBDAS

    def figure(self, name: str, *args: str) -> int:
        outcome = self.settle(*args)
        self.assertEqual(outcome.stdout, self.java(*args[-3:]).stdout)
        return int(re.findall(f"{name}: (\\d+)", outcome.stderr)[0])

    def test_a_hot_method_asks_sooner_and_knows_its_branches(self) -> None:
        self.compile("Main", self.SHAPES)
        self.settle("Main", "squares", "10000")
        notifications = "invocation notifications"
        without = ["-Xtally:cache-application=off", "Main", "squares"]
        self.assertGreater(self.figure(notifications, "Main", "squares", "100"),
                           self.figure(notifications, *without, "100"))
        surprises = "an edge that had never been taken"
        self.assertLess(self.figure(surprises, "Main", "squares", "10000"),
                        self.figure(surprises, *without, "10000"))

    def test_a_wrong_profile_changes_no_result(self) -> None:
        self.compile("Main", self.SHAPES)
        self.settle("Main", "squares", "10000")
        self.assertGreater(self.figure("woken from the snapshot", "Main", "dots", "10000"), 0)


class BadCaches(CacheTest):
    def setUp(self) -> None:
        super().setUp()
        self.compile("Main", GREETER)
        self.place = self.cache / "tally/snapshots"

    def test_damaged_foreign_or_writable_files_are_replaced(self) -> None:
        self.settle("Main")
        booted, application = sorted(self.snapshots, key=os.path.getmtime)

        def flip_a_bit(offset: int) -> None:
            with open(application, "r+b") as file:
                byte = os.pread(file.fileno(), 1, offset)
                os.pwrite(file.fileno(), bytes([byte[0] ^ 1]), offset)

        for spoil, cause in [
            (lambda: os.truncate(application, 1 << 20), "it is damaged"),
            (lambda: flip_a_bit(2000), "it is damaged"),
            (lambda: flip_a_bit(application.stat().st_size - 1), "it is damaged"),
            (lambda: shutil.copyfile(booted, application), "it was made for another build"),
            (lambda: application.chmod(0o620), "another user can write it"),
        ]:
            spoil()
            self.assert_greets(f"not used: {cause}")
            self.assert_greets("used")
        self.place.chmod(0o777)
        self.assert_greets("not used: another user can write")

    def test_another_build_has_another_key(self) -> None:
        self.settle("Main")
        other = self.folder / "other"
        shutil.copytree(TALLY.parents[1] / "lib/tally", other / "lib/tally")
        library = other / "lib/tally/libjvm.so"
        content = bytearray(library.read_bytes())
        build_id_note = (3).to_bytes(4, sys.byteorder) + b"GNU\0"
        content[content.index(build_id_note) + len(build_id_note)] ^= 1
        library.write_bytes(content)
        outcome = self.java(f"-XXaltjvm={library.parent}", "-Xtally:stats", "Main")
        self.assertEqual(outcome.stdout, GREETING)
        self.assertIn("booted VM: not used: there is none yet", outcome.stderr)

    def test_a_jdk_is_known_by_its_content(self) -> None:
        other = self.folder / "jdk"
        (other / "lib").mkdir(parents=True)
        for file in [*JDK.iterdir(), *(JDK / "lib").iterdir()]:
            if file.name not in ("lib", "modules", "libjli.so"):
                (other / file.relative_to(JDK)).symlink_to(file)
        shutil.copy(JDK / "lib/libjli.so", other / "lib")  # its place is java.home
        image = (JDK / "lib/modules").read_bytes()
        (other / "lib/modules").write_bytes(image)
        self.settle("Main", env={"JAVA_HOME": other})
        changed = image.replace(b"timeout value is negative", b"timeout value is NEGATIVE")
        for content, verdict in (image, "used"), (changed, "not used: it was made for another JDK"):
            (other / "lib/modules").write_bytes(content)
            outcome = self.tally("-Xtally:stats", "Main", env={"JAVA_HOME": other})
            self.assertEqual(outcome.stdout, GREETING)
            self.assertIn(f"cache: application: {verdict}", outcome.stderr)

    def test_no_place_to_write(self) -> None:
        blocked = self.write("file", "")
        for env in [{"XDG_CACHE_HOME": blocked / "below"}, {"XDG_CACHE_HOME": None, "HOME": None}]:
            outcome = self.tally("Main", env=env)
            self.assertEqual((self.output(outcome), outcome.stderr), (GREETING, ""))

    def test_full_disk_and_kill_in_mid_write(self) -> None:
        """Past the limit on file size, a write fails if SIGXFSZ is ignored, and kills if not."""
        for trap in ("trap '' XFSZ", ":"):
            for _ in "asks", "fails to write", "does not ask again":
                outcome = self.execute("sh", "-c", f'{trap}; ulimit -f 2048; exec "$0" Main', TALLY)
                self.assertEqual((self.output(outcome), self.snapshots), (GREETING, []))
            self.assertEqual(list(self.place.glob("*.request")), [])
            self.tally("cache", "wait")
        (self.place / ".tally-1-0.tmp").write_text("half")
        self.assert_greets("not used: there is none yet")
        self.assert_greets("used")
        self.assertEqual(list(self.place.glob(".*")), [])

    def test_twenty_first_runs_at_once(self) -> None:
        for _ in "all ask", "one writes":
            runs = [subprocess.Popen([TALLY, "Main"], cwd=self.folder, env=self.environment(),
                                     stdout=subprocess.PIPE, text=True) for _ in range(20)]
            self.assertEqual([run.communicate()[0] for run in runs], [GREETING] * 20)
        written = [file.stat().st_ino for file in self.snapshots]
        self.tally("cache", "wait")
        self.assert_greets("used")
        self.assertEqual([file.stat().st_ino for file in self.snapshots], written)
        self.assertEqual(len(written), 2)

    def test_the_oldest_go_when_there_are_too_many(self) -> None:
        self.place.mkdir(parents=True, mode=0o700)
        for age, name in enumerate(["newer", "older"], start=1):
            file = self.place / f"{name}.snapshot"
            file.touch()
            os.truncate(file, 300 << 20)
            os.utime(file, (1e9 - age, 1e9 - age))
        self.settle("Main")
        self.assertEqual([file.stem for file in self.snapshots if "er" in file.stem], ["newer"])
