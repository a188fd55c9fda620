"""HotSpot with a class-data archive of its own for each workload."""

import dataclasses
import os
from pathlib import Path

from .execute import REFERENCE_TIMEOUT_S, Vm, execute
from .prepare import Job, cached, digest
from .suite import SetupError

ARCHIVE_OPTION = "-XX:SharedArchiveFile={archive}"


def _jar_for(entry: str) -> str:
    jar = Path(entry).with_name("driver.jar") if entry.endswith("/classes") else None
    return str(jar) if jar and jar.exists() else entry


def with_archive(job: Job, vm: Vm) -> tuple[Job, Vm]:
    """Trains the VM if it asks for that. HotSpot archives only classes that come from jars."""
    if ARCHIVE_OPTION not in vm.command:
        return job, vm
    if job.args[0] == "-cp":
        jars = os.pathsep.join(map(_jar_for, job.args[1].split(os.pathsep)))
        job = dataclasses.replace(job, args=["-cp", jars, *job.args[2:]])

    def replacing(option: str) -> Vm:
        return Vm(vm.label, [option if word == ARCHIVE_OPTION else word for word in vm.command])

    def fill(folder: Path) -> None:
        trainer = replacing(f"-XX:ArchiveClassesAtExit={folder / 'classes.jsa'}")
        run = execute(job, trainer, REFERENCE_TIMEOUT_S)
        if not (folder / "classes.jsa").exists():
            raise SetupError(f"{vm.label} made no archive{run.stderr_tail()}")

    archive = cached(f"appcds-{digest(job.key, vm.command)}", fill) / "classes.jsa"
    return job, replacing(ARCHIVE_OPTION.replace("{archive}", str(archive)))
