"""Random text from templates, for the generators of Java programs."""

import random
from collections.abc import Callable, Iterable

Makers = dict[str, Callable[[], str]]


class Templates:
    def __init__(self, seed: int | str) -> None:
        self.random = random.Random(seed)

    def makers(self, depth: int) -> Makers:
        """What each $ letter stands for, in a text that may nest `depth` more levels."""
        raise NotImplementedError

    def fill(self, *templates: str, depth: int = 0) -> str:
        """Picks a template, and puts something new for each of its $ letters."""
        makers = self.makers(depth)
        first, *rest = self.pick(templates).split("$")
        return first + "".join(makers[part[0]]() + part[1:] for part in rest)

    def pick(self, choices: Iterable[object]) -> str:
        return str(self.random.choice(list(choices)))

    def rare(self) -> str:
        """A test that holds only once code has been optimized without it."""
        period = self.random.randint(40, 300)
        return f"round % {period} == {period - 1}"
