"""The soak's clients. Each method is a turn of one, and checks what it sees."""

import contextlib
import itertools
import json
import random
import urllib.request
from collections import Counter
from pathlib import Path

from differential.servers import Client

from .server import PATIENCE_SECONDS, Broken, Server
from .soak_views import SCHEMA, VIEWS, commit, new_condition, passing_query

PASSING_VIEWS = 3
FETCHES = 20


class Clients:
    def __init__(self, server: Server, sink: Path, keys: int) -> None:
        self.server, self.sink, self.keys = server, sink, keys
        self.writer = server.connect()
        self.commits = self.delivered = 0
        self.births = itertools.count()
        self.dice = random.Random(1)
        self.writer.run(SCHEMA)
        for name, view in VIEWS.items():
            self.writer.run(
                f"""CREATE VIEW {name} WITH ({view.options}) AS {view.sql};
                CREATE VIEW {name}_total AS SELECT coalesce(sum(x), 0) AS x FROM {name};
                CREATE INDEX ON {name} (k)"""
            )
        self.writer.run(
            f"""CREATE VIEW sample WITH (retention = '1 second') AS
            SELECT k, ts FROM events WHERE step = 0 AND k % {keys} = 0;
            CREATE SINK archive FROM sample
            WITH (connector = 'file', path = '{sink}', roll_interval = '1 second')"""
        )

    @contextlib.contextmanager
    def visit(self):
        client = self.server.connect()
        with contextlib.closing(client.connection):
            yield client

    def write(self) -> None:
        self.writer.run(commit(self.commits, self.keys))
        self.commits += 1

    def read(self) -> None:
        acknowledged = self.commits
        with self.visit() as client:
            client.run("BEGIN ISOLATION LEVEL REPEATABLE READ")
            commits = number(client, "SELECT min(commits) FROM desks")
            if commits < acknowledged:
                raise Broken(f"{commits} of {acknowledged} commits show")
            for name, view in VIEWS.items():
                total = number(client, f"SELECT x FROM {name}_total")
                if total != (expected := view.total(commits) * self.keys):
                    raise Broken(f"{name} adds up to {total}, not {expected}")
                client.run(f"SELECT * FROM {name} WHERE k = {commits * self.keys - 1}")
            client.run(f"SELECT count(*) FROM events WHERE {new_condition(self.dice)}")
            client.run("SELECT * FROM recent ORDER BY n; COMMIT")

    def subscribe(self) -> None:
        """At the end of each epoch the changes add up to one row, which only grows."""
        rows: Counter[int] = Counter()
        latest = 0
        with self.visit() as client:
            client.run(
                "DECLARE changes CURSOR WITH HOLD FOR "
                "SUBSCRIBE tumbling_total WITH (progress = true)"
            )
            for _ in range(FETCHES):
                for _, diff, total in client.run("FETCH 100 FROM changes").rows:
                    if total is not None:
                        rows[int(total)] += int(diff)
                    elif -rows or rows.total() != 1 or max(+rows) < latest:
                        raise Broken(f"after {latest}, a subscriber has {rows}")
                    else:
                        latest = max(rows := +rows)

    def change_views(self) -> None:
        birth = next(self.births)
        name = f"passing_{birth}"
        with self.visit() as client:
            if birth >= PASSING_VIEWS:
                client.run(f"DROP VIEW passing_{birth - PASSING_VIEWS}")
            client.run(f"CREATE VIEW {name} AS {passing_query(self.dice)}")
            client.run(f"CREATE INDEX ON {name} (n)")
            if birth % 2:
                client.run(
                    f"CREATE OR REPLACE VIEW {name} WITH (history = 'partial') "
                    f"AS {passing_query(self.dice)}"
                )
            if wrong := client.run(f"SELECT * FROM {name} WHERE n <> {self.keys}").rows:
                raise Broken(f"{name} has {wrong[:3]}")
            if self.commits > 1 and not number(client, f"SELECT count(*) FROM {name}"):
                raise Broken(f"{name} is empty")

    def consume_files(self) -> None:
        """The first key of each commit comes once, in order."""
        for path in sorted(self.sink.glob("*.jsonl")):
            rows = map(json.loads, path.read_text().splitlines())
            for key in sorted(row["k"] for row in rows if row.get("diff", 1) > 0):
                if key != self.delivered * self.keys:
                    raise Broken(f"the sink's row {self.delivered} has the key {key}")
                self.delivered += 1
            path.unlink()

    def scrape(self) -> None:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        address = f"http://127.0.0.1:{self.server.port('HTTP')}/metrics"
        with direct.open(address, timeout=PATIENCE_SECONDS) as response:
            response.read()


def number(client: Client, query: str) -> int:
    return int(client.run(query).rows[0][0] or 0)
