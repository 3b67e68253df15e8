"""Compares Freshet's views with PostgreSQL on generated queries and histories."""

import argparse
import os
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

from .postgres import throwaway_postgres
from .scenario import Author, Commit, Restart, Scenario
from .servers import Client, Freshet, ShuffledPostgres
from .shrink import reproduction, shrink
from .trial import Difference, Stage

BUILD = Path(__file__).resolve().parents[2] / "build"
VIEWS_PER_ROUND = 50
SETTINGS = {
    "fsync": "off",
    "jit": "off",
    "autovacuum": "off",
    "statement_timeout": "20s",
}
SETTINGS |= {"max_parallel_workers_per_gather": "0", "log_min_messages": "log"}


@dataclass
class Tally:
    counts: Counter[str] = field(default_factory=Counter)
    features: Counter[str] = field(default_factory=Counter)
    rejected: Counter[str] = field(default_factory=Counter)
    differences: list[tuple[str, Difference]] = field(default_factory=list)

    def add(self, other: "Tally") -> None:
        self.counts += other.counts
        self.features += other.features
        self.rejected += other.rejected
        self.differences += other.differences


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is less than 1")
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="./dev differential",
        description=__doc__,
        formatter_class=argparse.ArgumentDefaultsHelpFormatter,
    )
    option = parser.add_argument
    option("--queries", type=positive, default=1000, help="how many to compare")
    option("--seed", type=int, default=1, help="decides all that is generated")
    option("--round", type=int, default=0, help="the first round to play")
    cores = len(os.sched_getaffinity(0))
    option("--jobs", type=positive, default=cores, help="rounds at a time")
    option("--shrink", type=int, default=6, help="how many differences to shrink")
    option("--shrink-seconds", type=positive, default=30, help="the time for each")
    option(
        "--without", nargs="+", default=[], metavar="FEATURE", help="leave these out"
    )
    option("--self-check", action="store_true", help="compare PostgreSQL with itself")
    option("--program", type=Path, default=BUILD / "bin" / "freshet", help="to test")
    option("--output", type=Path, default=BUILD / "differences", help="for .slt files")
    return parser.parse_args()


@cache
def own_database(address: str, purpose: str) -> str:
    name = f"{purpose}_{os.getpid()}"
    Client(address).run(f"CREATE DATABASE {name}")
    return f"{address} dbname={name}"


def stage_for(given: argparse.Namespace, address: str) -> Stage:
    postgres = Client(own_database(address, "reference"))
    if given.self_check:
        return Stage(
            postgres, partial(ShuffledPostgres, own_database(address, "subject"))
        )
    return Stage(postgres, partial(Freshet, given.program))


def history_features(scenario: Scenario) -> Counter[str]:
    features: Counter[str] = Counter()
    for step in scenario.steps:
        if isinstance(step, Restart):
            features["killed restart" if step.kill else "clean restart"] += 1
        elif isinstance(step, Commit):
            features.update(statement.feature for statement in step.statements)
            features["transaction"] += len(step.statements) > 1
    return features


def play_round(given: argparse.Namespace, address: str, number: int) -> Tally:
    stage = stage_for(given, address)
    author = Author(f"{given.seed}/{number}", stage.postgres, given.without)
    scenario, outcome = stage.play_through(author.write(VIEWS_PER_ROUND))
    tally = Tally(outcome.counts, history_features(scenario), author.rejected)
    played = [] if outcome.aborted else scenario.views()
    views = {view.name: view for view in played if view.name not in outcome.rejected}
    for found in outcome.differences:
        name = found.view.name if found.view else "history"
        tally.differences.append((f"seed{given.seed}-round{number}-{name}", found))
        views |= {name: found.view} if found.view else {}
    for name, view in views.items():
        tally.features.update(view.query.features())
        tally.counts.update(
            queries=1,
            non_empty=name in outcome.non_empty,
            changed=name in outcome.changed,
        )
    return tally


def write_shrunk(
    given: argparse.Namespace, address: str, name: str, found: Difference
) -> str:
    found = shrink(stage_for(given, address), found, given.shrink_seconds)
    path = given.output / f"{name}.slt"
    path.write_text(reproduction(found, name))
    query = found.view.query.text if found.view else ""
    return f"{path}\n  {found.detail}\n  {query}"


def symptom(difference: Difference) -> str:
    """The same for differences that look alike."""
    if difference.kind.startswith("wrong"):
        return difference.kind
    return difference.detail.splitlines()[0][:100]


def most_telling(tally: Tally, count: int) -> list[tuple[str, Difference]]:
    """The shortest of each symptom, then the second shortest of each, and so on."""
    seen: Counter[str] = Counter()

    def turn(entry: tuple[str, Difference]) -> int:
        seen[symptom(entry[1])] += 1
        return seen[symptom(entry[1])]

    def length(entry: tuple[str, Difference]) -> int:
        return sum(len(view.query.text) for view in entry[1].scenario.views())

    return sorted(sorted(tally.differences, key=length), key=turn)[:count]


def report(tally: Tally, seconds: float) -> None:
    counts = tally.counts
    print("Queries with each feature, and steps of each kind:")
    for feature, count in sorted(tally.features.items(), key=lambda f: f[0].lower()):
        print(f"{count:8,}  {feature}")
    print(f"Rejected by PostgreSQL and not counted: {dict(tally.rejected)}")
    print(f"{counts['queries']:,} queries in {seconds:.0f} s")
    print(f"{counts['non_empty']:,} had rows, and {counts['changed']:,} changed")
    print(f"{counts['results']:,} results, {counts['non_empty_results']:,} not empty")
    print(f"{len(tally.differences):,} differences", flush=True)
    for text, count in Counter(symptom(d) for _, d in tally.differences).most_common():
        print(f"{count:8,}  {text}", flush=True)


def run(given: argparse.Namespace, address: str, pool: ProcessPoolExecutor) -> bool:
    tally, started, first = Tally(), time.monotonic(), given.round
    # Views that could not be compared are made up for, unless the run has failed.
    while (
        missing := given.queries - tally.counts["queries"]
    ) > 0 and not tally.differences:
        rounds = range(first, first - (-missing // VIEWS_PER_ROUND))
        first = rounds.stop
        for played in pool.map(partial(play_round, given, address), rounds):
            tally.add(played)
            for name, found in played.differences:
                given.output.mkdir(parents=True, exist_ok=True)
                (given.output / f"{name}.slt").write_text(reproduction(found, name))
            if sys.stderr.isatty():
                print(f"{tally.counts['queries']:,} queries", end="\r", file=sys.stderr)
    report(tally, time.monotonic() - started)
    if tally.differences:
        print(f"Each has a reproduction in {given.output}.", flush=True)
    chosen = most_telling(tally, given.shrink)
    for job in [pool.submit(write_shrunk, given, address, *entry) for entry in chosen]:
        print(job.result(), flush=True)
    return not tally.differences


def main() -> bool:
    given = parse_arguments()
    with throwaway_postgres(SETTINGS) as address, ProcessPoolExecutor(
        given.jobs
    ) as pool:
        return run(given, address, pool)


if __name__ == "__main__":
    try:
        sys.exit(0 if main() else 1)
    except (OSError, ValueError) as error:
        sys.exit(f"differential: {error}")
