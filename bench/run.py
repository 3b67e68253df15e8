"""Runs a benchmark. docs/performance.md gives the method."""

import argparse
import sys

import commit_cost
import incremental
import kafka
import latency
import memory
import nexmark.contest
import nexmark.on_dbsp
import nexmark.on_esper
import patterns
import pgbench
import rules
import scaling
import state
import throughput
import windows
from harness import BenchError

# Each has a docstring, add_flags(parser) and run(given).
BENCHMARKS = {
    "throughput": throughput,
    "nexmark": nexmark.contest,
    "dbsp": nexmark.on_dbsp,
    "esper": nexmark.on_esper,
    "scaling": scaling,
    "rules": rules,
    "latency": latency,
    "kafka": kafka,
    "commit": commit_cost,
    "incremental": incremental,
    "windows": windows,
    "state": state,
    "patterns": patterns,
    "pgbench": pgbench,
    "memory": memory,
}
DEFAULT = "throughput"


def name_first(arguments: list[str]) -> list[str]:
    """The benchmark's name may follow flags, or be left out."""
    for place, argument in enumerate(arguments):
        if argument in BENCHMARKS:
            return [argument, *arguments[:place], *arguments[place + 1 :]]
    if arguments and (arguments[0] in ("-h", "--help") or arguments[0][:1] != "-"):
        return arguments
    return [DEFAULT, *arguments]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(
        dest="benchmark", metavar="BENCHMARK", help=f"{DEFAULT} unless given"
    )
    for name, module in BENCHMARKS.items():
        about = module.__doc__
        module.add_flags(commands.add_parser(name, help=about, description=about))
    given = parser.parse_args(name_first(sys.argv[1:]))
    BENCHMARKS[given.benchmark].run(given)


if __name__ == "__main__":
    try:
        main()
    except (BenchError, OSError) as error:
        sys.exit(f"bench: {error}")
