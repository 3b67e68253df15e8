"""Random writes, and a record of what the server should have accepted of them."""

import math
import random
from dataclasses import dataclass
from datetime import datetime, timedelta

EPOCH = datetime(1970, 1, 1)
KEYS = [1, 2, 3, 4]


@dataclass(frozen=True)
class Event:
    """`id` rises in the order of arrival. Times are seconds since the epoch."""

    id: int
    k: int | None
    v: int | None
    ts: int


def literal(value: int | None) -> str:
    return "NULL" if value is None else str(value)


def timestamp(seconds: int) -> str:
    return f"'{EPOCH + timedelta(seconds=seconds)}'"


def interval(seconds: int) -> str:
    return f"INTERVAL '{seconds}' SECOND"


class Timed:
    """A stream or a versioned table. A version with no value ends its key."""

    def __init__(self, kind: str, name: str, delay: int, lateness: int) -> None:
        self.kind, self.name, self.delay, self.lateness = kind, name, delay, lateness
        self.watermark = -math.inf
        self.rows: list[Event] = []
        self.late: list[Event] = []

    @property
    def horizon(self) -> float:
        return self.watermark - self.lateness

    def create(self) -> str:
        key = " PRIMARY KEY" if self.kind == "TABLE" else ""
        options = f" WITH (allowed_lateness = '{self.lateness} seconds')"
        return (
            f"CREATE {self.kind} {self.name} (id INT, k INT{key}, v INT, ts TIMESTAMP, "
            f"WATERMARK FOR ts AS ts - {interval(self.delay)})"
            f"{options if self.lateness else ''}"
        )

    def insert(self, events: list[Event]) -> str:
        for event in events:
            (self.late if event.ts < self.horizon else self.rows).append(event)
        self.watermark = max(self.watermark, *(e.ts - self.delay for e in events))
        values = ", ".join(
            f"({e.id}, {literal(e.k)}, {literal(e.v)}, {timestamp(e.ts)})"
            for e in events
        )
        return f"INSERT INTO {self.name} VALUES {values}"

    def advance(self, time: int | None) -> str:
        """None ends the input."""
        self.watermark = math.inf if time is None else time
        target = "'infinity'" if time is None else timestamp(time)
        return f"ALTER {self.kind} {self.name} ADVANCE WATERMARK TO {target}"

    def version(self, key: int | None, time: float) -> Event | None:
        versions = [row for row in self.rows if row.k == key and row.ts <= time]
        best = max(versions, key=lambda row: (row.ts, row.id), default=None)
        return best if best and best.v is not None else None


class History:
    """The streams `a` and `b`, the versioned table `r` and the plain table `d`.

    Each method that gives SQL takes it as committed.
    """

    def __init__(self, dice: random.Random, with_lateness: bool) -> None:
        def stream(name: str) -> Timed:
            lateness = dice.randint(2, 12) if with_lateness else 0
            return Timed("STREAM", name, dice.choice([0, 3, 8]), lateness)

        self.dice = dice
        self.a, self.b = stream("a"), stream("b")
        self.r = Timed("TABLE", "r", dice.choice([0, 6]), 0)
        self.d: dict[int | None, int] = {}
        self.now = dice.choice([-40, 1_704_067_200])
        self.last_id = 0

    def create(self) -> list[str]:
        timed = [each.create() for each in (self.a, self.b, self.r)]
        return [*timed, "CREATE TABLE d (k INT PRIMARY KEY, v INT)"]

    def end(self) -> list[Timed]:
        return self.dice.sample([self.a, self.b, self.r], 3)

    def commit(self) -> str:
        self.now += self.dice.choice([0, 1, 2, 3, 5, 8, 25])
        writes = {
            lambda: self.events(self.a): 8,
            lambda: self.events(self.b): 4,
            lambda: f"BEGIN; {self.events(self.b)}; {self.events(self.a)}; COMMIT": 3,
            self.versions: 4,
            self.end_version: 2,
            self.change_lookup: 3,
            self.advance: 1,
        }
        return self.dice.choices(list(writes), list(writes.values()))[0]()

    def event(self, key: int | None, value: int | None, time: int) -> Event:
        self.last_id += 1
        return Event(self.last_id, key, value, time)

    def events(self, stream: Timed) -> str:
        """Few keys and whole seconds make ties and rows on each boundary common."""
        dice = self.dice
        events = []
        for _ in range(dice.choice([1, 2, 5, 9, 16])):
            time = self.now - dice.randint(0, dice.choice([2, 6, 25]))
            if math.isfinite(stream.horizon) and dice.random() < 0.15:
                time = int(stream.horizon) + dice.randint(-1, 1)
            key = None if dice.random() < 0.1 else dice.choice(KEYS)
            value = None if dice.random() < 0.1 else dice.randint(-3, 6)
            events.append(self.event(key, value, time))
        return stream.insert(events)

    def versions(self) -> str:
        """None is behind the horizon, where its effect would depend on timing."""
        events = []
        for _ in range(self.dice.randint(1, 4)):
            time = int(max(self.now - self.dice.randint(0, 9), self.r.horizon))
            key, value = self.dice.choice(KEYS), self.dice.randint(1, 99)
            events.append(self.event(key, value, time))
        return self.r.insert(events)

    def end_version(self) -> str:
        key = self.dice.choice(KEYS)
        latest = self.r.version(key, math.inf)
        if not latest or latest.ts > self.r.watermark:
            return self.versions()
        self.r.rows.append(self.event(key, None, int(self.r.watermark)))
        return f"DELETE FROM r WHERE k = {key}"

    def change_lookup(self) -> str:
        key, value = self.dice.choice(KEYS), self.dice.randint(1, 99)
        if key not in self.d:
            self.d[key] = value
            return f"INSERT INTO d VALUES ({key}, {value})"
        if self.dice.random() < 0.3:
            del self.d[key]
            return f"DELETE FROM d WHERE k = {key}"
        self.d[key] = value
        return f"UPDATE d SET v = {value} WHERE k = {key}"

    def advance(self) -> str:
        timed = self.dice.choice([self.a, self.b, self.r])
        return timed.advance(int(max(self.now, timed.watermark + 1)))
