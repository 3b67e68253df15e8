"""The reference of the kill test: a server that is never killed and never spills."""

from collections import Counter
from collections.abc import Iterable, Sequence

from differential.servers import Client, Failure

from .kill_views import DIGESTS
from .server import Broken

Rows = Counter[tuple[str | None, ...]]
Answers = dict[str, Rows]

DEFINITIONS = """SELECT name, kind, definition FROM freshet.relations
    WHERE schema_name = 'public' AND kind <> 'sink'"""

# A statement that changes none of these can be repeated with no harm.
TRACES = [
    DEFINITIONS,
    "SELECT now()",
    "SELECT * FROM freshet.indexes",
    "SELECT name, rows_accepted, rows_late FROM freshet.streams",
    "SELECT name, watermark FROM freshet.watermarks WHERE kind IN ('stream', 'table')",
    "SELECT * FROM r",
    "SELECT a.id, y.id FROM a JOIN r FOR SYSTEM_TIME AS OF a.ts AS y ON y.k = a.k",
    "SELECT * FROM d",
    DIGESTS["items"][0],
]

OTHER_FACTS = [
    "SELECT name, watermark FROM freshet.watermarks WHERE kind <> 'sink'",
    "SELECT view_name, sqlstate, input, count FROM freshet.view_errors",
    "SELECT id FROM filtered WHERE k = 2",
]


def rows_of(client: Client, query: str) -> Rows:
    try:
        return Counter(client.run(query).rows)
    except Failure as failure:
        raise Broken(f"{query}: {failure}") from failure


def ask(client: Client, queries: Iterable[str]) -> Answers:
    return {query: rows_of(client, query) for query in queries}


def differences(actual: Answers, expected: Answers) -> str:
    return "\n".join(
        f"{query}\n  lacks {list((rows - actual[query]).elements())[:4]}"
        f"\n  should not have {list((actual[query] - rows).elements())[:4]}"
        for query, rows in expected.items()
        if actual[query] != rows
    )


def require_same(what: str, actual: Answers, expected: Answers) -> None:
    if found := differences(actual, expected):
        raise Broken(f"{what}:\n{found}")


class Twin:
    def __init__(self, client: Client, script: list[str]) -> None:
        self.client, self.script = client, script
        client.run("SET synchronous_commit = off")
        self.rows_compared = 0

    def run(self, statements: Iterable[str]) -> None:
        for statement in statements:
            self.script.append(f"{statement};\n")
            self.client.run(statement)

    def catch_up(self, other: Client, in_doubt: Sequence[str]) -> int:
        """Runs as many of the statements as `other` has, and gives their number."""
        actual, found = ask(other, TRACES), []
        for count in range(len(in_doubt) + 1):
            found.append(differences(actual, ask(self.client, TRACES)))
            if not found[-1]:
                return count
            self.run(in_doubt[count : count + 1])
        raise Broken(
            "an acknowledged statement is lost, or one in doubt is there in part.\n"
            f"Without those in doubt:\n{found[0]}\nWith them:\n{found[-1]}"
        )

    def compare(self, other: Client) -> None:
        queries = list(OTHER_FACTS)
        for name, _, _ in self.client.run(DEFINITIONS).rows:
            queries += DIGESTS.get(name, [f"SELECT * FROM {name}"])
        expected = ask(self.client, queries)
        self.rows_compared += sum(rows.total() for rows in expected.values())
        require_same("it differs from the twin", ask(other, queries), expected)
