"""An installed Tally, from `cmake --install` and from the Debian package."""

import shutil
from pathlib import Path

from support import BUILD, JDK, ROOT, TALLY, TallyTest

COMPLETE = """
    source /usr/share/bash-completion/bash_completion
    source "$1"
    shift
    COMP_LINE="$*" COMP_POINT=${#COMP_LINE}
    read -ra COMP_WORDS <<<"$(sed 's/[:=]/ & /g' <<<"$COMP_LINE")"
    COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
    _tally "$1"
    printf '%s\\n' "${COMPREPLY[@]}"
"""


class Installation(TallyTest):
    timeout_s = 120

    def install(self) -> Path:
        """Installs, then moves the tree, so that no recorded path can be what makes it work."""
        self.output(self.execute("cmake", "--install", BUILD, "--prefix", self.folder / "first"))
        return Path(shutil.move(self.folder / "first", self.folder / "déjà vu"))

    def test_installed_command_runs_a_jar(self) -> None:
        tally = self.install() / "bin/tally"
        self.javac(ROOT / "examples/demo/Itinerary.java")
        classes = [file.name for file in self.folder.glob("*.class")]
        self.output(self.execute(JDK / "bin/jar", "cfe", "app.jar", "Itinerary", *classes))
        self.assertIn("London - Brussels", self.output(self.execute(tally, "-jar", "app.jar")))

    def test_installed_command_uses_the_installed_vm(self) -> None:
        prefix = self.install()
        home = Path(self.output(self.execute(prefix / "bin/tally", "home")).rstrip("\n"))
        self.assertEqual((home / "lib/server/libjvm.so").resolve(), prefix / "lib/tally/libjvm.so")

    def test_package(self) -> None:
        self.output(self.execute("cpack", "--config", BUILD / "CPackConfig.cmake",
                                 "-B", self.folder, "-D", "CPACK_DEBIAN_COMPRESSION_TYPE=zstd"))
        (package,) = self.folder.glob("tally_*.deb")
        depends = self.output(self.execute("dpkg-deb", "--field", package, "Depends"))
        self.assertRegex(depends, "openjdk-17-jre-headless.*libc6")
        self.output(self.execute("dpkg-deb", "--extract", package, "root"))
        for file in ("lib/tally/libjvm.so", "share/man/man1/tally.1",
                     "share/bash-completion/completions/tally", "lib/libframeclear.a",
                     "lib/pkgconfig/frameclear.pc", "include/frameclear.h"):
            self.assertTrue((self.folder / "root/usr" / file).is_file(), file)
        self.assertIn("JDK 17", self.output(self.execute("root/usr/bin/tally", "--version")))

    def test_man_page_has_all_of_the_help(self) -> None:
        page = self.execute("man", "--warnings", "-l", BUILD / "share/man/man1/tally.1",
                            env={"MANWIDTH": "400", "LC_ALL": "C"})
        self.assertEqual(page.stderr, "")
        rows = self.output(self.tally("--help")).partition("Commands:")[2]
        for row in rows.splitlines():
            self.assertIn("".join(row.split()).rstrip(":").lower(),
                          "".join(page.stdout.split()).lower())

    def complete(self, *words: str) -> list[str]:
        script = ROOT / "packaging/completion.bash"
        return self.execute("bash", "-c", COMPLETE, "bash", script, TALLY, *words).stdout.split()

    def test_completion(self) -> None:
        self.write("app.jar", "")
        self.write("app.txt", "")
        self.assertEqual(self.complete("ho"), ["home"])
        self.assertEqual(self.complete("--vers"), ["--version"])
        self.assertEqual(self.complete("-jar", "ap"), ["app.jar"])
        self.assertEqual(self.complete("diff", "--format", "m"), ["markdown"])
        self.assertEqual(self.complete("-Xtally:stats,gc-s"), ["stats,gc-stress="])
