"""What a one-row change costs a view as its data grows, beside PostgreSQL's REFRESH."""

import argparse
import os
import random
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from harness import ROOT, WORKERS, BenchError, Server, add_sizes, describe_machine
from harness import fresh_server, output_of, print_table, scratch

sys.path.append(str(ROOT / "tests"))
from differential.postgres import throwaway_postgres  # noqa: E402

TURNS = 10
WARM_UP = 10
COMMITS = 50
ORDERS_PER_CUSTOMER = 10
REGIONS = 25
LEAST_ROWS = 10_000

SCHEMA = """
CREATE TABLE regions (id INT PRIMARY KEY, name TEXT);
CREATE TABLE customers (id INT PRIMARY KEY, region INT);
CREATE TABLE orders (id INT PRIMARY KEY, customer INT, amount INT);
"""

# Each order has an amount of its own. The changes delete the order of the least amount
# and insert one of the greatest, in turn, so they hit the minimum and the top ten.
VIEWS = {
    "three-way join, aggregated": """
        SELECT r.name, count(*) AS orders, sum(o.amount) AS total
        FROM orders o JOIN customers c ON c.id = o.customer
        JOIN regions r ON r.id = c.region GROUP BY r.name""",
    "outer join": """
        SELECT o.id, c.region, o.amount
        FROM orders o LEFT JOIN customers c ON c.id = o.customer""",
    "correlated subquery": """
        SELECT c.id,
          (SELECT sum(o.amount) FROM orders o WHERE o.customer = c.id) AS total
        FROM customers c""",
    "set operation": """
        SELECT customer FROM orders EXCEPT ALL SELECT id FROM customers""",
    "partitioned window": """
        SELECT id, sum(amount) OVER (PARTITION BY customer ORDER BY id) AS running
        FROM orders""",
    "top 10": "SELECT id, amount FROM orders ORDER BY amount DESC LIMIT 10",
    "MIN under deletes": "SELECT min(amount) AS least FROM orders",
}

POSTGRES_SETTINGS = {
    "shared_buffers": "2GB",
    "work_mem": "1GB",
    "maintenance_work_mem": "1GB",
    "effective_cache_size": "8GB",
    "random_page_cost": "1.1",
    "max_parallel_workers_per_gather": str(WORKERS),
    "jit": "off",
    "wal_level": "minimal",
    "max_wal_senders": "0",
    "max_wal_size": "16GB",
    "fsync": "off",
    "synchronous_commit": "off",
}
POSTGRES_INDEXES = """
CREATE INDEX ON orders (customer, id) INCLUDE (amount);
CREATE INDEX ON orders (amount);
"""


@dataclass
class Cost:
    """Milliseconds."""

    durable: float
    unsynced: float
    refresh: float


class Postgres(Server):
    def __init__(self, address: str) -> None:
        self.address = address

    def conninfo(self) -> str:
        return self.address


class Data:
    def __init__(self, rows: int, folder: Path) -> None:
        self.folder = folder
        dice = random.Random(1)
        customers = rows // ORDERS_PER_CUSTOMER
        # The last twentieth of the customers are unknown, for the outer join to pad.
        known = range(customers - customers // 20)
        tables = {
            "regions": (f"{i},region {i}\n" for i in range(REGIONS)),
            "customers": (f"{i},{i % REGIONS}\n" for i in known),
            "orders": (
                f"{i},{int(dice.random() * customers)},{i}\n" for i in range(rows)
            ),
        }
        for name, lines in tables.items():
            with open(folder / f"{name}.csv", "w") as file:
                file.writelines(lines)
        self.tables = list(tables)
        self.changes: list[str] = []
        for i in range(TURNS * (WARM_UP + COMMITS)):
            order = rows + i, dice.randrange(customers), rows + i
            self.changes.append(f"DELETE FROM orders WHERE id = {i};\n")
            self.changes.append(f"INSERT INTO orders VALUES {order};\n")

    def load(self, server: Server) -> None:
        server.run(SCHEMA)
        for name in self.tables:
            with open(self.folder / f"{name}.csv") as file:
                copy = f"COPY {name} FROM STDIN (FORMAT csv);\n"
                server.run(f"{copy}{file.read()}\\.\n")


def commit_costs(
    servers: Sequence[Server], changes: Sequence[Sequence[str]], wait: str
) -> list[float]:
    """For each server, the mean of the median DELETE and the median INSERT. The servers
    take turns, so that all meet the same moods of the disk and the scheduler."""
    settings = f"SET synchronous_commit = {wait};"
    times: list[list[float]] = [[] for _ in servers]
    for first in range(0, len(changes[0]), WARM_UP + COMMITS):
        for server, own, taken in zip(servers, changes, times):
            turn = "".join(own[first : first + WARM_UP + COMMITS])
            taken += server.timed(turn, settings)[WARM_UP:]
    return [(median(taken[0::2]) + median(taken[1::2])) / 2 for taken in times]


def digest(server: Server, folder: Path) -> tuple[int, int]:
    """The number of the view's rows, and a hash of them that ignores their order."""
    path = folder / "result"
    output_of([*server.psql(), "-o", path, "-c", "COPY (SELECT * FROM v) TO STDOUT"])
    count = total = 0
    with open(path, "rb") as file:
        while lines := file.readlines(1 << 22):
            count, total = count + len(lines), total + sum(map(hash, lines))
    return count, total


Refreshes = dict[str, tuple[float, tuple[int, int]]]


def refresh_all(data: Data) -> Refreshes:
    """For each view, PostgreSQL's best REFRESH and its result after all the changes."""
    results = {}
    with throwaway_postgres(POSTGRES_SETTINGS) as address:
        server = Postgres(address)
        data.load(server)
        server.run(
            f"{''.join(data.changes)}{POSTGRES_INDEXES}VACUUM (FREEZE, ANALYZE);"
        )
        for name, query in VIEWS.items():
            server.run(f"CREATE MATERIALIZED VIEW v AS {query} WITH NO DATA;")
            best = min(server.timed("REFRESH MATERIALIZED VIEW v;\n" * 2))
            results[name] = best, digest(server, data.folder)
            server.run("DROP MATERIALIZED VIEW v;")
    return results


def measure(
    name: str, inputs: Sequence[Data], refreshes: Sequence[Refreshes]
) -> list[Cost]:
    print(name, file=sys.stderr)
    with ExitStack() as stack:
        servers = [stack.enter_context(fresh_server()) for _ in inputs]
        for server, data in zip(servers, inputs):
            data.load(server)
            server.run(f"CREATE VIEW v AS {VIEWS[name]};\nCHECKPOINT;")
        os.sync()
        half = len(inputs[0].changes) // 2
        durable = commit_costs(servers, [one.changes[:half] for one in inputs], "on")
        unsynced = commit_costs(servers, [one.changes[half:] for one in inputs], "off")
        for server, data, peer in zip(servers, inputs, refreshes):
            if digest(server, data.folder) != peer[name][1]:
                raise BenchError(f"{name} differs from PostgreSQL")
    return list(map(Cost, durable, unsynced, (peer[name][0] for peer in refreshes)))


def incremental(sizes: Sequence[int]) -> None:
    if min(sizes) < LEAST_ROWS:
        raise BenchError(f"give sizes of {LEAST_ROWS:,} rows or more")
    with scratch() as one, scratch() as other:
        inputs = list(map(Data, sizes, [one, other]))
        refreshes = list(map(refresh_all, inputs))
        costs = {name: measure(name, inputs, refreshes) for name in VIEWS}
    print(f"One-row commits on {describe_machine()}. All results equal PostgreSQL's.")
    for title, part in {
        "Freshet, waiting for the disk": "durable",
        "Freshet, not waiting": "unsynced",
        "PostgreSQL's REFRESH": "refresh",
    }.items():
        table = [[title, *(f"{size:,} rows" for size in sizes), "ratio"]]
        for name in VIEWS:
            small, large = (getattr(cost, part) for cost in costs[name])
            table.append(
                [name, f"{small:,.3f} ms", f"{large:,.3f} ms", f"{large / small:.2f}"]
            )
        print_table(table)


def add_flags(parser: argparse.ArgumentParser) -> None:
    add_sizes(parser, "--sizes", "rows of the large table", 1_000_000, 10_000_000)


def run(given: argparse.Namespace) -> None:
    incremental(given.sizes)
