"""What the tally command does before the VM starts, watched through a mock VM."""

import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support import JDK, ROOT, TALLY, Environment, Outcome, TallyTest


class MockedTest(TallyTest):
    """A copy of the command, installed beside the mock under an awkward name."""

    def setUp(self) -> None:
        super().setUp()
        prefix = self.folder / "my préfix"
        self.command = prefix / "bin/tally"
        self.library = prefix / "lib/tally"
        self.command.parent.mkdir(parents=True)
        self.library.mkdir(parents=True)
        shutil.copy(TALLY, self.command)
        subprocess.run(["cc", "-shared", "-fPIC", f"-I{JDK}/include", f"-I{JDK}/include/linux",
                        "-o", self.library / "libjvm.so", ROOT / "tests/e2e/mock_jvm.c"],
                       check=True)

    def tally(self, *args: str | Path, env: Environment | None = None, stdin: str = "") -> Outcome:
        return self.execute(self.command, *args, env=env, stdin=stdin)

    def vm_options(self, outcome: Outcome, home: Path = JDK) -> list[str]:
        banner, *options = self.output(outcome).splitlines() or [outcome.stderr]
        self.assertEqual(banner, f"mock VM launched by {home}/lib/libjli.so")
        return options

    def fake_jdk(self, name: str, version: str) -> Path:
        self.write(f"{name}/bin/java", "").chmod(0o755)
        return self.write(f"{name}/release", f'JAVA_VERSION="{version}"\n').parent


class Arguments(MockedTest):
    def test_arguments_reach_the_vm(self) -> None:
        options = self.vm_options(self.tally("-Da=b c", "-cp", "é", "Main", "-x", "@kept"))
        self.assertLessEqual({"-Da=b c", "-Djava.class.path=é", "-Dsun.java.command=Main -x @kept"},
                             set(options))

    def test_argument_files_and_environment_are_expanded_in_order(self) -> None:
        self.write("words", '# a comment\n-Dn=2 "-Dn=3 3"\nMain one\n')
        outcome = self.tally("@words", "two", env={"JDK_JAVA_OPTIONS": "-Dn=1"})
        options = self.vm_options(outcome)
        self.assertEqual([o for o in options if o[:4] == "-Dn="], ["-Dn=1", "-Dn=2", "-Dn=3 3"])
        self.assertIn("-Dsun.java.command=Main one two", options)
        self.assertIn("Picked up JDK_JAVA_OPTIONS", outcome.stderr)

    def test_class_path_wildcards(self) -> None:
        self.write("jars/a.jar", "")
        options = self.vm_options(self.tally("-cp", "jars/*", "Main"))
        self.assertIn("-Djava.class.path=jars/a.jar", options)

    def test_no_option_chooses_another_vm(self) -> None:
        self.write("words", "-server")
        before = ["-ea", "-cp x", "-classpath x", "--class-path x", "-p x", "--module-path x",
                  "--upgrade-module-path x", "--add-modules x", "--limit-modules x",
                  "--add-reads x", "--add-exports x", "--add-opens x", "--patch-module x",
                  "--enable-native-access x", "-m x", "--module x", "--module=x", "-d x",
                  "--describe-module x", "--source 17"]
        choices = ["-client", "-zero", "@words", f"-XXaltjvm={JDK}/lib/server"]
        for words in [*(f"{option} -server" for option in before), *choices]:
            with self.subTest(words):
                options = self.vm_options(self.tally(*words.split(), "Main"))
                self.assertNotIn("altjvm", "".join(options))

    def test_program_keeps_its_own_server_argument(self) -> None:
        options = self.vm_options(self.tally("Main", "-server"))
        self.assertIn("-Dsun.java.command=Main -server", options)

    def test_launcher_may_execute_itself_again(self) -> None:
        outcome = self.tally("run", "home", "x", env={"LD_LIBRARY_PATH": JDK / "lib/server"})
        self.assertIn("-Dsun.java.command=home x", self.vm_options(outcome))

    def test_option_without_its_value(self) -> None:
        self.assert_refused(self.tally("-server", "-cp"), "-cp requires")

    def test_missing_argument_file(self) -> None:
        self.assert_refused(self.tally("@absent"), "absent")

    def test_report_and_diff_are_handed_over(self) -> None:
        self.assert_refused(self.tally("report", "p"), "tally-report")
        program = self.write(f"{self.library}/tally-report", '#!/bin/sh\nprintf "<%s>" "$@"\n')
        program.chmod(0o755)
        self.assertEqual(self.output(self.tally("diff", "a b", "c")), "<diff><a b><c>")

    def test_missing_vm(self) -> None:
        (self.library / "libjvm.so").unlink()
        self.assert_refused(self.tally("Main"), "incomplete", self.library / "libjvm.so")

    def test_command_links_only_libc(self) -> None:
        lines = self.output(self.execute("readelf", "--dynamic", TALLY)).splitlines()
        self.assertEqual([line.split()[-1] for line in lines if "NEEDED" in line], ["[libc.so.6]"])


class FindingTheJdk(MockedTest):
    def test_java_home_comes_before_path(self) -> None:
        self.vm_options(self.tally("Main", env={"PATH": self.fake_jdk("old", "11") / "bin"}))

    def test_path_is_searched_through_links_and_past_impostors(self) -> None:
        self.write("shim/bin/java", "#!/bin/sh\n").chmod(0o755)
        for folder, target in {"swapped": self.command, "real": JDK / "bin/java"}.items():
            (self.folder / folder).mkdir()
            (self.folder / folder / "java").symlink_to(target)
        env = {"JAVA_HOME": "", "PATH": "absent:shim/bin:swapped:real"}
        self.vm_options(self.execute("swapped/java", "Main", env=env))

    def test_no_jdk(self) -> None:
        self.assert_refused(self.tally("Main", env={"JAVA_HOME": None, "PATH": "."}), "no JDK")

    def test_java_home_is_not_a_jdk(self) -> None:
        for home in (self.folder / "absent", self.folder, self.write("a/release", "junk").parent):
            self.assert_refused(self.tally("Main", env={"JAVA_HOME": home}), home, "not a JDK")

    def test_unsupported_version(self) -> None:
        for version in ("1.8.0_392", "11.0.2", "24.0.1", "170"):
            home = self.fake_jdk(version, version)
            self.assert_refused(self.tally("Main", env={"JAVA_HOME": home}), "unsupported", version,
                                "set JAVA_HOME to a JDK 17, 21 or 25")
        outcome = self.tally("Main", env={"JAVA_HOME": None, "PATH": home / "bin"})
        self.assert_refused(outcome, "unsupported", "PATH")

    def test_jdk_without_its_launcher(self) -> None:
        home = self.fake_jdk("hollow", "17.0.1")
        self.assert_refused(self.tally("Main", env={"JAVA_HOME": home}), "libjli.so")


class Home(MockedTest):
    def home(self, env: Environment | None = None) -> Path:
        return Path(self.output(self.tally("home", env=env)).rstrip("\n"))

    def test_every_launcher_starts_our_vm(self) -> None:
        home = self.home()
        self.assertTrue(home.is_relative_to(self.cache / "tally"))
        self.assertEqual(sorted(os.listdir(home / "bin")), sorted(os.listdir(JDK / "bin")))
        for launcher in (home / "bin").iterdir():
            with self.subTest(launcher.name):
                self.vm_options(self.execute(launcher, "x"), home)
        self.vm_options(self.execute(home / "bin/java", "-server", "Main"), home)

    def test_tally_works_under_it(self) -> None:
        home = self.home()
        settings: list[Environment] = [{"JAVA_HOME": home},
                                       {"JAVA_HOME": None, "PATH": home / "bin"}]
        for env in settings:
            self.assertEqual(self.home(env), home)
            self.assertIn(f" in {JDK}\n", self.output(self.tally("--version", env=env)))
            self.vm_options(self.tally("Main", env=env), home)

    def test_runners_refuse_it(self) -> None:
        env = {"JAVA_HOME": self.home()}
        for runner in ("bench/run", "tests/conformance/run"):
            outcome = self.execute(ROOT / runner, "--vm", "java", env=env)
            self.assertEqual(outcome.returncode, 2)
            self.assertIn("not the stock java", outcome.stdout + outcome.stderr)

    def test_damage_is_mended(self) -> None:
        home = self.home()
        (home / "bin/java").write_text("stale")
        shutil.rmtree(home / "lib")
        self.assertEqual(self.home(), home)
        self.vm_options(self.execute(home / "bin/java", "Main"), home)

    def test_concurrent_calls_agree(self) -> None:
        with ThreadPoolExecutor(8) as pool:
            (home,) = set(pool.map(self.home, [None] * 8))
        self.vm_options(self.execute(home / "bin/java", "Main"), home)

    def test_cache_folder(self) -> None:
        home = self.home({"XDG_CACHE_HOME": "relative", "HOME": self.folder})
        self.assertTrue(home.is_relative_to(self.folder / ".cache/tally"))
        file = self.write("file", "")
        self.assert_refused(self.tally("home", env={"XDG_CACHE_HOME": file}), file)
        outcome = self.tally("home", env={"XDG_CACHE_HOME": None, "HOME": None})
        self.assert_refused(outcome, "XDG_CACHE_HOME")

    def test_stray_argument(self) -> None:
        self.assert_refused(self.tally("home", "here", "again"), "again")
