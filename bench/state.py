"""Operator state after few and after many events, over keys that never return."""

import argparse
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from harness import BenchError, Server, add_sizes, fresh_server, print_table

START = datetime(2024, 1, 1)
EVENTS_PER_KEY = 4
RATES = 100
# Every window divides a commit's span, so each commit adds the same to each total.
COMMIT_SECONDS = 100
COMMITS_TO_FEW = 50

SCHEMA = """
CREATE STREAM events (k BIGINT, step INT, currency INT, ts TIMESTAMP,
  WATERMARK FOR ts AS ts - INTERVAL '1' SECOND) WITH (retention = '0');
CREATE TABLE rates (currency INT PRIMARY KEY, rate INT, ts TIMESTAMP,
  WATERMARK FOR ts AS ts) WITH (retention = '5 minutes');
"""
TUMBLE = "TUMBLE(events, ts, INTERVAL '10' SECOND)"
BY_KEY = "PARTITION BY k ORDER BY ts"


def counts(window: str) -> str:
    return f"SELECT count(*) AS x FROM {window} GROUP BY k, window_start, window_end"


def interval_join(kind: str) -> str:
    return f"""
        SELECT coalesce(b.step, 1) AS x FROM events a {kind} JOIN events b
        ON a.k = b.k AND b.step = a.step + 1
        AND b.ts BETWEEN a.ts AND a.ts + INTERVAL '5' SECOND"""


def over(call: str, frame: str = "") -> str:
    return f"SELECT {call} OVER ({BY_KEY} {frame}) AS x FROM events"


# Each has a column x, which its view adds up.
KINDS = {
    "tumble": counts(TUMBLE),
    "hop": counts("HOP(events, ts, INTERVAL '2' SECOND, INTERVAL '10' SECOND)"),
    "cumulate": counts(
        "CUMULATE(TABLE events, DESCRIPTOR(ts), "
        "INTERVAL '2' SECOND, INTERVAL '10' SECOND)"
    ),
    "session": counts(
        "SESSION(TABLE events PARTITION BY k, DESCRIPTOR(ts), INTERVAL '5' SECOND)"
    ),
    "window_join": f"""
        SELECT b.step AS x
        FROM (SELECT * FROM {TUMBLE}) AS a JOIN (SELECT * FROM {TUMBLE}) AS b
        ON a.k = b.k AND b.step = a.step + 1
        AND a.window_start = b.window_start AND a.window_end = b.window_end""",
    "window_dedupe": f"""
        SELECT step AS x FROM (
          SELECT *, row_number() OVER (
            PARTITION BY window_start, window_end, k ORDER BY ts DESC) AS place
          FROM {TUMBLE}) AS ranked
        WHERE place = 1""",
    "interval_join": interval_join("INNER"),
    "outer_interval_join": interval_join("FULL"),
    "temporal_join": """
        SELECT r.rate AS x FROM events e
        JOIN rates FOR SYSTEM_TIME AS OF e.ts AS r ON r.currency = e.currency""",
    "over_range": over("sum(step)", "RANGE INTERVAL '5' SECOND PRECEDING"),
    "over_rows": over("sum(step)", "ROWS 2 PRECEDING"),
    "lag": over("lag(step)"),
}
NEED_TTL = {"over_rows", "lag"}


@dataclass
class Reading:
    entries: dict[str, int]
    totals: dict[str, int]
    megabytes: int


def commit(number: int, events: int) -> str:
    start = START + timedelta(seconds=number * COMMIT_SECONDS)
    return f"""
        SET freshet.clock = '{start}+00';
        INSERT INTO rates SELECT i, i + 1, TIMESTAMP '{start}'
        FROM generate_series(0, {RATES - 1}) AS i;
        INSERT INTO events
        SELECT ({number * events} + i) / {EVENTS_PER_KEY}, i % {EVENTS_PER_KEY},
          i % {RATES}, TIMESTAMP '{start}'
            + i * {COMMIT_SECONDS * 1000} / {events} * INTERVAL '1 millisecond'
        FROM generate_series(0::BIGINT, {events - 1}) AS i;"""


def read(server: Server, kinds: Sequence[str]) -> Reading:
    server.require_no_view_errors()
    entries = "SELECT state_entries FROM freshet.views WHERE name = '{}_total'"
    return Reading(
        {kind: server.number(entries.format(kind)) for kind in kinds},
        {kind: server.number(f"SELECT total FROM {kind}_total") for kind in kinds},
        server.megabytes("VmRSS"),
    )


def has_grown(kind: str, before: Reading, after: Reading) -> bool:
    """A join may hold a third more than it needs, until its sweep comes round."""
    slack = before.entries[kind] // 3 if " JOIN " in KINDS[kind] else 0
    return after.entries[kind] > before.entries[kind] + slack


def state(sizes: Sequence[int], kinds: Sequence[str]) -> None:
    few, many = sizes
    unit = COMMITS_TO_FEW * EVENTS_PER_KEY
    if few % unit or many % few or many == few:
        raise BenchError(f"give a multiple of {unit}, then a greater multiple of that")
    events = few // COMMITS_TO_FEW
    kinds = list(dict.fromkeys(kinds))
    readings = []
    with fresh_server("--clock", f"manual={START}+00") as server:
        server.run(SCHEMA)
        for kind in kinds:
            options = "WITH (state_ttl = '5 minutes')" if kind in NEED_TTL else ""
            server.run(
                f"CREATE VIEW {kind}_total {options} AS "
                f"SELECT sum(x) AS total FROM ({KINDS[kind]}) AS result;"
            )
        for first in range(0, many // events, COMMITS_TO_FEW):
            commits = [commit(first + i, events) for i in range(COMMITS_TO_FEW)]
            server.run(f"SET synchronous_commit = off; {''.join(commits)}")
            done = first * events + few
            print(f"{done:,} events", file=sys.stderr)
            if done in sizes:
                readings.append(read(server, kinds))

    before, after = readings
    table = [["state entries", *(f"{size:,} events" for size in sizes)]]
    table += [[kind, *(f"{r.entries[kind]:,}" for r in readings)] for kind in kinds]
    table.append(["(resident MB)", *(str(r.megabytes) for r in readings)])
    print_table(table)
    if wrong := [k for k in kinds if after.totals[k] * few != before.totals[k] * many]:
        raise BenchError(f"totals out of proportion to the events: {', '.join(wrong)}")
    if grown := [kind for kind in kinds if has_grown(kind, before, after)]:
        raise BenchError(f"state has grown: {', '.join(grown)}")


def add_flags(parser: argparse.ArgumentParser) -> None:
    add_sizes(parser, "--events", "before each reading", 5_000_000, 50_000_000)
    parser.add_argument("--kinds", nargs="+", choices=list(KINDS), default=list(KINDS))


def run(given: argparse.Namespace) -> None:
    state(given.events, given.kinds)
