"""A Nexmark query as a job of Flink's."""

from pathlib import Path

import flink
from harness import read_through
from nexmark.events import COLUMNS, SIDE_COLUMNS, WATERMARK, Events, place_of
from nexmark.queries import Query

CHECKPOINTS = {
    "execution.checkpointing.interval": "10s",
    "execution.checkpointing.mode": "EXACTLY_ONCE",
}
FILE_COLUMNS = """auction BIGINT, bidder BIGINT, price BIGINT, date_time TIMESTAMP(3),
  extra STRING, bid_day STRING, bid_minute STRING"""
PARTITIONS = "DATE_FORMAT(date_time, 'yyyy-MM-dd'), DATE_FORMAT(date_time, 'HH-mm')"


def job_of(query: Query, events: Events) -> flink.Job:
    tables = []
    clock = "arrived AS PROCTIME()" if query.reads_clock() else WATERMARK
    for name in query.streams():
        key = place_of(query.ordered_by, name) if query.ordered_by else None
        halves = flink.halves_of(events.folder() / f"{name}.csv", key)
        read_through(halves)
        columns = f"{COLUMNS[name]}, {clock}".replace("TEXT", "STRING")
        tables.append(flink.table(name, columns, flink.csv_files(halves)))
    if query.reads_side():
        lookup = {"connector": "lookup", "path": events.folder() / "side.csv"}
        tables.append(
            flink.table("side", SIDE_COLUMNS.replace("TEXT", "STRING"), lookup)
        )
    return flink.Job(tables, query.flink_sql(), query.flink_settings)


def compared_job(query: Query, events: Events) -> flink.Job:
    job = job_of(query, events)
    job.query = query.flink_reference or job.query
    return job


def timed_job(query: Query, events: Events, durable: bool, folder: Path) -> flink.Job:
    """It writes in the folder."""
    job = job_of(query, events)
    if durable:
        place = {"execution.checkpointing.dir": (folder / "checkpoints").as_uri()}
        job.settings = {**job.settings, **CHECKPOINTS, **place}
    if query.to_files:
        files = flink.csv_files(folder / "files")
        sink = flink.table("files", FILE_COLUMNS, files, by="bid_day, bid_minute")
        job.tables, job.sink = [*job.tables, sink], "files"
        job.query = f"SELECT *, {PARTITIONS} FROM ({job.query})"
    return job
