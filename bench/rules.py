"""A thousand rules on one stream, each with its own equality filter, beside one."""

import argparse
import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from statistics import median

from harness import BenchError, Server, add_count, describe_machine, fresh_server
from harness import print_table, scratch
from rule_shapes import SHAPES, START, STREAM, Payments, Shape

UNSYNCED = "SET synchronous_commit = off;"
INSERTS = 100
# They meet no rule. Their times lie before the input's, and each moves the watermark.
IDLE_INSERTS = "".join(
    f"INSERT INTO payments VALUES (0, NULL, 0, 0, '{START - timedelta(seconds=i)}');\n"
    for i in range(INSERTS, 0, -1)
)


@dataclass
class Contestant:
    name: str
    queries: list[str]
    # For each query, its rows in sorted order.
    expected: list[list[str]]


@dataclass
class Run:
    seconds: float
    create_seconds: float
    insert_milliseconds: float
    created_megabytes: int
    peak_megabytes: int


def add_flags(parser: argparse.ArgumentParser) -> None:
    option = parser.add_argument
    add_count(parser, "--rules", "on the stream", 1_000)
    add_count(parser, "--rows", "of input", 10_000_000)
    option("--shapes", nargs="+", choices=list(SHAPES), default=list(SHAPES))
    option(
        "--matching",
        type=int,
        nargs="+",
        choices=range(1, 101),
        default=[100, 10],
        metavar="PERCENT",
        help="of the rows, that have some rule's merchant; 100 and 10 unless given",
    )
    add_count(parser, "--repeat", "timed runs", 3)


def contestants(shape: Shape, payments: Payments, rules: int) -> list[Contestant]:
    """The one rule comes first."""
    alerts: list[list[str]] = [[] for _ in range(rules)]
    for merchant, rest in sorted(shape.model(payments)):
        if merchant < rules:
            alerts[merchant].append(f"{merchant},{rest}")
    merged = sorted(row for rows in alerts for row in rows)
    if not merged:
        raise BenchError("no rule would fire: give more --rows")
    queries = list(map(shape.rule, range(rules)))
    return [
        Contestant("1 rule", queries[:1], alerts[:1]),
        Contestant(f"{rules:,} rules", queries, alerts),
        Contestant("merged into 1 view", [shape.merged(rules)], [merged]),
    ]


def require_equal(server: Server, contestant: Contestant) -> None:
    views = range(len(contestant.queries))
    output = server.run("".join(f"SELECT * FROM rule_{i};\n\\echo .\n" for i in views))
    for i, (rows, expected) in enumerate(zip(output.split(".\n"), contestant.expected)):
        if (found := sorted(rows.splitlines())) != expected:
            raise BenchError(
                f"{contestant.name}: the {len(found):,} rows of rule_{i} are not the "
                f"model's {len(expected):,}. It is\n{contestant.queries[i]}"
            )


def measure(contestant: Contestant, path: Path) -> Run:
    views = [f"CREATE VIEW rule_{i} AS {q};" for i, q in enumerate(contestant.queries)]
    statements = [
        "COPY payments FROM STDIN (FORMAT csv)",
        "ALTER STREAM payments ADVANCE WATERMARK TO 'infinity'",
        f"SELECT count(*) FROM rule_{len(views) - 1}",
    ]
    with fresh_server() as server:
        server.run(STREAM)
        create = sum(server.timed("\n".join(views))) / 1000
        created = server.megabytes("VmRSS")
        insert = median(server.timed(IDLE_INSERTS, UNSYNCED))
        server.run("CHECKPOINT;")
        os.sync()
        seconds, count = server.load(path, UNSYNCED, statements)
        peak = server.megabytes("VmHWM")
        server.require_no_view_errors()
        require_equal(server, contestant)
    if int(count) != len(contestant.expected[-1]):
        raise BenchError(f"{contestant.name}: the clock stopped at {count} rows")
    print(f"{contestant.name} took {seconds:.2f} s", file=sys.stderr)
    return Run(seconds, create, insert, created, peak)


def compare(
    shape: str, among: Sequence[Contestant], path: Path, given: argparse.Namespace
) -> list[list[str]]:
    print(shape, file=sys.stderr)
    turns = [[measure(one, path) for one in among] for _ in range(given.repeat)]
    alone = median(turn[0].seconds for turn in turns)
    lines = []
    for contestant, runs in zip(among, zip(*turns)):
        seconds = median(run.seconds for run in runs)
        lines.append(
            [
                f"{shape}, {contestant.name}",
                f"{sum(map(len, contestant.expected)):,}",
                f"{given.rows / seconds / 1e6:.2f}",
                f"{alone / seconds:.1%}",
                f"{median(run.insert_milliseconds for run in runs):.3f} ms",
                f"{median(run.create_seconds for run in runs):.2f} s",
                f"{max(run.created_megabytes for run in runs):,}",
                f"{max(run.peak_megabytes for run in runs):,}",
            ]
        )
    return lines


def run(given: argparse.Namespace) -> None:
    head = ["alerts", "million rows a second", "of 1 rule", "one INSERT", "to create"]
    head += ["MB, created", "MB, peak"]
    tables = []
    for percent in dict.fromkeys(given.matching):
        payments = Payments(given.rows, merchants=given.rules * 100 // percent)
        matching = sum(merchant < given.rules for merchant in payments.merchant)
        table = [[f"{matching / given.rows:.0%} of rows meet a rule", *head]]
        with scratch() as folder:
            payments.write(folder / "payments.csv")
            for shape in dict.fromkeys(given.shapes):
                among = contestants(SHAPES[shape], payments, given.rules)
                table += compare(shape, among, folder / "payments.csv", given)
        tables.append(table)
    print(f"{given.rows:,} rows on {describe_machine()}.")
    print(f"The median of {given.repeat} run(s). Every view equals the model.")
    for table in tables:
        print_table(table)
