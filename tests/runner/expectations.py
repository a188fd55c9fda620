"""The tests that are known to fail: one file of names for each configuration that has any."""

from pathlib import Path

HEADER = "# Known to fail. `tests/run --update` removes the ones that pass.\n"


class ExpectedFailures:
    def __init__(self, folder: Path, configuration: str) -> None:
        self.path = folder / f"{configuration}.txt"
        lines = self.path.read_text(encoding="utf-8").splitlines() if self.path.exists() else []
        self.names = {line.strip() for line in lines if line.strip() and line[0] != "#"}

    def remove(self, names: set[str]) -> None:
        if not self.names & names:
            return
        self.names -= names
        if self.names:
            self.path.write_text(HEADER + "".join(f"{name}\n" for name in sorted(self.names)))
        else:
            self.path.unlink()
