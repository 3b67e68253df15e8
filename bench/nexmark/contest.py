"""Nexmark's 23 queries and four patterns, beside Flink."""

import argparse
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from statistics import geometric_mean

import flink
from harness import CACHE, BenchError, add_count, add_skips, describe_machine
from harness import not_skipped, positive, print_table, scratch
from nexmark.chart import bar_chart
from nexmark.events import Events, add_event_flags
from nexmark.moving_average import expected_q6
from nexmark.on_flink import compared_job, timed_job
from nexmark.on_freshet import Run, run_query
from nexmark.queries import NEXMARK, PATTERNS, QUERIES

MODES = {"volatile": "durability off", "durable": "durability on"}
MODELS = {"q6": expected_q6}
# Flink takes minutes for a pattern over them all.
PATTERN_SHARE = 5


@dataclass
class FlinkRun:
    outcome: flink.Outcome
    peak_megabytes: int
    kept_megabytes: int


@dataclass
class Entry:
    """Runs are by mode."""

    events: int
    ours: dict[str, Run] = field(default_factory=dict)
    theirs: dict[str, FlinkRun] = field(default_factory=dict)

    def ratio(self, mode: str) -> float:
        return self.theirs[mode].outcome.run_seconds / self.ours[mode].seconds


def add_flags(parser: argparse.ArgumentParser) -> None:
    add_event_flags(parser)
    option = parser.add_argument
    option("--queries", nargs="+", choices=list(QUERIES), default=list(QUERIES))
    option("--check-events", type=positive, help="to compare on; all unless given")
    option("--chart", type=Path, default=CACHE / "nexmark.svg", help="where it goes")
    add_count(parser, "--heap", "Flink's, in MB, where its state grows", 12_000)
    add_skips(parser, {mode: f"the runs with {what}" for mode, what in MODES.items()})
    add_skips(parser, {"flink": "Flink, and with it the comparison of results"})


def contest(name: str, modes: list[str], given: argparse.Namespace) -> Entry:
    query, share = QUERIES[name], PATTERN_SHARE if name in PATTERNS else 1
    events = Events(given.events // share)
    checked = Events(min(given.check_events or events.count, events.count))
    entry = Entry(events.count)
    expected = MODELS[name](checked) if given.flink and name in MODELS else None
    if given.flink and name not in MODELS:
        heap = given.heap if query.state_grows else flink.HEAP_MEGABYTES
        with flink.fresh_cluster(heap) as cluster:
            # This also warms up the JVM.
            expected = cluster.result(compared_job(query, checked))
            for mode in modes:
                with scratch() as folder:
                    job = timed_job(query, events, mode == "durable", folder)
                    outcome = cluster.run(job)
                memory = cluster.peak_megabytes(), cluster.kept_heap_megabytes()
                entry.theirs[mode] = FlinkRun(outcome, *memory)
        # Checkpoints cannot help it, so if the later run is faster, the JVM was warmer.
        if "volatile" in modes:
            outcomes = [each.outcome for each in entry.theirs.values()]
            fastest = min(outcomes, key=lambda it: it.run_seconds)
            entry.theirs["volatile"].outcome = fastest
    if expected is not None:
        if expected.rows == 0:
            raise BenchError(f"{name} has no rows to compare: give more events")
        run_query(query, checked, given.commit_events, expected=expected)
    for mode in modes:
        entry.ours[mode] = run_query(
            query, events, given.commit_events, mode == "durable"
        )
    return entry


def cells(entry: Entry, mode: str) -> list[str]:
    ours = entry.ours[mode]
    line = [f"{entry.events / ours.seconds / 1e6:.2f}", f"{ours.cpu_seconds:.1f}"]
    line += [f"{ours.peak_megabytes:,}", f"{ours.create_seconds * 1000:.0f}"]
    if mode not in entry.theirs:
        return line + [""] * 6
    theirs, job = entry.theirs[mode], entry.theirs[mode].outcome
    line += [f"{entry.events / job.run_seconds / 1e6:.2f}", f"{job.cpu_seconds:.1f}"]
    line += [f"{theirs.peak_megabytes:,}", f"{theirs.kept_megabytes:,}"]
    start = job.plan_seconds + job.start_seconds
    return line + [f"{start * 1000:,.0f}", f"{entry.ratio(mode):.1f}"]


def summarise(
    what: str, of: Callable[[Entry], float], among: Mapping[str, Entry]
) -> None:
    values = {name: of(entry) for name, entry in among.items()}
    if values:
        least = min(values, key=values.__getitem__)
        mean = geometric_mean(values.values())
        print(f"{what}: geometric mean {mean:.2f}, least {values[least]:.2f} ({least})")


def report(entries: Mapping[str, Entry], mode: str) -> None:
    each = ["M events/s", "CPU s", "peak MB"]
    head = [*each, "create ms", *(f"Flink {it}" for it in each), "kept heap MB"]
    lines = [[name, *cells(entry, mode)] for name, entry in entries.items()]
    print_table([[MODES[mode], *head, "start ms", "times Flink"], *lines])

    def memory(entry: Entry) -> float:
        return entry.theirs[mode].peak_megabytes / entry.ours[mode].peak_megabytes

    def start(entry: Entry) -> float:
        job = entry.theirs[mode].outcome
        return (job.plan_seconds + job.start_seconds) / entry.ours[mode].create_seconds

    for group, names in {"Nexmark": NEXMARK, "Patterns": PATTERNS}.items():
        both = {n: entry for n, entry in entries.items() if n in names and entry.theirs}
        summarise(f"{group}, our speed over Flink's", lambda it: it.ratio(mode), both)
        summarise(f"{group}, Flink's memory over ours", memory, both)
        summarise(f"{group}, Flink's start over ours", start, both)


def kept_when_durable(entry: Entry) -> float:
    return entry.ours["volatile"].seconds / entry.ours["durable"].seconds


def run(given: argparse.Namespace) -> None:
    modes = not_skipped(given, MODES)
    entries = {}
    for name in dict.fromkeys(given.queries):
        entries[name] = contest(name, modes, given)
        print(name, *cells(entries[name], modes[0]), file=sys.stderr)
    print(f"{given.events:,} events on {describe_machine()}.")
    if given.flink:
        print(f"Results equal those of Flink {flink.VERSION}, and for q6 a model's.")
    for mode in modes:
        report(entries, mode)
    if len(modes) > 1:
        summarise("Our speed with durability on over off", kept_when_durable, entries)
    if both := {name: entry for name, entry in entries.items() if entry.theirs}:
        ratios = {MODES[m]: {n: e.ratio(m) for n, e in both.items()} for m in modes}
        title = f"Freshet's speed on Nexmark, in multiples of Flink {flink.VERSION}'s"
        given.chart.write_text(bar_chart(title, ratios))
        print(f"The chart is in {given.chart}.")
