"""The seeded statements of the kill test. Each is one commit or one definition."""

import itertools
import random
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from event_time.history import History
from event_time.trial import MODES, all_cases

from .kill_views import INDEXES, REPEATABLE, SCHEMA, TIMELY, slow_query

CLOCK_START = datetime(2025, 1, 1)
KEYS = 2000
# Past 1 MB, a commit's rows go to a file of their own rather than to the log.
LARGE_COMMIT = 9000
SMALL_QUERIES = [sql for name, sql in REPEATABLE.items() if "bulk" not in name]


@dataclass(frozen=True)
class Step:
    kind: str
    sql: str


def note(number: str) -> str:
    return f"repeat(to_hex({number}::BIGINT * 2654435761 % 4026531840 + 268435456), 12)"


class Workload:
    """It takes each statement that it gives as done, so a lost one is repeated."""

    def __init__(self, dice: random.Random, number: int) -> None:
        self.dice = dice
        self.history = History(dice, with_lateness=number % 4 >= 2)
        self.cases = dict(list(all_cases(dice).items())[number % 2 :: 2])
        self.clock = CLOCK_START
        self.names = itertools.count(1)
        self.rows = {"bulk": 0, "passing": 0}
        self.drops: list[str] = []

    def create(self) -> Iterator[str]:
        yield from [*self.history.create(), *SCHEMA]
        for name, case in self.cases.items():
            emit = self.dice.choice(MODES) if case.closes else ""
            yield f"CREATE VIEW case_{name} AS {case.sql} {emit}"
        yield from (f"CREATE VIEW {name} AS {sql}" for name, sql in REPEATABLE.items())
        yield from (f"CREATE VIEW {name} {rest}" for name, rest in TIMELY.items())
        yield from INDEXES
        yield self.events("bulk", 2 * KEYS)
        yield (
            f"INSERT INTO items SELECT i, i % 1000, {note('i')} "
            f"FROM generate_series(0, {KEYS - 1}) AS i"
        )

    def end(self) -> Iterator[str]:
        yield from (timed.advance(None) for timed in self.history.end())
        yield "ALTER STREAM bulk ADVANCE WATERMARK TO 'infinity'"

    def write(self) -> Step:
        dice = self.dice
        stream = dice.choice(["bulk", "passing"])
        writes = {
            lambda: Step("commit", self.history.commit()): 24,
            lambda: Step("batch", self.events(stream, dice.randint(1, 400))): 6,
            lambda: Step("batch", self.change_items()): 5,
            lambda: Step("commit", self.change_small_relations()): 6,
            lambda: Step("commit", self.tick()): 4,
        }
        return dice.choices(list(writes), list(writes.values()))[0]()

    def large_write(self) -> Step:
        stream = self.dice.choice(["bulk", *["passing"] * 3])
        return Step(f"large {stream}", self.events(stream, LARGE_COMMIT))

    def events(self, stream: str, count: int) -> str:
        first = self.rows[stream]
        self.rows[stream] += count
        return (
            f"INSERT INTO {stream} (id, k, v, note, ts) SELECT i, i * 2473 % 2503, "
            f"i * 617 % 997, {note('i')}, TIMESTAMP '2024-01-01' + (i / 20 - i % 3) "
            f"* INTERVAL '1s' FROM generate_series({first}, {first + count - 1}) AS i"
        )

    def change_items(self) -> str:
        some = f"k % 101 = {self.dice.randrange(101)}"
        return self.dice.choice(
            [
                f"UPDATE items SET v = v + 1 WHERE {some}",
                f"DELETE FROM items WHERE {some}",
                f"INSERT INTO items (k, v, note) SELECT k, {next(self.names)}, "
                f"{note('k')} FROM generate_series(0, {KEYS}) AS k WHERE {some} "
                "ON CONFLICT (k) DO UPDATE SET v = items.v + 2",
            ]
        )

    def change_small_relations(self) -> str:
        draw = self.dice.randint
        rows = ", ".join(f"({draw(1, 6)}, {draw(0, 6)})" for _ in range(draw(1, 6)))
        return (
            f"BEGIN; INSERT INTO brief (k, v) VALUES {rows}; "
            f"DELETE FROM notes WHERE v = {draw(0, 9)}; "
            f"INSERT INTO notes (id, v) VALUES {rows}; COMMIT"
        )

    def tick(self) -> str:
        self.clock += timedelta(seconds=self.dice.choice([1, 7, 15]))
        return f"SET freshet.clock = '{self.clock}+00'"

    def definition(self) -> Step:
        kinds = [self.create_or_drop, self.create_or_drop, self.replace, self.alter]
        return Step("definition", self.dice.choice(kinds)(next(self.names)))

    def create_or_drop(self, number: int) -> str:
        if self.dice.randrange(4) < len(self.drops):
            return self.drops.pop(self.dice.randrange(len(self.drops)))
        case = self.dice.choice(list(all_cases(self.dice).values()))
        kind, rest = self.dice.choice(
            [
                ("VIEW", f"AS {case.sql}"),
                ("VIEW", f"AS {self.dice.choice(SMALL_QUERIES)}"),
                ("TABLE", "AS SELECT id, k FROM a WHERE id % 5 = 0"),
                ("INDEX", "ON items (v, k)"),
                ("INDEX", "ON filtered (k)"),
            ]
        )
        self.drops.append(f"DROP {kind} made_{number}")
        return f"CREATE {kind} made_{number} {rest}"

    def replace(self, number: int) -> str:
        return "CREATE OR REPLACE VIEW " + self.dice.choice(
            [
                f"alerts AS SELECT id, {number} AS rule FROM a WHERE v > {number % 4}",
                f"scores AS SELECT k, sum(v + {number}) AS score FROM b GROUP BY k",
            ]
        )

    def alter(self, number: int) -> str:
        widened = self.dice.choice(["STREAM bulk", "TABLE items", "TABLE notes"])
        return self.dice.choice(
            [
                f"ALTER {widened} ADD COLUMN added_{number} INT DEFAULT {number}",
                f"ALTER STREAM brief ADD COLUMN added_{number} TEXT",
                f"ALTER STREAM brief SET (retention = '{30 + number} seconds')",
            ]
        )

    def backfill(self) -> str:
        """Its effect does not depend on its place among the other statements."""
        return (
            "CREATE OR REPLACE VIEW slow WITH (backfill_rate = 100000) "
            f"AS {slow_query(self.dice)}"
        )
