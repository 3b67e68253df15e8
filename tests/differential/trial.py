"""Plays a scenario on both servers, and compares every view after every change."""

import contextlib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from .scenario import Commit, Restart, Scenario, Select, Step, View
from .servers import LOST, Client, Failure, Result, Subject


@dataclass(frozen=True)
class Difference:
    scenario: Scenario  # Up to the step that showed it.
    view: View | None  # None if a commit or a restart failed.
    kind: str  # A SQLSTATE, LOST, or what is wrong with the result.
    detail: str
    expected: Result | None = None


@dataclass
class Outcome:
    differences: list[Difference] = field(default_factory=list)
    aborted: bool = False  # By the last difference.
    rejected: set[str] = field(default_factory=set)  # By PostgreSQL, as data changed.
    non_empty: set[str] = field(default_factory=set)
    changed: set[str] = field(default_factory=set)
    counts: Counter[str] = field(default_factory=Counter)


def mismatch(expected: Result, actual: Result, ordered: bool) -> tuple[str, str] | None:
    if expected.types != actual.types:
        return "wrong types", f"type OIDs {actual.types}, not {expected.types}"
    if expected.rows == actual.rows:
        return None
    wanted, got = Counter(expected.rows), Counter(actual.rows)
    if wanted != got:
        missing, extra = (
            [*rows.elements()][:5] for rows in (wanted - got, got - wanted)
        )
        return "wrong rows", f"missing {missing}, extra {extra}"
    return ("wrong order", f"{actual.rows[:10]}") if ordered else None


class Trial:
    def __init__(self, scenario: Scenario, postgres: Client, subject: Subject) -> None:
        self.scenario = scenario
        self.postgres = postgres
        self.subject = subject
        self.outcome = Outcome()
        self.played = 0
        self.live: dict[str, View] = {}
        self.expected: dict[str, Result] = {}
        self.reads = {view.name: view.query.relations() for view in scenario.views()}

    def play(self) -> Outcome:
        """Raises a Failure if PostgreSQL rejects a commit."""
        self.postgres.reset_postgres()
        self.attempt(None, lambda: self.subject.restart(self.scenario.workers, False))
        for table in self.scenario.tables:
            self.postgres.run(table.definition(has_streams=False))
            definition = table.definition(self.subject.has_streams)
            self.attempt(None, lambda: self.subject.run(definition))
        for step in self.scenario.steps:
            self.played += 1
            self.take(step)
            if self.outcome.aborted:
                break
        return self.outcome

    def take(self, step: Step) -> None:
        match step:
            case View():
                self.create(step)
            case Select(name) if name in self.live:
                self.compare(self.live[name], self.live[name].query.text)
            case Commit():
                text = step.text()
                try:
                    self.postgres.run(text)
                except Failure:
                    self.postgres.run("ROLLBACK")
                    raise
                self.attempt(None, lambda: self.subject.commit(text))
                self.compare_all(refresh=True)
            case Restart(workers, kill):
                self.attempt(None, lambda: self.subject.restart(workers, kill))
                self.compare_all(refresh=False)

    def create(self, view: View) -> None:
        # Views of a view that has differed would only repeat the difference.
        if any(
            name in self.reads and name not in self.live
            for name in self.reads[view.name]
        ):
            self.outcome.rejected.add(view.name)
            return
        self.live[view.name] = view
        setup = f"PREPARE {view.name} AS {view.query.text}; "
        if any(view.name in names for names in self.reads.values()):
            setup += f"CREATE VIEW {view.name} AS {view.query.text}; "
        if not self.ask_postgres(view, setup):
            return
        create = (
            f"CREATE VIEW {view.name}{self.subject.view_options} AS {view.query.text}"
        )
        if self.attempt(view, lambda: self.subject.run(create)):
            self.compare(view, f"SELECT * FROM {view.name}")

    def ask_postgres(self, view: View, setup: str = "") -> bool:
        try:
            result = self.postgres.run(f"{setup}EXECUTE {view.name}")
        except Failure as failure:
            if failure.code == LOST:
                raise
            self.outcome.rejected.add(view.name)
            self.retire(view.name)
            return False
        if result.rows:
            self.outcome.non_empty.add(view.name)
        if result != self.expected.get(view.name, result):
            self.outcome.changed.add(view.name)
        self.expected[view.name] = result
        return True

    def compare_all(self, refresh: bool) -> None:
        for view in list(self.live.values()):
            if view.name in self.live and (not refresh or self.ask_postgres(view)):
                self.compare(view, f"SELECT * FROM {view.name}")

    def compare(self, view: View, query: str) -> None:
        expected = self.expected[view.name]
        if actual := self.attempt(view, lambda: self.subject.run(query)):
            self.outcome.counts.update(results=1, non_empty_results=bool(expected.rows))
            if problem := mismatch(expected, actual, view.query.ordered):
                self.differ(view, *problem)

    def attempt(
        self, view: View | None, action: Callable[[], Result | None]
    ) -> Result | None:
        if not self.outcome.aborted:
            try:
                return action()
            except Failure as failure:
                self.differ(view, failure.code, str(failure))
                self.outcome.aborted = view is None or failure.code == LOST
        return None

    def differ(self, view: View | None, kind: str, detail: str) -> None:
        so_far = replace(self.scenario, steps=self.scenario.steps[: self.played])
        expected = None
        if view:
            so_far, expected = so_far.only([view.name]), self.expected[view.name]
            self.retire(view.name)
        self.outcome.differences.append(
            Difference(so_far, view, kind, detail, expected)
        )

    def retire(self, name: str) -> None:
        del self.live[name]
        for reader in list(self.live):
            if reader in self.live and name in self.reads[reader]:
                self.outcome.rejected.add(reader)
                self.retire(reader)


@dataclass(frozen=True)
class Stage:
    postgres: Client
    new_subject: Callable[[], Subject]

    def play(self, scenario: Scenario) -> Outcome:
        with contextlib.closing(self.new_subject()) as subject:
            return Trial(scenario, self.postgres, subject).play()

    def play_through(self, scenario: Scenario) -> tuple[Scenario, Outcome]:
        """Plays again without each view that stops a trial. Gives the last trial."""
        fatal = []
        while (outcome := self.play(scenario)).aborted:
            fatal.append(self.isolate(outcome.differences[-1]))
            if not (culprit := fatal[-1].view):
                outcome = Outcome(outcome.differences[:-1], aborted=True)
                break
            scenario = scenario.without([culprit.name])
        outcome.differences += fatal
        return scenario, outcome

    def isolate(self, difference: Difference) -> Difference:
        """Finds by bisection the first view with which a commit or a restart fails."""
        if difference.view:
            return difference
        scenario, views = difference.scenario, difference.scenario.views()

        def failure_with(count: int) -> Difference | None:
            outcome = self.play(scenario.only(view.name for view in views[:count]))
            return outcome.differences[-1] if outcome.aborted else None

        if found := failure_with(0):
            return found
        passes, fails = 0, len(views)
        while fails - passes > 1:
            middle = (passes + fails) // 2
            passes, fails = (
                (passes, middle) if failure_with(middle) else (middle, fails)
            )
        if not views:
            return difference
        culprit = views[fails - 1]
        alone = scenario.only([culprit.name])
        together = scenario.only(view.name for view in views[:fails])
        scenario = alone if self.play(alone).aborted else together
        return replace(difference, scenario=scenario, view=culprit)
