"""The caches that VMs start from: where they lie, and the processes that write them."""

import contextlib
import ctypes
import os
import signal
import tempfile
import time
from collections.abc import Iterator
from enum import Enum
from pathlib import Path

from .suite import SetupError

PR_SET_CHILD_SUBREAPER = 36
POLL_S = 0.002


class Caches(Enum):
    USERS = "the user's own, as they are"
    WARM = "a folder for the whole suite, filled by untimed runs"
    COLD = "a new folder for each run"


@contextlib.contextmanager
def fresh_folder(is_wanted: bool = True) -> Iterator[None]:
    """Gives the VMs started meanwhile an empty cache folder."""
    if not is_wanted:
        yield
        return
    with tempfile.TemporaryDirectory(prefix="tally-caches-") as folder:
        _folders.append(folder)
        try:
            yield
        finally:
            _folders.pop()


_folders: list[str] = []


def environment() -> dict[str, str]:
    return {"XDG_CACHE_HOME": _folders[-1]} if _folders else {}


def adopt_orphans() -> None:
    """Makes this process the parent of whatever a run leaves behind."""
    if ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) != 0:
        raise SetupError("cannot become a subreaper")


def await_writers(timeout_s: float) -> float:
    """Waits for the orphans, and returns the CPU seconds that they took."""
    deadline = time.monotonic() + timeout_s
    cpu_s = 0.0
    while True:
        try:
            orphan, _, usage = os.wait4(-1, os.WNOHANG)
        except ChildProcessError:
            return cpu_s
        if orphan:
            cpu_s += usage.ru_utime + usage.ru_stime
        elif time.monotonic() < deadline:
            time.sleep(POLL_S)
        else:
            for child in Path(f"/proc/self/task/{os.getpid()}/children").read_text().split():
                os.kill(int(child), signal.SIGKILL)
