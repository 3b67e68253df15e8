"""Views that keep a wide row for each key, and what their digests should be."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from memory_input import COLUMNS, NOTE_BYTES, Event, first_amount

WEIGHTS = 1009
WEIGHT = f"(k % {WEIGHTS} + 1)"


def stream(name: str) -> str:
    return (
        f"CREATE STREAM {name} ({COLUMNS}, WATERMARK FOR ts AS ts) "
        "WITH (retention = '0');"
    )


def letter(note: str, number: str) -> str:
    return f"ascii(substr({note}, ({number} % {NOTE_BYTES})::INT + 1, 1))"


def weight(key: int) -> int:
    return key % WEIGHTS + 1


def aggregation_model(keys: int, events: Sequence[Event]) -> tuple[int, int]:
    total = sum(weight(key) * first_amount(key) for key in range(keys))
    return keys + len(events), total + sum(weight(k) * amount for k, amount in events)


def join_model(keys: int, events: Sequence[Event]) -> tuple[int, int]:
    return len(events), sum(
        weight(k) * amount * first_amount(k) for k, amount in events
    )


def pattern_model(keys: int, events: Sequence[Event]) -> tuple[int, int]:
    latest: dict[int, int] = {}
    matches = total = 0
    for key, amount in events:
        rise = amount - latest.get(key, first_amount(key))
        latest[key] = amount
        if rise > 800:
            matches += 1
            total += weight(key) * rise
    return matches, total


@dataclass(frozen=True)
class Workload:
    # Makes the stream `events`, and the view `result` with a column k.
    schema: str
    # The stream that takes the first row of each key.
    loaded: str
    # A count and a sum, which `model` gives too, and a sum over the notes.
    digest: str
    model: Callable[[int, Sequence[Event]], tuple[int, int]]


WORKLOADS = {
    "aggregation": Workload(
        f"""{stream("events")}
        CREATE VIEW result AS
        SELECT k, count(*) AS n, sum(amount) AS total, max(ts) AS seen,
          max(note) AS note
        FROM events GROUP BY k;""",
        "events",
        f"sum(n), sum({WEIGHT} * total), sum({letter('note', 'k')})",
        aggregation_model,
    ),
    # The letter depends on both sides, so the join has to keep the whole note.
    "join": Workload(
        f"""{stream("accounts")} {stream("events")}
        CREATE VIEW result AS
        SELECT a.k % {WEIGHTS} AS k, count(*) AS n, sum(a.amount * e.amount) AS total,
          sum({letter("a.note", "e.amount")}) AS letters
        FROM accounts a JOIN events e ON e.k = a.k GROUP BY 1;""",
        "accounts",
        f"sum(n), sum({WEIGHT} * total), sum(letters)",
        join_model,
    ),
    # Each key's latest row waits as the start of a match.
    "pattern": Workload(
        f"""{stream("events")}
        CREATE VIEW result AS SELECT * FROM events MATCH_RECOGNIZE (
          PARTITION BY k ORDER BY ts
          MEASURES high.amount - low.amount AS rise, low.note AS note
          AFTER MATCH SKIP TO NEXT ROW
          PATTERN (low high) WITHIN INTERVAL '30' DAY
          DEFINE high AS amount - low.amount > 800);""",
        "events",
        f"count(*), sum({WEIGHT} * rise), sum({letter('note', 'k')})",
        pattern_model,
    ),
}
