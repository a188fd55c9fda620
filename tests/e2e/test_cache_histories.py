"""Whatever happens to a program's files, a run with caches is like one without."""

import cache_histories


class Few(cache_histories.HistoryTest):
    def test_agree(self) -> None:
        self.play_all(range(25))
