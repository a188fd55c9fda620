"""The repository's own checks must fail when they should."""

from support import BUILD, ROOT, Outcome, TallyTest


class IncludeOrder(TallyTest):
    def check(self, file: str, header: str) -> Outcome:
        self.write("src/base/base.h", "")
        path = self.write(file, f'#include <stdio.h>\n#include "{header}"\n')
        outcome = self.execute(ROOT / "tools/check-includes", self.folder)
        path.unlink()
        return outcome

    def test_upward_includes_pass(self) -> None:
        self.output(self.check("src/jit/opt/a.c", "base/base.h"))
        self.output(self.check("src/jit/opt/a.c", "jit/code/code.h"))

    def test_other_includes_fail(self) -> None:
        for file, header in [("src/heap/a.c", "runtime/metadata/class.h"),
                             ("src/jit/code/a.c", "jit/deopt/deopt.h"), ("src/base/a.c", "base.h"),
                             ("src/base/a.c", "../jit/code.h"), ("frameclear/a.c", "base/base.h")]:
            outcome = self.check(file, header)
            self.assertEqual(outcome.returncode, 1)
            self.assertIn(f"{file}:2: ", outcome.stdout)

    def test_an_unlisted_or_crowded_folder_fails(self) -> None:
        self.assertIn("is not in the order", self.check("src/jit/new/a.c", "base/base.h").stdout)
        for number in range(30):
            self.write(f"src/heap/{number}.h", "")
        self.assertIn("31 files", self.check("src/heap/a.c", "base/base.h").stdout)


class RunAll(TallyTest):
    def test_a_failure_stops_nothing_and_is_listed(self) -> None:
        outcome = self.execute(ROOT / "tools/run-all", "exit 4", "touch ran")
        self.assertEqual(outcome.returncode, 1)
        self.assertTrue((self.folder / "ran").exists())
        self.assertRegex(outcome.stdout, r"FAILED in .*: exit 4\npassed in .*: touch ran\n$")
        self.output(self.execute(ROOT / "tools/run-all", "true", "true"))


class ExpectedFailures(TallyTest):
    PASSING = "e2e/cli/Information/test_version"
    FAILING = "conformance/arith/IntegerEdges"

    def setUp(self) -> None:
        super().setUp()
        self.write("configurations.toml", """
            [[trial]]
            suite = "e2e"
            only = ["Information/test_version"]
            [[trial]]
            suite = "conformance"
            options = "-cp /nonexistent Nonexistent"
            only = ["IntegerEdges"]
        """)

    def summary(self, known: list[str], *args: str) -> tuple[int, str]:
        lines = ["# A comment.", *(f"trial: {name}" for name in known)]
        self.file = self.write("expected-failures.txt", "\n".join(lines))
        outcome = self.execute(ROOT / "tests/run", "--plan", ".", "--build", BUILD, *args)
        return outcome.returncode, (outcome.stdout or outcome.stderr).splitlines()[-1]

    def test_verdicts(self) -> None:
        self.assertEqual(self.summary([self.FAILING]), (0, "1 passed, 0 failed, 1 skipped"))
        self.assertEqual(self.summary([]), (1, "1 passed, 1 failed, 0 skipped"))
        both = [self.PASSING, self.FAILING]
        self.assertEqual(self.summary(both), (1, "0 passed, 1 failed, 1 skipped"))
        self.summary(both, "--update")
        self.assertEqual(self.file.read_text(), f"# A comment.\ntrial: {self.FAILING}\n")

    def test_update_removes_an_empty_file(self) -> None:
        self.summary([self.PASSING], "--update", "e2e")
        self.assertFalse(self.file.exists())

    def test_stale_names_are_refused(self) -> None:
        status, line = self.summary(["e2e/gone"])
        self.assertEqual(status, 2)
        self.assertIn("e2e/gone", line)
