"""Runs a benchmark. docs/benchmarks.md gives the method."""

import argparse
import math
import sys
from collections.abc import Iterable

from commit_cost import commit_cost
from harness import BenchError
from incremental import incremental
from kafka import kafka
from memory import Settings, memory
from memory_workloads import WORKLOADS as MEMORY_WORKLOADS
from patterns import patterns
from pgbench import pgbench
from state import KINDS, state
from throughput import WORKLOADS, throughput
from windows import windows

CONTESTANTS = {
    "light": "Freshet with retention = '0', and for COPY synchronous_commit = off",
    "default": "Freshet with its defaults",
    "flink": "Flink, and with it the comparison of results",
    "ceiling": "the ceiling",
}


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is less than 1")
    return int(text)


def above_zero(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError(f"{text} is not a number above 0")
    return float(text)


def add_memory_flags(parser: argparse.ArgumentParser) -> None:
    option = parser.add_argument_group("memory").add_argument
    views = list(MEMORY_WORKLOADS)
    option("--views", nargs="+", choices=views, default=views)
    option("--budget", type=positive, default=256, help="in MB; 256 unless given")
    option(
        "--multiples",
        type=above_zero,
        nargs="+",
        default=[1, 10],
        help="sizes of the state, in budgets; 1 and 10 unless given",
    )
    option(
        "--exponents",
        type=above_zero,
        nargs="*",
        default=[0.99, 1.2],
        help="of the skewed keys' Zipf distribution; 0.99 and 1.2 unless given",
    )
    option("--commit-rows", type=positive, default=50_000, help="50,000 unless given")
    option(
        "--timed-rows",
        type=positive,
        default=500_000,
        help="for each distribution of keys; 500,000 unless given",
    )


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "benchmark",
        nargs="?",
        choices=[
            "throughput",
            "kafka",
            "commit",
            "incremental",
            "windows",
            "state",
            "patterns",
            "pgbench",
            "memory",
        ],
        default="throughput",
    )
    option = parser.add_argument_group("throughput, kafka and windows").add_argument
    option("--rows", type=positive, default=20_000_000, help="20,000,000 unless given")
    option = parser.add_argument_group("those and pgbench").add_argument
    option("--repeat", type=positive, default=3, help="timed runs; 3 unless given")
    option = parser.add_argument_group("throughput").add_argument
    option("--workloads", nargs="+", choices=WORKLOADS, default=WORKLOADS)
    option = parser.add_argument_group("throughput and kafka").add_argument
    for name, what in CONTESTANTS.items():
        option(f"--no-{name}", dest=name, action="store_false", help=f"skip {what}")
    option("--no-check", dest="check", action="store_false", help="compare no results")
    parser.add_argument_group("commit").add_argument(
        "--groups",
        type=positive,
        nargs=2,
        default=[1_000_000, 10_000_000],
        metavar=("FEW", "MANY"),
        help="1,000,000 and 10,000,000 unless given",
    )
    parser.add_argument_group("incremental").add_argument(
        "--sizes",
        type=positive,
        nargs=2,
        default=[1_000_000, 10_000_000],
        metavar=("FEW", "MANY"),
        help="rows of the large table; 1,000,000 and 10,000,000 unless given",
    )
    option = parser.add_argument_group("state").add_argument
    option(
        "--events",
        type=positive,
        nargs=2,
        default=[5_000_000, 50_000_000],
        metavar=("FEW", "MANY"),
        help="5,000,000 and 50,000,000 unless given",
    )
    option("--kinds", nargs="+", choices=list(KINDS), default=list(KINDS))
    option = parser.add_argument_group("patterns").add_argument
    option(
        "--lengths",
        type=positive,
        nargs=2,
        default=[250_000, 1_000_000],
        metavar=("FEW", "MANY"),
        help="rows that never match; 250,000 and 1,000,000 unless given",
    )
    option("--keys", type=positive, default=1_000_000, help="1,000,000 unless given")
    add_memory_flags(parser)
    return parser.parse_args()


def chosen(given: argparse.Namespace, among: Iterable[str]) -> list[str]:
    contestants = [name for name in among if getattr(given, name)]
    if not contestants:
        raise BenchError("nothing is left to run")
    return contestants


def run_throughput(given: argparse.Namespace) -> None:
    contestants = chosen(given, CONTESTANTS)
    workloads = list(dict.fromkeys(given.workloads))
    throughput(given.rows, workloads, contestants, given.repeat, given.check)


def main() -> None:
    given = parse_arguments()
    match given.benchmark:
        case "throughput":
            run_throughput(given)
        case "kafka":
            contestants = chosen(given, ["light", "default", "flink"])
            kafka(given.rows, contestants, given.repeat, given.check)
        case "commit":
            commit_cost(given.groups)
        case "incremental":
            incremental(given.sizes)
        case "windows":
            windows(given.rows, given.repeat)
        case "state":
            state(given.events, given.kinds)
        case "patterns":
            patterns(given.lengths, given.keys)
        case "pgbench":
            pgbench(given.repeat)
        case "memory":
            settings = Settings(
                given.budget,
                given.multiples,
                list(dict.fromkeys(given.exponents)),
                given.commit_rows,
                given.timed_rows,
            )
            memory(settings, list(dict.fromkeys(given.views)))


if __name__ == "__main__":
    try:
        main()
    except (BenchError, OSError) as error:
        sys.exit(f"bench: {error}")
