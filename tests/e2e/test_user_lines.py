"""Libraries' work is charged to the line of the user's code that called it."""

import json
import shutil
import zipfile

from counting import PROGRAMS, TIERS, CountingTest, method, methods
from regressions import REGRESSIONS
from support import ROOT
from test_jdk_versions import on

CALLER = """\
    public class Main {
        public static void main(String[] args) { acme.Text.pad("a", 9); }
    }"""
LIBRARY = """\
    package acme;
    import java.util.List;
    import java.util.function.ToIntFunction;
    public class Text {
        public static String pad(String text, int width) {
            while (text.length() < width) text = text.concat(" ");
            return text;
        }
        public static int each(List<String> words, ToIntFunction<String> visit) {
            return words.stream().mapToInt(visit).sum();
        }
    }"""


class UserLinesTest(CountingTest):
    def pack(self, jar, folder):
        (self.folder / jar).parent.mkdir(parents=True, exist_ok=True)
        with zipfile.ZipFile(self.folder / jar, "w") as archive:
            for file in (self.folder / folder).rglob("*.class"):
                archive.write(file, file.relative_to(self.folder / folder))
        return jar

    def compile_library(self):
        self.javac("-d", "acme-classes", self.write("acme/Text.java", LIBRARY))

    def charges(self, report):
        return {name: found["library_calls"] for name, found in methods(report).items()
                if found.get("library_calls")}


class Charges(UserLinesTest):
    def test_the_same_in_every_tier_and_with_stacks(self):
        self.javac(PROGRAMS / "Charged.java")
        first = None
        for options in [*TIERS, ["--stacks"], ["--stacks", *TIERS[-1]]]:
            with self.subTest(options):
                charges = self.charges(self.count(*options, "Charged"))
                del charges["Charged.main([Ljava/lang/String;)V"]  # it waits for a thread
                self.assert_same(charges, first := first or charges)
        (inherited,) = first["Charged.dispatches(LCharged$Sized;)V"]
        self.assertEqual((inherited["callee"], inherited["line"]), ("Charged$Sized.size", 41))

    def test_a_charge_is_what_the_call_counts_by_itself(self):
        self.javac(PROGRAMS / "Charged.java")
        charges = self.charges(self.count("Charged"))["Charged.formats(I)V"]
        alone = self.count("--only", "Charged.formats", "Charged")
        for metric in "bytecodes", "calls", "allocated_bytes", "elements":
            self.assertEqual(sum(call.get(metric, 0) for call in charges),
                             alone["totals"][metric] - method(alone, "Charged.formats")[metric])

    def test_one_call_in_a_library_allocates_for_each_of_its_users(self):
        self.compile("Clones", """\
            public class Clones {
                static void few() { for (int i = 0; i < 1000; i++) Thread.State.values(); }
                static void many() { for (int i = 0; i < 100_000; i++) Thread.State.values(); }
                public static void main(String[] args) { few(); many(); few(); }
            }""")
        for options in TIERS:
            with self.subTest(options):
                charges = self.charges(self.count(*options, "Clones"))
                self.assertEqual([charges[f"Clones.{name}()V"][0]["allocations"]
                                  for name in ("few", "many")], [2000, 100_000])

    def test_they_follow_a_virtual_thread(self):
        self.javac(PROGRAMS / "Charged.java")

        def count(*arguments):
            self.output(self.tally("count", *arguments, env=on(25)))
            return {name: calls for name, calls in self.charges(self.read()).items()
                    if "main" not in name and "lambda$pauses" not in name}

        expected = count("Charged")
        for options in [], TIERS[2], ["--stacks"]:
            with self.subTest(options):
                self.assert_same(count(*options, "-Djdk.virtualThreadScheduler.parallelism=3",
                                       "Charged", "virtual"), expected)

    def test_reports_lead_with_the_users_lines(self):
        self.compile_library()
        self.compile("Main", CALLER, "-cp", "acme-classes")
        self.count("-cp", f".:{self.pack('lib/text.jar', 'acme-classes')}", "Main")

        def report(*options):
            return self.output(self.tally("report", "profile.tally", *options))

        self.assertNotIn("acme.Text.pad(", report())
        self.assertIn("--library-lines", report())
        self.assertIn("acme.Text.pad(", report("--library-lines"))
        self.assertRegex(report("--by", "call"), r"Main.java:2 Main.main\S+ calls acme.Text.pad\n")
        self.assertIn("java.lang.String", report("--by", "type"))
        _, only_row = report("--format", "csv").splitlines()
        self.assertIn(str(self.read()["totals"]["bytecodes"]), only_row)

    def test_a_profile_without_charges_is_compared_by_the_libraries_lines(self):
        self.compile("Main", "class Main { public static void main(String[] a) { a[0].trim(); } }")
        self.count("Main", "x")
        old = ROOT / "tests/unit/counters/version1.tally"
        self.assertIn("String.trim(", self.output(self.tally("diff", old, "profile.tally")))


class UserCode(UserLinesTest):
    has_snapshots = True

    def setUp(self):
        super().setUp()
        self.compile_library()
        self.compile("Main", CALLER, "-cp", "acme-classes")

    def is_users(self, place, *options):
        report = self.count(*options, "-cp", f".:{place}", "Main")
        return "library_calls" in method(report, "acme.Text.pad")

    def test_the_place_decides_even_for_a_cached_class(self):
        self.assertTrue(self.is_users("acme-classes"))
        self.assertTrue(self.is_users("acme-classes"))
        self.tally("cache", "wait")
        for jar, expected in {
            "repository/acme/text/1.0/text-1.0.jar": False,
            "repository/acme/text/1.1-SNAPSHOT/text-1.1-SNAPSHOT.jar": True,
            "home/caches/modules-2/files-2.1/acme/text/1.0/0a1b/text-1.0.jar": False,
            "text/target/text-1.0.jar": True, "app/target/dependency/text-1.0.jar": False,
            "lib/build/libs/lib.jar": True, "var/lib/jobs/text.jar": True, "lib/text.jar": False,
        }.items():
            with self.subTest(jar):
                self.assertEqual(self.is_users(self.pack(jar, "acme-classes")), expected)

    def test_classes_can_be_named(self):
        jar = self.pack("lib/text.jar", "acme-classes")
        self.assertTrue(self.is_users(jar, "--user-code", "acme.*"))
        self.assertFalse(self.is_users("acme-classes", "--user-code", "Main"))
        self.count("-o", "none.tally", "--user-code", "Absent", "-cp", f".:{jar}", "Main")
        self.assertIn("--user-code", self.output(self.tally("report", "none.tally")))
        self.assertIn("--user-code options differ",
                      self.tally("diff", "profile.tally", "none.tally").stderr)


class SeededRegressions(UserLinesTest):
    """Each method has a class of its own, so that one class file makes one regression."""

    MODULES = "core", "pricing", "orders"
    CLASS = """\
        package {module};
        import acme.Text;
        import java.math.BigDecimal;
        import java.util.*;
        import java.util.logging.Logger;
        import java.util.regex.Pattern;
        public class Step{index} {{
            static final Pattern DIGITS = Pattern.compile("[0-9]+");
            static final Logger LOG = Logger.getLogger("shop");
            static int count(Collection<Integer> c, int n) {{
                int k = 0;
                for (int i = 0; i < n; i++) if (c.contains(i)) k++;
                return k;
            }}
            {moved}
            public static int {name}(int n, List<Integer> numbers, List<String> words) {{
                {body}
            }}
        }}"""
    MAIN = """\
        import java.util.*;
        public class Main {{
            public static void main(String[] args) {{
                List<Integer> numbers = new ArrayList<>();
                List<String> words = new ArrayList<>();
                for (int i = 0; i < 200; i++) {{
                    numbers.add(i * 7919 % 1000);
                    words.add("ab" + i);
                }}
                {calls}
            }}
        }}"""

    def compile_version(self, version):
        sources, calls = [], []
        for index, (name, bodies) in enumerate(REGRESSIONS.items()):
            module = self.MODULES[index % 3]
            source = self.CLASS.format(module=module, index=index, name=name, body=bodies[version],
                                       moved="\n" * version)
            sources.append(self.write(f"sources{version}/Step{index}.java", source))
            calls.append(f"{module}.Step{index}.{name}(200, numbers, words);")
        sources.append(self.write("Main.java", self.MAIN.format(calls=" ".join(calls))))
        self.javac("-cp", "acme-classes", "-d", f"classes{version}", *sources)

    def count_project(self, profile, changed=None):
        shutil.rmtree(self.folder / "project", ignore_errors=True)
        for module in self.MODULES:
            shutil.copytree(self.folder / "classes0" / module,
                            self.folder / f"project/{module}/target/classes/{module}")
        if changed is not None:
            module = self.MODULES[changed % 3]
            shutil.copy(self.folder / f"classes1/{module}/Step{changed}.class",
                        self.folder / f"project/{module}/target/classes/{module}")
        shutil.copy(self.folder / "classes0/Main.class", self.folder / "project")
        path = ["project", "project/core/target/classes",
                self.pack("project/pricing/target/pricing.jar", "project/pricing/target/classes"),
                self.pack("project/orders/build/libs/orders.jar", "project/orders/target/classes"),
                self.pack("repository/acme/text/1.0/text-1.0.jar", "acme-classes")]
        self.output(self.tally("count", "-o", profile, "-cp", ":".join(path), "Main"))

    def test_the_top_row_is_the_users_method(self):
        self.compile_library()
        self.compile_version(0)
        self.compile_version(1)
        self.count_project("old.tally")
        # These two are slow in a method that the changed one calls, or hands to a library.
        responsible = {"lookUp": "count", "visits": "lambda$visits$0"}
        calls = {"lookUp": "java.util.Collection.contains", "logs": "java.lang.String.format",
                 "matches": "java.util.regex.Pattern.compile", "pads": "acme.Text.pad"}
        for index, name in enumerate(REGRESSIONS):
            with self.subTest(name):
                self.count_project("new.tally", index)
                diff = self.tally("diff", "old.tally", "new.tally", "--format", "json")
                top = json.loads(self.output(diff))["methods"][0]
                self.assertIn(f".Step{index}.{responsible.get(name, name)}(", top["name"])
                self.assertGreater(top["bytecodes"]["change"], 0)
                if name in calls:
                    self.assertEqual(top["lines"][0]["call"], calls[name])
