"""A failure at each of a resource's first 2,000 points, and at a stride through the rest."""

import itertools

import test_failures
from test_failures import POINT_COUNT

LATER_STRIDE = 97


class EveryPoint(test_failures.Walk):
    def walk_all(self, resource: str) -> None:
        later = itertools.count(POINT_COUNT + 1, LATER_STRIDE)
        self.assertTrue(self.walk(resource, itertools.chain(range(1, POINT_COUNT + 1), later)))

    def test_heap(self) -> None:
        self.walk_all("heap")

    def test_metadata(self) -> None:
        self.walk_all("metadata")

    def test_code(self) -> None:
        self.walk_all("code")

    def test_stack(self) -> None:
        self.walk_all("stack")

    def test_threads(self) -> None:
        self.walk_all("threads")

    def test_addresses(self) -> None:
        self.walk_all("addresses")

    def test_malloc(self) -> None:
        self.walk_all("malloc")
