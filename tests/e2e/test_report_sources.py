"""Where reports find sources, what they say of those that they lack, and the output's name."""

import re

from profiles import TILL_SOURCE, Profile, ProfileTest, till
from support import TALLY


def with_files(*paths: str) -> Profile:
    """One line of one method has run in each file."""
    profile = Profile()
    for path in paths:
        method = profile.method(path.split(".")[0], "run", source=path.split("/")[-1], line=1)
        profile.site(method, 1, bytecodes=1, calls=1)
    return profile


class Projects(ProfileTest):
    def located(self, profile: Profile, *options: str, folder: str = ".") -> tuple[list[str], str]:
        """The files of the LCOV export, and the warnings."""
        outcome = self.execute("env", "-C", folder, TALLY, "report",
                               self.folder / self.save(profile), "--format=lcov", *options)
        paths = re.findall(r"^SF:(.*)", self.output(outcome), re.M)
        return [path.removeprefix(f"{self.folder.resolve()}/") for path in paths], outcome.stderr

    def test_every_module_is_searched(self) -> None:
        files = {"build/app/src/main/java/app/Main.java": "/* package old; */ package app;",
                 "build/libs/core/source/core/Main.java": "// package app;\npackage core;",
                 "build/libs/core/target/generated-sources/x/gen/Parser.java": "package gen;",
                 "build/ui/src/main/kotlin/View.kt": "@file:JvmName(\"V\")\npackage org.ui\n",
                 "build/ui/tools/Main.java": "class Main { String s = \"a package b\"; }"}
        for path, text in files.items():
            self.write(path, text)
        (self.folder / "build/app/circle").symlink_to("..")
        profile = with_files("app/Main.java", "core/Main.java", "gen/Parser.java", "org/ui/View.kt",
                             "Main.java")
        for top, module in ("pom.xml", "pom.xml"), ("settings.gradle.kts", "build.gradle"):
            made = [self.write(f"build/{top}", ""), self.write(f"build/libs/core/{module}", "")]
            for found, warnings in (self.located(profile, folder="build"),
                                    self.located(profile, folder="build/libs/core"),
                                    self.located(profile, "--source-path", "build")):
                self.assertEqual((sorted(found), warnings), (sorted(files), ""))
            for build_file in made:
                build_file.unlink()
        self.assertIn("found no source", self.located(profile, folder="build")[1])

    def test_a_file_in_two_modules(self) -> None:
        self.write("pom.xml", "")
        for module in "a", "b":
            self.write(f"{module}/src/shop/Till.java", f"package shop; // of {module}")
        found, warnings = self.located(with_files("shop/Till.java"))
        self.assertEqual(found, ["a/src/shop/Till.java"])
        self.assertIn("b/src/shop/Till.java", warnings)
        self.assertEqual(self.located(with_files("shop/Till.java"), "--source-path=b/src:."),
                         (["b/src/shop/Till.java"], ""))

    def test_missing_sources_are_named_and_genhtml_reads_the_rest(self) -> None:
        self.write("shop/Till.java", TILL_SOURCE)
        profile = self.save(with_files("shop/Till.java", *(f"lib/L{i}.java" for i in range(7))))
        for output in "out.html", "out.info":
            self.assertRegex(self.tally("report", profile, "-o", output).stderr,
                             r"no source for lib/L0.java, .*L4.java and 2 more;")
        self.assertIn("1 of 1 line", self.output(self.execute("genhtml", "-o", "html", "out.info")))

    def test_an_empty_lcov_export_says_why(self) -> None:
        stripped, jdk = Profile(), Profile()
        stripped.site(stripped.method("Till", "run", source=""), 0, bytecodes=1)
        jdk.site(jdk.method("java/util/Map", "of", source="Map.java", origin="jdk"), 1, bytecodes=1)
        for profile, cause in (Profile(), "nothing was"), (stripped, "javac -g"), (jdk, "src.zip"):
            found, warnings = self.located(profile)
            self.assertEqual(found, [])
            self.assertRegex(warnings, f"the export is empty: .*{cause}")


class OutputNames(ProfileTest):
    def written(self, *arguments: str) -> bytes:
        self.output(self.tally(*arguments))
        return (self.folder / arguments[-1]).read_bytes()

    def test_the_name_picks_the_format(self) -> None:
        run = self.save(till())
        for command, formats in [
                (["report", run], {"a.html": "html", "A.HTM": "html", "a.json": "json",
                                   "a.csv": "csv", "a.info": "lcov", "a.pb.gz": "pprof",
                                   "a.folded": "folded", "./callgrind.out.1": "callgrind",
                                   "a.md": "text", "html": "text"}),
                (["diff", run, run], {"a.html": "html", "a.md": "markdown", "a.json": "json",
                                      "a.csv": "text"})]:
            for name, chosen in formats.items():
                self.assertEqual(self.written(*command, "-o", name),
                                 self.written(*command, "--format", chosen, "-o", "b.json"), name)
        self.assertEqual(self.written("report", run, "--format=text", "-o", "a.html").decode(),
                         self.report(run))
