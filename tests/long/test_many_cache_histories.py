"""Two thousand histories of changing files and caches agree with runs that have none."""

import cache_histories


class Many(cache_histories.HistoryTest):
    def test_agree(self) -> None:
        self.play_all(range(1000, 3000))
