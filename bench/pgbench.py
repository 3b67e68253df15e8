"""Reads by key and durable INSERTs under pgbench, beside PostgreSQL's."""

import argparse
import contextlib
import os
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from harness import CACHE, ROOT, BenchError, Server, add_count, describe_machine
from harness import fresh_server, output_of, print_table
from incremental import POSTGRES_SETTINGS, Postgres

sys.path.append(str(ROOT / "tests"))
from differential.postgres import throwaway_postgres  # noqa: E402

KEYS = 1_000_000
# PostgreSQL never runs as root, so it may be unable to reach the user's cache.
POSTGRES_PARENT = Path("/var/tmp")
DURABLE = {
    "fsync": "on",
    "synchronous_commit": "on",
    "wal_buffers": "64MB",
    "min_wal_size": "2GB",
    "checkpoint_timeout": "1h",
    "autovacuum": "off",
}
# On some disks PostgreSQL gains by waiting for more commits, so it is tried both ways.
# These rows go to a table of their own, which leaves `events` the same in both servers.
DELAYED = "options='-c commit_delay=200 -c search_path=delayed'"

COLUMNS = "(k BIGINT NOT NULL, v BIGINT)"
TOTALS = "SELECT k, count(*) AS n, sum(v) AS total FROM events GROUP BY k"
FILL = f"INSERT INTO events SELECT k, k % 1000 FROM generate_series(1, {KEYS}) AS k;"
FRESHET_SCHEMA = (
    f"CREATE STREAM events {COLUMNS}; CREATE VIEW totals AS {TOTALS};{FILL}"
)
POSTGRES_SCHEMA = f"""
CREATE TABLE events {COLUMNS};
{FILL}
CREATE TABLE totals AS {TOTALS} ORDER BY k;
CREATE UNIQUE INDEX ON totals (k) INCLUDE (n, total);
CREATE SCHEMA delayed CREATE TABLE events {COLUMNS};
VACUUM (FREEZE, ANALYZE);
"""

# A missing row or a wrong one ends the run.
READ = f"""
\\set key random(1, {KEYS})
SELECT n, total FROM totals WHERE k = :key \\gset
\\set checked 1 / CASE WHEN :n = 1 AND :total = :key % 1000 THEN 1 ELSE 0 END
"""
INSERT = f"""
\\set key random(1, {KEYS})
\\set value random(1, 1000)
INSERT INTO events VALUES (:key, :value);
"""


@dataclass(frozen=True)
class Load:
    script: str
    protocol: str
    clients: int
    # The same count and seed give both servers the same statements.
    statements: int

    def rate(self, conninfo: str, seed: int) -> float:
        command = ["pgbench", "--no-vacuum", "--file=-", f"--random-seed={seed}"]
        command += [f"--protocol={self.protocol}", f"--client={self.clients}"]
        command += [f"--transactions={self.statements // self.clients}"]
        report = output_of([*command, f"{conninfo} sslmode=disable"], self.script)
        if not (found := re.search(r"^tps = ([\d.]+)", report, re.M)):
            raise BenchError(f"pgbench reported no rate:\n{report}")
        return float(found[1])


# The reads come first, while each key has its one known row.
LOADS = {
    "read by key, 1 client, prepared": Load(READ, "prepared", 1, 24_000),
    "read by key, 8 clients, prepared": Load(READ, "prepared", 8, 64_000),
    "read by key, 8 clients, as text": Load(READ, "simple", 8, 32_000),
    "durable INSERT, 32 clients, prepared": Load(INSERT, "prepared", 32, 32_000),
}


@contextlib.contextmanager
def durable_postgres() -> Iterator[Server]:
    """On the disk that Freshet writes to."""
    CACHE.mkdir(parents=True, exist_ok=True)
    if CACHE.stat().st_dev != POSTGRES_PARENT.stat().st_dev:
        raise BenchError(
            "the servers would write to different disks: "
            f"set XDG_CACHE_HOME to a folder in {POSTGRES_PARENT}"
        )
    with throwaway_postgres(POSTGRES_SETTINGS | DURABLE, POSTGRES_PARENT) as address:
        yield Postgres(f"{address} dbname=postgres")


def compare(load: Load, freshet: Server, postgres: Server, repeat: int) -> list[str]:
    """The servers take turns, so that a slow spell of the machine falls on both."""
    contestants = [freshet.conninfo(), postgres.conninfo()]
    if load.script == INSERT:
        contestants.append(f"{postgres.conninfo()} {DELAYED}")
    rounds = [
        [load.rate(conninfo, seed) for conninfo in contestants]
        for seed in range(1, repeat + 1)
    ]
    ours, *others = zip(*rounds)
    theirs = max(others, key=median)
    cells = [
        f"{median(r):,.0f} ({min(r):,.0f} to {max(r):,.0f})" for r in (ours, theirs)
    ]
    return [*cells, f"{median(ours) / median(theirs):.2f}"]


def pgbench(repeat: int) -> None:
    table = [["statements a second", "Freshet", "PostgreSQL", "ratio"]]
    with fresh_server() as freshet, durable_postgres() as postgres:
        freshet.run(f"{FRESHET_SCHEMA} CHECKPOINT;")
        postgres.run(f"{POSTGRES_SCHEMA} CHECKPOINT;")
        os.sync()
        for name, load in LOADS.items():
            table.append([name, *compare(load, freshet, postgres, repeat)])
        changed = "AS t WHERE n > 1 ORDER BY k;"
        maintained = freshet.run(f"SELECT * FROM totals {changed}")
        if maintained != postgres.run(f"SELECT * FROM ({TOTALS}) {changed}"):
            raise BenchError(
                "after the INSERTs, the view differs from PostgreSQL's rows"
            )
    print(f"The median of {repeat} runs over {KEYS:,} keys on {describe_machine()}.")
    print("Every read was checked, and the view equals PostgreSQL's GROUP BY.")
    print_table(table)


def add_flags(parser: argparse.ArgumentParser) -> None:
    add_count(parser, "--repeat", "timed runs", 3)


def run(given: argparse.Namespace) -> None:
    pgbench(given.repeat)
