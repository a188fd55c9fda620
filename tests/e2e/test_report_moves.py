"""Code that only moved is no change, even where javac gives it another name."""

import json

from counting import CountingTest

PROGRAM = """\
    import java.util.function.*;
    public class Moves {
        /* above */
        static int apply(IntUnaryOperator f, int times) {
            int sum = 0;
            for (int i = 0; i < times; i++) sum += f.applyAsInt(i);
            return sum;
        }
        static void work(boolean never) {
            /* first */
            apply(n -> n + 1, 10);
            apply(n -> n + 1, 20);
            apply(n -> n * n - 7, 30);
            apply(new IntUnaryOperator() { public int applyAsInt(int n) { return -n; } }, 40);
        }
        public static void main(String[] args) { work(false); }
    }"""

UNUSED = """static Object[] unused() {
    return new Object[] {(IntUnaryOperator) n -> n, new Object() {}}; }"""


class Moves(CountingTest):
    def count_version(self, profile: str, source: str) -> None:
        self.compile("Moves", source)
        self.output(self.tally("count", "-q", "-o", profile, "Moves"))

    def changes(self, source: str) -> dict[str, int]:
        self.count_version("new", source)
        diff = json.loads(self.output(self.tally("diff", "old", "new", "--format=json")))
        return {method["name"].split("(")[0]: method["bytecodes"]["change"]
                for method in diff["methods"]}

    def test_renumbered_lambdas_and_anonymous_classes(self) -> None:
        self.count_version("old", PROGRAM)
        moved = PROGRAM.replace("/* above */", UNUSED)
        self.assertEqual(self.changes(moved), {})
        # A lambda that is edited as well is still one method, beside a new one that never runs.
        edited = moved.replace("- 7", "- 7 - n").replace("/* first */",
                                                         "if (never) apply(n -> n / 2, 1);")
        self.assertEqual(self.changes(edited), {"Moves.lambda$work$4": 60, "Moves.work": 2})
        renamed = self.changes(PROGRAM.replace("work", "toil"))
        self.assertEqual(sorted(renamed), ["Moves.toil", "Moves.work"])
