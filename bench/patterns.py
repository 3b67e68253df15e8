"""Patterns that defeat a backtracking matcher, and many keys waiting on a deadline."""

import argparse
from collections.abc import Sequence

from harness import BenchError, add_count, add_sizes, describe_machine, fresh_server
from harness import print_table

RUNS = 3
KEYS_PER_COMMIT = 10_000
START = "TIMESTAMP '2024-01-01'"

STREAM = """
CREATE STREAM events (k BIGINT, v INT, ts TIMESTAMP, WATERMARK FOR ts AS ts)
WITH (retention = '0');
"""
END = "ALTER STREAM events ADVANCE WATERMARK TO 'infinity';"

# No v is negative.
NEVER_MATCHING = {
    "(A | B)* C": "A AS v >= 0, B AS v < 10, C AS v < 0",
    "(A+)+ B": "A AS v >= 0, B AS v < 0",
}

UNSHIPPED = """
CREATE VIEW result AS SELECT * FROM events MATCH_RECOGNIZE (
  PARTITION BY k ORDER BY ts MEASURES placed.ts AS placed_at
  PATTERN (placed -> NOT shipped) WITHIN INTERVAL '2' HOUR
  DEFINE placed AS v = 0, shipped AS v = 1);
"""


def seconds_to_fail(pattern: str, rows: int) -> float:
    with fresh_server() as server:
        server.run(
            f"""{STREAM}
            CREATE VIEW result WITH (match_max_rows = {rows + 1}) AS
            SELECT * FROM events MATCH_RECOGNIZE (
              PARTITION BY k ORDER BY ts MEASURES count(*) AS n
              PATTERN ({pattern}) DEFINE {NEVER_MATCHING[pattern]});"""
        )
        milliseconds = server.timed(
            f"""INSERT INTO events SELECT 1, i % 10, {START} + i * INTERVAL '1 second'
            FROM generate_series(1, {rows}) AS i;
            {END}""",
            "SET synchronous_commit = off;",
        )
        server.require_no_view_errors()
        if server.number("SELECT count(*) FROM result") != 0:
            raise BenchError(f"{pattern} matched")
    return sum(milliseconds) / 1000


def waiting_megabytes(keys: int) -> tuple[int, int]:
    """Resident before the first order, and while they all wait."""
    with fresh_server() as server:
        server.run(STREAM + UNSHIPPED)
        idle = server.megabytes("VmRSS")
        # They span an hour, and the last is taken once the watermark reaches it.
        inserts = [
            f"INSERT INTO events SELECT i, 0, {START} + i * 3600000 / {keys} "
            "* INTERVAL '1 millisecond' FROM generate_series("
            f"{first}::BIGINT, {min(first + KEYS_PER_COMMIT, keys) - 1}) AS i;\n"
            for first in range(0, keys, KEYS_PER_COMMIT)
        ]
        server.run("".join(inserts))
        waiting = server.megabytes("VmRSS")
        early = server.number("SELECT count(*) FROM result")
        server.run("ALTER STREAM events ADVANCE WATERMARK TO '2024-01-01 03:00';")
        shown = server.number("SELECT count(*) FROM result")
        if (early, shown) != (0, keys):
            raise BenchError(
                f"{early:,} keys showed before the deadline, {shown:,} after"
            )
    return idle, waiting


def patterns(lengths: Sequence[int], keys: int) -> None:
    table = [["never matching", *(f"{rows:,} rows" for rows in lengths), "ratio"]]
    for pattern in NEVER_MATCHING:
        few, many = (
            min(seconds_to_fail(pattern, rows) for _ in range(RUNS)) for rows in lengths
        )
        name = "`" + pattern.replace("|", "\\|") + "`"
        table.append([name, f"{few:.3f} s", f"{many:.3f} s", f"{many / few:.2f}"])
    print(f"On {describe_machine()}; the best of {RUNS} runs.")
    print_table(table)
    idle, waiting = waiting_megabytes(keys)
    print(f"{keys:,} keys wait in {waiting} MB resident; with none it was {idle} MB.")


def add_flags(parser: argparse.ArgumentParser) -> None:
    add_sizes(parser, "--lengths", "rows that never match", 250_000, 1_000_000)
    add_count(parser, "--keys", "that wait", 1_000_000)


def run(given: argparse.Namespace) -> None:
    patterns(given.lengths, given.keys)
