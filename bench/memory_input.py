"""The input of the memory benchmark: CSV files of wide rows, one for each commit."""

import itertools
import math
import random
import string
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from pathlib import Path

COLUMNS = "k BIGINT, amount INT, ts TIMESTAMP, note TEXT"
NOTE_BYTES = 300
AMOUNTS = 1000
ROWS_PER_SECOND = 1000
START = datetime(2024, 1, 1)
# Every row of the load is older than this.
AFTER_LOAD = START + timedelta(days=7)

Event = tuple[int, int]  # A key and an amount.


def first_amount(key: int) -> int:
    return key * 7919 % AMOUNTS


def zipf_ranks(dice: random.Random, count: int, exponent: float) -> Iterator[int]:
    """From 1 to `count`, by Hörmann and Derflinger's rejection-inversion."""
    power = 1 - exponent

    def area(x: float) -> float:
        return math.pow(x, power) / power if power else math.log(x)

    low, high = area(1.5) - 1, area(count + 0.5)
    while True:
        drawn = dice.uniform(low, high)
        x = math.pow(drawn * power, 1 / power) if power else math.exp(drawn)
        rank = min(max(round(x), 1), count)
        if drawn >= area(rank + 0.5) - math.pow(rank, -exponent):
            yield rank


def zipf_keys(dice: random.Random, count: int, exponent: float) -> Iterator[int]:
    """Key 0 is the hottest. A stride of the golden ratio keeps hot keys far apart."""
    strides = itertools.count(int(count * 0.618034))
    stride = next(each for each in strides if math.gcd(each, count) == 1)
    return ((rank - 1) * stride % count for rank in zipf_ranks(dice, count, exponent))


def uniform_keys(dice: random.Random, count: int) -> Iterator[int]:
    while True:
        yield int(dice.random() * count)


class Files:
    def __init__(self, folder: Path, start: datetime, seed: int) -> None:
        self.folder, self.time = folder, start
        self.dice = random.Random(seed)
        self.paths: list[Path] = []
        # Notes are cut from this at random, so they compress no better than prose.
        words = [
            "".join(self.dice.choices(string.ascii_lowercase, k=2 + number % 8))
            for number in range(5000)
        ]
        self.text = " ".join(self.dice.choices(words, k=500_000))

    def write(self, events: Iterable[Event]) -> Path:
        text, draw, room = self.text, self.dice.random, len(self.text) - NOTE_BYTES
        self.paths.append(self.folder / f"{len(self.paths)}.csv")
        events = iter(events)
        with open(self.paths[-1], "w") as file:
            while second := list(itertools.islice(events, ROWS_PER_SECOND)):
                self.time += timedelta(seconds=1)
                time = str(self.time)
                lines = [
                    f"{key},{amount},{time},"
                    f"{text[(at := int(draw() * room)) : at + NOTE_BYTES]}\n"
                    for key, amount in second
                ]
                file.write("".join(lines))
        return self.paths[-1]

    def write_new_keys(self, count: int) -> Path:
        first = len(self.paths) * count
        return self.write((k, first_amount(k)) for k in range(first, first + count))
