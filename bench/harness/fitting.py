"""Fits the model machine's prices to times, and scores predictions."""

import math
import statistics
from dataclasses import dataclass

Events = dict[str, float]  # how often each price was paid
Prices = dict[str, float]

LEVEL = 1.10  # a ratio within this factor of 1 is no change
CLEAR = 1.25  # a slowdown beyond this is a clear one

# The loss: a pair's ratio matters most, each version's own time helps to set the scale, and a price
# that few pairs pay stays near where it is. An error beyond OUTLIER counts only linearly.
VERSION_WEIGHT, PRICE_WEIGHT, OUTLIER = 0.35, 0.2, 0.15
STEPS, STEP_SIZE = 1500, 0.02
# These two define the cycle.
FIXED_PRICES = ("simple", "stall")
LEAST_PRICE = 0.2


def verdict(ratio: float) -> str:
    return "slower" if ratio > LEVEL else "faster" if ratio < 1 / LEVEL else "level"


@dataclass(frozen=True)
class Score:
    right: int
    total: int
    gains_for_slowdowns: int
    correlation: float
    median_error: float

    def __str__(self) -> str:
        return (f"{self.right} of {self.total} verdicts right ({self.right / self.total:.0%}), "
                f"{self.gains_for_slowdowns} clear slowdowns called gains, correlation "
                f"{self.correlation:.2f}, median error {self.median_error:.0%}")


def score(ratios: list[tuple[float, float]]) -> Score:
    """Each is a predicted ratio and a timed one."""
    predicted, timed = ([math.log(pair[side]) for pair in ratios] for side in (0, 1))
    return Score(sum(verdict(guess) == verdict(time) for guess, time in ratios), len(ratios),
                 sum(time > CLEAR and verdict(guess) == "faster" for guess, time in ratios),
                 statistics.correlation(predicted, timed),
                 math.expm1(statistics.median(abs(a - b) for a, b in zip(predicted, timed))))


@dataclass(frozen=True)
class Sample:
    events: Events
    time_ns: float

    def cycles(self, prices: Prices) -> float:
        return sum(count * prices[item] for item, count in self.events.items())


def slope(error: float) -> float:
    return max(-OUTLIER, min(OUTLIER, error)) / OUTLIER


def nanoseconds_per_cycle(pairs: list[tuple[Sample, Sample]], prices: Prices) -> float:
    return statistics.median(side.time_ns / side.cycles(prices) for pair in pairs for side in pair)


def gradient(pairs: list[tuple[Sample, Sample]], prices: Prices, start: Prices) -> Prices:
    """Of the loss, by the logarithm of each price."""
    result = {item: 4 * PRICE_WEIGHT * math.log(price / start[item])
              for item, price in prices.items()}
    scale = nanoseconds_per_cycle(pairs, prices)
    for pair in pairs:
        cycles = [side.cycles(prices) for side in pair]
        errors = [math.log(count * scale / side.time_ns) for count, side in zip(cycles, pair)]
        for sign, side, count, error in zip((-1, 1), pair, cycles, errors):
            pull = sign * slope(errors[1] - errors[0]) + VERSION_WEIGHT * slope(error)
            for item, times in side.events.items():
                result[item] += pull * times * prices[item] / count
    return result


def fit(pairs: list[tuple[Sample, Sample]], present: Prices) -> Prices:
    """Descends the gradient from the present prices. A stall hides other work, so cost is not quite
    linear in the prices, and a fit is worth repeating once they have changed."""
    start = {item: max(price, LEAST_PRICE) for item, price in present.items()}
    prices = dict(start)
    for step in range(STEPS):
        for item, pull in gradient(pairs, prices, start).items():
            if item not in FIXED_PRICES:
                prices[item] *= math.exp(-STEP_SIZE * (1 - step / STEPS) * math.tanh(pull))
    return prices
