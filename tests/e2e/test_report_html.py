"""The HTML pages of tally report and tally diff, used in headless Chromium."""

import html
import json
import re
import zipfile
from typing import Any

from profiles import MAIN, SORT, TILL_SOURCE, TOTAL, Profile, ProfileTest, named, till
from support import ROOT

# Runs after the page's own script, and leaves what the steps saw in the document.
DRIVER = """<script>
const seen = {};
const all = selector => [...document.querySelectorAll(selector)];
const texts = selector => all(selector).map(node => node.textContent);
const click = (selector, text) => all(selector).find(n => n.textContent.startsWith(text)).click();
const names = () => all("#table td.name").map(cell => cell.title);
const widths = () => Object.fromEntries(all(".frame").map(f => [f.textContent, f.style.width]));
try { STEPS } catch (error) { seen.error = error.stack; }
document.documentElement.replaceChildren(JSON.stringify(seen));
</script>"""


def version(lines: dict[int, tuple[int, int]], callee: str, stacks: bool = True) -> Profile:
    """Till.run has `lines`, each with its fingerprint and bytecodes, and calls `callee`."""
    profile = Profile()
    run = profile.method("Till", "run")
    for number, (fingerprint, bytecodes) in lines.items():
        profile.record("line", run, number, fingerprint)
        profile.site(run, number, bytecodes=bytecodes)
    called = profile.method("java/util/List", callee, source="List.java", origin="jdk")
    profile.site(called, 1, bytecodes=100, calls=1)
    if stacks:
        root = profile.context(0, 0, run, bytecodes=sum(count for _, count in lines.values()))
        profile.context(root, 2, called, bytecodes=100, calls=1)
    return profile


class BrowserTest(ProfileTest):
    timeout_s = 120.0

    def drive(self, page: str, steps: str) -> Any:
        self.assertNotRegex(page, r"""(src|href)=["']|url\(|@import""")
        path = self.write("page.html", page + DRIVER.replace("STEPS", steps))
        outcome = self.execute(ROOT / "tools/chromium", "--enable-logging=stderr", "--dump-dom",
                               path.as_uri())
        self.assertNotIn("CONSOLE", outcome.stderr)
        seen = json.loads(html.unescape(re.sub(r"<[^>]*>", "", self.output(outcome))))
        self.assertIsNone(seen.get("error"))
        return seen


class PageTest(BrowserTest):
    def browse(self, profile: Profile, steps: str) -> Any:
        return self.drive(self.report(profile, "--format", "html"), steps)

    def test_a_tour(self) -> None:
        self.write("shop/Till.java", TILL_SOURCE)
        seen = self.browse(till(stacks=True), """
            seen.totals = texts("#metrics b");
            seen.widths = widths();
            seen.code = texts("#source .code");
            seen.counts = texts("#source .count");
            seen.shades = all("#source tr").map(row => +row.style.getPropertyValue("--weight"));
            seen.by_bytecodes = names();
            click("th button", "bytecodes");
            seen.reversed = names();
            click(".frame", "Till.total");
            seen.zoomed = widths()["Till.total"];
            click("#table td", "Arrays.sort");
            seen.without_source = [texts("#source-name"), texts("#source .count")];
            click("#metrics button", "allocated bytes");
            seen.by_bytes = [names()[0], Object.keys(widths())];
            $("search").value = "TOTAL";
            $("search").dispatchEvent(new Event("input"));
            seen.found = [names(), texts(".frame:not(.unmatched)")];
            $("search").value = "";
            $("search").dispatchEvent(new Event("input"));
            click("#tabs button", "counters");
            seen.counters = names();
        """)
        self.assertEqual(seen["totals"], ["10,000", "7", "2", "832", "1"])
        self.assertEqual(seen["widths"], {"all": "100%", "Till.main": "100%", "Till.total": "99%",
                                          "Arrays.sort": "70%"})
        self.assertEqual(seen["code"], TILL_SOURCE.splitlines())
        self.assertEqual(seen["counts"][6:10], ["", "400", "2,000", "500"])
        shades = seen["shades"]
        self.assertTrue(0 == shades[6] < shades[7] < shades[9] < shades[8], shades)
        self.assertEqual(seen["by_bytecodes"], [SORT, TOTAL, MAIN])
        self.assertEqual(seen["reversed"], [MAIN, TOTAL, SORT])
        self.assertEqual(seen["zoomed"], "100%")
        self.assertEqual(seen["without_source"], [["Arrays.java"], ["7,000"]])
        self.assertEqual(seen["by_bytes"], [TOTAL, ["all", "Till.main", "Till.total"]])
        self.assertEqual(seen["found"], [[TOTAL], ["Till.total"]])
        self.assertEqual(seen["counters"], ["cache/hits", "cache/misses"])

    def test_names_stay_text(self) -> None:
        name = "<!--<script></script><img id=planted>&amp;{{data}}"
        seen = self.browse(named(name), """
            all(".frame")[1].dispatchEvent(new MouseEvent("mousemove"));
            click("#tabs button", "threads");
            seen.threads = texts("#table td.name");
            seen.planted = all("#planted").length;
            seen.missing = texts("#missing li").length;
        """)
        self.assertEqual(seen, {"threads": [name], "planted": 0, "missing": 1})

    def test_an_empty_profile(self) -> None:
        seen = self.browse(Profile(), 'seen.table = texts("#table td");')
        self.assertEqual(seen["table"], ["Nothing was counted."])

    def test_sources_in_archives(self) -> None:
        (self.folder / "jdk/lib").mkdir(parents=True)
        for archive, member in (("sources.jar", "shop/Till.java"),
                                ("jdk/lib/src.zip", "java.base/java/util/Arrays.java")):
            with zipfile.ZipFile(self.folder / archive, "w", zipfile.ZIP_DEFLATED) as file:
                file.writestr(member, f"from {archive}")
        profile = self.save(till(java_home=str(self.folder / "jdk")))
        page = self.report(profile, "--format", "html", "--source-path", "sources.jar")
        self.assertIn('"shop/Till.java":"from sources.jar"', page)
        self.assertIn('"java/util/Arrays.java":"from jdk/lib/src.zip"', page)
        self.assert_refused(self.tally("report", profile, "--format=html", "--source-path=no"),
                            "'no' is neither a folder nor a zip file")

    def test_only_source_files_on_the_source_path_are_shown(self) -> None:
        for name in "Outside.java", "src/notes.txt":
            self.write(name, "keep out")
        profile = Profile()
        for owner, source in ("A", "../Outside.java"), ("../B", "Outside.java"), ("C", "notes.txt"):
            profile.site(profile.method(owner, "run", source=source), 1, bytecodes=1)
        self.assertNotIn("keep out", self.report(profile, "--format=html", "--source-path=src"))

    def test_the_picture(self) -> None:
        self.output(self.execute(ROOT / "tools/report-picture", "out.png", self.save(till())))
        self.assertEqual((self.folder / "out.png").read_bytes()[:4], b"\x89PNG")


class DiffPageTest(BrowserTest):
    OLD = {2: (1, 600), 3: (2, 100), 5: (3, 0)}
    NEW = {3: (1, 600), 4: (4, 100), 5: (5, 200), 7: (3, 0)}
    ROWS = 'all("#source tbody tr").map(row => [...row.cells].map(cell => cell.textContent))'

    def browse(self, old: Profile, new: Profile, steps: str, *options: str, status: int = 0) -> Any:
        outcome = self.tally("diff", self.save(old, "old"), self.save(new, "new"), "--format=html",
                             *options)
        self.assertEqual(outcome.returncode, status, outcome.stderr)
        return self.drive(outcome.stdout, steps)

    def setUp(self) -> None:
        super().setUp()
        self.write("base/Till.java", "run {\nkeep\nget\n// note\nend\n")
        self.write("Till.java", "// above\nrun {\nkeep\nfind\nadd\n// note\nend\n")

    def test_a_tour(self) -> None:
        seen = self.browse(version(self.OLD, "get"), version(self.NEW, "find"), f"""
            seen.verdict = texts("#verdict *");
            seen.total = texts("#metrics button")[0];
            seen.changes = widths();
            seen.colours = [texts(".frame.grew").length, texts(".frame.shrank")];
            seen.methods = names();
            seen.rows = {self.ROWS};
            seen.edited = texts("#source .edited .code");
            click("#legend button", "Everything");
            seen.everything = widths()["List.find+100"];
            click(".frame", "List.get");
            seen.zoomed = [widths()["List.get\\u2212100"], texts("#source-name")];
            click("#metrics button", "calls");
            seen.by_calls = names();
        """, "--old-source-path=base", "--fail-above=1%", status=3)
        self.assertEqual(seen["verdict"], ["Above a limit", "bytecodes +25.00%, limit 1%"])
        self.assertEqual(seen["total"], "bytecodes+25.00%+200")
        self.assertEqual(seen["changes"], {"all+200": "100%", "Till.run+200": "100%",
                                           "List.find+100": "25%", "List.get\u2212100": "25%"})
        self.assertEqual(seen["colours"], [3, ["List.get\u2212100"]])
        self.assertEqual(seen["methods"],
                         ["Till.run()V", "java.util.List.find()V", "java.util.List.get()V"])
        self.assertEqual(seen["rows"], [
            ["", "", "", "1", "// above"],
            ["", "1", "run {", "", "", "2", "run {"],
            ["600", "2", "keep", "", "600", "3", "keep"],
            ["100", "3", "get", "", "100", "4", "find"],
            ["", "+200", "200", "5", "add"],
            ["", "4", "// note", "", "", "6", "// note"],
            ["", "5", "end", "", "", "7", "end"]])
        self.assertEqual(seen["edited"], ["// above", "get", "find", "add"])
        self.assertAlmostEqual(float(seen["everything"][:-1]), 100 / 11, places=2)
        self.assertEqual(seen["zoomed"], ["100%", ["List.java"]])
        self.assertEqual(seen["by_calls"], seen["methods"][1:])

    def test_without_the_old_source_or_its_stacks(self) -> None:
        seen = self.browse(version(self.OLD, "get", stacks=False), version(self.NEW, "get"), f"""
            seen.frames = texts(".frame");
            seen.rows = {self.ROWS};
            seen.note = texts("#source .empty")[0];
        """)
        self.assertEqual(seen["frames"],
                         ["all+200", "(unnamed package)+200", "Till+200", "Till.run+200"])
        self.assertIn(["600", "2", "keep", "", "600", "3", "keep"], seen["rows"])
        self.assertIn(["100", "3", "\u2026", "", "100", "4", "find"], seen["rows"])
        self.assertIn("--old-source-path", seen["note"])

    def test_names_and_sources_stay_text(self) -> None:
        markup = "<!--<script><img id=planted onerror=planted()>&amp;{{data}}'"
        old, new = named("</script>" + markup), named("</script>" + markup, 2)
        for bytecodes, profile in enumerate((old, new), 5):
            for name in markup, "__proto__":
                profile.site(profile.method(name, name, source=name + ".java"), 1,
                             bytecodes=bytecodes ** (3 if name == markup else 1))
        self.write(markup + ".java", "</script>" + markup)
        seen = self.browse(old, new, """
            seen.code = texts("#source .code");
            seen.file = texts("#source-name")[0];
            for (const frame of all(".frame")) frame.dispatchEvent(new MouseEvent("mousemove"));
            for (const row of all("#table tbody tr")) row.click();
            seen.methods = names();
            click("#tabs button", "counters");
            seen.counters = names().length;
            seen.planted = all("#planted").length;
        """, "--old-source-path=.")
        self.assertEqual(seen.pop("methods")[0], f"{markup}.{markup}()V")
        self.assertEqual(seen, {"code": ["</script>" + markup] * 2, "file": markup + ".java",
                                "counters": 1, "planted": 0})

    def test_nothing_changed(self) -> None:
        seen = self.browse(till(), till(), """
            seen.table = texts("#table td");
            seen.has_frames = texts(".frame").includes("Till.total");
        """, "--metric=elements")
        self.assertEqual(seen, {"table": ["No method changed in bytecodes."], "has_frames": True})
