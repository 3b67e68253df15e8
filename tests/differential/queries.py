"""Nested queries with one right answer: wherever ties matter, the order is total."""

from collections.abc import Sequence
from dataclasses import replace

from .aggregates import Aggregates, Windows
from .expressions import COMPARISONS, Dice, Expressions
from .sources import Sources
from .syntax import BOOLEAN, CLAUSE, INT, NOTHING, Column, Node, Relation, Scope
from .syntax import listed, outputs, sql

MOST_SCANS = 5


def select_list(items: Sequence[Node]) -> Node:
    return listed(sql(f"{{}} AS c{i}", item) for i, item in enumerate(items))


def generate(
    dice: Dice, relations: Sequence[Relation], name: str
) -> tuple[Node, Relation]:
    """A query, and the relation that it is as a view."""
    scans = dice.randint(1, MOST_SCANS)
    queries = Queries(dice, scans)
    types = queries.sources.types()
    query = queries.any(types, Scope(tuple(relations)))
    used = max(scans - queries.sources.scans, 1)
    return query, Relation(name, outputs(types), used, "view on view")


class Queries:
    """Each method takes the types of the result and the scope around the query."""

    def __init__(self, dice: Dice, scans: int) -> None:
        self.dice = dice
        self.scalars = Expressions(dice, self.subquery)
        self.sources = Sources(dice, self.scalars, self.any, scans)
        self.aggregates = Aggregates(dice)

    def any(self, types: Sequence[str], scope: Scope) -> Node:
        if self.sources.scans >= 2 and self.dice.chance(0.1):
            return self.with_cte(types, scope)
        return self.without_cte(types, scope)

    def with_cte(self, types: Sequence[str], scope: Scope) -> Node:
        name, cte_types = self.sources.name("w"), self.sources.types()
        rest, self.sources.scans = self.sources.scans - 1, 2
        definition = self.any(cte_types, scope)
        cte = Relation(name, outputs(cte_types), max(2 - self.sources.scans, 1), "CTE")
        self.sources.scans = rest + 1
        relations = scope.relations + (cte,) * len(scope.relations)
        body = self.without_cte(types, replace(scope, relations=relations))
        node = sql(f"WITH {name} AS ({{}}) {{}}", definition, body, kind=tuple(types))
        return replace(node, ordered=body.ordered)

    def without_cte(self, types: Sequence[str], scope: Scope) -> Node:
        if self.dice.chance(0.05):
            return self.distinct_on(types, scope)
        body = self.unordered(types, scope)
        if self.dice.chance(0.8):
            return body
        limits = [
            "",
            " LIMIT 1",
            " LIMIT 3",
            " LIMIT 5",
            " LIMIT 2 OFFSET 1",
            " OFFSET 2",
        ]
        return self.ordered(body, types, self.dice.choice(limits))

    def ordered(self, body: Node, types: Sequence[str], limit: str) -> Node:
        template = f"{{}} ORDER BY {self.dice.total_order(outputs(types))}{limit}"
        feature = "LIMIT, OFFSET" if limit else "ORDER BY"
        return Node(template, (body,), tuple(types), feature, ordered=True)

    def unordered(self, types: Sequence[str], scope: Scope) -> Node:
        shapes = [self.plain, self.grouped, self.total, self.windowed, self.top_n]
        shapes += [self.set_operation]
        weights = [40, 22, 5, 14, 5, 20 if self.sources.scans >= 2 else 0]
        return self.dice.choices(shapes, weights)[0](types, scope)

    def rows(self, scope: Scope) -> tuple[Node, Scope]:
        """FROM and WHERE, and the scope that they make."""
        source, columns = self.sources.any(scope)
        inner = scope.having(columns)
        condition = None
        if self.sources.scans > 0 and self.dice.chance(0.07):
            other, more = self.sources.aliased(self.sources.primary(scope))
            source = sql("{}, {}", source, other, feature="comma join")
            inner = scope.having(columns + more)
            split = len(columns)
            condition = self.scalars.link(
                inner.local[:split], inner.local[split:], inner
            )
        elif scope.outer and self.dice.chance(0.7):
            condition = self.scalars.link(inner.local, scope.outer, inner)
        elif self.dice.chance(0.4):
            condition = self.subquery(BOOLEAN, inner)
        if not condition and self.dice.chance(0.35):
            condition = self.scalars.any(BOOLEAN, inner)
        where = sql(" WHERE {}", condition, kind=CLAUSE) if condition else NOTHING
        return sql("FROM {}{}", source, where), inner

    def select(self, items: Sequence[Node], types: Sequence[str], rest: Node) -> Node:
        distinct = sql("DISTINCT ", kind=CLAUSE, feature="DISTINCT")
        distinct = distinct if self.dice.chance(0.12) else NOTHING
        parts = distinct, select_list(items), rest
        return sql("SELECT {}{} {}", *parts, kind=tuple(types))

    def plain(self, types: Sequence[str], scope: Scope) -> Node:
        rows, inner = self.rows(scope)
        return self.select([self.scalars.any(t, inner) for t in types], types, rows)

    def distinct_on(self, types: Sequence[str], scope: Scope) -> Node:
        rows, inner = self.rows(scope)
        keys = self.dice.some(inner.local, 1, 2)
        names = ", ".join(key.name for key in keys)
        order = f"{self.dice.sort_keys(keys)}, {self.dice.total_order(outputs(types))}"
        items = select_list([self.scalars.any(type, inner) for type in types])
        template = f"SELECT DISTINCT ON ({names}) {{}} {{}} ORDER BY {order}"
        return sql(template, items, rows, kind=tuple(types), feature="DISTINCT ON")

    def total(self, types: Sequence[str], scope: Scope) -> Node:
        rows, inner = self.rows(scope)
        items = [self.aggregates.aggregate(type, inner) for type in types]
        return self.select(items, types, sql("{}", rows, feature="aggregate of all"))

    def grouping(self, keys: Sequence[Column]) -> Node:
        names = ", ".join(key.name for key in keys)
        if self.dice.chance(0.75):
            return sql(names, feature="GROUP BY")
        first = keys[0].name
        sets = [f"ROLLUP ({names})", f"CUBE ({names})", f"{first}, ROLLUP ({names})"]
        sets += [f"GROUPING SETS (({names}), ({first}), ())"]
        return sql(self.dice.choice(sets), feature="grouping sets")

    def grouped(self, types: Sequence[str], scope: Scope) -> Node:
        rows, inner = self.rows(scope)
        keys = self.dice.some(inner.local, 1, 3)
        if keys[0].type == INT and self.dice.chance(0.2):
            keys[0] = Column(f"({keys[0].name} % 2)", INT)
        groups = inner.having(keys)

        def item(type: str) -> Node:
            if any(key.type == type for key in keys) and self.dice.chance(0.5):
                return self.scalars.any(type, groups, 1)
            if type == INT and self.dice.chance(0.08):
                return sql(f"GROUPING({keys[-1].name})", kind=INT, feature="GROUPING")
            return self.aggregates.aggregate(type, inner)

        items = [item(type) for type in types]
        if self.dice.chance(0.08):
            items[-1] = Windows(self.dice, groups).call(types[-1])
            items[:-1] = [self.scalars.any(type, groups, 1) for type in types[:-1]]
        having = NOTHING
        if self.dice.chance(0.25):
            template = f" HAVING {{}} {self.dice.choice(COMPARISONS)} {{}}"
            sides = item(INT), self.scalars.any(INT, groups, 1)
            having = sql(template, *sides, kind=CLAUSE, feature="HAVING")
        rest = sql("{} GROUP BY {}{}", rows, self.grouping(keys), having)
        return self.select(items, types, rest)

    def windowed(self, types: Sequence[str], scope: Scope) -> Node:
        rows, inner = self.rows(scope)
        visible = inner.having(self.dice.some(inner.local, 2, 4))
        windows = Windows(self.dice, visible)
        items = [
            windows.call(type)
            if i == len(types) - 1 or self.dice.chance(0.4)
            else self.scalars.any(type, visible, 1)
            for i, type in enumerate(types)
        ]
        return self.select(items, types, rows)

    def top_n(self, types: Sequence[str], scope: Scope) -> Node:
        rows, inner = self.rows(scope)
        visible = self.dice.some(inner.local, 2, 4)
        function = self.dice.choice(["row_number"] * 3 + ["rank", "dense_rank"])
        partition = f"PARTITION BY {visible[0].name} " if self.dice.chance(0.8) else ""
        keys = visible if function == "row_number" else visible[-1:]
        rank = f"{function}() OVER ({partition}ORDER BY {self.dice.total_order(keys)})"
        items = select_list([sql(column.name) for column in visible] + [sql(rank)])
        columns = outputs([column.type for column in visible] + ["bigint"])
        ranked = sql("(SELECT {} {})", items, rows)
        source, columns = self.sources.aliased((ranked, columns))
        bound = self.dice.choice(["= 1", "<= 2", "< 4", "= 2"])
        template = f"FROM {{}} WHERE {columns[-1].name} {bound}"
        kept = [self.scalars.any(type, scope.having(columns), 1) for type in types]
        return self.select(kept, types, sql(template, source, feature="top-N by rank"))

    def set_operation(self, types: Sequence[str], scope: Scope) -> Node:
        operator = self.dice.choice(["UNION", "UNION", "INTERSECT", "EXCEPT"])
        operator += self.dice.choice(["", " ALL"])
        self.sources.scans -= 1
        left = self.any(types, scope)
        self.sources.scans += 1
        right = self.any(types, scope)
        template = f"({{}}) {operator} ({{}})"
        return sql(template, left, right, kind=tuple(types), feature=operator)

    def subquery(self, type: str, scope: Scope) -> Node | None:
        if self.sources.scans <= 0:
            return None
        if type == BOOLEAN and self.dice.chance(0.8):
            return self.subquery_test(scope)
        if self.dice.chance(0.6):
            query = self.total([type], scope.nested())
        else:
            query = self.ordered(
                self.unordered([type], scope.nested()), [type], " LIMIT 1"
            )
        return sql(
            "({})", replace(query, kind=""), kind=type, feature="scalar subquery"
        )

    def subquery_test(self, scope: Scope) -> Node:
        test = self.dice.choice(["EXISTS", "NOT EXISTS", "IN", "NOT IN", "ANY", "ALL"])
        width = 2 if test.endswith("IN") and self.dice.chance(0.2) else 1
        types = [self.scalars.type_in(scope) for _ in range(width)]
        query = self.any(types, scope.nested())
        if test.endswith("EXISTS"):
            return sql(f"({test} ({{}}))", query, kind=BOOLEAN, feature=test)
        left = listed(self.scalars.any(type, scope, 0) for type in types)
        operator = "" if test.endswith("IN") else self.dice.choice(COMPARISONS) + " "
        template = f"(({{}}) {operator}{test} ({{}}))"
        feature = f"row {test}" if width > 1 else test
        return sql(template, left, query, kind=BOOLEAN, feature=f"{feature} subquery")
