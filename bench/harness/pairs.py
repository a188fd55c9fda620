"""The corpus in bench/pairs: its split, its times on the stock java, and its cost on Tally."""

import hashlib
import json
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from .prepare import Jdk, cached, digest
from .suite import SetupError

FOLDER = Path(__file__).resolve().parent.parent / "pairs"
TIMES = FOLDER / "times.tsv"
ITEM_GROUP = "cost_model/"
SIDES = ("before", "after")
# A heap that has been touched, or the first second would be spent in page faults.
HOTSPOT_OPTIONS = ["-XX:+UseG1GC", "-Xms384m", "-Xmx384m", "-XX:+AlwaysPreTouch",
                   "-XX:-UsePerfData"]
TURNS = 9

Timing = tuple[float, float]  # nanoseconds for one run, before and after


def ratio_of(timing: Timing) -> float:
    return timing[1] / timing[0]


def typical(timings: list[Timing]) -> Timing:
    return sorted(timings, key=ratio_of)[len(timings) // 2]


def is_held_out(pair: str) -> bool:
    """Two pairs in five, by their names alone."""
    return hashlib.sha256(pair.encode()).digest()[0] % 5 < 2


@dataclass(frozen=True)
class Counted:
    """What one run of a version costs."""

    totals: dict[str, float]
    events: dict[str, float]  # how often each of the model's prices was paid


def take_turn(child: subprocess.Popen[str], signal: str) -> float:
    assert child.stdin and child.stdout
    print(signal, end="", file=child.stdin, flush=True)
    if not (line := child.stdout.readline()):
        raise SetupError(f"this failed: {child.args!r}")
    return float(line)


def finish(child: subprocess.Popen[str]) -> list[str]:
    output, _ = child.communicate()
    if child.returncode != 0:
        raise SetupError(f"this failed: {child.args!r}")
    return output.split()


class Corpus:
    def __init__(self, jdk: Jdk) -> None:
        self.jdk = jdk
        sources = sorted(FOLDER.glob("*.java"))

        def build(folder: Path) -> None:
            subprocess.run([jdk.tool("javac"), "-d", folder, *sources], check=True)

        key = digest(jdk, [source.read_bytes() for source in sources])
        self.classes = cached(f"pairs-{key}", build)

    def start(self, vm: list[str], *arguments: str) -> subprocess.Popen[str]:
        return subprocess.Popen([*vm, "-cp", self.classes, "Pairs", *arguments], text=True,
                                stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def names(self) -> list[str]:
        return sorted(finish(self.start([self.jdk.tool("java")], "list")))

    def time(self, pair: str) -> Timing:
        """The two versions warm up in processes of their own, and then take short turns, so that
        whatever slows the machine down slows both. The turn with the median ratio counts."""
        children = [self.start([self.jdk.tool("java"), *HOTSPOT_OPTIONS], "time", pair, side)
                    for side in SIDES]
        for child in children:
            take_turn(child, "")
        turns = [(take_turn(children[0], "."), take_turn(children[1], ".")) for _ in range(TURNS)]
        if finish(children[0]) != finish(children[1]):
            raise SetupError(f"the versions of {pair} give different results")
        return typical(turns)

    def count(self, tally: str, pair: str, side: str) -> Counted:
        with tempfile.NamedTemporaryFile() as profile:
            vm = [tally, "count", "-q", "--cost", "--only", "Pairs.counted", "-o", profile.name]
            runs = int(finish(self.start(vm, "count", pair, side))[0])
            report = json.loads(
                subprocess.check_output([tally, "report", profile.name, "--format", "json"]))
        return Counted({name: total / runs for name, total in report["totals"].items()},
                       {counter["name"].removeprefix(ITEM_GROUP): counter["count"] / runs
                        for counter in report["counters"]
                        if counter["name"].startswith(ITEM_GROUP)})


def read_times() -> dict[str, list[Timing]]:
    times: dict[str, list[Timing]] = {}
    for line in TIMES.read_text(encoding="utf-8").splitlines() if TIMES.exists() else []:
        pair, *figures = line.split("\t")
        times[pair] = list(zip(map(float, figures[::2]), map(float, figures[1::2])))
    return times


def write_times(times: dict[str, list[Timing]]) -> None:
    rows = ([pair, *(f"{time:.0f}" for timing in times[pair] for time in timing)]
            for pair in sorted(times))
    TIMES.write_text("".join("\t".join(row) + "\n" for row in rows), encoding="utf-8")
