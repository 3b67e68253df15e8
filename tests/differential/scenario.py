"""A schema, views of it and a history, all of which PostgreSQL accepts."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

from . import queries
from .expressions import Dice
from .servers import LOST, Client, Failure
from .syntax import Node, Relation
from .tables import Changes, Table, generate_table

COMMITS = 10
WORKERS = [1, 2, 3, 4]
MOST_SCANS_OF_A_BASE_VIEW = 2
ATTEMPTS = 10_000


@dataclass(frozen=True)
class View:
    name: str
    query: Node


@dataclass(frozen=True)
class Commit:
    statements: tuple[Node, ...]

    def text(self) -> str:
        text = "; ".join(statement.text for statement in self.statements)
        return text if len(self.statements) == 1 else f"BEGIN; {text}; COMMIT"


@dataclass(frozen=True)
class Restart:
    workers: int
    kill: bool


@dataclass(frozen=True)
class Select:
    """Runs a view's query as a plain SELECT."""

    name: str


Step = View | Commit | Restart | Select


@dataclass(frozen=True)
class Scenario:
    tables: tuple[Table, ...]
    workers: int
    steps: tuple[Step, ...]

    def views(self) -> list[View]:
        return [step for step in self.steps if isinstance(step, View)]

    def only(self, names: Iterable[str]) -> "Scenario":
        """With these views, those that they read, and no others."""
        kept = set(names)
        for view in reversed(self.views()):
            if view.name in kept:
                kept |= view.query.relations()
        steps = (
            s for s in self.steps if isinstance(s, Commit | Restart) or s.name in kept
        )
        return replace(self, steps=tuple(steps))

    def without(self, names: Iterable[str]) -> "Scenario":
        """Without these views and those that read them."""
        gone = set(names)
        for view in self.views():
            if view.query.relations() & gone:
                gone.add(view.name)
        return self.only(view.name for view in self.views() if view.name not in gone)


class Author:
    """Writes one scenario. What PostgreSQL rejects is counted, and generated again."""

    def __init__(self, seed: str, postgres: Client, avoided: Collection[str]) -> None:
        self.dice = Dice(seed)
        self.postgres = postgres
        self.avoided = avoided
        self.rejected: Counter[str] = Counter()
        count = self.dice.randint(3, 4)
        self.tables = [generate_table(self.dice, f"t{i}") for i in range(count)]

    def write(self, views: int) -> Scenario:
        self.postgres.reset_postgres()
        for table in self.tables:
            self.postgres.run(table.definition(has_streams=False))
        commits = [Commit(tuple(self.change(table) for table in self.tables))]
        for _ in range(COMMITS - 1):
            tables = self.dice.choices(self.tables, k=self.dice.choice([1, 1, 2, 4]))
            commits.append(Commit(tuple(map(self.change, tables))))

        # Each step gets a time. Commit number n is at time n.
        timed: list[tuple[float, Step]] = list(enumerate(commits))
        births = [self.dice.choice([-0.5, 0.5, 2.5]) for _ in range(views)]
        for birth, view in zip(sorted(births), self.views(views)):
            moment = self.dice.randrange(3, COMMITS) + 0.25
            timed += [(birth, view), (moment, Select(view.name))]
        for _ in range(self.dice.choice([1, 1, 2])):
            restart = Restart(self.dice.choice(WORKERS), self.dice.chance(0.5))
            timed.append((self.dice.randrange(COMMITS - 2) + 0.75, restart))
        steps = tuple(step for _, step in sorted(timed, key=lambda pair: pair[0]))
        return Scenario(tuple(self.tables), self.dice.choice(WORKERS), steps)

    def accepts(self, node: Node) -> bool:
        if not node.features().isdisjoint(self.avoided):
            return False
        try:
            self.postgres.run(node.text)
        except Failure as failure:
            if failure.code == LOST:
                raise
            if isinstance(node.kind, tuple):
                self.rejected[failure.code] += 1
            return False
        return True

    def change(self, table: Table) -> Node:
        rows = len(self.postgres.run(f"TABLE {table.relation.name}").rows)
        for _ in range(ATTEMPTS):
            if self.accepts(change := Changes(self.dice, table).any(rows)):
                return change
        raise ValueError("--without leaves no change to generate")

    def views(self, count: int) -> list[View]:
        views: list[View] = []
        bases: list[Relation] = []
        tables = [table.relation for table in self.tables]
        for _ in range(count * ATTEMPTS):
            relations = tables * 2 + self.dice.sample(bases, min(len(bases), 2))
            query, relation = queries.generate(self.dice, relations, f"v{len(views)}")
            if not self.accepts(query):
                continue
            views.append(View(relation.name, query))
            if len(views) == count:
                return views
            if relation.scans <= MOST_SCANS_OF_A_BASE_VIEW:
                self.postgres.run(f"CREATE VIEW {relation.name} AS {query.text}")
                bases.append(relation)
        raise ValueError("--without leaves no query to generate")
