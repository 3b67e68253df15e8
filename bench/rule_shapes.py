"""The payments of the rules benchmark, its shapes of rule, and a model of each."""

import random
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

START = datetime(2024, 1, 1)
PER_SECOND = 100_000
WINDOW_SECONDS = 10
WINDOW_ROWS = WINDOW_SECONDS * PER_SECOND
ROWS_PER_GROUP = 10
AMOUNTS = 100_000

STREAM = """
CREATE STREAM payments (id BIGINT, merchant INT, account INT, amount INT, ts TIMESTAMP,
  WATERMARK FOR ts AS ts) WITH (retention = '0');
"""

# The merchant, and the result's other columns as psql prints them.
Alert = tuple[int, str]


class Payments:
    """A row's id is its place, which also gives its time."""

    def __init__(self, rows: int, merchants: int) -> None:
        dice = random.Random(1)
        # So many that a group has as many rows, whatever the number of merchants.
        accounts = max(1, min(rows, WINDOW_ROWS) // merchants // ROWS_PER_GROUP)
        self.merchant, self.account, self.amount = (
            array("i", dice.choices(range(values), k=rows))
            for values in (merchants, accounts, AMOUNTS)
        )

    def __iter__(self) -> Iterator[tuple[int, int, int, int]]:
        return zip(range(len(self.amount)), self.merchant, self.account, self.amount)

    def write(self, path: Path) -> None:
        last_second = len(self.amount) // PER_SECOND
        seconds = [str(START + timedelta(seconds=s)) for s in range(last_second + 1)]
        fractions = [f"{i * 10**6 // PER_SECOND:06}" for i in range(PER_SECOND)]
        with open(path, "w") as file:
            file.writelines(
                f"{i},{merchant},{account},{amount},"
                f"{seconds[i // PER_SECOND]}.{fractions[i % PER_SECOND]}\n"
                for i, merchant, account, amount in self
            )


def large_payments(payments: Payments) -> Iterator[Alert]:
    for i, merchant, account, amount in payments:
        if amount > 98_000 + merchant:
            yield merchant, f"{i},{account},{amount}"


def large_totals(payments: Payments) -> Iterator[Alert]:
    totals: dict[tuple[int, int, int], int] = defaultdict(int)
    for i, merchant, account, amount in payments:
        totals[merchant, account, i // WINDOW_ROWS] += amount
    for (merchant, account, window), total in totals.items():
        if total > 750_000 + merchant:
            start = START + timedelta(seconds=window * WINDOW_SECONDS)
            yield merchant, f"{account},{start},{total}"


def large_after_small(payments: Payments) -> Iterator[Alert]:
    """No payment is both small and large, so matches cannot overlap."""
    small_in_a_row: dict[tuple[int, int], list[int]] = defaultdict(list)
    for i, merchant, account, amount in payments:
        if amount < 20_000:
            small_in_a_row[merchant, account].append(i)
            continue
        small = small_in_a_row.pop((merchant, account), [])
        if amount > 80_000 + merchant and len(small) >= 2:
            if i - small[-2] < WINDOW_ROWS:
                yield merchant, f"{account},{small[-2]},{i}"


@dataclass(frozen=True)
class Shape:
    # {chosen} is the filter on the merchant, and {merchant} the merchant in a limit.
    query: str
    model: Callable[[Payments], Iterator[Alert]]

    def rule(self, merchant: int) -> str:
        return self.query.format(chosen=f"merchant = {merchant}", merchant=merchant)

    def merged(self, rules: int) -> str:
        """One query with the rows of all the rules."""
        return self.query.format(chosen=f"merchant < {rules}", merchant="merchant")


SHAPES = {
    "filter": Shape(
        """SELECT merchant, id, account, amount FROM payments
        WHERE {chosen} AND amount > 98000 + {merchant}""",
        large_payments,
    ),
    "window": Shape(
        f"""SELECT merchant, account, window_start, sum(amount) AS total
        FROM TUMBLE(payments, ts, INTERVAL '{WINDOW_SECONDS}' SECOND) WHERE {{chosen}}
        GROUP BY merchant, account, window_start, window_end
        HAVING sum(amount) > 750000 + {{merchant}} EMIT FINAL""",
        large_totals,
    ),
    "pattern": Shape(
        f"""SELECT * FROM (SELECT * FROM payments WHERE {{chosen}}) MATCH_RECOGNIZE (
          PARTITION BY merchant, account ORDER BY ts
          MEASURES FIRST(small.id) AS first_id, big.id AS last_id
          PATTERN (small small big) WITHIN INTERVAL '{WINDOW_SECONDS}' SECOND
          DEFINE small AS amount < 20000, big AS amount > 80000 + {{merchant}})""",
        large_after_small,
    ),
}
