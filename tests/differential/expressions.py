"""Well-typed scalar expressions that cannot fail: no overflow, no division by zero."""

from collections.abc import Callable, Sequence
from random import Random

from .syntax import BIGINT, BOOLEAN, DATE, INT, LITERALS, NUMBERS, NUMERIC, TEXT
from .syntax import TIMESTAMP, TYPES, Column, Node, Scope, listed, sql

COMPARISONS = ["=", "<>", "<", "<=", ">", ">="]

# A feature, a template and the types of its arguments.
Form = tuple[str, str, Sequence[str]]


def arithmetic(type: str) -> list[Form]:
    scaled = "round(%s, 2)" if type == NUMERIC else "(%s)"
    return [
        ("arithmetic", "({} + {})", [type, type]),
        ("arithmetic", "({} - {})", [type, INT]),
        ("arithmetic", scaled % "({} % 100) * ({} % 100)", [type, type]),
        ("arithmetic", scaled % "{} / NULLIF({}, 0)", [type, INT]),
        ("arithmetic", "({} % 2)", [type]),
        ("arithmetic", "abs({})", [type]),
        ("cast", f"CAST({{}} AS {type})", [INT]),
    ]


FORMS: dict[str, list[Form]] = {
    INT: [
        *arithmetic(INT),
        ("cast", "CAST({} % 1000 AS int)", [BIGINT]),
        ("cast", "CAST({} % 1000 AS int)", [NUMERIC]),
        ("string function", "length({})", [TEXT]),
        ("string function", "position({} IN {})", [TEXT, TEXT]),
        ("date function", "({} - {})", [DATE, DATE]),
        ("date function", "CAST(extract(day FROM {}) AS int)", [TIMESTAMP]),
    ],
    BIGINT: arithmetic(BIGINT),
    NUMERIC: arithmetic(NUMERIC),
    TEXT: [
        ("string function", "({} || {})", [TEXT, TEXT]),
        ("string function", "lower({})", [TEXT]),
        ("string function", "left({}, {} % 3)", [TEXT, INT]),
        ("string function", "substr({}, 2)", [TEXT]),
        ("string function", "replace({}, 'a', left({}, 2))", [TEXT, TEXT]),
        ("string function", "concat({}, {})", [TEXT, INT]),
        *(("cast", "CAST({} AS text)", [type]) for type in (INT, NUMERIC, DATE)),
    ],
    BOOLEAN: [
        ("AND, OR, NOT", "({} AND {})", [BOOLEAN, BOOLEAN]),
        *[("AND, OR, NOT", "({} OR {})", [BOOLEAN, BOOLEAN])] * 3,
        ("AND, OR, NOT", "(NOT {})", [BOOLEAN]),
        ("IS", "({} IS NOT TRUE)", [BOOLEAN]),
        ("LIKE", "({} LIKE 'a%')", [TEXT]),
        ("LIKE", "({} NOT LIKE '_b%')", [TEXT]),
    ],
    DATE: [
        ("date function", "({} + {} % 3)", [DATE, INT]),
        ("cast", "CAST({} AS date)", [TIMESTAMP]),
    ],
    TIMESTAMP: [
        ("date function", "({} + INTERVAL '1 day')", [TIMESTAMP]),
        ("date function", "date_trunc('month', {})", [TIMESTAMP]),
        ("cast", "CAST({} AS timestamp)", [DATE]),
    ],
}
for _type, _forms in FORMS.items():
    _forms += [
        ("CASE", "CASE WHEN {} THEN {} ELSE {} END", [BOOLEAN, _type, _type]),
        ("CASE", "CASE {} WHEN {} THEN {} END", [INT, INT, _type]),
        ("COALESCE", "COALESCE({}, {})", [_type, _type]),
        ("NULLIF", "NULLIF({}, {})", [_type, _type]),
        ("GREATEST", "GREATEST({}, {})", [_type, _type]),
    ]


class Dice(Random):
    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def some(self, columns: Sequence[Column], least: int, most: int) -> list[Column]:
        return self.sample(columns, min(len(columns), self.randint(least, most)))

    def sort_keys(self, columns: Sequence[Column]) -> str:
        directions = ["", "", "", " DESC", " DESC", " NULLS FIRST", " DESC NULLS LAST"]
        return ", ".join(column.name + self.choice(directions) for column in columns)

    def total_order(self, columns: Sequence[Column]) -> str:
        return self.sort_keys(self.sample(columns, len(columns)))


class Expressions:
    def __init__(
        self,
        dice: Dice,
        subquery: Callable[[str, Scope], Node | None] = lambda type, scope: None,
    ) -> None:
        self.dice = dice
        self.subquery = subquery

    def literal(self, type: str, nulls: float = 0.05) -> Node:
        if self.dice.chance(nulls):
            return sql(f"CAST(NULL AS {type})", kind=type)
        return sql(self.dice.choice(LITERALS[type]), kind=type)

    def type_in(self, scope: Scope) -> str:
        return self.dice.choice([column.type for column in scope.local] or TYPES)

    def reference(self, column: Column, scope: Scope) -> Node:
        features = ["", "correlation", "correlation across levels"]
        feature = features[min(scope.level - column.level, 2)]
        return sql(column.name, kind=column.type, feature=feature)

    def leaf(self, type: str, scope: Scope) -> Node:
        local = [column for column in scope.local if column.type == type]
        outer = [column for column in scope.outer if column.type == type]
        columns = outer if outer and (not local or self.dice.chance(0.2)) else local
        if not columns or self.dice.chance(0.1):
            return self.literal(type)
        return self.reference(self.dice.choice(columns), scope)

    def any(self, type: str, scope: Scope, depth: int = 2) -> Node:
        if depth > 0 and self.dice.chance(0.3 if type == BOOLEAN else 0.1):
            if subquery := self.subquery(type, scope):
                return subquery
        if type == BOOLEAN and depth >= 0 and self.dice.chance(0.6):
            return self.test(scope, depth - 1)
        if depth <= 0 or (type != BOOLEAN and self.dice.chance(0.65)):
            return self.leaf(type, scope)
        feature, template, types = self.dice.choice(FORMS[type])
        arguments = [self.any(each, scope, depth - 1) for each in types]
        return sql(template, *arguments, kind=type, feature=feature)

    def test(self, scope: Scope, depth: int) -> Node:
        type = self.type_in(scope)
        left = self.any(type, scope, depth)
        if type in NUMBERS and self.dice.chance(0.15):
            type = self.dice.choice(NUMBERS)
        right = self.any(type, scope, depth)
        if right.text == left.text or self.dice.chance(0.3):
            right = self.literal(type)
        others = listed(self.literal(type) for _ in range(2))
        negated = self.dice.choice(["", "NOT "])
        comparison = f"({{}} {self.dice.choice(COMPARISONS)} {{}})"
        forms: list[tuple[str, str, list[Node]]] = [
            *[("", comparison, [right])] * 5,
            ("IS", f"({{}} IS {negated}NULL)", []),
            ("IS", f"({{}} IS {negated}DISTINCT FROM {{}})", [right]),
            ("IN list", f"({{}} {negated}IN ({{}}, {{}}))", [right, others]),
            (
                "BETWEEN",
                f"({{}} {negated}BETWEEN {{}} AND {{}})",
                [right, self.leaf(type, scope)],
            ),
        ]
        feature, template, rest = self.dice.choice(forms)
        return sql(template, left, *rest, kind=BOOLEAN, feature=feature)

    def link(
        self, left: Sequence[Column], right: Sequence[Column], scope: Scope
    ) -> Node:
        """A condition between two sets of columns, most often an equality."""
        pairs = [(a, b) for a in left for b in right if a.type == b.type]
        if not pairs or self.dice.chance(0.1):
            pairs += [
                (a, b) for a in left for b in right if {a.type, b.type} <= {*NUMBERS}
            ]
        if not pairs:
            return self.any(BOOLEAN, scope, 1)
        sides = [self.reference(column, scope) for column in self.dice.choice(pairs)]
        operator = self.dice.choice(["="] * 9 + COMPARISONS + ["IS NOT DISTINCT FROM"])
        feature = "equi condition" if operator == "=" else "non-equi condition"
        link = sql(f"({{}} {operator} {{}})", *sides, kind=BOOLEAN, feature=feature)
        if self.dice.chance(0.7):
            return link
        more = self.any(BOOLEAN, scope, 1)
        if self.dice.chance(0.3):
            more = self.link(left, right, scope)
        connective = self.dice.choice(["AND", "AND", "OR"])
        return sql(f"({{}} {connective} {{}})", link, more, kind=BOOLEAN)
