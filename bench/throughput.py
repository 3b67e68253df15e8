"""Rows a second from the first byte of COPY to the result, beside the peers."""

import argparse
import os
import sys
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

import flink
from digest import Digest
from harness import BenchError, add_count, add_skips, describe_machine, fresh_server
from harness import not_skipped, print_table, read_through, scratch
from peers import Ceiling, Workloads

WORKLOADS = ["filter", "group", "tumble", "hop", "pattern"]
WINDOWED = {"tumble", "hop"}
WAITING = WINDOWED | {"pattern"}
CONTESTANTS = {
    "light": "Freshet with retention = '0' and synchronous_commit = off",
    "default": "Freshet with its defaults",
    "flink": "Flink, and with it the comparison of results",
    "ceiling": "the ceiling",
}


@dataclass
class Mode:
    name: str
    stream_options: str
    settings: str


MODES = {
    "light": Mode(
        "Freshet, light", "WITH (retention = '0')", "SET synchronous_commit = off;"
    ),
    "default": Mode("Freshet, defaults", "", ""),
}


@dataclass
class Run:
    seconds: float
    peak_megabytes: int = 0


def run_freshet(
    workloads: Workloads, workload: str, mode: Mode, expected: Digest | None
) -> Run:
    emit = "EMIT FINAL" if workload in WINDOWED else ""
    statements = ["COPY bids FROM STDIN (FORMAT csv)"]
    if workload in WAITING:
        statements.append("ALTER STREAM bids ADVANCE WATERMARK TO 'infinity'")
    statements.append("SELECT count(*) FROM result")

    with fresh_server() as server:
        server.run(
            f"CREATE STREAM bids ({workloads.columns}) {mode.stream_options};"
            f"CREATE VIEW result AS {workloads.queries[workload]} {emit};"
        )
        path = workloads.input(workload)
        read_through(path)
        os.sync()
        seconds, count = server.load(path, mode.settings, statements)
        run = Run(seconds, server.megabytes("VmHWM"))
        server.require_no_view_errors()
        if expected is not None:
            expected.require_equal(Digest.of_query(server))
            if int(count) != expected.rows:
                raise BenchError(f"{workload}: the clock stopped at {count} rows")
    return run


def flink_result(workloads: Workloads, workload: str) -> Digest:
    source = flink.csv_files(workloads.flink_input(workload))
    with flink.fresh_cluster() as cluster:
        return cluster.result(workloads.flink_job(workload, source))


def run_flink(workloads: Workloads, workload: str) -> Run:
    halves = workloads.flink_input(workload)
    read_through(halves)
    with flink.fresh_cluster() as cluster:
        outcome = cluster.run(workloads.flink_job(workload, flink.csv_files(halves)))
        return Run(outcome.run_seconds, cluster.peak_megabytes())


def report(rows: dict[str, int], runs: dict[str, dict[str, list[Run]]]) -> None:
    """`runs` is by contestant, then by workload."""
    rates = {
        name: [rows[w] / median(run.seconds for run in by[w]) for w in by]
        for name, by in runs.items()
    }
    workloads = list(next(iter(runs.values())))
    table = [["million rows a second", *workloads]]
    table.append(["(rows)", *(f"{rows[name]:,}" for name in workloads)])
    for name, each in rates.items():
        table.append([name, *(f"{rate / 1e6:.2f}" for rate in each)])
    for peer, style in [("Flink", "{:.1f}x"), ("ceiling", "{:.0%}")]:
        for mode in MODES.values():
            if peer in rates and mode.name in rates:
                pairs = zip(rates[mode.name], rates[peer])
                ratios = [style.format(ours / theirs) for ours, theirs in pairs]
                table.append([f"{mode.name} / {peer}", *ratios])
    print_table(table)

    table = [["peak resident MB", *workloads]]
    for name, by in runs.items():
        peaks = [max(run.peak_megabytes for run in each) for each in by.values()]
        if any(peaks):
            table.append([name, *map(str, peaks)])
    if len(table) > 1:
        print_table(table)


def throughput(
    rows: int,
    names: Sequence[str],
    contestants: Sequence[str],
    repeat: int,
    check: bool,
) -> None:
    workloads = Workloads(rows)
    modes = [mode for key, mode in MODES.items() if key in contestants]
    runs: dict[str, dict[str, list[Run]]] = defaultdict(lambda: defaultdict(list))
    compared = []

    def record(contestant: str, workload: str, run: Run) -> None:
        print(f"{workload}: {contestant} took {run.seconds:.2f} s", file=sys.stderr)
        runs[contestant][workload].append(run)

    with scratch() as folder:
        ceiling = Ceiling(workloads, folder) if "ceiling" in contestants else None
        for name in names:
            checked = "flink" in contestants and modes and check
            expected = flink_result(workloads, name) if checked else None
            for turn in range(repeat):
                wanted = expected if turn == 0 else None
                for mode in modes:
                    record(mode.name, name, run_freshet(workloads, name, mode, wanted))
                if "flink" in contestants:
                    record("Flink", name, run_flink(workloads, name))
                if ceiling:
                    record("ceiling", name, Run(ceiling.seconds(name)))
            if expected is not None:
                compared.append(f"{name} {expected.rows:,} rows")

    print(f"On {describe_machine()}; the median of {repeat} run(s).")
    report({name: workloads.rows(name) for name in names}, runs)
    if not modes:
        return
    print("Light is retention = '0' and synchronous_commit = off.")
    if compared:
        print(f"The results equal Flink's: {', '.join(compared)}.")
    else:
        print("The results were not compared with Flink's.")
    with fresh_server() as server:
        server.run("SELECT 1;")
        print(f"The idle server has {server.megabytes('VmRSS')} MB resident.")


def add_flags(parser: argparse.ArgumentParser) -> None:
    add_count(parser, "--rows", "of input", 20_000_000)
    add_count(parser, "--repeat", "timed runs", 3)
    parser.add_argument("--workloads", nargs="+", choices=WORKLOADS, default=WORKLOADS)
    add_skips(parser, CONTESTANTS | {"check": "the comparison of results"})


def run(given: argparse.Namespace) -> None:
    contestants = not_skipped(given, CONTESTANTS)
    workloads = list(dict.fromkeys(given.workloads))
    throughput(given.rows, workloads, contestants, given.repeat, given.check)
