"""Generated SQL, as trees that know enough about themselves to be made smaller."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

INT, BIGINT, NUMERIC, TEXT = "int", "bigint", "numeric(24, 2)", "text"
BOOLEAN, DATE, TIMESTAMP = "boolean", "date", "timestamp"
NUMBERS = (INT, BIGINT, NUMERIC)

# Few values, so that rows meet. Every numeric here and in every expression has two
# decimals: SQL leaves open which of 1.5 and 1.50 stands for both in a group.
LITERALS = {
    INT: ["1", "0", "2", "3", "(-1)"],
    BIGINT: [f"CAST({n} AS bigint)" for n in (1, 0, 2, 3, 5_000_000_000)],
    NUMERIC: ["1.00", "0.00", "2.00", "1.50", "(-0.25)"],
    TEXT: ["'a'", "'b'", "'ab'", "'B'", "''", "'é, longer than sixteen bytes'"],
    BOOLEAN: ["true", "false"],
    DATE: [f"DATE '2024-{day}'" for day in ("02-28", "02-29", "03-01", "12-31")],
    TIMESTAMP: [
        f"TIMESTAMP '2024-{time}'"
        for time in ("02-28 00:00", "02-28 12:30", "02-29 00:00", "03-01 23:59:59.5")
    ],
}
TYPES = [INT] * 5 + [TEXT] + list(LITERALS)

CLAUSE = "clause"
FROM_ITEM = "from item"

Kind = str | tuple[str, ...]


@dataclass(frozen=True)
class Node:
    """A template with a {} for each child.

    A node can stand in for another of its kind: an expression's type, a query's tuple
    of types, FROM_ITEM, or CLAUSE for what may be left out. Whatever makes a result
    deterministic is in a template, where shrinking cannot touch it.
    """

    template: str
    children: tuple["Node", ...] = ()
    kind: Kind = ""
    feature: str = ""
    ordered: bool = False
    reads: str = ""

    @cached_property
    def text(self) -> str:
        return self.template.format(*(child.text for child in self.children))

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def features(self) -> set[str]:
        return {node.feature for node in self.walk() if node.feature}

    def relations(self) -> set[str]:
        return {node.reads for node in self.walk() if node.reads}

    def simplifications(self) -> Iterator["Node"]:
        """This tree with one part replaced by something simpler, outermost first."""
        if self.kind == CLAUSE:
            yield NOTHING
        elif self.kind:
            if self.kind in LITERALS:
                yield Node(LITERALS[str(self.kind)][0], kind=self.kind)
            yield from (n for n in self.walk() if n.kind == self.kind and n is not self)
        for i, child in enumerate(self.children):
            for simpler in child.simplifications():
                children = (*self.children[:i], simpler, *self.children[i + 1 :])
                yield replace(self, children=children)


NOTHING = Node("")


def sql(template: str, *children: Node, kind: Kind = "", feature: str = "") -> Node:
    return Node(template, children, kind, feature)


def listed(nodes: Iterable[Node]) -> Node:
    children = tuple(nodes)
    return Node(", ".join("{}" for _ in children), children)


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    level: int = 0


@dataclass(frozen=True)
class Relation:
    name: str
    columns: tuple[Column, ...]
    scans: int = 1  # Of tables, which bounds the number of rows.
    feature: str = ""


@dataclass(frozen=True)
class Scope:
    """What an expression can name."""

    relations: tuple[Relation, ...]
    local: tuple[Column, ...] = ()
    outer: tuple[Column, ...] = ()
    level: int = 0

    def having(self, columns: Iterable[Column]) -> "Scope":
        return replace(self, local=tuple(replace(c, level=self.level) for c in columns))

    def nested(self) -> "Scope":
        return Scope(self.relations, (), self.outer + self.local, self.level + 1)

    def closed(self) -> "Scope":
        return replace(self, outer=())


def outputs(types: Sequence[str]) -> tuple[Column, ...]:
    """The columns of every generated query."""
    return tuple(Column(f"c{i}", type) for i, type in enumerate(types))
