"""The cost of a one-row commit and its checkpoint as a view grows, under a reader."""

import argparse
import os
import random
import re
import subprocess
from collections.abc import Sequence
from statistics import median

from harness import BenchError, Server, add_sizes, describe_machine, fresh_server
from harness import print_table, scratch

WARM_UP = 20
COMMITS = 200
TOTAL = "SELECT sum(n) FROM totals;\n"


def fill(server: Server, groups: int) -> None:
    server.run(
        "CREATE STREAM events (k BIGINT NOT NULL, v BIGINT) WITH (retention = '0');"
        "CREATE VIEW totals AS"
        " SELECT k, count(*) AS n, sum(v) AS total FROM events GROUP BY k;"
    )
    with scratch() as folder:
        with open(folder / "events.csv", "w") as file:
            file.writelines(f"{key},1\n" for key in range(groups))
        server.load(folder / "events.csv", "", ["COPY events FROM STDIN (FORMAT csv)"])
    server.run("CHECKPOINT;")
    os.sync()


def time_commits(server: Server, groups: int) -> list[tuple[float, float]]:
    """The milliseconds of each INSERT and of the CHECKPOINT after it."""
    keys = random.Random(1).choices(range(groups), k=WARM_UP + COMMITS)
    script = "".join(
        f"INSERT INTO events VALUES ({k}, 1);\nCHECKPOINT;\n" for k in keys
    )
    output = server.run(f"\\timing on\n{script}")
    times = [float(time) for time in re.findall(r"^Time: ([\d.]+) ms", output, re.M)]
    return list(zip(times[0::2], times[1::2]))[WARM_UP:]


def measure(groups: int) -> list[tuple[float, float]]:
    with fresh_server() as server:
        fill(server, groups)
        with subprocess.Popen(
            server.psql(), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        ) as reader:
            assert reader.stdin and reader.stdout
            reader.stdin.write(f"BEGIN ISOLATION LEVEL REPEATABLE READ;\n{TOTAL}")
            reader.stdin.flush()
            before = reader.stdout.readline()
            times = time_commits(server, groups)
            pinned, _ = reader.communicate(TOTAL)
        seen = [total.strip() for total in (before, pinned, server.run(TOTAL))]
    expected = [str(groups), str(groups), str(groups + WARM_UP + COMMITS)]
    if seen != expected:
        raise BenchError(
            f"the reader, the same reader later and a new one counted {seen} events, "
            f"not {expected}"
        )
    return times


def commit_cost(sizes: Sequence[int]) -> None:
    table = [["groups", "INSERT", "CHECKPOINT", "both", "both, slowest"]]
    costs = []
    for groups in sizes:
        times = measure(groups)
        inserts, checkpoints = zip(*times)
        both = [insert + checkpoint for insert, checkpoint in times]
        costs.append(median(both))
        cells = [median(inserts), median(checkpoints), median(both), max(both)]
        table.append([f"{groups:,}", *(f"{cell:.3f} ms" for cell in cells)])
    print(f"The median of {COMMITS} commits on {describe_machine()}, a reader pinned.")
    print_table(table)
    ratio = costs[-1] / costs[0]
    print(f"{sizes[-1]:,} groups cost {ratio:.2f} times as much as {sizes[0]:,}.")


def add_flags(parser: argparse.ArgumentParser) -> None:
    add_sizes(parser, "--groups", "of the view", 1_000_000, 10_000_000)


def run(given: argparse.Namespace) -> None:
    commit_cost(given.groups)
