"""Turns samples into medians, ratios and geometric means, as a table and as JSON."""

import statistics
import textwrap
from dataclasses import asdict, astuple, dataclass, field

from .execute import Sample, Vm
from .suite import Workload


@dataclass(frozen=True)
class Ratio:
    """The VM's cost divided by a peer's; below 1 the VM is better."""

    wall: float
    cpu: float
    rss: float


@dataclass
class Result:
    workload: Workload
    timed: bool
    samples: list[list[Sample]] = field(default_factory=list)  # the VM's, then each peer's
    failure: str | None = None
    settling_cpu_s: float = 0  # of the cache writers, before the timed runs
    pauses_ms: list[list[float]] = field(default_factory=list)  # like the samples

    def medians(self) -> list[Sample]:
        if self.failure or not self.timed:
            return []
        by_vm = [zip(*map(astuple, samples), strict=True) for samples in self.samples]
        return [Sample(*(statistics.median(c) for c in columns)) for columns in by_vm]

    def ratios(self) -> list[Ratio]:
        if not (medians := self.medians()):
            return []
        vm, *peers = medians
        return [
            Ratio(vm.wall_s / peer.wall_s, vm.cpu_s / peer.cpu_s, vm.rss_mb / peer.rss_mb)
            for peer in peers
        ]


def geomeans(results: list[Result]) -> dict[str, list[Ratio] | None]:
    """Per timed group, a mean for each peer. A group with a failure has none."""
    means: dict[str, list[Ratio] | None] = {}
    for group in dict.fromkeys(r.workload.group for r in results if r.timed):
        members = [r for r in results if r.workload.group == group]
        if any(r.failure for r in members):
            means[group] = None
        else:
            by_peer = zip(*map(Result.ratios, members), strict=True)
            means[group] = [_geomean(ratios) for ratios in by_peer]
    return means


def _geomean(ratios: tuple[Ratio, ...]) -> Ratio:
    return Ratio(*map(statistics.geometric_mean, zip(*map(astuple, ratios), strict=True)))


def header(vms: list[Vm]) -> str:
    numbers = range(1, len(vms))
    legend = [f"vm     = {vms[0].label}", *(f"peer {n} = {vms[n].label}" for n in numbers)]
    titles = "".join(f" |{f'vm / peer {n}':^21}" for n in numbers)
    columns = f" |{'wall':>7}{'cpu':>7}{'rss':>7}" * len(numbers)
    own = f"{'workload':<28}{'wall s':>8}{'cpu s':>8}{'rss MB':>8}{'writer s':>9}"
    return "\n".join([*legend, "", f"{'':<28}{'vm':^33}{titles}".rstrip(), own + columns])


def row(result: Result) -> str:
    name = f"{result.workload.group}/{result.workload.name}"
    if result.failure:
        return f"{name:<28}    FAIL\n{textwrap.indent(result.failure.rstrip(), '    ')}"
    if not result.timed:
        return f"{name:<28}      ok"
    vm = result.medians()[0]
    writer_s = result.settling_cpu_s + vm.writer_cpu_s
    own = f"{name:<28}{vm.wall_s:8.4f}{vm.cpu_s:8.3f}{vm.rss_mb:8.1f}{writer_s:9.2f}"
    return own + _cells(result.ratios()) + _pauses(result.pauses_ms)


def _pauses(by_vm: list[list[float]]) -> str:
    parts = [f"{len(ms)}, {sum(ms):.0f} ms, longest {max(ms, default=0):.1f} ms" for ms in by_vm]
    return f"\n    pauses: {' | '.join(parts)}" if parts else ""


def geomean_rows(results: list[Result]) -> list[str]:
    return [
        f"{'geomean ' + group:<61}" + (_cells(means) if means else " | none: a workload failed")
        for group, means in geomeans(results).items()
    ]


def _cells(ratios: list[Ratio]) -> str:
    return "".join(f" |{r.wall:7.2f}{r.cpu:7.2f}{r.rss:7.2f}" for r in ratios)


def summary(results: list[Result]) -> str:
    if failed := [r.workload.name for r in results if r.failure]:
        return f"FAIL: {len(failed)} of {len(results)} workloads failed: {' '.join(failed)}"
    line = f"PASS: {len(results)} of {len(results)} workloads match the stock java"
    parts = [
        f"{group} {means[0].wall:.2f}/{means[0].cpu:.2f}/{means[0].rss:.2f}"
        for group, means in geomeans(results).items()
        if means
    ]
    return f"{line}; wall/cpu/rss against peer 1: {', '.join(parts)}" if parts else line


def as_json(results: list[Result], vms: list[Vm], jdk_version: str) -> dict[str, object]:
    """Lists of samples and medians follow "vms"; lists of ratios follow its peers."""
    return {
        "jdk": jdk_version,
        "vms": [vm.label for vm in vms],
        "passed": not any(r.failure for r in results),
        "geomeans": {
            group: None if means is None else [asdict(mean) for mean in means]
            for group, means in geomeans(results).items()
        },
        "workloads": [
            {
                "name": r.workload.name,
                "group": r.workload.group,
                "failure": r.failure,
                "samples": [[asdict(sample) for sample in samples] for samples in r.samples],
                "medians": [asdict(median) for median in r.medians()],
                "ratios": [asdict(ratio) for ratio in r.ratios()],
                "settling_cpu_s": r.settling_cpu_s,
                "pauses_ms": r.pauses_ms,
            }
            for r in results
        ],
    }
