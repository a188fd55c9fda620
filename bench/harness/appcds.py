"""HotSpot with a class-data archive, or an AOT cache, of its own for each workload."""

import dataclasses
import os
from pathlib import Path

from .execute import REFERENCE_TIMEOUT_S, Vm, execute
from .prepare import Job, cached, digest
from .suite import SetupError

# Each option that uses an archive, and the one with which a training run writes it.
TRAINING_OPTIONS = {"-XX:SharedArchiveFile={archive}": "-XX:ArchiveClassesAtExit={archive}",
                    "-XX:AOTCache={archive}": "-XX:AOTCacheOutput={archive}"}


def _jar_for(entry: str) -> str:
    jar = Path(entry).with_name("driver.jar") if entry.endswith("/classes") else None
    return str(jar) if jar and jar.exists() else entry


def with_archive(job: Job, vm: Vm) -> tuple[Job, Vm]:
    """Trains the VM if it asks for that. HotSpot archives only classes that come from jars."""
    using = next((word for word in vm.command if word in TRAINING_OPTIONS), "")
    if not using:
        return job, vm
    if job.args[0] == "-cp":
        jars = os.pathsep.join(map(_jar_for, job.args[1].split(os.pathsep)))
        job = dataclasses.replace(job, args=["-cp", jars, *job.args[2:]])

    def replacing(option: str, folder: Path) -> Vm:
        option = option.replace("{archive}", str(folder / "classes.jsa"))
        return Vm(vm.label, [option if word == using else word for word in vm.command])

    def fill(folder: Path) -> None:
        run = execute(job, replacing(TRAINING_OPTIONS[using], folder), REFERENCE_TIMEOUT_S)
        if not (folder / "classes.jsa").exists():
            raise SetupError(f"{vm.label} made no archive{run.stderr_tail()}")

    return job, replacing(using, cached(f"appcds-{digest(job.key, vm.command)}", fill))
