"""Queries beside an engine that is given its input in memory. Freshet's time is that of
its commits, which begins when the input is decoded."""

import argparse
import subprocess
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from digest import DIGESTER, Digest
from harness import BenchError, describe_machine, print_table
from nexmark.events import Events
from nexmark.on_freshet import run_query
from nexmark.queries import QUERIES

Command = Sequence[str | Path]


def seconds_and_result(rival: str, command: Command) -> tuple[float, Digest]:
    """A rival prints its seconds, and then its changes as CSV, each after + or -."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, bufsize=0) as process:
        assert process.stdout
        seconds = process.stdout.readline()
        digester = [str(DIGESTER), "--signed"]
        digest = subprocess.check_output(digester, stdin=process.stdout, text=True)
    if process.returncode != 0:
        raise BenchError(f"{rival} failed")
    return float(seconds), Digest.parse(digest)


def compare(
    rival: str,
    names: Iterable[str],
    command_for: Callable[[str, Events], Command],
    given: argparse.Namespace,
) -> None:
    events = Events(given.events)
    table = [["million events a second", "Freshet", rival, "ratio"]]
    for name in names:
        theirs, expected = seconds_and_result(rival, command_for(name, events))
        ours = run_query(QUERIES[name], events, given.commit_events, expected=expected)
        seconds = ours.commit_seconds
        rates = [f"{events.count / each / 1e6:.2f}" for each in (seconds, theirs)]
        table.append([name, *rates, f"{theirs / seconds:.2f}"])
        print(*table[-1], file=sys.stderr)
    print(f"{events.count:,} events on {describe_machine()}. The results are equal.")
    print_table(table)
