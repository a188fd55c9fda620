"""tally diff: matching lines, gates, and its three formats."""

import html
import json
import random
import textwrap

from profiles import TOTAL, Profile, ProfileTest, named, till
from support import Outcome

Lines = dict[int, int]  # bytecodes by line number


def one_method(lines: Lines, fingerprints: Lines | None = None) -> Profile:
    profile = Profile()
    method = profile.method("Till", "run")
    for number, bytecodes in lines.items():
        profile.record("line", method, number, (fingerprints or {}).get(number, 0))
        profile.site(method, number, bytecodes=bytecodes)
    return profile


def slower(**counts: int) -> Profile:
    profile = till()
    profile.site(2, 9, "program", **counts)
    return profile


class DiffTest(ProfileTest):
    def diff(self, old: Profile, new: Profile, *options: str) -> Outcome:
        return self.tally("diff", self.save(old, "old"), self.save(new, "new"), *options)

    def changed_lines(self, old: Profile, new: Profile) -> list[tuple[int | None, int | None, int]]:
        result = json.loads(self.output(self.diff(old, new, "--format", "json")))
        return [(line["old_line"], line["line"], line["bytecodes"]["change"])
                for method in result["methods"] for line in method["lines"]]

    def test_text_names_the_line(self) -> None:
        outcome = self.diff(till(), slower(bytecodes=100), "--fail-above", "0.5%")
        self.assertEqual(outcome.returncode, 3)
        self.assertEqual(textwrap.dedent(outcome.stdout), textwrap.dedent(f"""\
               old     new  change       %  total
            10,000  10,100    +100  +1.00%  bytecodes
                 7       7       0      0%  calls
                 2       2       0      0%  allocations
               832     832       0      0%  allocated_bytes
                 1       1       0      0%  exceptions

              old    new  change       %  bytecodes by method and line
            2,900  3,000    +100  +3.45%  {TOTAL}
            2,000  2,100    +100  +5.00%    Till.java:9

            result  change  limit  gate
              FAIL  +1.00%   0.5%  bytecodes

            """))

    def test_methods_come_largest_first(self) -> None:
        old, new = slower(bytecodes=50), till()
        old.site(old.method("A", "gone"), 1, bytecodes=7)
        new.site(new.method("A", "added"), 1, bytecodes=20)
        result = json.loads(self.output(self.diff(old, new, "--format=json")))
        self.assertEqual([(row["name"], row["bytecodes"]["change"]) for row in result["methods"]],
                         [(TOTAL, -50), ("A.added()V", 20), ("A.gone()V", -7)])

    def test_lines_are_matched_within_their_method(self) -> None:
        old = one_method({10: 5, 11: 300, 12: 40})
        cases: list[tuple[Lines, list[tuple[int | None, int | None, int]]]] = [
            ({20: 5, 21: 300, 22: 40}, []),
            ({20: 5, 23: 300, 24: 41}, [(12, 24, 1)]),
            ({10: 5, 11: 70, 12: 300, 13: 40}, [(None, 11, 70)]),
            ({10: 5, 11: 40}, [(11, None, -300)]),
            ({10: 300, 12: 41, 13: 5}, [(12, 12, 1)]),
            ({10: 300, 11: 40, 12: 41}, [(10, 10, 295), (11, 11, -260), (12, 12, 1)]),
        ]
        for lines, expected in cases:
            self.assertEqual(self.changed_lines(old, one_method(lines)), expected)

    def test_fingerprints_tell_equal_neighbours_apart(self) -> None:
        old = one_method({1: 8, 2: 8, 3: 8}, {1: 11, 2: 22, 3: 33})
        new = one_method({1: 8, 2: 8, 3: 8, 4: 8}, {1: 11, 2: 99, 3: 22, 4: 33})
        self.assertEqual(self.changed_lines(old, new), [(None, 2, 8)])

    def test_line_changes_sum_to_the_method_s(self) -> None:
        chance = random.Random(5)
        for _ in range(30):
            old, new = ({line: chance.randrange(4) for line in chance.sample(range(1, 30), size)}
                        for size in (chance.randrange(12), chance.randrange(12)))
            changes = self.changed_lines(one_method(old), one_method(new))
            self.assertEqual(sum(change for _, _, change in changes),
                             sum(new.values()) - sum(old.values()))

    def test_opcodes_are_left_to_json(self) -> None:
        new = till().record("counter", "program", "opcode", "iadd", 1, 10)
        for name, is_shown in ("text", False), ("markdown", False), ("json", True):
            text = self.output(self.diff(till(), new, "--format", name))
            self.assertEqual("opcode/iadd" in text, is_shown, text)

    def test_gates(self) -> None:
        new = slower(bytecodes=70, monitor_entries=1)
        new.record("counter", "program", "cache", "misses", 1, 10)
        for gates, status in [
            (["0.7%"], 0), (["0.699999%"], 3), (["allocated_bytes=0%"], 0),
            (["calls=0%", ".1%"], 3), (["monitor_entries=1000%"], 3),
            (["cache/misses=10%"], 0), (["misses=9.9%"], 3),
        ]:
            outcome = self.diff(till(), new, *(f"--fail-above={gate}" for gate in gates))
            self.assertEqual(outcome.returncode, status, outcome)
        self.output(self.diff(till(), new))
        self.output(self.diff(new, till(), "--fail-above", "0%"))

    def test_the_failed_gate_chooses_the_metric(self) -> None:
        outcome = self.diff(till(), slower(allocated_bytes=16), "--fail-above", "1%",
                            "--fail-above", "allocated_bytes=1%")
        self.assertIn("allocated_bytes by method", outcome.stdout)
        self.assertIn("Till.java:9", outcome.stdout)

    def test_vm_work_is_gated_only_on_request(self) -> None:
        new = till()
        new.site(4, 70, "vm", bytecodes=999)
        self.output(self.diff(till(), new, "--fail-above", "1%"))
        self.assertEqual(self.diff(till(), new, "--fail-above=1%", "--include-vm").returncode, 3)

    def test_bad_limits(self) -> None:
        for limit in "1", "%", "-1%", "nan%", "1e3%", "=1%", "1%%", "0.0000001%", "9" * 30 + "%":
            self.assert_refused(self.diff(till(), till(), "--fail-above", limit), limit, status=2)

    def test_a_gate_never_passes_by_default(self) -> None:
        for new, gate, cause in [
            (till(rules="2"), "1%", "counting rules"),
            (till(only="shop.Till.total"), "1%", "--only"),
            (till(ending="periodic"), "1%", "still ran"),
            (till(ending="signal"), "1%", "ended differently"),
            (till().record("overflow", "x"), "1%", "overflowed"),
            (till(), "bytecode=1%", "'bytecode'"),
            (till(), "instructions=1%", "--instructions"),
            (till().record("counter", "program", "disk", "hits", 1, 1), "hits=1%", "disk/hits"),
        ]:
            self.assert_refused(self.diff(till(), new, "--fail-above", gate), cause)

    def test_warnings(self) -> None:
        for new, warning in ((till(jdk="17.0.2+8"), "JDK builds differ"),
                             (till(rules="2"), "counting rules differ"),
                             (till(ending="periodic"), "still ran")):
            outcome = self.diff(till(), new, "--format", "markdown")
            self.assertIn(warning, self.output(outcome))
            self.assertIn(warning, outcome.stderr)

    def test_names_stay_text_in_markdown(self) -> None:
        for name in "<b>*a*|[l](u)_x_&lt;", "``a`\\|b", "www.example.org @name":
            markdown = self.output(self.diff(named(name), named(name, 2), "--format", "markdown"))
            page = self.output(self.execute("cmark-gfm", "--unsafe", "-e", "table", "-e",
                                            "autolink", stdin=markdown))
            self.assertIn(f"<code>{html.escape(f'{name}.{name}()V')}</code></td>", page)
            self.assertNotRegex(page, "<(b|em|a)[ >]")
