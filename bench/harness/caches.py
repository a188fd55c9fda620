"""The caches that VMs start from: where they lie, and the processes that write them."""

import contextlib
import resource
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from enum import Enum
from pathlib import Path


class Caches(Enum):
    USERS = "the user's own, as they are"
    WARM = "a folder for the whole suite, filled by untimed runs"
    RESTORED = "a copy of the warm folder for each run"
    COLD = "a new folder for each run"


@contextlib.contextmanager
def fresh_folder(is_wanted: bool = True, is_copy: bool = False) -> Iterator[None]:
    """Gives the VMs started meanwhile an empty cache folder, or a copy of the present one."""
    if not is_wanted:
        yield
        return
    with tempfile.TemporaryDirectory(prefix="tally-caches-") as folder:
        if is_copy:
            shutil.copytree(_folders[-1], folder, symlinks=True, dirs_exist_ok=True)
        _folders.append(folder)
        try:
            yield
        finally:
            _folders.pop()


_folders: list[str] = []


def environment() -> dict[str, str]:
    return {"XDG_CACHE_HOME": _folders[-1]} if _folders else {}


def _snapshots() -> set[tuple[Path, int]]:
    return {(file, file.stat().st_ino) for file in Path(_folders[-1]).rglob("*.snapshot")}


def _children_cpu_s() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def fill(program: str, env: dict[str, str], timeout_s: float) -> float:
    """Has Tally write the snapshots that a run has asked for, so that no timed run does.

    Returns the CPU seconds that this took, or 0 if there was nothing to write.
    """
    if not _folders:
        return 0.0
    before, started_s = _snapshots(), _children_cpu_s()
    subprocess.run([program, "cache", "wait"], env=env, timeout=timeout_s, check=True)
    return _children_cpu_s() - started_s if _snapshots() != before else 0.0
