"""FROM clauses."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import count

from .expressions import Dice, Expressions
from .syntax import FROM_ITEM, INT, TYPES, Column, Node, Scope, listed, outputs, sql

Source = tuple[Node, tuple[Column, ...]]
JOINS = ["INNER", "INNER", "LEFT", "LEFT", "RIGHT", "FULL"]


class Sources:
    """`scans` is how many more tables the query may read, which bounds its size."""

    def __init__(
        self,
        dice: Dice,
        scalars: Expressions,
        query: Callable[[Sequence[str], Scope], Node],
        scans: int,
    ) -> None:
        self.dice = dice
        self.scalars = scalars
        self.query = query
        self.scans = scans
        self.numbers = count(1)

    def name(self, prefix: str) -> str:
        return f"{prefix}{next(self.numbers)}"

    def types(self) -> list[str]:
        return [INT, *self.dice.choices(TYPES, k=self.dice.randint(0, 3))]

    def any(self, scope: Scope) -> Source:
        if self.scans >= 2 and self.dice.chance(0.1):
            source = self.join_by_name(scope)
        else:
            source = self.aliased(self.primary(scope))
        while self.scans > 0 and self.dice.chance(0.4):
            source = self.join(source, scope)
        return source

    def aliased(self, source: Source, names: Sequence[str] = ()) -> Source:
        node, columns = source
        alias = self.name("r")
        suffix = f" ({', '.join(names)})" if names else ""
        names = names or [column.name for column in columns]
        return sql(f"{{}} AS {alias}{suffix}", node, kind=FROM_ITEM), tuple(
            Column(f"{alias}.{name}", c.type) for name, c in zip(names, columns)
        )

    def primary(self, scope: Scope) -> Source:
        """Its first column is an int."""
        types = self.types()
        if self.scans > 0 and self.dice.chance(0.25):
            query = self.query(types, scope)
            return sql("({})", query, feature="derived table"), outputs(types)
        allowed = max(self.scans, 1)
        self.scans -= 1
        if self.dice.chance(0.04):
            rows = listed(
                sql("({})", listed(self.scalars.leaf(type, scope) for type in types))
                for _ in range(3)
            )
            columns = [Column(f"column{i + 1}", type) for i, type in enumerate(types)]
            return sql("(VALUES {})", rows, feature="VALUES"), tuple(columns)
        relation = self.dice.choice([r for r in scope.relations if r.scans <= allowed])
        self.scans -= relation.scans - 1
        node = Node(relation.name, feature=relation.feature, reads=relation.name)
        return node, relation.columns

    def join(self, source: Source, scope: Scope) -> Source:
        left, left_columns = source
        kind = self.dice.choice(JOINS)
        lateral = self.dice.chance(0.2)
        if lateral:
            kind = self.dice.choice(["INNER", "LEFT"])
            right, right_columns = self.lateral(scope.having(left_columns).nested())
        elif self.scans >= 2 and self.dice.chance(0.15):
            right, right_columns = self.join(self.aliased(self.primary(scope)), scope)
            right = sql("({})", right, kind=FROM_ITEM, feature="nested join")
        else:
            right, right_columns = self.aliased(self.primary(scope))
        both = scope.having(left_columns + right_columns)
        if self.dice.chance(0.1):
            template = "{} CROSS JOIN {}"
            node = sql(template, left, right, kind=FROM_ITEM, feature="CROSS JOIN")
            return node, both.local
        split = len(left_columns)
        on = sql("true")
        if not lateral or self.dice.chance(0.3):
            on = self.scalars.link(both.local[:split], both.local[split:], both)
        template = f"{{}} {kind} JOIN {{}} ON {{}}"
        node = sql(template, left, right, on, kind=FROM_ITEM, feature=f"{kind} JOIN")
        return node, both.local

    def lateral(self, scope: Scope) -> Source:
        if self.dice.chance(0.15):
            self.scans -= 1
            end = self.scalars.leaf(INT, scope)
            series = sql("generate_series(0, {} % 4)", end, feature="generate_series")
            return self.aliased((series, outputs([INT])), ["n"])
        types = self.types()
        query = sql("LATERAL ({})", self.query(types, scope), feature="LATERAL")
        return self.aliased((query, outputs(types)))

    def join_by_name(self, scope: Scope) -> Source:
        shared = self.name("u")
        sides = []
        for _ in range(2):
            source = self.primary(scope)
            names = [self.name("x") for _ in source[1]]
            ints = [i for i, column in enumerate(source[1]) if column.type == INT]
            names[self.dice.choice(ints)] = shared
            sides.append(self.aliased(source, names))
        (left, left_columns), (right, right_columns) = sides
        kind = self.dice.choice(JOINS)
        node = sql(f"{{}} {kind} JOIN {{}} USING ({shared})", feature="USING")
        if self.dice.chance(0.3):
            node = sql(f"{{}} NATURAL {kind} JOIN {{}}", feature="NATURAL")
        node = replace(node, children=(left, right), kind=FROM_ITEM)
        return node, (Column(shared, INT), *left_columns, *right_columns)
