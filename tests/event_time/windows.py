"""Cases over window functions in FROM."""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from .case import AGGREGATES, DISTINCT, Case, Row, aggregates, grouped, in_order
from .history import Event, History, interval

Span = tuple[int, int]
BOUNDS = "window_start, window_end"


@dataclass
class Window:
    function: str
    arguments: str
    # The windows that hold an event, given all the events of its stream.
    spans: Callable[[Event, list[Event]], list[Span]]
    partition: str = ""

    def over(self, relation: str, time: str = "ts") -> str:
        return (
            f"TABLE({self.function}(TABLE {relation}{self.partition}, "
            f"DESCRIPTOR({time}), {self.arguments}))"
        )

    def contents(self, events: list[Event]) -> dict[Span, list[Event]]:
        pairs = [(span, e) for e in events for span in self.spans(e, events)]
        by_span = grouped(pairs, lambda pair: pair[0])
        return {span: [e for _, e in pairs] for span, pairs in by_span.items()}

    def groups(self, events: list[Event]) -> list[tuple[Span, int | None, list[Event]]]:
        return [
            (span, key, group)
            for span, inside in self.contents(events).items()
            for key, group in grouped(inside, lambda event: event.k).items()
        ]

    def closed_at(self, row: Row) -> float:
        """Of a row that starts with BOUNDS. A session closes only past its end."""
        assert row[1] is not None
        return row[1] + (0.5 if self.function == "SESSION" else 0)


def sliding(slide: int, size: int, offset: int, time: int) -> list[Span]:
    starts = range(time - size + 1, time + 1)
    return [(start, start + size) for start in starts if (start - offset) % slide == 0]


def tumble(dice: random.Random) -> Window:
    size, offset = dice.choice([4, 7, 10]), dice.choice([0, 0, 3, -2])
    arguments = interval(size) + (f", {interval(offset)}" if offset else "")
    return Window("TUMBLE", arguments, lambda e, _: sliding(size, size, offset, e.ts))


def hop(dice: random.Random) -> Window:
    slide, size = dice.choice([(2, 10), (5, 15), (4, 10), (3, 7), (1, 12)])
    offset = dice.choice([0, 0, 1, -1])
    arguments = ", ".join(map(interval, [slide, size, offset][: 3 if offset else 2]))
    return Window("HOP", arguments, lambda e, _: sliding(slide, size, offset, e.ts))


def cumulate(dice: random.Random) -> Window:
    step, size = dice.choice([(2, 10), (5, 20), (3, 6)])

    def spans(event: Event, _: list[Event]) -> list[Span]:
        start = event.ts - event.ts % size
        ends = range(start + step, start + size + 1, step)
        return [(start, end) for end in ends if event.ts < end]

    return Window("CUMULATE", f"{interval(step)}, {interval(size)}", spans)


def session(dice: random.Random) -> Window:
    gap, keyed = dice.choice([1, 3, 6]), dice.random() < 0.7

    def spans(event: Event, events: list[Event]) -> list[Span]:
        times = sorted(other.ts for other in events if not keyed or other.k == event.k)
        first = last = event.ts
        for time in times:
            last = time if last < time <= last + gap else last
        for time in reversed(times):
            first = time if first - gap <= time < first else first
        return [(first, last + gap)]

    return Window("SESSION", interval(gap), spans, " PARTITION BY k" if keyed else "")


def totals(window: Window, relation: str, distinct: bool = False) -> str:
    return (
        f"SELECT {BOUNDS}, k, {AGGREGATES}{f', {DISTINCT}' if distinct else ''} "
        f"FROM {window.over(relation)} GROUP BY {BOUNDS}, k"
    )


def aggregated(window: Window, distinct: bool) -> Case:
    def reference(history: History) -> Iterator[Row]:
        for span, key, group in window.groups(history.a.rows):
            yield *span, key, *aggregates(group, distinct)

    return Case(totals(window, "a", distinct), reference, closed_at=window.closed_at)


def assigned(window: Window) -> Case:
    def reference(history: History) -> Iterator[Row]:
        for span, events in window.contents(history.a.rows).items():
            yield from ((*span, event.id) for event in events if event.v != 0)

    sql = f"SELECT {BOUNDS}, id FROM {window.over('a')} WHERE v IS DISTINCT FROM 0"
    return Case(sql, reference)


def stacked(inner: Window, outer: Window) -> Case:
    def reference(history: History) -> Iterator[Row]:
        # A window's last whole second lies in the same outer windows as window_time.
        counts = [
            Event(0, key, len(group), end - 1)
            for (_, end), key, group in inner.groups(history.a.rows)
        ]
        for span, key, group in outer.groups(counts):
            yield *span, key, *aggregates(group)

    counts = (
        f"SELECT window_time AS ts, k, count(*) AS v FROM {inner.over('a')} "
        f"GROUP BY {BOUNDS}, window_time, k"
    )
    return Case(f"WITH counts AS ({counts}) {totals(outer, 'counts')}", reference)


def top_groups(window: Window) -> Case:
    def reference(history: History) -> Iterator[Row]:
        for span, events in window.contents(history.a.rows).items():
            counts = {k: len(g) for k, g in grouped(events, lambda e: e.k).items()}
            ranked = sorted(counts, key=lambda k: (-counts[k], k is None, k))
            yield from ((*span, k, counts[k], i + 1) for i, k in enumerate(ranked[:2]))

    sql = (
        f"SELECT {BOUNDS}, k, n, place FROM (SELECT *, row_number() OVER "
        f"(PARTITION BY {BOUNDS} ORDER BY n DESC, k) AS place "
        f"FROM ({totals(window, 'a')}) AS t) AS ranked WHERE place <= 2"
    )
    return Case(sql, reference, closed_at=window.closed_at)


def deduplicated(window: Window, last: bool) -> Case:
    def reference(history: History) -> Iterator[Row]:
        for span, _, group in window.groups(history.a.rows):
            yield *span, in_order(group)[-1 if last else 0].id

    sql = (
        f"SELECT {BOUNDS}, id FROM (SELECT *, row_number() OVER (PARTITION BY {BOUNDS},"
        f" k ORDER BY ts{' DESC' if last else ''}) AS place FROM {window.over('a')}) "
        "AS ranked WHERE place = 1"
    )
    return Case(sql, reference)


def joined(window: Window, kind: str, of_totals: bool) -> Case:
    def side(events: list[Event]) -> list[tuple[Span, int | None, int]]:
        return [
            (span, key, n)
            for span, key, group in window.groups(events)
            for n in ([len(group)] if of_totals else [event.id for event in group])
        ]

    def reference(history: History) -> Iterator[Row]:
        left, right = side(history.a.rows), side(history.b.rows)
        for span, key, n in left:
            found = [m for s, k, m in right if (s, k) == (span, key) and k is not None]
            yield from ((span[1], n, span[1], m) for m in found)
            if not found and kind != "INNER":
                yield span[1], n, None, None
        taken = {(span, key) for span, key, _ in left if key is not None}
        if kind == "FULL":
            yield from (
                (None, None, s[1], m) for s, k, m in right if (s, k) not in taken
            )

    def query(relation: str) -> str:
        rows = f"SELECT {BOUNDS}, k, id AS n FROM {window.over(relation)}"
        return totals(window, relation) if of_totals else rows

    sql = (
        "SELECT x.window_end AS x_end, x.n AS x_n, y.window_end AS y_end, y.n AS y_n "
        f"FROM ({query('a')}) AS x {kind} JOIN ({query('b')}) AS y ON x.k = y.k "
        "AND x.window_start = y.window_start AND x.window_end = y.window_end"
    )
    return Case(sql, reference)


def window_cases(dice: random.Random) -> Iterator[tuple[str, Case]]:
    def on_grid() -> Window:
        return dice.choice([tumble, hop, cumulate])(dice)

    for kind in (tumble, hop, cumulate, session):
        yield kind.__name__, aggregated(kind(dice), distinct=False)
        yield f"{kind.__name__}_distinct", aggregated(kind(dice), distinct=True)
    yield "window_rows", assigned(on_grid())
    yield "session_rows", assigned(session(dice))
    yield "stacked", stacked(on_grid(), on_grid())
    yield "stacked_on_sessions", stacked(session(dice), on_grid())
    yield "window_top", top_groups(on_grid())
    yield "window_first", deduplicated(on_grid(), last=False)
    yield "window_last", deduplicated(on_grid(), last=True)
    for name, of_totals in [("window_join", False), ("window_join_totals", True)]:
        yield name, joined(on_grid(), dice.choice(["INNER", "LEFT", "FULL"]), of_totals)
