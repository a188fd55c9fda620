"""Selects tests, runs them in parallel, and judges each against the expected failures."""

import argparse
import os
import textwrap
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, as_completed
from pathlib import Path

from .expectations import ExpectedFailures, Test
from .suites import (DEFAULT_JDK, ROOT, TESTS, Entry, Failures, Job, jdk_home, list_tests,
                     load_entries, load_ruled_out, matches, run_job)

# (it failed, it was expected to) -> verdict
VERDICTS = {(False, False): "ok", (True, True): "known", (True, False): "FAIL",
            (False, True): "FIXED"}


def parse_arguments() -> tuple[argparse.ArgumentParser, argparse.Namespace]:
    parser = argparse.ArgumentParser(
        description="Run the end-to-end tests, conformance cases, scenarios and workloads.",
        epilog="A new failure (FAIL) and a known one that passes (FIXED) both give status 1.")
    add = parser.add_argument
    add("selectors", nargs="*", metavar="SELECTOR",
        help="whole components of test names, such as e2e, jsr, start/hello (default: all)")
    add("-c", "--configuration", action="append", metavar="NAME", help="repeatable (default: all)")
    add("--long", action="store_true", help="run the long tests instead of the others")
    add("--update", action="store_true", help="remove what passes from the expected failures")
    add("--list", action="store_true", help="print the selected tests, run nothing")
    add("-v", "--verbose", action="store_true", help="show the output of known failures too")
    add("--jobs", type=int, default=len(os.sched_getaffinity(0)), metavar="N")
    add("--build", type=Path, default=ROOT / "build", metavar="DIR", help="default: build")
    add("--plan", type=Path, default=TESTS, metavar="DIR",
        help="the folder of configurations.toml and expected-failures.txt (default: tests)")
    return parser, parser.parse_intermixed_args()


def select_jobs(entries: list[Entry], selectors: list[str]) -> Iterator[Job]:
    def wanted(name: str, choices: list[str]) -> bool:
        return not choices or any(matches(name, choice) for choice in choices)

    for entry in entries:
        for group in list_tests(entry.suite, entry.jdk):
            kept = [n for n in group if not any(matches(n, left) for left in entry.without)]
            if names := [n for n in kept if wanted(n, entry.only) and wanted(n, selectors)]:
                yield Job(entry, names)


def tests_in(job: Job) -> set[Test]:
    return {(job.entry.configuration, name) for name in job.names}


def without_ruled_out(jobs: list[Job], plan: Path) -> list[Job]:
    for selector, reason in load_ruled_out(plan / "ruled-out.toml").items():
        kept = [job for job in jobs if not matches(job.names[0], selector)]
        if len(kept) < len(jobs):
            print(f"not run: {selector}: {reason}")
        jobs = kept
    return jobs


def command_of(job: Job, build: Path) -> Path:
    return build / job.entry.build / "bin/tally"


def run_timed(job: Job, tally: Path, is_known: bool) -> tuple[Failures, float]:
    started = time.monotonic()
    return run_job(job, tally, is_known), time.monotonic() - started


def run_jobs(jobs: list[Job], known: ExpectedFailures, options: argparse.Namespace) -> Counter[str]:
    verdicts: Counter[str] = Counter()
    # Whoever asks why a known failure fails, or whether it still does, gets the whole test.
    hurried = set() if options.verbose or options.update else known.tests
    with ProcessPoolExecutor(options.jobs) as pool:
        futures = {pool.submit(run_timed, job, command_of(job, options.build),
                               tests_in(job) <= hurried): job for job in jobs}
        for future in as_completed(futures):
            job, (failures, elapsed_s) = futures[future], future.result()
            configuration = job.entry.configuration
            if options.update:
                known.remove({test for test in tests_in(job) if test[1] not in failures})
            for name in job.names:
                verdict = VERDICTS[name in failures, (configuration, name) in known.tests]
                verdicts[verdict] += 1
                elapsed = f" ({elapsed_s:.1f} s)" if name == job.names[-1] else ""
                print(f"{verdict:<5} {configuration}: {name}{elapsed}", flush=True)
                if verdict == "FAIL" or (verdict == "known" and options.verbose):
                    print(textwrap.indent(failures[name].rstrip(), "      "), flush=True)
    return verdicts


def main() -> int:
    parser, options = parse_arguments()
    options.build = options.build.resolve()
    os.environ["TALLY_BUILD"] = str(options.build)
    entries = load_entries(options.plan / "configurations.toml")
    known = ExpectedFailures(options.plan / "expected-failures.txt")
    if strays := known.tests.difference(*map(tests_in, select_jobs(entries, []))):
        parser.error(f"{known.path} lists tests that do not exist: {sorted(strays)}")
    configurations = {entry.configuration for entry in entries}
    if unknown := set(options.configuration or []) - configurations:
        parser.error(f"no such configuration: {', '.join(sorted(unknown))}")

    entries = [entry for entry in entries if entry.long == options.long
               and entry.configuration in (options.configuration or configurations)]
    jobs = list(select_jobs(entries, options.selectors))
    for selector in options.selectors:
        if not any(matches(name, selector) for job in jobs for name in job.names):
            parser.error(f"no test matches {selector}")
    if options.list:
        print(*(f"{j.entry.configuration}: {name}" for j in jobs for name in j.names), sep="\n")
        return 0
    if not (options.build / "bin/tally").exists():
        parser.error(f"{options.build} has no bin/tally; run make")
    unbuilt = {job.entry.build for job in jobs if not command_of(job, options.build).exists()}
    for build in sorted(unbuilt):
        if options.configuration:
            parser.error(f"there is no {build} build; run make {build}")
        print(f"not run: the tests of the {build} build, until `make {build}`")
    jobs = [job for job in jobs if job.entry.build not in unbuilt]
    for jdk in sorted({job.entry.jdk for job in jobs} - {DEFAULT_JDK}):
        if not jdk_home(jdk):
            parser.error(f"there is no JDK {jdk}; run tools/find-jdk --install {jdk}")

    verdicts = run_jobs(without_ruled_out(jobs, options.plan), known, options)
    if verdicts["known"]:
        print(f"{verdicts['known']} known failures, counted as skipped")
    if verdicts["FIXED"]:
        print(f"{verdicts['FIXED']} known failures now pass; tests/run --update records that")
    failed = verdicts["FAIL"] + verdicts["FIXED"]
    print(f"{verdicts['ok']} passed, {failed} failed, {verdicts['known']} skipped")
    return 1 if failed else 0
