"""The tests that are known to fail, as one file of lines "CONFIGURATION: NAME"."""

from pathlib import Path

Test = tuple[str, str]  # a configuration, and the name of a test in it


def parse(line: str) -> Test:
    configuration, _, name = line.partition(":")
    return configuration.strip(), name.strip()


class ExpectedFailures:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.lines = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
        self.tests = {parse(line) for line in self.lines if line.strip() and line[0] != "#"}

    def remove(self, tests: set[Test]) -> None:
        """Keeps the file's order and comments, and deletes it once it lists nothing."""
        if not self.tests & tests:
            return
        self.tests -= tests
        self.lines = [line for line in self.lines if parse(line) not in tests]
        if self.tests:
            self.path.write_text("".join(f"{line}\n" for line in self.lines), encoding="utf-8")
        else:
            self.path.unlink()
