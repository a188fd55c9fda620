"""Each export of tally report, opened by the tool that it is for."""

import gzip
import re

from profiles import MAIN, SORT, TILL_SOURCE, TOTAL, Profile, ProfileTest, named, till

PPROF_SCHEMA = "/usr/share/gocode/src/github.com/google/pprof/proto"


class ExportTest(ProfileTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("src/main/java/shop/Till.java", TILL_SOURCE)

    def annotate(self, profile: Profile, *options: str) -> str:
        self.report(profile, "--format", "callgrind", "-o", "out")
        outcome = self.execute("callgrind_annotate", "--threshold=100", "--show=bytecodes",
                               *options, "out")
        self.assertEqual(outcome.stderr, "")
        return re.sub(r" +", " ", self.output(outcome))

    def test_callgrind(self) -> None:
        text = self.annotate(till())
        self.assertIn("10,000 (100.0%) PROGRAM TOTALS", text)
        self.assertIn(f"7,000 (70.00%) java/util/Arrays.java:{SORT}", text)
        self.assertIn("2,000 (20.00%) java.util.Arrays.sort(prices);", text)

    def test_callgrind_with_calls(self) -> None:
        text = self.annotate(till(stacks=True), "--inclusive=yes")
        self.assertRegex(text, rf"10,000 \(100.0%\) \S+{re.escape(MAIN)}")
        self.assertRegex(text, rf"9,900 \(99.00%\) \S+{re.escape(TOTAL)}")
        self.assertIn(f"=> java/util/Arrays.java:{SORT} (4x)", text)

    def test_callgrind_name_like_a_number(self) -> None:
        self.assertIn("(7) x.(7) x()V", self.annotate(named("(7) x")))

    def test_lcov(self) -> None:
        self.report(till(), "--format", "lcov", "-o", "out")
        text = self.output(self.execute("genhtml", "--branch-coverage", "-o", "html", "out"))
        for summary in "5 of 6 lines", "2 of 3 functions", "1 of 2 branches":
            self.assertIn(summary, text)

    def pprof_samples(self, profile: Profile) -> list[tuple[list[str], int]]:
        """Stacks of name:line, innermost first, with their bytecodes; decoded by pprof's schema."""
        self.report(profile, "--format", "pprof", "-o", "out")
        (self.folder / "raw").write_bytes(gzip.decompress((self.folder / "out").read_bytes()))
        text = self.output(self.execute(
            "sh", "-c", f"protoc -I{PPROF_SCHEMA} --decode=perftools.profiles.Profile "
            "profile.proto < raw"))
        strings = re.findall(r'^string_table: "(.*)"', text, re.M)
        self.assertEqual(strings[0], "")
        self.assertEqual(strings[int(re.findall(r"  type: (\d+)", text)[0])], "bytecodes")
        names = dict(re.findall(r"function {\s+id: (\d+)\s+name: (\d+)", text))
        places = {
            key: f"{strings[int(names[function])]}:{line}" for key, function, line in re.findall(
                r"location {\s+id: (\d+)\s+line {\s+function_id: (\d+)\s+line: (\d+)", text)}
        return [([places[key] for key in re.findall(r"\d+", stack)], int(count)) for stack, count
                in re.findall(r"sample {((?:\s+location_id: \d+)+)\s+value: (\d+)", text)]

    def test_pprof(self) -> None:
        samples = self.pprof_samples(till())
        self.assertIn((["shop.Till.total:9"], 2000), samples)
        self.assertEqual(sum(count for _, count in samples), 10000)

    def test_pprof_with_stacks(self) -> None:
        samples = self.pprof_samples(till(stacks=True))
        self.assertIn((["java.util.Arrays.sort:99", "shop.Till.total:9", "shop.Till.main:5"], 3500),
                      samples)
        self.assertEqual(sum(count for _, count in samples), 10000)

    def test_folded(self) -> None:
        self.assertEqual(self.report(till(stacks=True), "--format", "folded").splitlines(), [
            "shop.Till.main 100",
            "shop.Till.main;shop.Till.total 2900",
            "shop.Till.main;shop.Till.total;java.util.Arrays.sort 7000",
        ])
        self.assertEqual(self.report(till(), "--format", "folded", "--metric", "allocated_bytes"),
                         "shop;shop.Till;shop.Till.total 832\n")

    def test_deep_recursion(self) -> None:
        profile, depth = Profile(), 20000
        method = profile.method("Deep", "down", line=1)
        profile.site(method, 1, bytecodes=1)
        for parent in range(depth):
            profile.context(parent, 1, method, bytecodes=int(parent == depth - 1))
        self.assertEqual(self.report(profile, "--format", "folded").count("Deep.down"), depth)
        self.assertEqual(len(self.pprof_samples(profile)[0][0]), 1024)
