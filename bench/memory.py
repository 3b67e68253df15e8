"""Views whose state is many times the memory budget, beside the same with no limit."""

import argparse
import math
import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from harness import BenchError, Server, above_zero, add_count, describe_machine
from harness import print_table, running_server, scratch
from memory_input import (
    AFTER_LOAD,
    AMOUNTS,
    NOTE_BYTES,
    START,
    Event,
    Files,
    uniform_keys,
    zipf_keys,
)
from memory_workloads import WORKLOADS, Workload

MB = 1 << 20
NO_LIMIT_MB = 16 * 1024
STATE_BYTES = "SELECT state_bytes FROM freshet.activity WHERE name = 'result'"
HOTTEST_KEY = "SELECT * FROM result WHERE k = 0;"


@dataclass(frozen=True)
class Settings:
    budget_mb: int
    multiples: Sequence[float]
    exponents: Sequence[float]
    commit_rows: int
    timed_rows: int


@dataclass
class Phase:
    name: str
    warm_up: list[Path]
    timed: list[Path]


@dataclass
class Run:
    state_mb: int = 0
    loaded_mb: int = 0
    peak_mb: int = 0
    rates: dict[str, float] = field(default_factory=dict)
    recovery_seconds: float = 0
    digest: tuple[int, ...] = ()


def copy(server: Server, stream: str, paths: Sequence[Path]) -> float:
    statement = f"COPY {stream} FROM STDIN (FORMAT csv)"
    return sum(server.load(path, "", [statement])[0] for path in paths)


class Trial:
    """One workload at one size. The first run decides the input of both."""

    def __init__(
        self, settings: Settings, workload: Workload, state_bytes: int, folder: Path
    ) -> None:
        self.settings, self.workload, self.state_bytes = settings, workload, state_bytes
        self.files = Files(folder, AFTER_LOAD, seed=2)
        self.keys = 0
        self.events: list[Event] = []
        self.phases: list[Phase] = []
        self.after_recovery: list[Path] = []

    def commits(self, keys: Iterator[int], rows: int) -> list[Path]:
        draw, size = self.files.dice.random, self.settings.commit_rows
        paths = []
        for _ in range(math.ceil(rows / size)):
            events = [(next(keys), int(draw() * AMOUNTS)) for _ in range(size)]
            self.events += events
            paths.append(self.files.write(events))
        return paths

    def write_phases(self) -> None:
        dice, rows = self.files.dice, self.settings.timed_rows
        uniform = uniform_keys(dice, self.keys)
        self.phases.append(Phase("uniform", [], self.commits(uniform, rows)))
        for exponent in self.settings.exponents:
            keys = zipf_keys(dice, self.keys, exponent)
            warm_up, timed = self.commits(keys, rows), self.commits(keys, rows)
            self.phases.append(Phase(f"Zipf {exponent}", warm_up, timed))
        self.after_recovery = self.commits(uniform, 1)

    def load(self, server: Server, paths: Sequence[Path]) -> float:
        """Gives the rows a second."""
        seconds, keys = 0.0, 0
        for path in paths:
            seconds += copy(server, self.workload.loaded, [path])
            keys += self.settings.commit_rows
            full = server.number(STATE_BYTES) >= self.state_bytes
            if keys == self.keys or (full and not self.keys):
                self.keys = keys
                return keys / (seconds + server.timed("CHECKPOINT;")[0] / 1000)
        raise BenchError("the server counts fewer bytes of state than the notes have")

    def run(self, memory_mb: int, load: Sequence[Path]) -> Run:
        run, flags = Run(), ("--memory", f"{memory_mb}MB")
        with scratch() as folder:
            with running_server(folder, *flags) as server:
                server.run(self.workload.schema)
                run.rates["load"] = self.load(server, load)
                run.state_mb = server.number(STATE_BYTES) // MB
                run.loaded_mb = server.megabytes("VmRSS")
                if not self.phases:
                    self.write_phases()
                for phase in self.phases:
                    copy(server, "events", phase.warm_up)
                    rows = len(phase.timed) * self.settings.commit_rows
                    run.rates[phase.name] = rows / copy(server, "events", phase.timed)
                answer = sorted(server.run(HOTTEST_KEY).splitlines())
                run.peak_mb = server.megabytes("VmHWM")
            killed = time.monotonic()
            with running_server(folder, *flags) as server:
                if sorted(server.run(HOTTEST_KEY).splitlines()) != answer:
                    raise BenchError("recovery changed the rows of the hottest key")
                run.recovery_seconds = time.monotonic() - killed
                copy(server, "events", self.after_recovery)
                server.require_no_view_errors()
                digest = server.run(f"SELECT {self.workload.digest} FROM result;")
                run.digest = tuple(int(x.strip() or 0) for x in digest.split(","))
                run.peak_mb = max(run.peak_mb, server.megabytes("VmHWM"))
        return run

    def faults(self, free: Run, limited: Run) -> Iterator[str]:
        expected = self.workload.model(self.keys, self.events)
        if free.digest[:2] != expected:
            yield f"the digest with no limit is {free.digest}, not {expected}"
        if limited.digest != free.digest:
            yield f"the digest is {limited.digest}, but {free.digest} with no limit"
        if free.loaded_mb < free.state_mb:
            yield f"{free.state_mb} MB of state cannot be in {free.loaded_mb} resident"
        if limited.peak_mb >= 2 * self.settings.budget_mb:
            yield f"{limited.peak_mb} MB resident is twice the budget or more"


def report(name: str, keys: int, free: Run, limited: Run) -> list[list[str]]:
    """The head and a row for each run."""
    head = ["", "keys", "state MB", "peak MB", *free.rates, "recovery"]
    table = [head]
    for run, label in [(free, "no limit"), (limited, "budget")]:
        rates = [
            f"{rate / 1000:,.0f}"
            + (f" ({rate / free.rates[phase]:.0%})" if run is limited else "")
            for phase, rate in run.rates.items()
        ]
        sizes = [f"{number:,}" for number in (keys, run.state_mb, run.peak_mb)]
        recovery = f"{run.recovery_seconds:.1f} s"
        table.append([f"{name}, {label}", *sizes, *rates, recovery])
    return table


def memory(settings: Settings, names: Sequence[str]) -> None:
    sizes = [int(settings.budget_mb * MB * each) for each in settings.multiples]
    table: list[list[str]] = []
    faults = []
    with scratch() as load_folder:
        # Each key keeps at least its note, so this many commits are enough.
        load = Files(load_folder, START, seed=1)
        for _ in range(math.ceil(max(sizes) / NOTE_BYTES / settings.commit_rows)):
            load.write_new_keys(settings.commit_rows)
        for name in names:
            for multiple, size in zip(settings.multiples, sizes):
                with scratch() as folder:
                    trial = Trial(settings, WORKLOADS[name], size, folder)
                    free = trial.run(NO_LIMIT_MB, load.paths)
                    limited = trial.run(settings.budget_mb, load.paths)
                label = f"{name} at {multiple:g}x"
                head, *rows = report(label, trial.keys, free, limited)
                table = [*(table or [head]), *rows]
                print(*("  ".join(row) for row in rows), sep="\n", file=sys.stderr)
                faults += [f"{label}: {each}" for each in trial.faults(free, limited)]
    print(f"On {describe_machine()}, with a budget of {settings.budget_mb} MB.")
    print("Thousands of rows a second, and their share of the speed with no limit.")
    print_table(table)
    if faults:
        raise BenchError("\n".join(faults))


def add_flags(parser: argparse.ArgumentParser) -> None:
    views = list(WORKLOADS)
    parser.add_argument("--views", nargs="+", choices=views, default=views)
    add_count(parser, "--budget", "in MB", 256)
    parser.add_argument(
        "--multiples",
        type=above_zero,
        nargs="+",
        default=[1, 10],
        help="sizes of the state, in budgets; 1 and 10 unless given",
    )
    parser.add_argument(
        "--exponents",
        type=above_zero,
        nargs="*",
        default=[0.99, 1.2],
        help="of the skewed keys' Zipf distribution; 0.99 and 1.2 unless given",
    )
    add_count(parser, "--commit-rows", "in each commit", 50_000)
    add_count(parser, "--timed-rows", "for each distribution of keys", 500_000)


def run(given: argparse.Namespace) -> None:
    exponents = list(dict.fromkeys(given.exponents))
    settings = Settings(
        given.budget, given.multiples, exponents, given.commit_rows, given.timed_rows
    )
    memory(settings, list(dict.fromkeys(given.views)))
