"""From INSERT to subscriber under load, beside a durable INSERT in PostgreSQL."""

import argparse
import math
import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

from harness import PROGRAMS, BenchError, Server, describe_machine, fresh_server
from harness import add_count, output_of, print_table
from pgbench import durable_postgres

COLUMNS = "(id BIGINT NOT NULL, k BIGINT NOT NULL, amount BIGINT NOT NULL)"
# Every event goes through both views. Only bench_latency's probes have such an amount.
FRESHET_SCHEMA = f"""
CREATE STREAM events {COLUMNS};
CREATE VIEW totals AS
SELECT k, count(*) AS n, sum(amount) AS total FROM events GROUP BY k;
CREATE VIEW alerts AS SELECT id, k, amount FROM events WHERE amount >= 1000000;
"""
CHECKPOINTS = "SELECT checkpoints FROM freshet.server"

LEAST_CHECKPOINTS = 3
LEAST_SHARE_OF_RATE = 0.99


@dataclass
class Turn:
    """Milliseconds from the scheduled moment of each COPY or probe."""

    copied: list[float]
    answered: list[float]
    ended: list[float]
    # The events that were sent, probes too, and their total amount.
    sent: tuple[int, int]
    checkpoints: int = 0

    def share_of_rate(self, seconds: int) -> float:
        return seconds / (seconds + self.copied[-1] / 1000)


def add_flags(parser: argparse.ArgumentParser) -> None:
    add_count(parser, "--rate", "events a second", 100_000)
    add_count(parser, "--keys", "of the aggregate", 100_000)
    add_count(parser, "--seconds", "of a turn", 15)
    add_count(parser, "--repeat", "turns of each", 3)
    add_count(parser, "--checkpoint-interval", "in seconds", 2)


def take_turn(server: Server, rate: int, given: argparse.Namespace, *view: str) -> Turn:
    conninfo = f"{server.conninfo()} sslmode=disable"
    numbers = map(str, [given.seconds, rate, given.keys])
    output = output_of([PROGRAMS / "bench_latency", conninfo, *numbers, *view])
    *lines, last = output.splitlines()
    copied, answered, ended = ([int(us) / 1000 for us in s.split()] for s in lines)
    events, amount = map(int, last.split())
    return Turn(copied, answered, ended, (events, amount))


def settle(server: Server) -> None:
    """So that nothing of one turn is left to be written during the next."""
    server.run("CHECKPOINT;")
    os.sync()


def require_stored(server: Server, query: str, turns: Sequence[Turn]) -> None:
    sent = ",".join(str(sum(each)) for each in zip(*(turn.sent for turn in turns)))
    if (found := server.run(f"{query};").strip()) != sent:
        raise BenchError(f"{query} gave {found}, not {sent}")


def freshet_turn(server: Server, rate: int, given: argparse.Namespace) -> Turn:
    before = server.number(CHECKPOINTS)
    turn = take_turn(server, rate, given, "alerts")
    turn.checkpoints = server.number(CHECKPOINTS) - before
    if turn.checkpoints < LEAST_CHECKPOINTS:
        raise BenchError(
            f"only {turn.checkpoints} checkpoint(s) fell in a turn: "
            "give more --seconds or a shorter --checkpoint-interval"
        )
    if rate and (share := turn.share_of_rate(given.seconds)) < LEAST_SHARE_OF_RATE:
        raise BenchError(f"Freshet took only {share * rate:,.0f} events a second")
    settle(server)
    return turn


def postgres_turn(server: Server, rate: int, given: argparse.Namespace) -> Turn:
    turn = take_turn(server, rate, given)
    require_stored(server, "SELECT count(*), sum(amount) FROM events", [turn])
    server.run("TRUNCATE events;")
    settle(server)
    return turn


def percentile(values: Sequence[float], percent: int) -> float:
    """By nearest rank."""
    return sorted(values)[math.ceil(len(values) * percent / 100) - 1]


def report(delays: dict[str, list[list[float]]]) -> None:
    """For each line, the delays of each turn. The first is the yardstick."""
    pooled = {name: list(chain(*turns)) for name, turns in delays.items()}
    yardstick = percentile(next(iter(pooled.values())), 99)
    table = [["milliseconds", "p50", "p99", "max", "p99 of a turn", "p99, ratio"]]
    for name, values in pooled.items():
        each = [percentile(turn, 99) for turn in delays[name]]
        cells = [f"{percentile(values, percent):.3f}" for percent in (50, 99, 100)]
        cells.append(f"{min(each):.3f} to {max(each):.3f}")
        table.append([name, *cells, f"{percentile(values, 99) / yardstick:.2f}"])
    print_table(table)


def run(given: argparse.Namespace) -> None:
    flags = ["--checkpoint-interval", str(given.checkpoint_interval)]
    ours: dict[int, list[Turn]] = {0: [], given.rate: []}
    theirs: dict[int, list[Turn]] = {0: [], given.rate: []}
    with fresh_server(*flags) as freshet, durable_postgres() as postgres:
        freshet.run(FRESHET_SCHEMA)
        postgres.run(f"CREATE TABLE events {COLUMNS};")
        settle(postgres)
        for _ in range(given.repeat):
            for rate in ours:
                print(f"{rate:,} events a second", file=sys.stderr)
                theirs[rate].append(postgres_turn(postgres, rate, given))
                ours[rate].append(freshet_turn(freshet, rate, given))
        idle, loaded = ours.values()
        require_stored(freshet, "SELECT sum(n), sum(total) FROM totals", idle + loaded)
    print(f"{given.repeat} turn(s) of {given.seconds} s on {describe_machine()}.")
    print(f"All {sum(len(turn.ended) for turn in loaded):,} probes of a line arrived.")
    print(f"{sum(turn.checkpoints for turn in loaded)} checkpoints fell under load.")
    for name, turns in {"Freshet": loaded, "PostgreSQL": theirs[given.rate]}.items():
        held = given.rate * min(turn.share_of_rate(given.seconds) for turn in turns)
        behind = max(max(turn.copied) for turn in turns)
        print(f"{name} held {held:,.0f} events a second, {behind:.1f} ms late at most.")
    report(
        {
            "PostgreSQL, INSERT, idle": [turn.ended for turn in theirs[0]],
            "PostgreSQL, INSERT, loaded": [turn.ended for turn in theirs[given.rate]],
            "Freshet, INSERT, idle": [turn.answered for turn in idle],
            "Freshet, INSERT, loaded": [turn.answered for turn in loaded],
            "Freshet, to the subscriber, idle": [turn.ended for turn in idle],
            "Freshet, to the subscriber, loaded": [turn.ended for turn in loaded],
        }
    )
