"""The links in the manual, and the paths that it and the comments name, lead somewhere."""

import re
from collections.abc import Iterator
from pathlib import Path

from support import ROOT, TallyTest

FOLDERS = ["bench", "docs", "examples", "frameclear", "packaging", "src", "tests", "tools"]
FILES = [ROOT / "README.md", *(file for folder in FOLDERS for file in (ROOT / folder).rglob("*"))]
PAGES = [file for file in FILES if file.suffix == ".md"]
SOURCES = [file for file in FILES if file.suffix in (".c", ".h") and ROOT / "src" in file.parents]
LINK = re.compile(r"\]\(([^)#\s]*)(?:#([^)\s]+))?\)")
FROM_ROOT = re.compile(r"(?<![\w/.$-])(?:docs|src|tests|tools)/[\w./*-]*[\w/]")
C_FILE = re.compile(r"(?<![\w/.<*-])[a-z][\w/]*\.[ch]\b")
PLACEHOLDER = re.compile(r"[A-Z]{4}|^src/(main|test)\b")  # tests/unit/FOLDER, or a user's project


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", page.read_text(), flags=re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def prose() -> Iterator[tuple[Path, str]]:
    """The pages without their examples, and the comments of the VM's sources."""
    for page in PAGES:
        yield page, re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    for source in SOURCES:
        yield source, " ".join(re.findall(r"/\*.*?\*/", source.read_text(), flags=re.DOTALL))


class References(TallyTest):
    def test_links(self) -> None:
        broken = []
        for page in PAGES:
            for path, anchor in LINK.findall(page.read_text()):
                target = page.parent / path if path else page
                if "://" not in path and not (
                        target.exists() and (not anchor or anchor in anchors(target))):
                    broken.append(f"{page.relative_to(ROOT)}: {path}#{anchor}")
        self.assertEqual(broken, [])

    def test_paths(self) -> None:
        """A C file may be named by any end of its path."""
        ends = {"/".join(file.parts[i:]) for file in FILES for i in range(len(file.parts))}
        ends |= {"jni.h", "jvm.h", "enough.c"}  # the JDK's and zlib's
        missing = []
        for file, text in prose():
            names = [name for name in C_FILE.findall(text)
                     if name not in ends and not PLACEHOLDER.search(name)]
            names += [name for name in FROM_ROOT.findall(text) if not any(ROOT.glob(name))
                      and name.rstrip("/") not in ends and not PLACEHOLDER.search(name)]
            missing += [f"{file.relative_to(ROOT)}: {name}" for name in names]
        self.assertEqual(missing, [])
