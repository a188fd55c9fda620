"""Fifty thousand generated programs agree with the stock java, and count the same in every tier."""

import test_random_programs

BATCH = 1000


class Many(test_random_programs.RandomProgramsTest):
    def test_agree(self) -> None:
        for turn, first in enumerate(range(1000, 51000, BATCH)):
            with self.subTest(first):
                self.compare(range(first, first + BATCH), turn)
