"""The input of the crash test, its views, and what they must give."""

import random
import threading
import time
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import accumulate
from typing import Any, NamedTuple

from .clients import Producer

PARTITIONS = 3
ACCOUNTS = 30
START = datetime(2024, 1, 1)

# Payments are written in bursts, shuffled within each, but never so far as to be late.
BURST = 20
BURST_SECONDS = 0.02
STEP = timedelta(milliseconds=10)
COLUMNS = """account BIGINT, amount BIGINT, ts TIMESTAMP(3),
    WATERMARK FOR ts AS ts - INTERVAL '1' SECOND"""

Row = tuple[Any, ...]


class View(NamedTuple):
    query: str  # Of the stream {}.
    columns: str  # As PostgreSQL declares them.


VIEWS = {
    "windows": View(
        """SELECT account, window_start, count(*) AS n, sum(amount)::bigint AS total
        FROM TUMBLE({}, ts, INTERVAL '2' SECOND)
        GROUP BY account, window_start, window_end EMIT FINAL""",
        "account bigint, window_start timestamp, n bigint, total bigint",
    ),
    "rises": View(
        """SELECT * FROM {} MATCH_RECOGNIZE (
          PARTITION BY account ORDER BY ts
          MEASURES a.ts AS began, a.amount AS low, c.amount AS high
          PATTERN (a b c)
          DEFINE b AS b.amount > a.amount, c AS c.amount > b.amount)""",
        "account bigint, began timestamp, low bigint, high bigint",
    ),
    "totals": View(
        """SELECT account, count(*) AS n, sum(amount)::bigint AS total
        FROM {} GROUP BY account""",
        "account bigint PRIMARY KEY, n bigint, total bigint",
    ),
}


class Payment(NamedTuple):
    ts: datetime
    account: int
    amount: int


class Payer(threading.Thread):
    """Writes payments at a steady rate. An account keeps to one partition."""

    def __init__(self, producer: Producer, seed: int) -> None:
        super().__init__(daemon=True)
        self.producer = producer
        self.dice = random.Random(seed)
        self.stopping = threading.Event()
        self.sent: list[Payment] = []

    def pay(self, ts: datetime, account: int) -> None:
        payment = Payment(ts, account, self.dice.randrange(1, 1000))
        self.sent.append(payment)
        value = payment._asdict() | {"ts": ts.isoformat()}
        self.producer.send(value, partition=account % PARTITIONS)

    def run(self) -> None:
        while not self.stopping.is_set():
            first = len(self.sent)
            for step in self.dice.sample(range(first, first + BURST), BURST):
                self.pay(START + step * STEP, self.dice.randrange(ACCOUNTS))
            time.sleep(BURST_SECONDS)

    def finish(self) -> None:
        """In each partition a new account pays a day later, which closes the rest."""
        self.stopping.set()
        self.join()
        for account in range(ACCOUNTS, ACCOUNTS + PARTITIONS):
            self.pay(START + timedelta(days=1), account)
        self.producer.flush()


def by_account(payments: Sequence[Payment]) -> dict[int, list[Payment]]:
    accounts = defaultdict(list)
    for payment in payments:
        accounts[payment.account].append(payment)
    return accounts


def windows(payments: Sequence[Payment]) -> list[Row]:
    amounts = defaultdict(list)
    for ts, account, amount in payments:
        if account < ACCOUNTS:
            start = ts.replace(second=ts.second // 2 * 2, microsecond=0)
            amounts[account, start].append(amount)
    return [(*key, len(each), sum(each)) for key, each in amounts.items()]


def rises(payments: Sequence[Payment]) -> list[Row]:
    found = []
    for account, own in by_account(sorted(payments)).items():
        at = 0
        while at + 3 <= len(own):
            a, b, c = own[at : at + 3]
            if a.amount < b.amount < c.amount:
                found.append((account, a.ts, a.amount, c.amount))
                at += 3
            else:
                at += 1
    return found


def running_totals(payments: Sequence[Payment]) -> dict[int, list[Row]]:
    """For each account, every row that `totals` may hold for it, in order."""
    return {
        account: [
            (account, n, total)
            for n, total in enumerate(accumulate(p.amount for p in own), start=1)
        ]
        for account, own in by_account(payments).items()
    }
