"""A debugger changes nothing that it does not mean to, and slows down only what it watches."""

import re
from pathlib import Path

import random_programs
from counting import PROGRAMS, CountingTest
from support import JDK, ROOT, TallyTest
from test_count import without_threads

EAGER = "-Xtally:tier=eager"
JDWP = "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,quiet=y,address=127.0.0.1:0"


def build_meddler(test: TallyTest) -> Path:
    library = test.folder / "libmeddler.so"
    test.output(test.execute("cc", f"-I{JDK}/include", f"-I{JDK}/include/linux", "-shared", "-fPIC",
                             ROOT / "tests/e2e/native/meddler.c", "-o", library))
    return library


class Meddling(CountingTest):
    timeout_s = 180.0

    def assert_undisturbed(self, options: list[str], *program: str) -> dict[str, int]:
        """Compares a run under the meddling agent with a plain one, and says what the agent met."""
        plain = self.output(self.tally("count", *options, *program))
        expected = without_threads(self.read())
        agent = f"-agentpath:{build_meddler(self)}=report"
        meddled = self.tally("count", *options, agent, *program)
        self.assertEqual(self.output(meddled), plain)
        self.assert_same(without_threads(self.read()), expected)
        return {name: int(count) for name, count in re.findall(r"(\w+)=(\d+)", meddled.stderr)}

    def test_generated_programs(self) -> None:
        self.javac("-g", "-XDignore.symbol.file", ROOT / "tests/e2e/generated/Programs.java",
                   self.write("Generated.java", random_programs.source(range(30))))
        met = self.assert_undisturbed([EAGER, "-Xtally:verify-ir,gc-stress=20000"],
                                      "Programs", "0", "30")
        self.assertGreater(met["locals"] + met["steps"] + met["calls"], 0)

    def test_exceptions_with_stacks(self) -> None:
        self.javac("-g", PROGRAMS / "Tangle.java")
        self.output(self.execute("jasmin", PROGRAMS / "Subroutines.j"))
        met = self.assert_undisturbed(["--stacks", EAGER], "Tangle", "12000")
        self.assertGreater(met["throws"], 0)


class Speed(TallyTest):
    def test_an_idle_debugger_leaves_code_optimized(self) -> None:
        self.compile("Hot", """
            class Hot {
                record Pair(int left, int right) {}
                static int sum(Pair pair) { return pair.left + pair.right; }
                public static void main(String[] args) {
                    int total = 0;
                    for (int i = 0; i < 1_000_000; i++) {
                        Pair pair = new Pair(i, total);
                        total = sum(pair);
                    }
                    System.out.println(total);
                }
            }""", "-g")
        listing = self.output(self.tally(JDWP, EAGER, "-Xtally:print=ir,print=tiers",
                                         "-Xtally:print-only=Hot.main", "Hot"))
        self.assertIn("compiled in full mode", listing)
        self.assertIn("osr_value #0", listing)  # only a debugger could read `args`
        self.assertNotRegex(listing, r"= (new|call)\b")
        self.assertTrue(listing.endswith("1783293664\n"), listing[-200:])


class Jshell(TallyTest):
    timeout_s = 120.0

    def test_with_its_defaults(self) -> None:
        """It runs snippets in a second VM through JDI, and swaps a method's code to replace it."""
        home = self.output(self.tally("home")).strip()
        script = self.write("script.jsh", """
            int twice(int n) { return 2 * n; }
            System.out.println(twice(21));
            int twice(int n) { return n + n + 1; }
            System.out.println(twice(21));
            try { new int[] {}[0]++; } catch (Exception e) { System.out.println(e.getMessage()); }
            System.out.println(System.getProperty("java.vm.name").contains("Tally"));
            var runtime = java.lang.management.ManagementFactory.getRuntimeMXBean();
            System.out.println(runtime.getInputArguments().toString().contains("jdwp"));
            /exit
            """)
        outcome = self.execute(f"{home}/bin/jshell", f"-J-Duser.home={self.folder}", script)
        self.assertEqual(self.output(outcome).splitlines(),
                         ["42", "43", "Index 0 out of bounds for length 0", "true", "true"])
