"""tally report: reading, merging and refusing profiles, and its tables."""

import csv
import io
import random
import textwrap

from profiles import MAIN, SORT, TOTAL, Profile, ProfileTest, named, seal, till
from support import ROOT


class TableTest(ProfileTest):
    def test_text(self) -> None:
        profile = till().record("variation", "clock", 1, 0, 5, 2, "java.lang.System.nanoTime")
        arrays = "java.util.Arrays"
        text = self.report(profile, "--by", "class", "--top", "1", "--full-command")
        self.assertEqual(text, textwrap.dedent(f"""\
            java shop.Till 'two words'
            Counting rules 1, JDK 17.0.1+12

              program  VM (left out)  metric
               10,000            500  bytecodes
                    7              1  calls
                    2              1  allocations
                  832             24  allocated_bytes
                    1              0  exceptions

              bytecodes  share  calls  allocations  allocated_bytes  exceptions  sites  class
                  7,000  70.0%      4            0                0           0      2  {arrays}
                  3,000  30.0%      3            2              832           1      4  (1 more)

            These counts may differ between runs:
              times  the program
                  2  read the clock (java.lang.System.nanoTime) in {MAIN} at Till.java:5

            To pin the clock: tally count --fixed-clock

            """))

    def test_json(self) -> None:
        report = self.report_json(till())
        self.assertEqual(report["totals"], {"bytecodes": 10000, "calls": 7, "allocations": 2,
                                            "allocated_bytes": 832, "exceptions": 1})
        self.assertEqual([(method["name"], method["bytecodes"]) for method in report["methods"]],
                         [(SORT, 7000), (TOTAL, 2900), (MAIN, 100)])
        total = report["methods"][1]
        self.assertEqual(total["lines"][1], {"line": 9, "bytecodes": 2000})
        self.assertEqual(total["branches"][1], {"line": 10, "bci": 12, "target": 23, "count": 2})
        self.assertEqual(total["allocation_sites"], [
            {"line": 8, "bci": 1, "type": "int[]", "allocations": 2, "allocated_bytes": 832}])

    def test_include_vm(self) -> None:
        report = self.report_json(till(), "--include-vm")
        self.assertEqual(report["totals"]["bytecodes"], 10500)
        self.assertEqual([row["name"] for row in report["threads"]], ["main", "Finalizer"])
        self.assertEqual([row["name"] for row in report["types"]], ["int[]", "java.lang.String[]"])

    def rows(self, profile: Profile, *options: str) -> list[list[str]]:
        return list(csv.reader(io.StringIO(self.report(profile, "--format=csv", *options))))

    def test_groupings(self) -> None:
        for grouping, row in {
            "package": ["java.util", "7000", "4", "0", "0", "0", "2"],
            "line": [f"Arrays.java:99 {SORT}", "7000", "4", "0", "0", "0"],
            "thread": ["main", "10000", "7", "0", "0", "0"],
            "type": ["int[]", "832", "2", "1"],
            "allocation": [f"Till.java:8 {TOTAL} new int[]", "832", "2", "1"],
            "branch": [f"Till.java:10 {TOTAL} bci 12 to 23", "2"],
            "counter": ["cache/hits", "900", "3"],
            "group": ["cache", "1000", "4"],
        }.items():
            with self.subTest(grouping):
                self.assertEqual(self.rows(till(), "--by", grouping)[1], row)

    def test_sorting_and_filtering(self) -> None:
        rows = self.rows(till(), "--metric", "allocated_bytes", "--filter", "shop")
        self.assertEqual([row[:2] for row in rows],
                         [["method", "allocated_bytes"], [TOTAL, "832"], [MAIN, "0"]])

    def test_names_stay_text_in_a_spreadsheet(self) -> None:
        for name in '=SUM(1,"2")', "+1", "-1", "@x", " =1":
            self.assertEqual(self.rows(named(name), "--by", "thread")[1][0], "'" + name)

    def test_names_stay_text_in_a_terminal(self) -> None:
        text = self.report(named("a\x1b[2J\n\u202e\x9b\udcff%s"))
        self.assertIn(r"a\u001b[2J\u000a\u202e\u009b\xff%s", text)
        self.assertTrue(text.replace("\n", "").isprintable())

    def test_modified_utf8(self) -> None:
        raw = "é".encode() + b"\xed\xa0\xbd\xed\xb8\x80" + b"\xc0\x80" + b"\xed\xa0\xbd"
        report = self.report_json(named(raw.decode(errors="surrogateescape")))
        self.assertEqual(report["threads"][0]["name"], "é\U0001f600" + r"\u0000\ud83d")


class ReadingTest(ProfileTest):
    def test_version_1_opens_for_ever(self) -> None:
        report = self.report_json(str(ROOT / "tests/unit/counters/version1.tally"))
        self.assertEqual(report["totals"], {"bytecodes": 5000000000, "calls": 1, "allocations": 2,
                                            "allocated_bytes": 48})
        self.assertEqual(report["vm_totals"]["bytecodes"], 7)
        self.assertEqual(report["types"][0]["name"], "int[][]")
        self.assertEqual(report["profile"]["overflows"], ["cache/misses"])
        self.assertEqual(report["variations"][0]["method"], MAIN)

    def test_additions_of_later_releases_are_skipped(self) -> None:
        profile = till(weather="fine").record("novelty", 1, 2)
        profile.record("site", "program", 1, 0, 4, {"novelties": 9, "bytecodes": 1}, "more")
        profile.record("variation", "moon", 0, 0, 0, 1, "")
        report = self.report_json(profile)
        self.assertEqual(report["totals"]["bytecodes"], 10001)
        self.assertEqual(report["variations"][0]["description"], "moon")

    def test_a_folder_is_summed_by_name(self) -> None:
        other = Profile()
        other.site(other.method("shop.Till", "total", "(I)J"), 9, bytecodes=5)
        other.record("counter", "program", "cache", "hits", 2, 1)
        self.save(till(), "runs/1.tally")
        self.save(other, "runs/2")
        self.save(b"tally-profile\t1\n", "runs/.tally-3-0.tmp")
        self.write("runs/notes.txt", "not a profile")
        report = self.report_json("runs")
        self.assertEqual(report["profile"]["files"], 2)
        self.assertEqual(report["methods"][1]["lines"][1], {"line": 9, "bytecodes": 2005})
        self.assertEqual(report["counters"][0], {"name": "cache/hits", "count": 901, "sites": 3})

    def test_mismatched_profiles_are_not_merged(self) -> None:
        self.save(till(), "runs/1.tally")
        for other, cause in ((till(rules="2"), "counting rules"), (till(only="f"), "--only"),
                             (till(stacks=True), "--stacks")):
            self.save(other, "runs/2.tally")
            self.assert_refused(self.tally("report", "runs"), "1.tally", "2.tally", cause)

    def test_a_sum_that_overflows_is_reported(self) -> None:
        profile = till()
        profile.site(1, 4, bytecodes=2**64 - 1)
        self.assertIn("'bytecodes' overflowed", self.tally("report", self.save(profile)).stderr)

    def test_bad_files(self) -> None:
        body = till().body
        for contents, cause in [
            (b"", "empty"),
            (b"\xca\xfe\xba\xbe\0\0", "not a Tally profile"),
            (bytes(100), "not a Tally profile"),
            (seal(body, version=2), "format version 2, newer"),
            (seal(body).replace(b"7000", b"7001"), "checksum"),
            (seal(body).replace(b"\n", b"\r\n"), "line endings"),
            (seal(body) * 2, "checksum"),
            (seal(b""), "counting rules"),
            (seal(b"site\tprogram\t1\t0\t0\tcalls=1\n"), "line 2: refers to an undefined"),
            (seal(body + b"context\tprogram\t1\t1\t0\t1\t\n"), "undefined"),
            (seal(body + b"site\tprogram\t1\t0\t0\tcalls=-1\n"), "not a number"),
            (seal(body + b"site\tprogram\t1\n"), "too few fields"),
            (seal(body + b"overflow\ta\\\n"), "unknown escape"),
            (seal(body + b"\0\n"), "zero byte"),
        ]:
            with self.subTest(cause):
                self.assert_refused(self.tally("report", self.save(contents)), "run.tally", cause)
        self.assert_refused(self.tally("report", "absent"), "absent", "No such file")
        (self.folder / "empty").mkdir()
        self.assert_refused(self.tally("report", "empty"), "empty", "no profiles")

    def test_truncation_anywhere(self) -> None:
        whole = seal(till().body)
        for length in [*range(1, 20), *range(20, len(whole), 97), *range(-18, 0)]:
            self.assert_refused(self.tally("report", self.save(whole[:length])), "truncated")

    def test_mutated_records_never_crash(self) -> None:
        chance = random.Random(5)
        formats = ["text", "json", "csv", "callgrind", "pprof", "folded", "lcov", "html"]
        good = self.save(till(), "good.tally")
        for attempt in range(64):
            records = [line.split(b"\t") for line in till(stacks=attempt % 3 > 0).body.splitlines()]
            for fields in chance.sample(records, 2):
                fields[chance.randrange(len(fields))] = chance.choice(
                    [b"0", b"1", b"3", b"4294967295", b"", b"\xed\xa0", b"calls=%d" % (2**64 - 1)])
            name = self.save(seal(b"".join(b"\t".join(fields) + b"\n" for fields in records)))
            for arguments in ["report", "--format", formats[attempt % 8]], ["diff", good]:
                outcome = self.tally(*arguments, name, "-o", "out")
                self.assertIn(outcome.returncode, (0, 1), outcome)
                self.assertRegex(outcome.stderr, r"\A(tally: .*\n)*\Z")


class UsageTest(ProfileTest):
    def test_bad_arguments(self) -> None:
        name = self.save(till())
        for arguments, cause in [
            ([name, name], "one profile"),
            ([name, "--format", "pdf"], "text, json"),
            ([name, "--by"], "needs a value"),
            ([name, "--top", "-1"], "--top"),
            ([name, "--fail-above", "1%"], "unknown option '--fail-above'"),
            ([name, "--format", "lcov", "--top", "3"], "do not apply"),
            ([name, "-o", name], "would replace the profile"),
        ]:
            self.assert_refused(self.tally("report", *arguments), cause, status=2)
        self.assert_refused(self.tally("report", name, "-o", "no/out"), "no/out", "cannot write")
        self.assert_refused(self.tally("report", name, "--metric", "instructions"), "counts no")

    def test_a_bad_profile_leaves_the_old_output(self) -> None:
        old = self.write("out", "old")
        self.assert_refused(self.tally("report", self.save(b"junk"), "-o", "out"))
        self.assertEqual(old.read_text(), "old")

    def test_the_manual_has_every_option(self) -> None:
        manual = (ROOT / "docs/reports.md").read_text()
        for command in "report", "diff":
            lines = self.output(self.tally(command, "--help")).splitlines()
            options = [line.split()[0] for line in lines if line.startswith("  --")]
            self.assertIn("--format", options)
            self.assertEqual([option for option in options if option not in manual], [])
