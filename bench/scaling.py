"""An aggregate on two workers beside one, with even keys and with one hot key."""

import argparse
import contextlib
import os
import random
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from harness import BenchError, Server, describe_machine, fresh_server, positive
from harness import add_count, print_table, scratch

SCHEMA = """
CREATE STREAM events (k BIGINT NOT NULL, v BIGINT) WITH (retention = '0');
CREATE VIEW result AS
SELECT k, count(*) AS n, sum(v) AS total, max(v) AS high FROM events GROUP BY k;
"""
STATEMENTS = ["COPY events FROM STDIN (FORMAT csv)", "SELECT count(*) FROM result"]
WAITED = "SELECT commit_wait_seconds FROM freshet.server;"

# The share of the events that have key 0.
SKEWS = {"even": 0.0, "half on one": 0.5}
VALUES = 1_000_000


@dataclass(frozen=True)
class Placement:
    """Cores are places in two_cores(). One worker can keep two busy: a COPY is read by
    the connection's thread while the pool's decodes it."""

    workers: int
    server_cores: tuple[int, ...]
    client_cores: tuple[int, ...]


# The last is compared with each of the others.
PLACEMENTS = {
    "1 worker, 1 core": Placement(1, (0,), (0,)),
    "1 worker, 1 core, and the client on the other": Placement(1, (0,), (1,)),
    "1 worker, 2 cores": Placement(1, (0, 1), (0, 1)),
    "2 workers, 2 cores": Placement(2, (0, 1), (0, 1)),
}


@dataclass
class Run:
    seconds: float
    # A COPY goes through the views when it commits, after all of it has been decoded.
    commit_seconds: float
    cpu_seconds: float


def add_flags(parser: argparse.ArgumentParser) -> None:
    add_count(parser, "--rows", "of input", 20_000_000)
    about = "10,000 and 1,000,000 unless given"
    keys = [10_000, 1_000_000]
    parser.add_argument("--keys", type=positive, nargs="+", default=keys, help=about)
    add_count(parser, "--repeat", "timed runs", 5)


def two_cores() -> list[int]:
    """Two threads of one physical core would not do."""
    cores: dict[str, int] = {}
    for cpu in sorted(os.sched_getaffinity(0)):
        topology = Path(f"/sys/devices/system/cpu/cpu{cpu}/topology")
        cores.setdefault((topology / "thread_siblings_list").read_text(), cpu)
    if len(cores) < 2:
        raise BenchError("this needs two physical cores")
    return list(cores.values())[:2]


@contextlib.contextmanager
def confined(cores: list[int]) -> Iterator[None]:
    """A program that starts meanwhile stays on these cores, with all its threads."""
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, cores)
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)


def write_input(path: Path, rows: int, keys: int, hot_share: float) -> str:
    """Gives the view's rows, in the order of their keys."""
    draw = random.Random(1).random
    counts, totals, highs = [0] * keys, [0] * keys, [0] * keys
    with open(path, "w") as file:
        for _ in range(rows):
            key = 0 if draw() < hot_share else int(draw() * keys)
            value = int(draw() * VALUES)
            file.write(f"{key},{value}\n")
            counts[key] += 1
            totals[key] += value
            highs[key] = max(highs[key], value)
    groups = zip(range(keys), counts, totals, highs)
    return "".join(f"{k},{n},{total},{high}\n" for k, n, total, high in groups if n)


def load(server: Server, path: Path, expected: str) -> Run:
    waited, cpu = float(server.run(WAITED)), server.cpu_seconds()
    seconds, count = server.load(path, "SET synchronous_commit = off;", STATEMENTS)
    cpu = server.cpu_seconds() - cpu
    waited = float(server.run(WAITED)) - waited
    if int(count) != expected.count("\n"):
        raise BenchError(f"the clock stopped at {count} groups")
    return Run(seconds, waited, cpu)


def measure(name: str, path: Path, expected: str) -> Run:
    placement, cores = PLACEMENTS[name], two_cores()
    with (
        confined([cores[i] for i in placement.server_cores]),
        fresh_server("--workers", str(placement.workers)) as server,
    ):
        server.run(SCHEMA)
        os.sync()
        with confined([cores[i] for i in placement.client_cores]):
            taken = load(server, path, expected)
        if server.run("SELECT * FROM result ORDER BY k;") != expected:
            raise BenchError(f"{name}: the view differs from the model")
    print(f"{name} took {taken.seconds:.2f} s", file=sys.stderr)
    return taken


def compare(title: str, path: Path, expected: str, repeat: int) -> list[list[str]]:
    turns = [[measure(n, path, expected) for n in PLACEMENTS] for _ in range(repeat)]
    medians = [
        Run(
            median(one.seconds for one in runs),
            median(one.commit_seconds for one in runs),
            median(one.cpu_seconds for one in runs),
        )
        for runs in zip(*turns)
    ]
    two = medians[-1]
    head = ["seconds", "2 workers' gain", "of them in the view", "gain there"]
    table = [[title, *head, "CPU seconds", "busy cores"]]
    for name, one in zip(PLACEMENTS, medians):
        table.append(
            [
                name,
                f"{one.seconds:.3f}",
                "" if one is two else f"{one.seconds / two.seconds:.2f}",
                f"{one.commit_seconds:.3f}",
                "" if one is two else f"{one.commit_seconds / two.commit_seconds:.2f}",
                f"{one.cpu_seconds:.2f}",
                f"{one.cpu_seconds / one.seconds:.2f}",
            ]
        )
    return table


def run(given: argparse.Namespace) -> None:
    two_cores()
    tables = []
    with scratch() as folder:
        path = folder / "events.csv"
        for keys in dict.fromkeys(given.keys):
            for skew, hot_share in SKEWS.items():
                title = f"{keys:,} keys, {skew}"
                print(title, file=sys.stderr)
                expected = write_input(path, given.rows, keys, hot_share)
                tables.append(compare(title, path, expected, given.repeat))
    print(f"{given.rows:,} rows on {describe_machine()}.")
    print(f"The median of {given.repeat} run(s). Every result equals the model's.")
    for table in tables:
        print_table(table)
