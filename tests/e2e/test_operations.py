"""Attaching, the diagnostic commands, dumps and performance data, where the stock java differs or
where a client misbehaves. The `operations` scenarios have the usual cases."""

import gzip
import json
import os
import pwd
import signal
import socket
import stat
import struct
import subprocess
import sys
import time
import zipfile
from collections.abc import Callable
from pathlib import Path

from support import TALLY, TallyTest

SERVICE = """
    public class Service {
      static Object[] kept = {new long[300_000], new Object[200_000]};

      static int work(int n) { return n + 1; }

      public static void main(String[] args) throws Exception {
        System.out.println("ready");
        for (int c; (c = System.in.read()) >= 0; System.out.println("ready")) {
          if (c == 'w') work(c);
          if (c == 'h') Runtime.getRuntime().halt(4);
          for (Object[] chain = null; c == 'f'; ) chain = new Object[] {chain, new byte[9999]};
        }
      }
    }"""


class ServiceTest(TallyTest):
    """Talks to a running program as the JDK's tools do, which saves starting a JVM for each."""

    def start(self, *options: str) -> None:
        if not (self.folder / "Service.class").exists():
            self.compile("Service", SERVICE)
        self.process = self.enterContext(subprocess.Popen(
            [TALLY, "-Xmx32m", *options, "Service"], cwd=self.folder, env=self.environment(),
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True))
        self.socket_path = Path(f"/tmp/.java_pid{self.process.pid}")
        user = pwd.getpwuid(os.geteuid()).pw_name
        self.data_path = Path(f"/tmp/hsperfdata_{user}/{self.process.pid}")
        self.read_to_prompt()

    def read_to_prompt(self) -> str:
        lines = []
        while (line := self.process.stdout.readline()) not in ("ready\n", ""):
            lines.append(line)
        return "".join(lines)

    def tell(self, letter: str) -> str:
        self.process.stdin.write(letter)
        self.process.stdin.flush()
        return self.read_to_prompt()

    def finish(self) -> int:
        self.process.stdin.close()
        return self.process.wait(self.timeout_s)

    def await_that(self, condition: Callable[[], bool]) -> None:
        deadline = time.monotonic() + self.timeout_s
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.005)

    def connect(self) -> socket.socket:
        if not self.socket_path.exists():
            trigger = self.write(f".attach_pid{self.process.pid}", "")
            self.process.send_signal(signal.SIGQUIT)
            self.await_that(self.socket_path.exists)
            trigger.unlink()
        client = self.enterContext(socket.socket(socket.AF_UNIX))
        client.connect(str(self.socket_path))
        client.settimeout(self.timeout_s)
        return client

    def exchange(self, request: bytes) -> tuple[int, str]:
        with self.connect() as client, client.makefile(encoding="utf-8") as answer:
            client.sendall(request)
            return int(answer.readline()), answer.read()

    def ask(self, operation: str, *arguments: str) -> tuple[int, str]:
        words = ["1", operation, *arguments, "", "", ""][:5]
        return self.exchange("".join(f"{word}\0" for word in words).encode())

    def jcmd(self, command: str) -> str:
        status, text = self.ask("jcmd", command)
        self.assertEqual(status, 0, text)
        return text

    def assert_private(self, path: Path) -> None:
        self.assertEqual(stat.S_IMODE(path.stat().st_mode), 0o600)


class Attaching(ServiceTest):
    def test_a_faulty_client_disturbs_nobody(self) -> None:
        self.start()
        stalled = [self.connect() for _ in range(20)]
        for client in stalled[-3:]:
            client.sendall(b"1\0jcmd\0Thread.pr")
        with self.connect() as hasty:
            hasty.sendall(b"1\0jcmd\0GC.class_histogram\0\0\0")
        self.assertEqual(self.exchange(b"GET / HTTP/1.0\0")[0], 101)
        self.assertIn("too long", self.exchange(b"1\0jcmd\0".ljust(65536, b"x"))[1])
        self.assertEqual(self.ask("dance"), (-1, "Operation dance not recognized!\n"))
        self.assertIn(" s\n", self.jcmd("VM.uptime"))
        self.assertEqual(self.tell("w"), "")
        self.assertEqual(self.finish(), 0)

    def test_the_socket_is_private_and_comes_back_if_it_is_removed(self) -> None:
        self.start()
        self.assertFalse(self.socket_path.exists())
        for _ in range(2):
            self.assertIn('"Attach Listener"', self.jcmd("Thread.print"))
            self.assert_private(self.socket_path)
            self.socket_path.unlink()

    def test_another_user_is_refused_even_if_the_socket_is_open_to_all(self) -> None:
        self.start()
        self.jcmd("VM.version")
        self.socket_path.chmod(0o666)
        # Only root can be another user. Anybody else sees that the mode is not what lets them in.
        is_root = os.geteuid() == 0
        script = ("import os, socket, sys; os.geteuid() or os.setuid(65534)\n"
                  "s = socket.socket(socket.AF_UNIX); s.connect(sys.argv[1])\n"
                  "s.sendall(b'1\\0jcmd\\0VM.version\\0\\0\\0'); print(s.makefile().read())")
        answer = self.output(self.execute(sys.executable, "-c", script, self.socket_path))
        self.assertIn("-1\nOnly the user that runs" if is_root else "0\nTally", answer)

    def test_options_that_keep_tools_out_or_let_them_in(self) -> None:
        self.start("-XX:+DisableAttachMechanism")
        self.write(f".attach_pid{self.process.pid}", "")
        self.process.send_signal(signal.SIGQUIT)
        self.process.stdout.readline()
        self.assertIn("Full thread dump", self.process.stdout.readline())
        self.assertFalse(self.socket_path.exists())
        self.start("-Xrs")
        self.assertTrue(self.socket_path.exists())
        self.assertIn("jvm_args: -Xmx32m -Xrs", self.jcmd("VM.command_line"))

    def test_no_file_outlives_the_process(self) -> None:
        endings: list[tuple[Callable[[], object], int]] = [
            (lambda: None, 0), (lambda: self.tell("h"), 4), (lambda: self.tell("f"), 3),
            (lambda: self.process.send_signal(signal.SIGTERM), 143),
            (lambda: self.process.send_signal(signal.SIGABRT), 1)]
        for end, status in endings:
            self.start("-XX:+ExitOnOutOfMemoryError", "-XX:-CreateCoredumpOnCrash")
            self.jcmd("VM.version")
            self.await_that(self.data_path.exists)
            end()
            self.assertEqual(self.process.wait(self.timeout_s) if status else self.finish(), status)
            self.assertFalse(self.socket_path.exists() or self.data_path.exists(), status)

    def test_a_later_run_clears_away_the_data_of_a_killed_one(self) -> None:
        self.start()
        self.await_that(self.data_path.exists)
        stale = self.data_path
        self.process.kill()
        self.process.wait()
        self.start()
        self.await_that(lambda: not stale.exists())


class Commands(ServiceTest):
    def test_every_command_describes_itself_and_the_harmless_ones_run(self) -> None:
        self.start()
        names = self.jcmd("help").split("\n\n")[0].splitlines()[1:]
        self.assertGreater(len(names), 20)
        for name in names:
            self.assertIn(name, self.jcmd(f"help {name}"))
        for command, part in (("VM.info", "tally heap"), ("VM.classloader_stats", "AppClassLoader"),
                              ("Thread.print -e", " allocated="), ("Tally.stats", "heap: "),
                              ("GC.finalizer_info", "No instances"),
                              ("ManagementAgent.status", "Agent: disabled"),
                              ("VM.log list", "#0: stdout all=warning")):
            self.assertIn(part, self.jcmd(command))

    def test_mistakes_are_named(self) -> None:
        self.start()
        for command, cause in (("GC.heap_dump", "'filename' is mandatory"),
                               ("Thread.print -x", "Unknown argument '-x'"),
                               ("Thread.print -l=perhaps", "write true or false"),
                               ("Thread.print -l -l", "Duplicates"),
                               ("GC.heap_dump 'open", "not closed"),
                               ("GC.heap_dump no/such/folder", "No such file or directory"),
                               ("GC.heap_dump -overwrite /dev/full", "No space left"),
                               ("GC.heap_dump -gz=12 x", "out of range"),
                               ("VM.set_flag MaxHeapSize 1", "cannot be changed"),
                               ("VM.set_flag HeapDumpGzipLevel 10", "from 0 to 9"),
                               ("VM.log what=gcc", "no tag 'gcc'"),
                               ("Tally.profile_dump", "nothing is being counted")):
            self.assertIn(cause, self.ask("jcmd", command)[1])
        self.assertEqual(self.finish(), 0)

    def test_flags_and_logs_change_while_it_runs(self) -> None:
        self.start()
        self.jcmd("VM.log output=gc.log what=gc decorators=tags\nGC.run")
        self.assertRegex((self.folder / "gc.log").read_text(),
                         r"^\[gc\] GC\(\d+\) Pause Full \(Diagnostic Command\)")
        self.assertEqual(self.ask("setflag", "HeapDumpOnOutOfMemoryError", "1"), (0, ""))
        self.jcmd("VM.set_flag HeapDumpPath 'last words.hprof'")
        self.assertEqual(self.ask("printflag", "HeapDumpPath")[1],
                         "-XX:HeapDumpPath=last words.hprof\n")
        self.assertIn("Heap dump file created", self.tell("f"))
        self.assert_private(self.folder / "last words.hprof")

    def test_a_compressed_dump_has_whole_records_and_replaces_a_file_privately(self) -> None:
        self.start()
        path = self.write("heap.gz", "old")
        path.chmod(0o644)
        self.jcmd("GC.heap_dump -gz=1 -overwrite heap.gz")
        self.assert_private(path)
        dump, at, sizes = gzip.decompress(path.read_bytes()), 31, []
        while at < len(dump):
            tag, _, size = struct.unpack_from(">BII", dump, at)
            sizes.append(size)
            at += 9 + size
        self.assertEqual((dump[:12], tag, at), (b"JAVA PROFILE", 0x2c, len(dump)))
        self.assertIn(18 + 8 * 300_000, sizes)  # An array larger than the buffer has a segment.

    def test_a_counting_run_gives_its_counts_so_far(self) -> None:
        def calls(profile: str) -> int:
            report = json.loads(self.output(self.tally("report", "--format", "json", profile)))
            return next(row["calls"] for row in report["methods"] if "work" in str(row))

        self.start("-Xtally:count=run.tally")
        for name in ("first.tally", ""):
            self.tell("w")
            self.assertIn(name or "run.tally", self.jcmd(f"Tally.profile_dump {name}"))
        self.assertEqual((calls("first.tally"), calls("run.tally")), (1, 2))
        self.assertIn("No such file", self.ask("jcmd", "Tally.profile_dump no/such/folder")[1])
        self.tell("w")
        self.assertEqual((self.finish(), calls("run.tally")), (0, 3))

    def test_the_tools_run_on_tally_too(self) -> None:
        self.start("-Dcolour=green")
        self.await_that(self.data_path.exists)
        tools = Path(self.output(self.tally("home")).strip()) / "bin"
        pid = str(self.process.pid)
        self.assertRegex(self.output(self.execute(tools / "jps", "-v")),
                         f"(?m)^{pid} Service .*-Dcolour=green")
        self.assertIn("sun.rt.javaCommand=\"Service\"",
                      self.output(self.execute(tools / "jcmd", pid, "PerfCounter.print")))
        self.assertIn("at Service.main", self.output(self.execute(tools / "jstack", pid)))


class Recordings(ServiceTest):
    def test_their_files_are_private(self) -> None:
        self.start("-XX:FlightRecorderOptions:repository=chunks")
        self.write("old.jfr", "").chmod(0o644)
        self.jcmd("JFR.start name=all filename=new.jfr\nJFR.dump name=all filename=old.jfr")
        chunks = list(self.folder.glob("chunks/*/*.jfr"))
        self.assertEqual(stat.S_IMODE(chunks[0].parent.stat().st_mode), 0o700)
        for path in (*chunks, self.folder / "old.jfr", self.folder / "new.jfr"):
            self.assert_private(path)
        self.assertEqual(self.finish(), 0)
        self.assertEqual((self.folder / "new.jfr").read_bytes()[:4], b"FLR\0")

    def test_mistakes_in_the_options_fail_the_launch(self) -> None:
        for option, cause in (("StartFlightRecording:duration=soon", "parsing error"),
                              ("FlightRecorderOptions:stackdepth=deep", "must be a number"),
                              ("FlightRecorderOptions:colour=green", "'colour'")):
            self.assert_refused(self.tally(f"-XX:{option}", "-version"), cause)

    def test_a_file_that_cannot_grow_is_reported_and_the_program_goes_on(self) -> None:
        outcome = self.execute("sh", "-c", 'ulimit -f 100; exec "$@"', "-", TALLY,
                               "-XX:StartFlightRecording:filename=full.jfr", "--version")
        self.assertRegex(self.output(outcome), "(?s)Tally.*Could not write.*File too large")

    def test_events_alone_do_not_start_the_recorder(self) -> None:
        self.compile("Sale", """
            public class Sale extends jdk.jfr.Event {
              public static void main(String[] args) { new Sale().commit(); }
            }""")
        self.assertNotIn("jdk.jfr.internal", self.output(self.tally("-verbose:class", "Sale")))

    def test_one_in_memory_keeps_only_the_newest_events_and_those_whole(self) -> None:
        self.compile("Sale", """
            import java.nio.file.Path;
            import jdk.jfr.*;

            public class Sale extends Event {
              int number;
              String text = "x".repeat(100);

              public static void main(String[] args) throws Exception {
                Recording recording = new Recording();
                recording.setToDisk(false);
                recording.start();
                for (int i = 0; i < 400_000; i++) {
                  Sale sale = new Sale();
                  sale.number = i;
                  sale.commit();
                }
                recording.dump(Path.of("sales.jfr"));
                var sales = jdk.jfr.consumer.RecordingFile.readAllEvents(Path.of("sales.jfr"));
                System.out.println(sales.size() < 200_000 && sales.stream().allMatch(sale ->
                    sale.getInt("number") >= 400_000 - sales.size() && sale.getStackTrace() != null
                    && sale.getString("text").length() == 100 && sale.getThread() != null));
              }
            }""")
        outcome = self.tally("-XX:FlightRecorderOptions:memorysize=2m", "Sale")
        self.assertEqual(self.output(outcome), "true\n")

    def test_an_event_is_still_recorded_after_an_agent_has_redefined_it(self) -> None:
        self.compile("Sale", """
            import java.lang.instrument.*;
            import java.nio.file.*;

            public class Sale extends jdk.jfr.Event {
              static Instrumentation agent;

              public static void premain(String options, Instrumentation given) { agent = given; }

              public static void main(String[] args) throws Exception {
                System.out.println(new Sale().isEnabled());
                byte[] bytes = Files.readAllBytes(Path.of("Sale.class"));
                agent.redefineClasses(new ClassDefinition(Sale.class, bytes));
                System.out.println(new Sale().isEnabled());
              }
            }""")
        with zipfile.ZipFile(self.folder / "agent.jar", "w") as jar:
            jar.writestr("META-INF/MANIFEST.MF",
                         "Premain-Class: Sale\nCan-Redefine-Classes: true\n")
        outcome = self.tally("-javaagent:agent.jar", "-XX:StartFlightRecording",
                             "-Xlog:jfr+startup=off", "Sale")
        self.assertEqual(self.output(outcome), "true\ntrue\n")
