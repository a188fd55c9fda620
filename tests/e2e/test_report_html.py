"""The HTML page of tally report, used in headless Chromium."""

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


class PageTest(ProfileTest):
    timeout_s = 120.0

    def browse(self, profile: Profile, steps: str) -> Any:
        page = self.report(profile, "--format", "html")
        self.assertNotRegex(page, r"""(src|href)=["']|url\(|@import""")
        path = self.write("page.html", page + DRIVER.replace("STEPS", steps))
        outcome = self.execute(ROOT / "tools/chromium", "--enable-logging=stderr", "--dump-dom",
                               path.as_uri())
        self.assertNotIn("CONSOLE", outcome.stderr)
        seen = json.loads(html.unescape(re.sub(r"<[^>]*>", "", self.output(outcome))))
        self.assertIsNone(seen.get("error"))
        return seen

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
        """)
        self.assertEqual(seen, {"threads": [name], "planted": 0})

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
