"""Makes profile files, following docs/profile-format.md, for the tests of report and diff."""

import json
import zlib
from pathlib import Path
from typing import Any

from support import TallyTest

MAIN = "shop.Till.main([Ljava/lang/String;)V"
TOTAL = "shop.Till.total(I)J"
SORT = "java.util.Arrays.sort([I)V"

TILL_SOURCE = """\
package shop;
class Till {
  public static void main(String[] args) {
    total(100); /* twice
    in all */ total(100);
  }
  static long total(int n) {
    int[] prices = new int[n];
    java.util.Arrays.sort(prices);
    return prices[0] < 0 ? "</script>".length() : 0;
  }
  static void unused() { }
}
"""


def seal(body: bytes, version: int = 1) -> bytes:
    """A whole file from its records."""
    checked = b"tally-profile\t%d\n" % version + body
    return checked + b"end\t%d\n" % zlib.adler32(checked)


class Profile:
    def __init__(self, **stamps: str) -> None:
        self.body = b""
        self.method_count = self.context_count = 0
        for name, value in {"rules": "1", "jdk": "17.0.1+12", **stamps}.items():
            self.record("stamp", name, value)

    def record(self, *fields: str | int | dict[str, int]) -> "Profile":
        escapes = str.maketrans({"\t": r"\t", "\n": r"\n", "\r": r"\r", "\\": r"\\"})
        texts = [" ".join(f"{name}={count}" for name, count in field.items())
                 if isinstance(field, dict) else str(field).translate(escapes) for field in fields]
        self.body += "\t".join(texts).encode(errors="surrogateescape") + b"\n"
        return self

    def method(self, owner: str, name: str, descriptor: str = "()V", source: str = "Till.java",
               line: int = 0, origin: str = "application") -> int:
        self.method_count += 1
        self.record("method", self.method_count, owner, name, descriptor, source, line, origin, 2)
        return self.method_count

    def site(self, method: int, line: int, bank: str = "program", **counts: int) -> None:
        self.record("site", bank, method, 0, line, counts)

    def context(self, parent: int, line: int, method: int, bank: str = "program",
                **counts: int) -> int:
        self.context_count += 1
        self.record("context", bank, self.context_count, parent, line, method, counts)
        return self.context_count


def till(stacks: bool = False, **stamps: str) -> Profile:
    """A run of TILL_SOURCE: 10,000 bytecodes of the program's, and 500 of the VM's."""
    profile = Profile(**stamps).record("command", "java", "shop.Till", "two words")
    main = profile.method("shop/Till", "main", "([Ljava/lang/String;)V", line=4)
    total = profile.method("shop/Till", "total", "(I)J", line=8)
    sort = profile.method("java/util/Arrays", "sort", "([I)V", "Arrays.java", 99, "jdk")
    initializer = profile.method("java/util/Arrays", "<clinit>", "()V", "Arrays.java", 70, "jdk")
    profile.record("line", profile.method("shop/Till", "unused", line=12), 12, 0)
    profile.site(main, 4, bytecodes=60, calls=1)
    profile.site(main, 5, bytecodes=40)
    profile.site(total, 8, bytecodes=400, calls=2)
    profile.site(total, 9, bytecodes=2000)
    profile.site(total, 10, bytecodes=500, exceptions=1)
    profile.site(sort, 99, bytecodes=7000, calls=4)
    profile.site(initializer, 70, "vm", bytecodes=500, calls=1)
    profile.record("allocation", "program", total, 1, 8, "[I", 2, 832)
    profile.record("allocation", "vm", initializer, 0, 70, "[Ljava/lang/String;", 1, 24)
    profile.record("branch", "program", total, 12, 10, 15, 0)
    profile.record("branch", "program", total, 12, 10, 23, 2)
    profile.record("thread", "program", "main", {"bytecodes": 10000, "calls": 7})
    profile.record("thread", "vm", "Finalizer", {"bytecodes": 500, "calls": 1})
    profile.record("counter", "program", "cache", "hits", 3, 900)
    profile.record("counter", "program", "cache", "misses", 1, 100)
    if stacks:
        root = profile.context(0, 0, main, bytecodes=100, calls=1)
        profile.context(root, 4, initializer, "vm", bytecodes=500, calls=1)
        for line, exceptions in (4, 0), (5, 1):
            caller = profile.context(root, line, total, bytecodes=1450, calls=1, allocations=1,
                                     allocated_bytes=416, exceptions=exceptions)
            profile.context(caller, 9, sort, bytecodes=3500, calls=2)
    return profile


def named(name: str, bytecodes: int = 1) -> Profile:
    """A profile with `name` wherever a program chooses the text."""
    profile = Profile().record("command", name)
    method = profile.method(name, name, source=name + ".java")
    profile.site(method, 1, bytecodes=bytecodes, calls=1)
    profile.context(0, 0, method, bytecodes=bytecodes, calls=1)
    profile.record("thread", "program", name, {"bytecodes": bytecodes})
    profile.record("counter", "program", name, name, 1, bytecodes)
    return profile.record("variation", "clock", method, 0, 1, 1, name)


class ProfileTest(TallyTest):
    def save(self, profile: Profile | bytes, name: str = "run.tally") -> str:
        path: Path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(profile if isinstance(profile, bytes) else seal(profile.body))
        return name

    def report(self, profile: Profile | str, *options: str) -> str:
        name = profile if isinstance(profile, str) else self.save(profile)
        return self.output(self.tally("report", name, *options))

    def report_json(self, profile: Profile | str, *options: str) -> Any:
        return json.loads(self.report(profile, "--format", "json", *options))
