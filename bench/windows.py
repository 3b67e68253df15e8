"""What 3,600 overlapping windows cost beside one."""

import argparse
import os
import random
import sys
from datetime import datetime, timedelta
from pathlib import Path
from statistics import median

from harness import BenchError, add_count, describe_machine, fresh_server, print_table
from harness import scratch

KEYS = 10
PER_SECOND = 1_000
START = datetime(2024, 1, 1)

# Each with the number of windows that a row is in.
WINDOWS = {
    "TUMBLE": ("TUMBLE(events, ts, INTERVAL '1' HOUR)", 1),
    "HOP": ("HOP(events, ts, INTERVAL '1' SECOND, INTERVAL '1' HOUR)", 3_600),
}


def write_input(path: Path, rows: int) -> None:
    dice = random.Random(1)
    seconds = [
        [
            f"{dice.randrange(KEYS)},{dice.randrange(1_000_000)},@.{milli:03}\n"
            for milli in range(PER_SECOND)
        ]
        for _ in range(500)
    ]
    with open(path, "w") as file:
        for second, done in enumerate(range(0, rows, PER_SECOND)):
            lines = "".join(dice.choice(seconds)[: rows - done])
            file.write(lines.replace("@", str(START + timedelta(seconds=second))))


def measure(name: str, path: Path, rows: int) -> tuple[float, str]:
    """The seconds, and the windows that start on the hour."""
    window, overlap = WINDOWS[name]
    with fresh_server() as server:
        server.run(
            f"""
            CREATE STREAM events (k BIGINT, v BIGINT, ts TIMESTAMP(3),
              WATERMARK FOR ts AS ts - INTERVAL '1' SECOND) WITH (retention = '0');
            CREATE VIEW result AS
            SELECT k, window_start, count(*) AS n, sum(v) AS total, max(v) AS high
            FROM {window} GROUP BY k, window_start, window_end EMIT FINAL;"""
        )
        os.sync()
        statements = [
            "COPY events FROM STDIN (FORMAT csv)",
            "ALTER STREAM events ADVANCE WATERMARK TO 'infinity'",
            "SELECT count(*) FROM result",
        ]
        seconds, _ = server.load(path, "SET synchronous_commit = off;", statements)
        if server.number("SELECT sum(n) FROM result") != rows * overlap:
            raise BenchError(f"{name} did not count each row {overlap:,} times")
        hours = server.run(
            "SELECT * FROM result WHERE window_start = date_trunc('hour', window_start)"
            " ORDER BY k, window_start;"
        )
    print(f"{name} took {seconds:.2f} s", file=sys.stderr)
    return seconds, hours


def windows(rows: int, repeat: int) -> None:
    with scratch() as folder:
        path = folder / "events.csv"
        write_input(path, rows)
        runs = [{w: measure(w, path, rows) for w in WINDOWS} for _ in range(repeat)]
    if len({hours for run in runs for _, hours in run.values()}) != 1:
        raise BenchError("the windows of HOP that start on the hour are not TUMBLE's")
    rates = {w: rows / median(run[w][0] for run in runs) for w in WINDOWS}
    print(f"{rows:,} rows on {describe_machine()}; the median of {repeat} run(s).")
    table = [["window", "million rows a second", "of TUMBLE"]]
    for name, rate in rates.items():
        table.append([name, f"{rate / 1e6:.2f}", f"{rate / rates['TUMBLE']:.0%}"])
    print_table(table)


def add_flags(parser: argparse.ArgumentParser) -> None:
    add_count(parser, "--rows", "of input", 20_000_000)
    add_count(parser, "--repeat", "timed runs", 3)


def run(given: argparse.Namespace) -> None:
    windows(given.rows, given.repeat)
