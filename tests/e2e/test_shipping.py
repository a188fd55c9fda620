"""Homes for any user, images from jlink and jpackage, and the caches that they carry."""

import os
import re
import shutil
import stat
from pathlib import Path

from support import ROOT, TALLY, Outcome, TallyTest

MAIN = """
    package shipped;

    public class Main {
        %s
        public static void main(String[] args) throws Exception {
            %s
            String home = System.getProperty("java.home");
            Object.class.getResourceAsStream("Object.class").readAllBytes();
            System.out.println(System.getProperty("java.vm.name") + " in " + home);
        }
    }
""" % ("".join(f"static class C{n} {{}}" for n in range(12)),
       "".join(f"new C{n}();" for n in range(12)))
NOBODY = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]


class ShippingTest(TallyTest):
    timeout_s = 180

    def setUp(self) -> None:
        super().setUp()
        self.folder.parent.chmod(0o755)

    def build_module(self) -> None:
        self.javac("-d", "module", self.write("src/module-info.java", "module shipped {}"),
                   self.write("src/shipped/Main.java", MAIN))

    def make_home(self, name: str = "home") -> Path:
        # The strictest umask, as the home must be for all users whatever that is.
        made = self.execute("sh", "-c", 'umask 077; exec "$@"', "-", TALLY, "home", name)
        self.assertEqual(self.output(made), f"{self.folder / name}\n")
        return self.folder / name

    def as_stranger(self, *command: str | Path) -> Outcome:
        """Runs with no HOME and no JDK in sight and, where the tests may do so, as another user."""
        user = NOBODY if os.geteuid() == 0 else []
        return self.execute(*user, "env", "-i", "LC_ALL=C.UTF-8", *command)

    def assert_runs(self, home: Path, *command: str | Path, shipped: str | None = None) -> None:
        outcome = self.as_stranger("JAVA_TOOL_OPTIONS=-Xtally:stats", *command)
        self.assertEqual(self.output(outcome), f"Tally 64-Bit VM in {home}\n")
        if shipped:
            self.assertIn(f"cache: shipped: {shipped}", outcome.stderr)


class Homes(ShippingTest):
    def test_the_steps_of_the_container_page(self) -> None:
        """Takes the Dockerfile's RUN lines from the manual, with this folder in place of /opt."""
        self.build_module()
        page = (ROOT / "docs/shipping.md").read_text()
        shutil.copytree(self.folder / "module", self.folder / "opt/app/classes")
        for line in re.findall(r"^RUN (tally .*|/opt/.*)$", page.replace("\\\n", ""), re.M):
            line = line.replace("/opt", f"{self.folder}/opt").replace("com.example.app", "shipped")
            path = f"{TALLY.parent}:{os.environ['PATH']}"
            self.output(self.execute("sh", "-c", line, env={"PATH": path}))
        image = self.folder / "elsewhere"
        self.output(self.execute("cp", "-a", "opt/runtime", image))
        shutil.rmtree(self.folder / "opt")
        command = [image / "bin/java", "-m", "shipped/shipped.Main"]
        self.assert_runs(image, *command, shipped="the application's is used")

        # A copy that has lost its dates is checked in full, and so damage is found.
        for snapshot in image.glob("lib/server/caches/*.snapshot"):
            os.utime(snapshot, (1, 1))
        self.assert_runs(image, *command, shipped="the application's is used")
        for snapshot in image.glob("lib/server/caches/*.snapshot"):
            with snapshot.open("r+b") as file:
                file.seek(-100_000, os.SEEK_END)
                file.write(b"damage" * 1000)
        self.assert_runs(image, *command, shipped="not used: it is damaged")

    def test_a_moved_home_serves_any_user(self) -> None:
        self.build_module()
        home = self.make_home("deep/home").rename(self.folder / "moved")
        for path in [home, *home.rglob("*")]:
            mode = path.lstat().st_mode
            self.assertTrue(stat.S_ISLNK(mode) or mode & 0o022 == 0 and mode & 0o004, path)
        for launcher in ("java", "tally"):
            self.assert_runs(home, home / "bin" / launcher, "-cp", "module", "shipped.Main")
        settings = self.as_stranger(home / "bin/java", "-XshowSettings:properties", "-version")
        self.assertIn("java.vendor = Tally\n", settings.stderr)
        self.assertEqual(self.make_home("moved"), home)

    def test_bad_input(self) -> None:
        self.write("taken/file", "")
        self.assert_refused(self.tally("home", "taken"), "neither empty nor a home")
        self.assert_refused(self.tally("home", "taken/file/home"), "Not a directory")
        self.assert_refused(self.tally("home", "--image", "taken"), "no run-time image")
        self.assert_refused(self.tally("cache", "train", "taken", "true"), "no copy of Tally")
        home = self.make_home()
        self.assert_refused(self.tally("home", "--image", home), "installed JDK")
        self.assert_refused(self.tally("cache", "train", home, "true"), "nothing to cache")
        self.assert_refused(self.tally("cache", "train", home, "sh", "-c", "exit 3"), "has failed",
                            status=3)
        self.assertEqual(list(home.glob("lib/server/caches*")), [])
