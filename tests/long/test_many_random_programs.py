"""Ten thousand generated programs agree with the stock java."""

import test_random_programs

BATCH = 500


class Many(test_random_programs.RandomProgramsTest):
    def test_agree(self) -> None:
        for first in range(1000, 11000, BATCH):
            self.compare(range(first, first + BATCH))
