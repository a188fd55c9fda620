"""Lists the tests of each suite, and runs them.

A test's name is a path, such as conformance/jsr/HotLoop, scenarios/host/data-limit,
workloads/start/hello or e2e/cli/BadInput/test_no_jdk.
"""

import functools
import importlib
import inspect
import os
import shlex
import subprocess
import sys
import tomllib
import unittest
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TESTS = ROOT / "tests"
RUNNERS = {"conformance": [f"{TESTS}/conformance/run"],
           "scenarios": [f"{TESTS}/scenarios/run"],
           "workloads": [f"{ROOT}/bench/run", "--check-only"]}

DEFAULT_JDK = 17

Failures = dict[str, str]  # test name -> what went wrong


@dataclass(frozen=True)
class Entry:
    """One table of configurations.toml, which describes the keys."""

    configuration: str
    suite: str
    build: str = ""
    jdk: int = DEFAULT_JDK
    options: str = ""
    timeout_s: float = 60
    caches: str = ""
    only: list[str] = field(default_factory=list)
    without: list[str] = field(default_factory=list)
    long: bool = False
    cc: str = ""
    scale: float = 1


@dataclass(frozen=True)
class Job:
    """Tests that run together: one case, scenario or workload, or the methods of one class."""

    entry: Entry
    names: list[str]


def load_entries(path: Path) -> list[Entry]:
    table = tomllib.loads(path.read_text(encoding="utf-8"))
    return [Entry(name, **keys) for name, entries in table.items() for keys in entries]


def load_ruled_out(path: Path) -> dict[str, str]:
    """Selectors of the tests that can't be run with this plan, each with its reason."""
    return tomllib.loads(path.read_text(encoding="utf-8")) if path.exists() else {}


def matches(name: str, selector: str) -> bool:
    return f"/{selector.strip('/')}/" in f"/{name}/"


def test_classes(suite: str, topic: str) -> dict[str, type[unittest.TestCase]]:
    for folder in (TESTS / "e2e", TESTS / suite):
        if str(folder) not in sys.path:
            sys.path.insert(0, str(folder))
    classes = inspect.getmembers(importlib.import_module(f"test_{topic}"), inspect.isclass)
    return {name: cls for name, cls in classes if issubclass(cls, unittest.TestCase)}


@functools.cache
def titles_for(suite: str, jdk: int) -> list[str]:
    return subprocess.check_output([*RUNNERS[suite], f"--list={jdk}"], text=True).split()


@functools.cache
def jdk_home(jdk: int) -> str:
    """Where that JDK is installed; empty if it is not."""
    return subprocess.run([ROOT / "tools/find-jdk", str(jdk)], stdout=subprocess.PIPE,
                          text=True).stdout.strip()


def list_tests(suite: str, jdk: int) -> Iterator[list[str]]:
    """The suite's test names, in the groups that make jobs."""
    if suite in ("conformance", "scenarios"):
        for title in titles_for(suite, jdk):
            yield [f"{suite}/{title}"]
    elif suite == "workloads":
        for workload in tomllib.loads((ROOT / "bench/workloads.toml").read_text())["workload"]:
            if jdk in workload.get("jdks", [jdk]):
                yield [f"{suite}/{workload['group']}/{workload['name']}"]
    elif suite in ("e2e", "long"):
        for file in sorted((TESTS / suite).glob("test_*.py")):
            topic = file.stem.removeprefix("test_")
            for name, cls in test_classes(suite, topic).items():
                methods = unittest.defaultTestLoader.getTestCaseNames(cls)
                yield [f"{suite}/{topic}/{name}/{method}" for method in methods]
    else:
        raise ValueError(f"no such suite: {suite}")


def run_job(job: Job, tally: Path, is_known: bool) -> Failures:
    if job.entry.suite in RUNNERS:
        return compare_with_stock(job, tally, is_known)
    return run_class(job)


def compare_with_stock(job: Job, tally: Path, is_known: bool) -> Failures:
    entry, (name,) = job.entry, job.names
    selector = name.split("/", 2 if entry.suite == "workloads" else 1)[-1]
    vm = f"{shlex.quote(str(tally))} {entry.options}".strip()
    command = [*RUNNERS[entry.suite], f"--vm={vm}", f"--timeout={entry.timeout_s}"]
    command += [f"--{entry.caches}"] if entry.caches else []
    command += [f"--cc={entry.cc}"] if entry.cc else []
    command += [f"--scale={entry.scale}"] if entry.scale != 1 else []
    command += ["--known"] if is_known and entry.suite == "scenarios" else []
    java_home = {} if entry.jdk == DEFAULT_JDK else {"JAVA_HOME": jdk_home(entry.jdk)}
    done = subprocess.run([*command, selector], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, text=True, errors="replace",
                          env=os.environ | java_home)
    return {name: done.stdout} if done.returncode != 0 else {}


def run_class(job: Job) -> Failures:
    """A skipped test has failed, and so have all of a class whose set-up or clean-up has."""
    suite, topic, class_name, _ = job.names[0].split("/")
    cls = test_classes(suite, topic)[class_name]
    names = {cls(name.rpartition("/")[2]): name for name in job.names}
    result = unittest.TestResult()
    unittest.TestSuite(names).run(result)
    failures: Failures = {}
    for test, text in [*result.errors, *result.failures, *result.skipped, *result.expectedFailures]:
        case = getattr(test, "test_case", test)  # of a subtest
        for name in [names[case]] if case in names else job.names:
            failures[name] = f"{failures.get(name, '')}{test}\n{text}"
    return failures
