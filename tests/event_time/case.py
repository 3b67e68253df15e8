"""A query with its reference, and what the references share."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import TypeVar

from .history import Event, History

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)
Row = tuple[int | None, ...]

AGGREGATES = "count(*) AS n, sum(v) AS total, min(v) AS low, max(v) AS high"
DISTINCT = "count(DISTINCT v) AS kinds, sum(DISTINCT v) AS kinds_total"


@dataclass
class Case:
    sql: str
    # From scratch, over all the rows accepted so far.
    reference: Callable[[History], Iterable[Row]]
    # Whether its rows become final, so that it may end in EMIT.
    closes: bool = True
    # The watermark or horizon of stream `a` that closes a row, if that alone does.
    closed_at: Callable[[Row], float] | None = None
    # Whether a plain SELECT gives the same.
    repeatable: bool = True


def grouped(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


def in_order(events: Iterable[Event]) -> list[Event]:
    return sorted(events, key=lambda event: (event.ts, event.id))


def aggregates(events: list[Event], distinct: bool = False) -> Row:
    """AGGREGATES, and DISTINCT after them if asked for."""
    values = [event.v for event in events if event.v is not None]
    kinds = set(values)
    row: Row = (len(events), None, None, None, 0, None)
    if values:
        row = len(events), sum(values), min(values), max(values), len(kinds), sum(kinds)
    return row if distinct else row[:4]
