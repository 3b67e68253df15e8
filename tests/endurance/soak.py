"""Runs a mixed load at a fixed rate, and fails unless memory and disk level off."""

import argparse
import queue
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path

from differential.servers import Failure

from .levels import SLACK, Sample, cpu_seconds, measure, peaks, still_growing
from .server import BUILD, Broken, Server
from .soak_clients import Clients
from .soak_views import STEPS

COMMITS_PER_SECOND = 5
# Before that, the middle third would start while state is still filling.
JUDGED_FROM_MINUTES = 6
LEAST_PACE = 0.9
STALL_SECONDS = 120


class Beat(threading.Thread):
    """Calls `turn` once in each period, and catches up after a slow one."""

    def __init__(self, turn: Callable[[], None], period: float, errors: queue.Queue):
        super().__init__(daemon=True, name=turn.__name__)
        self.turn, self.period, self.errors = turn, period, errors
        self.turns, self.last_turn = 0, time.monotonic()
        self.ending = threading.Event()

    def run(self) -> None:
        start = time.monotonic()
        try:
            while not self.ending.is_set():
                self.turn()
                self.turns, self.last_turn = self.turns + 1, time.monotonic()
                self.ending.wait(start + self.turns * self.period - self.last_turn)
        except Exception as error:
            self.errors.put(Broken(f"{self.name}: {type(error).__name__}: {error}"))

    def end(self) -> None:
        self.ending.set()
        self.join(STALL_SECONDS)
        if self.is_alive():
            raise Broken(f"{self.name} hangs")


def print_row(*cells: object) -> None:
    print("|", " | ".join(f"{cell:>11}" for cell in cells), "|", flush=True)


def watch(server: Server, beats: list[Beat], seconds: int) -> list[Sample]:
    """Takes a sample each second, and prints each minute's peaks."""
    pid, samples = server.process.pid, []
    start, cpu, printed = time.monotonic(), cpu_seconds(pid), 0
    print_row("minute", *SLACK, "CPU", "commits")
    print_row(*["---"] * (len(SLACK) + 3))
    for second in range(1, seconds + 1):
        time.sleep(max(0, start + second - time.monotonic()))
        if server.process.poll() is not None:
            raise Broken(f"the server ended with status {server.process.returncode}")
        if not beats[0].errors.empty():
            raise beats[0].errors.get()
        for beat in beats:
            if time.monotonic() > beat.last_turn + STALL_SECONDS:
                raise Broken(f"{beat.name} hangs")
        samples.append(measure(pid, server.data))
        if second % 60 == 0 or second == seconds:
            used = (cpu_seconds(pid) - cpu) / (second - printed)
            levels = map(round, peaks(samples[printed:]).values())
            print_row(f"{second / 60:.3g}", *levels, f"{used:.0%}", beats[0].turns)
            cpu, printed = cpu_seconds(pid), second
    return samples


def soak(server: Server, sink: Path, minutes: float, rate: int) -> None:
    clients = Clients(server, sink, keys=rate // COMMITS_PER_SECOND // STEPS)
    errors: queue.Queue[Broken] = queue.Queue()
    beats = [
        Beat(clients.write, 1 / COMMITS_PER_SECOND, errors),
        Beat(clients.read, 1, errors),
        Beat(clients.subscribe, 5, errors),
        Beat(clients.change_views, 5, errors),
        Beat(clients.consume_files, 2, errors),
        Beat(clients.scrape, 5, errors),
    ]
    for beat in beats:
        beat.start()
    samples = watch(server, beats, max(1, round(minutes * 60)))
    # The writer goes last, since a subscriber waits for it.
    for beat in reversed(beats):
        beat.end()
    if not errors.empty():
        raise errors.get()
    deadline = time.monotonic() + STALL_SECONDS
    while clients.delivered < clients.commits:
        if time.monotonic() > deadline:
            raise Broken(f"the sink gave {clients.delivered} of {clients.commits} rows")
        time.sleep(0.1)
        clients.consume_files()
    clients.read()
    server.stop()
    print("\nTurns:", ", ".join(f"{beat.name} {beat.turns:,}" for beat in beats))
    if minutes < JUDGED_FROM_MINUTES:
        print(f"Results were right. Levels need {JUDGED_FROM_MINUTES} minutes or more.")
    elif clients.commits < LEAST_PACE * COMMITS_PER_SECOND * len(samples):
        raise Broken("the server did not keep up, so its levels say nothing")
    elif growing := still_growing(samples):
        raise Broken("; ".join(growing))
    else:
        print("Results were right, and every measure levelled off.")


def main() -> int:
    parser = argparse.ArgumentParser(prog="soak", description=__doc__)
    option = parser.add_argument
    option("--program", type=Path, default=BUILD / "bin" / "freshet")
    option("--minutes", type=float, default=20, help="20 unless given")
    option("--rate", type=int, default=2000, help="events a second; 2,000 unless given")
    option("--memory", default="256MB", help="the server's budget; 256MB unless given")
    given = parser.parse_args()
    if not 0 < given.minutes <= 1_000_000:
        parser.error("give from above 0 to 1,000,000 minutes")
    if given.rate < COMMITS_PER_SECOND * STEPS:
        parser.error(f"the least rate is {COMMITS_PER_SECOND * STEPS}")
    if not given.program.is_file():
        parser.error(f"{given.program} is missing")
    with tempfile.TemporaryDirectory(prefix="freshet-soak-") as name:
        folder = Path(name)
        server = Server(given.program, folder / "data", folder / "log")
        server.launch(["--workers", "2", "--memory", given.memory])
        try:
            soak(server, folder / "sink", given.minutes, given.rate)
        except (Broken, Failure) as error:
            print(f"The end of the log:\n{server.output()[-1500:]}\nsoak: {error}")
            return 1
        finally:
            server.kill()
    return 0


if __name__ == "__main__":
    sys.exit(main())
