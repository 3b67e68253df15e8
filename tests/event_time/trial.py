"""One round: a server, a history, and a view of each case."""

import math
import random
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial

from differential.servers import LOST, Failure, Freshet

from .case import Case, Row
from .history import EPOCH, History
from .joins import join_cases
from .over import over_cases
from .windows import window_cases

COMMITS = 30
RESTARTS = 3
UPDATING, ON_CLOSE, FINAL = MODES = ["", "EMIT ON WINDOW CLOSE", "EMIT FINAL"]


class Difference(Exception):
    """The server answered, but wrongly."""


@dataclass(eq=False)
class View:
    name: str
    case: Case
    emit: str
    shown: Counter[Row] = field(default_factory=Counter)


def all_cases(dice: random.Random) -> dict[str, Case]:
    return dict([*window_cases(dice), *over_cases(dice), *join_cases(dice)])


def number(text: str | None) -> int | None:
    if text is None or ":" not in text:
        return None if text is None else int(text)
    seconds, rest = divmod(datetime.fromisoformat(text) - EPOCH, timedelta(seconds=1))
    if rest:
        raise Difference(f"{text} is not a whole second")
    return seconds


def require_equal(what: str, actual: Counter[Row], expected: Counter[Row]) -> None:
    if actual != expected:
        raise Difference(
            f"{what}: lacks {list((expected - actual).elements())[:4]}, "
            f"and should not have {list((actual - expected).elements())[:4]}"
        )


class Trial:
    def __init__(self, server: Freshet, seed: int, round: int, only: Sequence[str]):
        self.server = server
        self.dice = random.Random(f"{seed} {round}")
        # Any six rounds in a row give each case each mode, with and without lateness.
        self.history = History(self.dice, with_lateness=round % 2 == 1)
        self.births: dict[View, int] = {}
        for place, (name, case) in enumerate(all_cases(self.dice).items()):
            emit = MODES[(place + round) % 3] if case.closes else UPDATING
            birth = self.dice.choice([0, self.dice.randrange(COMMITS)])
            if not only or name in only:
                self.births[View(name, case, emit)] = birth
        self.views: list[View] = []
        self.script: list[str] = []
        self.problems: list[str] = []
        self.rows_compared = 0

    def play(self) -> None:
        restarts = self.dice.sample(range(COMMITS), RESTARTS)
        self.restart()
        for statement in self.history.create():
            self.run(statement)
        for step in range(COMMITS):
            for view in [view for view, birth in self.births.items() if birth == step]:
                self.views.append(view)
                self.attempt(view, self.create)
            if self.dice.random() < 0.1:
                self.run("CHECKPOINT")
            self.run(self.history.commit())
            if step in restarts:
                self.restart()
            self.check_all()
        for relation in self.history.end():
            self.run(relation.advance(None))
            self.check_all()
        self.restart()
        self.check_all()
        for view in list(self.views):
            self.attempt(view, self.check_select)

    def run(self, statement: str) -> None:
        self.script.append(f"{statement};")
        self.server.run(statement)

    def read(self, query: str) -> Counter[Row]:
        rows = self.server.run(query).rows
        self.rows_compared += len(rows)
        return Counter(tuple(map(number, row)) for row in rows)

    def restart(self) -> None:
        workers, kill = self.dice.randint(1, 4), self.dice.random() < 0.5
        self.script.append(f"-- {'kill' if kill else 'stop'}; start {workers} workers")
        self.server.restart(workers, kill)

    def attempt(self, view: View, action: Callable[[View], None]) -> None:
        """A view that fails is reported once, and the round goes on without it."""
        try:
            action(view)
        except (Difference, Failure) as error:
            if isinstance(error, Failure) and error.code == LOST:
                raise
            self.views.remove(view)
            self.problems.append(
                f"{view.name} after line {len(self.script)}: {error}\n"
                f"  {view.case.sql} {view.emit}"
            )

    def create(self, view: View) -> None:
        options = self.server.view_options
        self.run(f"CREATE VIEW {view.name}{options} AS {view.case.sql} {view.emit}")
        self.check(view)

    def check_all(self) -> None:
        for view in list(self.views):
            self.attempt(view, self.check)
        for stream in (self.history.a, self.history.b):
            for suffix, events in [("", stream.rows), ("_late", stream.late)]:
                name = stream.name + suffix
                ids: Counter[Row] = Counter((event.id,) for event in events)
                require_equal(name, self.read(f"SELECT id FROM {name}"), ids)
            counts = self.read(
                "SELECT rows_accepted, rows_late FROM freshet.streams "
                f"WHERE name = '{stream.name}'"
            )
            sent: Row = len(stream.rows), len(stream.late)
            require_equal(f"the counts of {stream.name}", counts, Counter([sent]))

    def check(self, view: View) -> None:
        history, closed_at = self.history, view.case.closed_at
        actual = self.read(f"SELECT * FROM {view.name}")
        expected = Counter(view.case.reference(history))
        require = partial(require_equal, actual=actual)
        if view.emit == FINAL:
            require("a final row changed", expected=actual | view.shown)
            view.shown = actual
        inputs = history.a, history.b, history.r
        if view.emit == UPDATING or all(each.watermark == math.inf for each in inputs):
            require("the view", expected=expected)
        elif closed_at:
            time = history.a.horizon if view.emit == FINAL else history.a.watermark
            closed = [row for row in expected.elements() if closed_at(row) <= time]
            require(f"the rows closed at {time}", expected=Counter(closed))
        else:
            require("the rows shown so far", expected=actual & expected)

    def check_select(self, view: View) -> None:
        if view.case.repeatable:
            expected = Counter(view.case.reference(self.history))
            require_equal("the plain SELECT", self.read(view.case.sql), expected)
