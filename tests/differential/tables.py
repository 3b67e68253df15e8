"""Small tables and streams, and changes to them."""

from dataclasses import dataclass

from .expressions import Dice, Expressions
from .syntax import BOOLEAN, INT, TYPES, Column, Node, Relation, Scope, listed, sql

FEW_ROWS = 3
MANY_ROWS = 8


@dataclass(frozen=True)
class Table:
    relation: Relation
    key: tuple[Column, ...]
    required: tuple[Column, ...]
    stream: bool

    def definition(self, has_streams: bool) -> str:
        parts = [
            f"{column.name} {column.type}{' NOT NULL' * (column in self.required)}"
            for column in self.relation.columns
        ]
        if self.key:
            parts.append(f"PRIMARY KEY ({names(self.key)})")
        kind = "STREAM" if self.stream and has_streams else "TABLE"
        return f"CREATE {kind} {self.relation.name} ({', '.join(parts)})"


def names(columns: tuple[Column, ...]) -> str:
    return ", ".join(column.name for column in columns)


def generate_table(dice: Dice, name: str) -> Table:
    types = [INT, *dice.choices(TYPES, k=dice.randint(2, 5))]
    columns = tuple(Column(name, type) for name, type in zip("abcdef", types))
    key = columns[: dice.choice([0, 0, 0, 1, 1, 2])]
    stream = not key and dice.chance(0.4)
    required = key + tuple(column for column in columns if dice.chance(0.15))
    feature = "stream" if stream else "table with key" if key else "table without key"
    return Table(Relation(name, columns, feature=feature), key, required, stream)


class Changes:
    """Statements for one table. Some break its key, and PostgreSQL weeds them out."""

    def __init__(self, dice: Dice, table: Table) -> None:
        self.dice = dice
        self.table = table
        self.name = table.relation.name
        self.columns = table.relation.columns
        self.scope = Scope((), self.columns)
        self.scalars = Expressions(dice)

    def any(self, rows: int) -> Node:
        """Keeps the number of rows small, but seldom zero."""
        if self.table.stream or rows < FEW_ROWS:
            return self.insert(self.dice.randint(3, 5) if rows < FEW_ROWS else 1)
        if self.dice.chance(0.04):
            return sql(f"TRUNCATE {self.name}", feature="TRUNCATE")
        if rows < MANY_ROWS and self.dice.chance(0.45):
            return self.insert(self.dice.randint(1, 3))
        return self.update() if self.dice.chance(0.55) else self.delete()

    def value(self, column: Column) -> Node:
        if self.table.key == (column,):
            return sql(str(self.dice.randrange(MANY_ROWS)))
        return self.scalars.literal(
            column.type, 0.2 * (column not in self.table.required)
        )

    def insert(self, count: int) -> Node:
        rows = [
            sql("({})", listed(map(self.value, self.columns))) for _ in range(count)
        ]
        if not self.table.key and self.dice.chance(0.3):
            rows.append(rows[0])
        insert = sql(
            f"INSERT INTO {self.name} VALUES {{}}", listed(rows), feature="INSERT"
        )
        if not self.table.key or self.dice.chance(0.5):
            return insert
        column = self.dice.choice(self.columns[len(self.table.key) :]).name
        action = self.dice.choice(
            ["NOTHING", f"UPDATE SET {column} = excluded.{column}"]
        )
        template = f"{{}} ON CONFLICT ({names(self.table.key)}) DO {action}"
        return sql(template, insert, feature="upsert")

    def condition(self) -> Node:
        if self.dice.chance(0.4):
            return self.scalars.any(BOOLEAN, self.scope, 1)
        return sql("a = {}", self.value(self.columns[0]))

    def update(self) -> Node:
        column = self.dice.choice(self.columns)
        value = self.value(column)
        if self.dice.chance(0.4):
            value = self.scalars.any(column.type, self.scope, 1)
        template = f"UPDATE {self.name} SET {column.name} = {{}} WHERE {{}}"
        return sql(template, value, self.condition(), feature="UPDATE")

    def delete(self) -> Node:
        template = f"DELETE FROM {self.name} WHERE {{}}"
        return sql(template, self.condition(), feature="DELETE")
