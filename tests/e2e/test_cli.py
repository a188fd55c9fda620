"""The tally command with the real VM: ways to launch, bad input, the demo, `tally home`."""

import shutil
from pathlib import Path

from support import JDK, ROOT, TALLY, TallyTest

ECHO = """
    public class Echo {
        public static void main(String[] args) {
            for (String arg : args) System.out.println(arg);
            System.exit(args.length);
        }
    }
"""


class Information(TallyTest):
    def test_help_needs_no_jdk(self) -> None:
        text = self.output(self.tally("--help", env={"JAVA_HOME": "absent"}))
        for word in ("Usage: tally", "-jar", "  home", "  report"):
            self.assertIn(word, text)

    def test_help_lists_the_options_of_the_vm(self) -> None:
        text = self.output(self.tally("--help"))
        self.assertRegex(text, r"\n  -Xtally:gc-stress=N  +collect every N allocations")
        self.assertRegex(text, r"\n  -Xtally:stats  +print the VM's statistics")

    def test_no_arguments(self) -> None:
        self.assert_refused(self.tally(), "Usage: tally")

    def test_version(self) -> None:
        self.assertRegex(self.output(self.tally("--version")), r"^tally [\d.]+\nJDK 17\S* in /")

    def test_version_in_the_form_of_java(self) -> None:
        outcome = self.tally("-version")
        self.output(outcome)
        self.assertRegex(outcome.stderr, r'^openjdk version "17(?s:.*)Tally')

    def test_full_disk(self) -> None:
        outcome = self.execute("sh", "-c", '"$0" --help >/dev/full', TALLY)
        self.assert_refused(outcome, "cannot write")


class Launching(TallyTest):
    def test_class_and_jar_with_awkward_names(self) -> None:
        self.compile("Echo", ECHO)
        self.output(self.execute(JDK / "bin/jar", "cfe", "größe 1.jar", "Echo", "Echo.class"))
        for launch in (["Echo"], ["-jar", "größe 1.jar"], ["-cp", "größe 1.jar", "Echo"]):
            self.assertEqual(self.assert_like_java(*launch, "", "ä ö", "-server").returncode, 3)

    def test_module(self) -> None:
        self.javac(self.write("module-info.java", "module m {}"),
                   self.write("Echo.java", f"package p; {ECHO}"))
        self.assertEqual(self.assert_like_java("-p", ".", "-m", "m/p.Echo", "a").stdout, "a\n")

    def test_source_file(self) -> None:
        self.assertEqual(self.assert_like_java(self.write("Echo.java", ECHO), "a").stdout, "a\n")

    def test_class_named_like_a_command(self) -> None:
        self.compile("home", ECHO.replace("Echo", "home"))
        self.assertEqual(self.tally("run", "home", "a").stdout, "a\n")

    def test_demo(self) -> None:
        self.timeout_s = 240
        text = self.output(self.execute(ROOT / "examples/demo/run", TALLY))
        self.assertIn("in all                 12 h 12", text)
        self.assertRegex(text, r"\njavac( +[\d.]+ ms +[\d.]+ MB){2}\n")
        self.assertRegex(text, r"\n +[\d,]{9,} +[\d,]+  bytecodes\n")
        self.assertTrue(text.endswith(f"open {self.folder}/demo.html\n"), text)
        self.assertIn("JavaCompiler", (self.folder / "demo.html").read_text())


class BadInput(TallyTest):
    def test_missing_class(self) -> None:
        self.assert_refused(self.tally("Absent"), "Could not find or load main class Absent")

    def test_missing_module(self) -> None:
        outcome = self.tally("-m", "absent/a.B")
        self.assertEqual(outcome.returncode, 1)
        self.assertIn("Module absent not found", outcome.stdout + outcome.stderr)

    def test_missing_jar(self) -> None:
        self.assert_refused(self.tally("-jar", "absent.jar"), "absent.jar")

    def test_damaged_jar(self) -> None:
        self.assert_refused(self.tally("-jar", self.write("bad.jar", "PK" * 40)), "bad.jar")

    def test_truncated_class_file(self) -> None:
        self.compile("Echo", ECHO)
        file = self.folder / "Echo.class"
        whole = file.read_bytes()
        for length in (0, 9, len(whole) // 2, len(whole) - 1):
            file.write_bytes(whole[:length])
            self.assert_refused(self.tally("Echo"), "ClassFormatError")

    def test_unknown_options(self) -> None:
        for option in ("--nonsense", "-Xnonsense", "-XX:+Nonsense", "-Xtally:nonsense"):
            self.assert_refused(self.tally(option, "-version"), "onsense")


class Home(TallyTest):
    timeout_s = 120

    def setUp(self) -> None:
        super().setUp()
        self.home = Path(self.output(self.tally("home")).rstrip("\n"))
        shutil.copytree(ROOT / "tests/e2e/project", self.folder, dirs_exist_ok=True)

    def run_at_home(self, *command: str | Path) -> str:
        return self.output(self.execute(*command, env={"JAVA_HOME": self.home}))

    def test_tools_and_forked_vms(self) -> None:
        self.run_at_home(self.home / "bin/javac", "-d", ".", "src/main/java/Family.java")
        for java in (self.home / "bin/java", TALLY):
            self.assertRegex(self.run_at_home(java, "Family"), "parent: Tally.*\nchild: Tally")

    def test_ant(self) -> None:
        self.assertRegex(self.run_at_home("ant", "-emacs"), "parent: Tally.*\nchild: Tally")

    def test_maven(self) -> None:
        # Maven writes to its local repository even when offline, so it gets a copy of Debian's.
        self.output(self.execute("cp", "-rs", "/usr/share/maven-repo", "repository"))
        self.run_at_home("mvn", "-o", "-B", f"-Dmaven.repo.local={self.folder}/repository",
                         "compile")
        self.assertIn("child: ", self.output(self.java("-cp", "target/classes", "Family")))
