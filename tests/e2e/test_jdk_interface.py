"""Where the VM meets C and the operating system: exports, embedding, signals and crashes."""

import os
import re
import signal
import subprocess
from pathlib import Path

from support import BUILD, JDK, TALLY, Outcome, TallyTest

LIBJVM = BUILD / "lib/tally/libjvm.so"
COMPILE = ("cc", f"-I{JDK}/include", f"-I{JDK}/include/linux")


class Exports(TallyTest):
    def symbols(self, which: str, *libraries: Path) -> set[str]:
        listing = self.output(self.execute("nm", "-D", which, *libraries))
        return set(re.findall(r"(\w+)@+SUNWprivate", listing))

    def test_all_that_the_jdk_imports_is_exported(self) -> None:
        imported = self.symbols("--undefined-only", *(JDK / "lib").glob("*.so"))
        self.assertIn("JVM_GetManagement", imported)
        self.assertEqual(imported - self.symbols("--defined-only", LIBJVM), set())

    def test_only_the_c_library_is_needed(self) -> None:
        listing = self.output(self.execute("nm", "-D", "--undefined-only", LIBJVM))
        self.assertEqual(re.findall(r" U (\w+)$", listing, re.MULTILINE), [])


class Embedding(TallyTest):
    def setUp(self) -> None:
        super().setUp()
        self.output(self.execute(*COMPILE, Path(__file__).parent / "native/host.c", "-o", "host"))
        self.compile("Guest", """
            class Guest {
                static Object nothing;
                static void greet() {
                    System.gc();
                    System.out.println(Thread.currentThread().getName());
                }
                static void recurse() { recurse(); }
                static void dereference() { nothing.hashCode(); }
                static void finish() {
                    Runtime.getRuntime().addShutdownHook(new Thread(Guest::greet, "hook"));
                    if (Boolean.getBoolean("exit")) System.exit(4);
                }
            }""")

    def host(self, library: Path, option: str) -> Outcome:
        return self.execute("./host", library, "-Djava.class.path=.", option)

    def test_host_sees_what_it_does_with_the_stock_vm(self) -> None:
        for option, status in ("-Dexit=false", 0), ("-Dexit=true", 4), ("-Xnonsense", 3):
            with self.subTest(option):
                outcome = self.host(LIBJVM, option)
                self.assertEqual(outcome.returncode, status, outcome)
                self.assertEqual(outcome.stdout,
                                 self.host(JDK / "lib/server/libjvm.so", option).stdout)

    def test_java_can_be_called_after_the_profile_is_written(self) -> None:
        outcome = self.execute("./host", LIBJVM, "-Djava.class.path=.", "-Dexit=true",
                               "-Xtally:count=profile,count-stacks", env={"CALLS_AT_EXIT": "1"})
        self.assertEqual(outcome.returncode, 4, outcome)
        self.assertIn("exit hook 4\ndereference threw 1\n", outcome.stdout)


class Signals(TallyTest):
    def setUp(self) -> None:
        super().setUp()
        self.compile("Idle", """
            import java.util.concurrent.locks.ReentrantLock;
            class Idle {
                public static void main(String[] args) throws Exception {
                    Runtime.getRuntime().addShutdownHook(
                        new Thread(() -> System.out.println("hook ran")));
                    sun.misc.Signal.handle(new sun.misc.Signal("USR1"), System.out::println);
                    ReentrantLock lock = new ReentrantLock();
                    Thread first = new Thread(() -> {
                        synchronized (Idle.class) {
                            while (!lock.isLocked()) Thread.yield();
                            lock.lock();
                        }
                    }, "first");
                    Thread second = new Thread(() -> {
                        lock.lock();
                        while (!lock.hasQueuedThreads()) Thread.yield();
                        synchronized (Idle.class) {}
                    }, "second");
                    first.start();
                    second.start();
                    while (second.getState() != Thread.State.BLOCKED
                            || first.getState() != Thread.State.WAITING) Thread.sleep(1);
                    System.out.println("ready");
                    System.in.read();
                    Runtime.getRuntime().halt(0);
                }
            }""")

    def signalled(self, number: int, *options: str, until: str = "") -> tuple[int, str]:
        """The status and output after a signal. With `until`, the program is ended at that line."""
        command = ["env", "--default-signal", "timeout", "-s", "KILL", str(self.timeout_s),
                   "sh", "-c", 'echo $$; exec "$@"', "sh", str(TALLY), *options, "Idle"]
        with subprocess.Popen(command, cwd=self.folder, env=self.environment(), text=True,
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            assert process.stdin and process.stdout
            pid = int(process.stdout.readline())
            self.assertEqual(process.stdout.readline(), "ready\n")
            os.kill(pid, number)
            output = ""
            for line in process.stdout:
                output += line
                if until and until in line:
                    process.stdin.close()
            return process.wait(), output

    def test_shutdown_hooks_run(self) -> None:
        for number in signal.SIGTERM, signal.SIGINT, signal.SIGHUP:
            self.assertEqual(self.signalled(number), (128 + number, "hook ran\n"))

    def test_reduced_use_leaves_signals_alone(self) -> None:
        self.assertEqual(self.signalled(signal.SIGTERM, "-Xrs"), (-signal.SIGTERM, ""))

    def test_java_handler(self) -> None:
        self.assertEqual(self.signalled(signal.SIGUSR1, until="SIG"), (0, "SIGUSR1\n"))

    def test_thread_dump(self) -> None:
        status, dump = self.signalled(signal.SIGQUIT, until="deadlock")
        self.assertEqual(status, 0)
        self.assertRegex(dump, r'"main" #1 .*\n.*RUNNABLE\n(\t.*\n)*\tat Idle.main')
        self.assertRegex(dump, r"lambda\S+Idle.java:\d+\)\n\t- locked <\w+> \(a java.lang.Class")
        self.assertEqual(sorted(re.findall(r'held by "(\w+)"', dump)), ["first", "second"])

    def test_a_halt_does_not_repeat_a_dump(self) -> None:
        for _ in range(60):
            _, dump = self.signalled(signal.SIGQUIT, until="Full thread dump")
            self.assertEqual(dump.count("Full thread dump"), 1)


class MappedFiles(TallyTest):
    def test_atomic_updates_past_the_end_throw(self) -> None:
        self.compile("Main", """
            import java.lang.invoke.*;
            import java.nio.*;
            import java.nio.channels.FileChannel;
            import java.nio.file.*;
            import java.util.function.*;
            import static java.nio.file.StandardOpenOption.*;
            public class Main {
                static final VarHandle LONGS =
                    MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.nativeOrder());
                static ByteBuffer map;
                static void update(IntToLongFunction update) {
                    for (int i = 0; i < 20_000; i++) update.applyAsLong(0);
                    try {
                        update.applyAsLong(1 << 19);
                    } catch (InternalError e) {
                        System.out.println("thrown");
                    }
                }
                public static void main(String[] args) throws Exception {
                    FileChannel file = FileChannel.open(Path.of("file"), CREATE, READ, WRITE);
                    map = file.map(FileChannel.MapMode.READ_WRITE, 0, 1 << 20);
                    file.truncate(1 << 16);
                    update(at -> (long) LONGS.getAndAdd(map, at, 1L));
                    update(at -> (long) LONGS.getAndSet(map, at, 7L));
                    update(at -> LONGS.compareAndSet(map, at, 7L, 8L) ? 1 : 0);
                    update(at -> (long) LONGS.compareAndExchange(map, at, 8L, 9L));
                    System.out.println((long) LONGS.get(map, 0));
                }
            }""")
        for tier in ("baseline", "eager,verify-ir"):
            outcome = self.tally(f"-Xtally:tier={tier}", "Main")
            self.assertEqual(self.output(outcome), "thrown\n" * 4 + "9\n")

    def test_a_vectorized_loop_stops_exactly_at_the_end(self) -> None:
        self.compile("Main", """
            import java.nio.*;
            import java.nio.channels.FileChannel;
            import java.nio.file.*;
            import static java.nio.file.StandardOpenOption.*;
            public class Main {
                static void bump(ByteBuffer map, int from, int count) {
                    for (int i = from; i < from + count; i++)
                        map.putInt(4 * i, map.getInt(4 * i) + 1);
                }
                public static void main(String[] args) throws Exception {
                    FileChannel file = FileChannel.open(Path.of("file"), CREATE, READ, WRITE);
                    ByteBuffer map = file.map(FileChannel.MapMode.READ_WRITE, 0, 1 << 20);
                    map.order(ByteOrder.nativeOrder());
                    file.truncate(0).write(ByteBuffer.allocate(1 << 16));
                    for (int i = 0; i < 3000; i++) bump(map, 0, 1000);
                    try {
                        bump(map, 1003, 1 << 17);
                    } catch (InternalError e) {
                        int sum = 0;
                        for (int i = 1000; i < 1 << 14; i++) sum += map.getInt(4 * i);
                        System.out.println(sum);
                    }
                }
            }""")
        outcome = self.tally("-Xbatch", "-Xtally:verify-ir,stats,stats-only=optimizer", "Main")
        self.assertEqual(outcome.stdout, f"{(1 << 14) - 1003}\n")
        self.assertRegex(outcome.stderr, "loops vectorized: [1-9]")


class Crashes(TallyTest):
    def setUp(self) -> None:
        super().setUp()
        source = self.write("faulty.c", """
            #include <jni.h>
            void scribble(int *volatile at) { *at = 1; }
            void Java_Faulty_fail(JNIEnv *env, jclass class, jboolean on_purpose) {
              if (on_purpose) (*env)->FatalError(env, "no way on");
              scribble(0);
            }""")
        self.output(self.execute(*COMPILE, "-shared", "-fPIC", source, "-o", "libfaulty.so"))
        self.compile("Faulty", """
            class Faulty {
                static native void fail(boolean onPurpose);
                public static void main(String[] args) {
                    System.loadLibrary("faulty");
                    fail(args.length > 0);
                }
            }""")

    def crash(self, *args: str, options: tuple[str, ...] = (),
              status: int = -signal.SIGABRT) -> Outcome:
        outcome = self.execute("prlimit", "--core=0", TALLY, *options, "-Djava.library.path=.",
                               "Faulty", *args)
        self.assertEqual(outcome.returncode, status, outcome)
        return outcome

    def test_fault_in_native_code_shows_c_and_java_frames(self) -> None:
        self.assertRegex(self.crash().stderr, r"(?s)SIGSEGV.*scribble.*Java_Faulty_fail"
                         r".*Faulty.fail\(Native Method\).*Faulty.main\(Faulty.java:6\)")

    def test_the_report_is_saved_before_the_commands_run(self) -> None:
        outcome = self.crash(options=("-XX:OnError=touch dropped", "-XX:ErrorFile=crash-%p.log",
                                      "-XX:OnError:=cp crash-%p.log copy; echo first >>log",
                                      "-XX:OnError=kill -0 %p && echo second >>log"))
        self.assertEqual((self.folder / "log").read_text(), "first\nsecond\n")
        self.assertFalse((self.folder / "dropped").exists())
        for report in (self.folder / "copy").read_text(), outcome.stderr:
            self.assertRegex(report, r"(?s)SIGSEGV.*scribble.*Faulty.main")

    def test_where_the_report_goes(self) -> None:
        self.assertRegex(self.crash(options=("-XX:ErrorFile=absent/log",)).stderr,
                         "(?s)absent/log: No such file.*scribble")
        self.assertIn("scribble", self.crash(options=("-XX:+ErrorFileToStdout",)).stdout)
        self.assertEqual(self.crash(options=("-XX:+SuppressFatalErrorMessage",)).stderr, "")
        self.crash(options=("-XX:-CreateCoredumpOnCrash",), status=1)

    def test_fatal_error(self) -> None:
        self.assertRegex(self.crash("fatal").stdout, r"(?s)FATAL ERROR.*no way on.*Faulty.main")
