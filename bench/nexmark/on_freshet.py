"""A Nexmark query on a Freshet server of its own."""

import mmap
import os
import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from digest import Digest
from harness import BenchError, Copy, Server, fresh_server, read_through, scratch
from nexmark.events import COLUMNS, SIDE_COLUMNS, START, WATERMARK, Events, place_of
from nexmark.queries import Query

COMMIT_WAIT = "SELECT commit_wait_seconds FROM freshet.server;"
NO_CHECKPOINTS = ["--checkpoint-size", "1000GB", "--checkpoint-interval", "3600"]
FILES = """connector = 'file', format = 'csv', header = false,
  roll_interval = '0.1 seconds', partition_by = 'date_time::date AS day,
    date_trunc(''minute'', date_time) AS minute'"""


@dataclass
class Run:
    seconds: float
    # Of those, the ones after the input was decoded.
    commit_seconds: float
    cpu_seconds: float
    peak_megabytes: int
    create_seconds: float


def first_line_from(lines: mmap.mmap, column: int, moment: bytes) -> int:
    """The offset of the first line whose time is not before the moment."""
    low, high = 0, len(lines)
    while low < high:
        start = lines.rfind(b"\n", 0, (low + high) // 2) + 1
        end = lines.find(b"\n", start) + 1
        if lines[start:end].split(b",")[column] < moment:
            low = end
        else:
            high = start
    return low


def slices(events: Events, stream: str, commit_events: int) -> Iterator[Copy]:
    """Every stream is cut at the same times."""
    path = events.folder() / f"{stream}.csv"
    read_through(path)
    with open(path, "rb") as file:
        lines = mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ)
    start = 0
    for event in range(commit_events, events.count + commit_events, commit_events):
        moment = START + timedelta(seconds=event / events.rate)
        text = f"{moment:%F %T.%f}".encode()
        end = first_line_from(lines, place_of("date_time", stream), text)
        yield Copy(f"COPY {stream} FROM STDIN (FORMAT csv)", path, start, end)
        start = end


def create_inputs(server: Server, query: Query, events: Events) -> None:
    clock = "arrived AS PROCTIME()" if query.reads_clock() else WATERMARK
    for name in query.streams():
        columns = f"{COLUMNS[name]}, {clock}"
        server.run(f"CREATE STREAM {name} ({columns}) WITH (retention = '0');")
    if query.reads_side():
        server.run(
            f"CREATE TABLE side ({SIDE_COLUMNS}, PRIMARY KEY (id));\n"
            f"\\copy side FROM '{events.folder() / 'side.csv'}' (FORMAT csv)"
        )


def steps_of(query: Query, events: Events, commit_events: int) -> list[str | Copy]:
    cut = [slices(events, stream, commit_events) for stream in query.streams()]
    steps: list[str | Copy] = [copy for copies in zip(*cut) for copy in copies]
    if not query.reads_clock():
        for stream in query.streams():
            steps.append(f"ALTER STREAM {stream} ADVANCE WATERMARK TO 'infinity'")
    return steps


def seconds_until_delivered(server: Server) -> float:
    start = time.monotonic()
    while state := server.run("SELECT state FROM freshet.sinks WHERE lag > 0;").strip():
        if state not in ("starting", "running"):
            raise BenchError(f"the sink is {state}")
    return time.monotonic() - start


def result_of(server: Server, query: Query, files: Path) -> Digest:
    if query.to_files:
        return Digest.of_output(["cat", *files.glob("day=*/*/*.csv")])
    return Digest.of_query(server, query.compared)


def run_query(
    query: Query,
    events: Events,
    commit_events: int,
    durable: bool = False,
    expected: Digest | None = None,
) -> Run:
    """Rows that never change are dropped once they are made, as Flink's are, unless
    they are to be compared."""
    drops_rows = query.to_files or (expected is None and not query.updates)
    options = "WITH (retention = '0')" if drops_rows else ""
    settings = f"SET synchronous_commit = {'on' if durable else 'off'};"
    flags = ["--checkpoint-interval", "10"] if durable else NO_CHECKPOINTS
    steps = steps_of(query, events, commit_events)
    with scratch() as files, fresh_server(*flags) as server:
        create_inputs(server, query, events)
        view = f"CREATE VIEW result {options} AS {query.freshet_sql()};"
        create_seconds = server.timed(view)[0] / 1000
        if query.to_files:
            server.run(
                f"CREATE SINK copy FROM result WITH ({FILES}, path = '{files}');"
            )
        os.sync()
        cpu, waited = server.cpu_seconds(), float(server.run(COMMIT_WAIT))
        seconds, _ = server.time_steps(settings, steps)
        if query.to_files:
            seconds += seconds_until_delivered(server)
        cpu = server.cpu_seconds() - cpu
        waited = float(server.run(COMMIT_WAIT)) - waited
        run = Run(seconds, waited, cpu, server.megabytes("VmHWM"), create_seconds)
        server.require_no_view_errors()
        if expected is not None:
            expected.require_equal(result_of(server, query, files))
    return run
