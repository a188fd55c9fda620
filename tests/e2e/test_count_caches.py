"""Counting runs and the start-up caches: neither changes the other's results."""

import shutil
import zipfile
from pathlib import Path

from counting import CountingTest, Report, methods
from support import JDK

# Each line would count differently if loading a class, in this run or for a snapshot, left a trace:
# a string that has its hash, a jar that is open, a Package or a domain, a lambda's number.
TRACES = """
    import java.util.*;
    import java.util.function.*;
    public class Main {
        record Point(int x, int y) {}
        public static void main(String[] args) throws Exception {
            Map<Object, Object> map = new HashMap<>();
            if (args.length > 0) map.put(new Rare().get(), ((Supplier<?>) () -> "rare").get());
            for (String key : List.of("java.lang", "file", "META-INF/", "Main", "rare"))
                map.put(key, "%s=" + key.hashCode());
            map.put(new Object(), new Point(1, 2).toString());
            map.put(Main.class.getResource("Rare.class") != null, Main.class.getPackage());
            map.put(Main.class.getProtectionDomain().getCodeSource() != null, java.sql.Types.class);
            map.put(Class.forName("java.sql.Date").getPackage().getName(), Set.of(1, 2, 3));
            List<Runnable> all = List.of(LAMBDAS);
            for (Runnable each : all) map.put(each.getClass().getName().hashCode(), each);
            System.out.println(new TreeSet<>(map.keySet().stream().map(k -> "" + k).toList()));
        }
    }
    class Rare { Object get() { return Class.class.getName() + Arrays.toString(new int[1]); } }
    """.replace("LAMBDAS", ", ".join(f"() -> map.remove({n})" for n in range(10)))

DESCRIBE = """
    public class Main {
        public static void main(String[] args) {
            for (String name : args) {
                try {
                    Class<?> found = Class.forName(name);
                    ClassLoader loader = Main.class.getClassLoader();
                    Package own = loader.getDefinedPackage(found.getPackageName());
                    java.security.CodeSource source = found.getProtectionDomain().getCodeSource();
                    System.out.println(found.getField("NAME").get(null) + " " + source.getLocation()
                        + " " + (source.getCodeSigners() != null)
                        + " " + (own == found.getPackage())
                        + " " + own.getImplementationVersion() + " " + own.isSealed());
                } catch (ReflectiveOperationException | SecurityException | LinkageError error) {
                    System.out.println(error);
                }
            }
        }
    }
    """


class CachedCounts(CountingTest):
    has_snapshots = True

    def counted(self, *args: str | Path) -> tuple[str, str, dict[str, Report]]:
        """The output, the verdict on the application's snapshot, and the counts."""
        outcome = self.tally("-Xtally:count=profile.tally,stats", *args)
        self.output(self.tally("cache", "wait"))
        verdict = outcome.stderr.partition("cache: application: ")[2].partition("\n")[0]
        return self.output(outcome), verdict, methods(self.read())

    def jar(self, name: str, files: dict[str, str], manifest: str = "") -> None:
        (self.folder / name).parent.mkdir(exist_ok=True)
        with zipfile.ZipFile(self.folder / name, "w") as jar:
            jar.writestr("META-INF/MANIFEST.MF", f"Manifest-Version: 1.0\n{manifest}\n")
            for entry, file in files.items():
                jar.write(self.folder / file, entry)


class SameCounts(CachedCounts):
    def assert_independent_of_caches(self, *args: str) -> None:
        output, _, counts = self.counted("-Xtally:cache=off", *args)
        self.counted(*args, "rare")  # so that the snapshot has more than the next runs need
        for options, verdict in [([], "^used"), (["-Xtally:cache-application=off"], "^not used")]:
            seen = self.counted(*options, *args)
            self.assertEqual(seen[0], output)
            self.assertRegex(seen[1], verdict)
            self.assert_same(seen[2], counts)

    def test_from_a_folder(self) -> None:
        self.compile("Main", TRACES)
        self.assert_independent_of_caches("Main")

    def test_from_a_jar(self) -> None:
        self.compile("Main", TRACES)
        classes = {file.name: file.name for file in self.folder.glob("*.class")}
        self.jar("app.jar", classes, "Main-Class: Main")
        self.assert_independent_of_caches("-jar", "app.jar")

    def test_from_a_module(self) -> None:
        self.javac("-d", "app", self.write("p/Main.java", f"package p; {TRACES}"),
                   self.write("module-info.java", "module app { requires java.sql; }"))
        self.counted("-p", "app", "-m", "app/p.Main")
        self.assert_independent_of_caches("-p", "app", "-m", "app/p.Main")

    def test_from_a_restored_cache(self) -> None:
        self.compile("Main", TRACES)
        counts = self.counted("Main")[2]
        self.cache = Path(shutil.copytree(self.cache, self.folder / "restored"))
        _, verdict, restored = self.counted("Main")
        self.assertEqual(verdict, "used")
        self.assert_same(restored, counts)

    def test_the_name_of_the_profile_is_not_in_the_key(self) -> None:
        self.compile("Main", TRACES)
        self.counted("Main")
        self.assertRegex(self.counted("-Xtally:count=a,,tier=eager", "Main")[1], "^used")
        self.assertRegex(self.counted("-Xtally:count-stacks", "Main")[1], "^not used")
        self.assertIn("count-instructions", self.counted("-Xtally:count-instructions", "Main")[1])


class ClassPath(CachedCounts):
    """The VM searches the class path without the loader's Java code."""

    def setUp(self) -> None:
        super().setUp()
        sources = [self.write("Main.java", DESCRIBE)]
        for name in "p.A", "p.B", "q.A", "r.A", "s.A", "t.A":
            package, _, simple = name.partition(".")
            sources.append(self.write(f"src/{package}/{simple}.java", self.source(name, name)))
        self.javac(*sources)
        self.jar("main.jar", {"Main.class": "Main.class"})

    @staticmethod
    def source(name: str, text: str) -> str:
        package, _, simple = name.partition(".")
        return (f"package {package}; "
                f'public class {simple} {{ public static String NAME = "{text}"; }}')

    def library(self, name: str, *classes: str, manifest: str = "") -> None:
        files = [f"{each.replace('.', '/')}.class" for each in classes]
        self.jar(name, {file: file for file in files}, manifest)

    def assert_found_as_by_java(self, class_path: str, *names: str, expected: str) -> None:
        args = ["-cp", f"main.jar:{class_path}", "Main", *names]
        output = self.output(self.java(*args))
        self.assertRegex(output, expected)
        for _ in "first run", "cached":
            self.assertEqual(self.counted(*args)[0], output)

    def test_manifests_that_name_other_entries(self) -> None:
        self.library("lib/with space.jar", "q.A", manifest="Class-Path: ../first.jar ../third.jar")
        self.library("third.jar", "r.A", "s.A", manifest="Implementation-Version: 3")
        self.library("last.jar", "s.A", "t.A")
        self.library("first.jar", "p.A", manifest=(
            "Class-Path: absent.jar lib/with%20sp\r\n ace.jar\r\n"
            f"  file:{self.folder}/last.jar ./"))
        self.assert_found_as_by_java("first.jar", "p.A", "q.A", "r.A", "s.A", "t.A", "p.B", "u.A",
                                     expected=r"s\.A file:\S*/third.jar false true 3")

    def test_malformed_manifests(self) -> None:
        self.library("other.jar", "q.A")
        named = "Class-Path: other.jar"
        for manifest in [named, f"no colon\n{named}\n", f"\n{named}\n", "Name:p\n", " A: b\n",
                         f"A: {'b' * 600}\n{named}\n", f"A: \0\n{named}\n"]:
            with self.subTest(manifest):
                with zipfile.ZipFile(self.folder / "odd.jar", "w") as jar:
                    jar.writestr("META-INF/MANIFEST.MF", manifest)
                    jar.write(self.folder / "p/A.class", "p/A.class")
                self.assert_found_as_by_java("odd.jar", "p.A", "q.A", expected="q.A")

    def test_multi_release_jars(self) -> None:
        files = {"p/A.class": "p/A.class"}
        for release in 9, 11, 18:
            self.javac(self.write("src/p/A.java", self.source("p.A", f"release{release}")))
            (self.folder / "p/A.class").rename(self.folder / f"{release}.class")
            files[f"META-INF/versions/{release}/p/A.class"] = f"{release}.class"
        self.javac(self.write("src/p/A.java", self.source("p.A", "base")))
        for manifest, expected in ("Multi-Release: true", "release11"), ("", "base"):
            self.jar(f"{expected}.jar", files, manifest)
            self.assert_found_as_by_java(f"{expected}.jar", "p.A", expected=expected)

    def test_sealed_packages(self) -> None:
        self.library("sealed.jar", "p.A", manifest="Sealed: true")
        self.library("other.jar", "p.B")
        self.assert_found_as_by_java("sealed.jar:other.jar", "p.A", "p.B", expected="is sealed")
        self.assert_found_as_by_java("other.jar:sealed.jar", "p.B", "p.A", expected="can't seal")

    def test_an_index(self) -> None:
        self.library("other.jar", "q.A")
        self.write("index", "JarIndex-Version: 1.0\n\nindexed.jar\np\n\nother.jar\nq\n")
        self.jar("indexed.jar", {"p/A.class": "p/A.class", "META-INF/INDEX.LIST": "index"})
        self.assert_found_as_by_java("indexed.jar:.", "p.A", "q.A", expected="q.A .*other.jar")

    def test_signed_jars(self) -> None:
        self.library("signed.jar", "p.A")
        store = ["-keystore", "keys", "-storepass", "secret"]
        self.output(self.execute(JDK / "bin/keytool", "-genkeypair", "-keyalg", "EC", *store,
                                 "-dname", "CN=Test", "-alias", "key"))
        self.output(self.execute(JDK / "bin/jarsigner", *store, "signed.jar", "key"))
        self.assert_found_as_by_java("signed.jar:.", "p.A", "q.A", "p.B",
                                     expected=r"(?s)signed.jar true.*signer information")
        self.assert_found_as_by_java("signed.jar:.:", "p.B", "p.A", expected='"p.A".s signer')

    def test_entries_that_are_unusable_or_unusual(self) -> None:
        self.library("unknown.jar", "q.A", manifest="Class-Path: unknown:protocol")
        self.write("damaged.jar", "PK")
        self.library("café.jar", "p.A")
        self.assert_found_as_by_java("absent:damaged.jar:café.jar:.", "p.A", "q.A", expected="caf%")
        self.assert_found_as_by_java("unknown.jar:.", "q.A", expected="q.A .*/work/ ")

    def test_urls_that_are_more_than_a_path(self) -> None:
        self.library("real/other.jar", "q.A")
        (self.folder / "real/below").mkdir()
        (self.folder / "link").symlink_to("real/below")
        for url in [f"file://localhost{self.folder}/real/other.jar", "link/../other.jar",
                    f"file://{self.folder}/real/other.jar", "real/other.jar#part", "real/below/..",
                    "./real/below/../other.jar"]:
            with self.subTest(url):
                lines = "\r\n ".join(url[at:at + 50] for at in range(0, len(url), 50))
                self.library("first.jar", "p.A", manifest=f"Class-Path: {lines}")
                self.assert_found_as_by_java("first.jar:.", "q.A", expected="q.A file")

    def test_two_entries_of_one_name(self) -> None:
        self.jar("twice.jar", {"p/A.class": "p/B.class", "p/Z.class": "p/A.class"})
        twice = self.folder / "twice.jar"
        twice.write_bytes(twice.read_bytes().replace(b"p/Z.class", b"p/A.class"))
        self.assert_found_as_by_java("twice.jar", "p.A", expected="^p.A .*twice.jar")

    def test_the_forms_of_archives(self) -> None:
        def archive(comment: bytes = b"", count: int = 0) -> bytes:
            with zipfile.ZipFile(self.folder / "form.jar", "w", zipfile.ZIP_DEFLATED) as jar:
                jar.writestr("meta-inf/manifest.mf", "Implementation-Version: 7\n")
                jar.write(self.folder / "p/A.class", "p/A.class")
                for i in range(count):
                    jar.writestr(str(i), "", zipfile.ZIP_STORED)
                jar.comment = comment
            return (self.folder / "form.jar").read_bytes()

        forms = {"comment": archive(b"PK\5\6" * 20), "zip64": archive(count=1 << 16),
                 "script": b"#!/bin/sh\n" + archive(), "tail": archive() + b"\0\0"}
        for name, content in forms.items():
            with self.subTest(name):
                (self.folder / "form.jar").write_bytes(content)
                self.assert_found_as_by_java("form.jar:.", "p.A", expected="p.A .*form.jar .* 7")
