"""Cases over OVER on event time."""

import random
from collections.abc import Callable, Iterator

from .case import Case, Row, aggregates, grouped, in_order
from .history import Event, History, interval

CALLS = (
    "count(*) OVER w AS n, sum(v) OVER w AS total, "
    "min(v) OVER w AS low, max(v) OVER w AS high"
)


def partitions(history: History) -> list[list[Event]]:
    return list(grouped(in_order(history.a.rows), lambda event: event.k).values())


def framed(frame: str, members: Callable[[list[Event], int], list[Event]]) -> Case:
    def reference(history: History) -> Iterator[Row]:
        for rows in partitions(history):
            for place, event in enumerate(rows):
                yield event.id, *aggregates(members(rows, place))

    sql = f"SELECT id, {CALLS} FROM a WINDOW w AS (PARTITION BY k ORDER BY ts {frame})"
    return Case(sql, reference)


def neighbour(function: str, distance: int) -> Case:
    def reference(history: History) -> Iterator[Row]:
        for rows in partitions(history):
            for place, event in enumerate(rows):
                other = place + (distance if function == "lead" else -distance)
                yield event.id, rows[other].id if 0 <= other < len(rows) else None

    call = f"{function}(id, {distance}) OVER (PARTITION BY k ORDER BY ts)"
    return Case(f"SELECT id, {call} AS other FROM a", reference, function == "lag")


def stacked(reach: int) -> Case:
    """The second window's input changes as the first one's frames do."""

    def reference(history: History) -> Iterator[Row]:
        everyone = in_order(history.a.rows)
        counts = {
            event.id: sum(0 <= event.ts - row.ts <= reach for row in rows)
            for rows in partitions(history)
            for event in rows
        }
        for place, event in enumerate(everyone):
            near = [row for row in everyone if 0 <= event.ts - row.ts <= reach]
            earlier = counts[everyone[place - 1].id] if place else None
            so_far = sum(counts[row.id] for row in everyone[: place + 1])
            yield event.id, sum(counts[row.id] for row in near), earlier, so_far

    frame = f"ORDER BY ts RANGE {interval(reach)} PRECEDING"
    sql = (
        f"SELECT id, sum(n) OVER ({frame}) AS near, lag(n) OVER (ORDER BY ts) AS last, "
        "sum(n) OVER (ORDER BY ts ROWS UNBOUNDED PRECEDING) AS so_far "
        f"FROM (SELECT id, ts, count(*) OVER (PARTITION BY k {frame}) AS n FROM a) AS x"
    )
    return Case(sql, reference)


def deduplicated(last: bool) -> Case:
    def reference(history: History) -> Iterator[Row]:
        for rows in partitions(history):
            event = rows[-1 if last else 0]
            yield event.id, event.k, event.ts

    sql = (
        "SELECT id, k, ts FROM (SELECT *, row_number() OVER (PARTITION BY k ORDER BY ts"
        f"{' DESC' if last else ''}) AS place FROM a) AS ranked WHERE place = 1"
    )
    return Case(sql, reference, closes=not last)


def over_cases(dice: random.Random) -> Iterator[tuple[str, Case]]:
    count, reach = dice.randint(1, 4), dice.choice([1, 5, 20])
    yield "over_rows", framed(
        f"ROWS {count} PRECEDING", lambda rows, i: rows[max(0, i - count) : i + 1]
    )
    yield "over_all_rows", framed(
        "ROWS UNBOUNDED PRECEDING", lambda rows, i: rows[: i + 1]
    )
    yield "over_range", framed(
        f"RANGE {interval(reach)} PRECEDING",
        lambda rows, i: [row for row in rows if 0 <= rows[i].ts - row.ts <= reach],
    )
    yield "over_all_range", framed(
        "RANGE UNBOUNDED PRECEDING",
        lambda rows, i: [row for row in rows if row.ts <= rows[i].ts],
    )
    yield "over_stacked", stacked(reach)
    for function in ("lag", "lead"):
        yield function, neighbour(function, dice.randint(1, 3))
    yield "first_row", deduplicated(last=False)
    yield "last_row", deduplicated(last=True)
