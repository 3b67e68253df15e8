"""Cases over interval, temporal and lookup joins."""

import random
from collections.abc import Iterator

from .case import Case, Row, aggregates
from .history import Event, History, interval
from .windows import totals, tumble


def interval_join(dice: random.Random, kind: str) -> Case:
    low, high = dice.choice([(0, 5), (-4, 4), (-9, -2), (2, 12)])
    strict, residual = dice.random() < 0.5, dice.random() < 0.5

    def match(x: Event, y: Event) -> bool:
        if residual and (x.v is None or y.v is None or x.v > y.v):
            return False
        return x.k is not None and x.k == y.k and low <= y.ts - x.ts <= high - strict

    def reference(history: History) -> Iterator[Row]:
        left, right = history.a.rows, history.b.rows
        pairs = [(x.id, y.id) for x in left for y in right if match(x, y)]
        yield from pairs
        matched = {each for pair in pairs for each in pair}
        if kind in ("LEFT", "FULL"):
            yield from ((x.id, None) for x in left if x.id not in matched)
        if kind in ("RIGHT", "FULL"):
            yield from ((None, y.id) for y in right if y.id not in matched)

    sql = (
        f"SELECT a.id AS x, b.id AS y FROM a {kind} JOIN b ON a.k = b.k "
        f"AND b.ts >= a.ts + {interval(low)} "
        f"AND b.ts {'<' if strict else '<='} a.ts + {interval(high)}"
        f"{' AND a.v <= b.v' if residual else ''}"
    )
    return Case(sql, reference)


def temporal_join(kind: str) -> Case:
    def reference(history: History) -> Iterator[Row]:
        for event in history.a.rows:
            if version := history.r.version(event.k, event.ts):
                yield event.id, version.id, version.ts
            elif kind == "LEFT":
                yield event.id, None, None

    sql = (
        "SELECT a.id AS x, y.id AS y, y.ts "
        f"FROM a {kind} JOIN r FOR SYSTEM_TIME AS OF a.ts AS y ON y.k = a.k"
    )
    return Case(sql, reference)


def windows_on_temporal_join(dice: random.Random) -> Case:
    window = tumble(dice)

    def reference(history: History) -> Iterator[Row]:
        priced = [
            Event(event.id, event.k, version.v, event.ts)
            for event in history.a.rows
            if (version := history.r.version(event.k, event.ts))
        ]
        for span, key, group in window.groups(priced):
            yield *span, key, *aggregates(group)

    priced = (
        "SELECT a.k, y.v, a.ts FROM a "
        "JOIN r FOR SYSTEM_TIME AS OF a.ts AS y ON y.k = a.k"
    )
    return Case(f"WITH priced AS ({priced}) {totals(window, 'priced')}", reference)


def lookup_join(dice: random.Random, kind: str) -> Case:
    # The reference runs when the view is made and after each commit, so it first sees
    # an event when the view does.
    found: dict[int, int | None] = {}

    def reference(history: History) -> list[Row]:
        for event in history.a.rows:
            found.setdefault(event.id, history.d.get(event.k))
        return [row for row in found.items() if row[1] is not None or kind == "LEFT"]

    time = dice.choice(["a.ts", "PROCTIME()"])
    sql = (
        "SELECT a.id, y.v "
        f"FROM a {kind} JOIN d FOR SYSTEM_TIME AS OF {time} AS y ON y.k = a.k"
    )
    return Case(sql, reference, closes=False, repeatable=False)


def join_cases(dice: random.Random) -> Iterator[tuple[str, Case]]:
    for kind in ("INNER", "LEFT", "RIGHT", "FULL"):
        yield f"interval_{kind.lower()}", interval_join(dice, kind)
    for kind in ("INNER", "LEFT"):
        yield f"temporal_{kind.lower()}", temporal_join(kind)
        yield f"lookup_{kind.lower()}", lookup_join(dice, kind)
    yield "temporal_windows", windows_on_temporal_join(dice)
