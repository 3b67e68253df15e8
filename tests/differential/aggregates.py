"""Calls of aggregate and window functions whose results do not depend on ties."""

from dataclasses import replace

from .expressions import Dice, Expressions, Form
from .syntax import BIGINT, BOOLEAN, CLAUSE, DATE, INT, NOTHING, NUMBERS, NUMERIC
from .syntax import TEXT, TIMESTAMP, Column, Node, Scope, sql

# For each result type: a function, the type of its argument, and what goes around it.
ROUNDED = "round({}, 2)"
AGGREGATES: dict[str, list[tuple[str, str, str]]] = {
    type: [("min", type, "{}"), ("max", type, "{}")]
    for type in (*NUMBERS, TEXT, DATE, TIMESTAMP)
}
AGGREGATES[BOOLEAN] = [("bool_and", BOOLEAN, "{}"), ("bool_or", BOOLEAN, "{}")]
AGGREGATES[INT] += [(f, INT, "CAST({} % 1000 AS int)") for f in ("count", "sum")]
AGGREGATES[BIGINT] += [("count", TEXT, "{}"), *[("count", INT, "{}")] * 2]
AGGREGATES[BIGINT] += [("sum", INT, "{}")] * 2
AGGREGATES[NUMERIC] += [
    *((function, type, ROUNDED) for function in ("sum", "avg") for type in NUMBERS),
    ("var_pop", INT, ROUNDED),
    ("stddev_samp", INT, ROUNDED),
]

OFFSETS = {INT: "1", BIGINT: "2", NUMERIC: "0.5"}
OFFSETS |= dict.fromkeys((DATE, TIMESTAMP), "INTERVAL '1 day'")


class Aggregates:
    def __init__(self, dice: Dice) -> None:
        self.dice = dice
        self.scalars = Expressions(dice)

    def argument(self, type: str, scope: Scope) -> Node:
        """A call that read only outer columns would belong to the outer query."""
        own = [column for column in scope.local if column.type == type]
        if own and scope.outer and self.dice.chance(0.2):
            template = f"GREATEST({self.dice.choice(own).name}, {{}})"
            return sql(template, self.scalars.leaf(type, scope))
        return self.scalars.any(type, scope.closed(), 1)

    def filter(self, scope: Scope) -> Node:
        if self.dice.chance(0.8):
            return NOTHING
        condition = self.scalars.any(BOOLEAN, scope.closed(), 1)
        return sql(" FILTER (WHERE {})", condition, kind=CLAUSE, feature="FILTER")

    def distinct(self) -> Node:
        distinct = sql("DISTINCT ", kind=CLAUSE, feature="aggregate DISTINCT")
        return distinct if self.dice.chance(0.2) else NOTHING

    def call(self, type: str, scope: Scope, over: Node = NOTHING) -> Node:
        function, argument_type, around = self.dice.choice(AGGREGATES[type])
        argument = self.argument(argument_type, scope)
        if function == "count" and self.dice.chance(0.5):
            argument = sql("*")
        elif over is NOTHING:
            argument = sql("{}{}", self.distinct(), argument)
        call = sql(f"{function}({{}}){{}}{{}}", argument, self.filter(scope), over)
        feature = "aggregate" if over is NOTHING else "window aggregate"
        return sql(around, call, kind=type, feature=feature)

    def aggregate(self, type: str, scope: Scope) -> Node:
        if type == TEXT and scope.local and self.dice.chance(0.6):
            return self.collection(scope)
        if self.dice.chance(0.92):
            return self.call(type, scope)
        function = self.dice.choice(["mode()", "percentile_disc(0.5)"])
        template = f"{function} WITHIN GROUP (ORDER BY {{}}){{}}"
        parts = self.argument(type, scope), self.filter(scope)
        return sql(template, *parts, kind=type, feature="WITHIN GROUP")

    def collection(self, scope: Scope) -> Node:
        column = self.dice.choice(scope.local)
        template = "CAST(array_agg({}%s ORDER BY %s){} AS text)"
        if self.dice.chance(0.6):
            column = Column(f"CAST({column.name} AS text)", TEXT)
            template = "string_agg({}%s, ',' ORDER BY %s){}"
        distinct = self.distinct()
        first = self.dice.some(scope.local, 0, 2) if distinct is NOTHING else []
        template %= column.name, self.dice.sort_keys([*first, column])
        parts = distinct, self.filter(scope)
        return sql(template, *parts, kind=TEXT, feature="aggregate ORDER BY")


class Windows:
    """The window functions of one SELECT, which must read only `scope`.

    Functions that tell peers apart share one window, ordered by all of the scope. Its
    peers are then equal rows, which may swap results without changing the whole.
    """

    def __init__(self, dice: Dice, scope: Scope) -> None:
        self.dice = dice
        self.scope = scope
        self.aggregates = Aggregates(dice)
        order = dice.total_order(scope.local)
        self.total = self.window(order, self.frame("ROWS", dice.choice("012")))

    def partition(self) -> str:
        names = [column.name for column in self.dice.some(self.scope.local, 0, 2)]
        return f"PARTITION BY {', '.join(names)} " if names else ""

    def frame(self, unit: str, offset: str | None) -> Node:
        if self.dice.chance(0.3):
            return NOTHING
        bounds = ["UNBOUNDED PRECEDING", "CURRENT ROW", "UNBOUNDED FOLLOWING"]
        if offset:
            bounds[1:2] = [f"{offset} PRECEDING", "CURRENT ROW", f"{offset} FOLLOWING"]
        start = self.dice.randrange(len(bounds) - 1)
        end = self.dice.randrange(max(start, 1), len(bounds))
        frame = f" {unit} BETWEEN {bounds[start]} AND {bounds[end]}"
        exclusion = NOTHING
        if self.dice.chance(0.15):
            excluded = self.dice.choice(["CURRENT ROW", "GROUP", "TIES"])
            exclusion = sql(f" EXCLUDE {excluded}", feature="frame EXCLUDE")
        return sql(frame + "{}", exclusion, feature=f"frame {unit}")

    def window(self, order: str, frame: Node) -> Node:
        return sql(f" OVER ({self.partition()}ORDER BY {order}{{}})", frame)

    def window_with_peers(self) -> Node:
        if self.dice.chance(0.25):
            return sql(f" OVER ({self.partition().strip()})")
        keys = self.dice.some(self.scope.local, 1, 2)
        frame = self.frame("GROUPS", "1")
        if self.dice.chance(0.6):
            offset = OFFSETS.get(keys[0].type) if len(keys) == 1 else None
            frame = self.frame("RANGE", offset)
        return self.window(self.dice.sort_keys(keys), replace(frame, kind=CLAUSE))

    def call(self, type: str) -> Node:
        total = self.dice.chance(0.55)
        over = self.total if total else self.window_with_peers()
        forms: list[Form] = []
        if type in NUMBERS:
            ranks = ["rank()", "dense_rank()"]
            ranks += ["row_number()", "row_number()", "ntile(3)"] if total else []
            ranks += ["percent_rank()", "cume_dist()"] if type == NUMERIC else []
            rank = self.dice.choice(ranks)
            forms += [("window rank", f"CAST({rank}{{}} AS {type})", [])] * 4
        if total:
            forms += [
                ("lag, lead", "lag({}){}", [type]),
                ("lag, lead", "lead({}, 2, {}){}", [type, type]),
                ("window value", "first_value({}){}", [type]),
                ("window value", "last_value({}){}", [type]),
                ("window value", "nth_value({}, 2){}", [type]),
            ]
        if not forms or self.dice.chance(0.4):
            return self.aggregates.call(type, self.scope, over)
        feature, template, types = self.dice.choice(forms)
        arguments = [self.aggregates.scalars.any(t, self.scope, 1) for t in types]
        return sql(template, *arguments, over, kind=type, feature=feature)
