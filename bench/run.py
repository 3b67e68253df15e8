"""Runs a benchmark. docs/benchmarks.md gives the method."""

import argparse
import sys

from commit_cost import commit_cost
from harness import BenchError
from incremental import incremental
from throughput import WORKLOADS, throughput

CONTESTANTS = {
    "light": "Freshet with retention = '0' and synchronous_commit = off",
    "default": "Freshet with its defaults",
    "flink": "Flink, and with it the comparison of results",
    "ceiling": "the ceiling",
}


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is less than 1")
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "benchmark",
        nargs="?",
        choices=["throughput", "commit", "incremental"],
        default="throughput",
    )
    option = parser.add_argument_group("throughput").add_argument
    option("--rows", type=positive, default=20_000_000, help="20,000,000 unless given")
    option("--workloads", nargs="+", choices=WORKLOADS, default=WORKLOADS)
    option("--repeat", type=positive, default=3, help="timed runs; 3 unless given")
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
    return parser.parse_args()


def main() -> None:
    given = parse_arguments()
    if given.benchmark == "commit":
        commit_cost(given.groups)
        return
    if given.benchmark == "incremental":
        incremental(given.sizes)
        return
    contestants = [name for name in CONTESTANTS if getattr(given, name)]
    if not contestants:
        raise BenchError("nothing is left to run")
    workloads = list(dict.fromkeys(given.workloads))
    throughput(given.rows, workloads, contestants, given.repeat, given.check)


if __name__ == "__main__":
    try:
        main()
    except (BenchError, OSError) as error:
        sys.exit(f"bench: {error}")
