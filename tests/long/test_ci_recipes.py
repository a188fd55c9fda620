"""The recipes of docs/ci.md gate a project of two modules, with JVM options of its own."""

import re
import subprocess
from pathlib import Path

from support import ROOT, TALLY, TallyTest

EXAMPLE = ROOT / "examples/ci-gate"

TILL = """\
    package shop;
    public class Till {
        public static int total(int count) {
            int sum = 0;
            for (int i = 0; i < count; i++) sum += i;
            return sum;
        }
    }
    """

TEST = """\
    package shop;
    class NAMETest {
        @org.junit.jupiter.api.Test void runs() {
            org.junit.jupiter.api.Assertions.assertEquals("kept", System.getProperty("own"));
            Till.total(1000);
        }
    }
    """


class RecipeTest(TallyTest):
    timeout_s = 600

    def setUp(self) -> None:
        super().setUp()
        self.till = self.write("core/src/main/java/shop/Till.java", TILL)
        self.write("core/src/test/java/shop/CoreTest.java", TEST.replace("NAME", "Core"))
        outside_the_region = TEST.replace("NAME", "App").replace("Till.total(1000);", "")
        self.write("app/src/test/java/shop/AppTest.java", outside_the_region)

    def assert_gates(self, *command: str | Path, env: dict[str, str | Path]) -> None:
        """FOLDER in `command` stands for the folder of the profiles, which does not exist yet."""
        for folder in "counts/old", "counts/new":
            words = [str(word).replace("FOLDER", f"{self.folder}/{folder}") for word in command]
            self.output(self.execute(*words, env=env))
            self.assertEqual(len(list((self.folder / folder).iterdir())), 2)
            self.till.write_text(self.till.read_text().replace("sum += i", "sum += i % 7"))
        gate = ["diff", "counts/old", "counts/new", "--fail-above", "1%"]
        outcome = self.tally(*gate)
        self.assertEqual(outcome.returncode, 3, outcome)
        self.assertRegex(outcome.stdout, r"\+2,000 .* Till.java:5")
        self.assertIn("sum += i % 7", self.tally(*gate, "--format=html").stdout)


class Maven(RecipeTest):
    def test_modules_and_a_pom_with_an_argline(self) -> None:
        self.output(self.execute("cp", "-rs", "/usr/share/maven-repo", ".repository"))
        pom = (EXAMPLE / "pom.xml").read_text().replace(
            "<properties>", "<packaging>pom</packaging><modules><module>core</module>"
            "<module>app</module></modules><properties>")
        self.write("pom.xml", re.sub(
            "(surefire-plugin</artifactId>)",
            r"\1<configuration><argLine>-Down=kept</argLine></configuration>", pom))
        named = "<groupId>example</groupId><artifactId>{}</artifactId><version>1</version>".format
        for module, needs in ("core", ""), ("app", f"<dependency>{named('core')}</dependency>"):
            self.write(f"{module}/pom.xml",
                       "<project><modelVersion>4.0.0</modelVersion>"
                       f"<parent>{named('shop')}</parent>"
                       f"<artifactId>{module}</artifactId><dependencies>{needs}</dependencies>"
                       "</project>")
        self.assert_gates(EXAMPLE / "count-tests", "FOLDER", env={
            "MAVEN_OPTS": "-XX:TieredStopAtLevel=1", "TALLY": TALLY,
            "MAVEN_ARGS": f"-o -Dmaven.repo.local={self.folder}/.repository"})


class Gradle(RecipeTest):
    def test_modules_and_a_build_with_jvm_arguments(self) -> None:
        self.write("settings.gradle", "include 'core', 'app'")
        self.write("build.gradle", """\
            subprojects {
                apply plugin: 'java'
                java.toolchain.languageVersion = JavaLanguageVersion.current()
                repositories { maven { url = 'file:/usr/share/maven-repo' } }
                dependencies {
                    testImplementation 'org.junit.jupiter:junit-jupiter:5.9.2'
                    testRuntimeOnly 'org.junit.platform:junit-platform-launcher:1.9.1'
                }
                test { useJUnitPlatform(); jvmArgs = ['-Down=kept'] }
            }
            project(':app') { dependencies { implementation project(':core') } }
            """)
        gradle = [subprocess.check_output([ROOT / "tools/find-gradle"], text=True).strip(),
                  "--gradle-user-home", f"{self.folder}/.gradle-home"]
        self.addCleanup(self.execute, *gradle, "--stop")
        self.assert_gates(
            *gradle, "--offline", "-Dorg.gradle.daemon.idletimeout=60000",
            "-Dorg.gradle.jvmargs=-XX:TieredStopAtLevel=1",
            "--init-script", EXAMPLE / "count.gradle", "test",
            f"-Ptally.home={self.output(self.tally('home')).strip()}", "-Ptally.profiles=FOLDER",
            "-Ptally.only=shop.Till.*", env={})
