"""Nexmark's streams, and the files that hold their events."""

import argparse
import sys
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from harness import CACHE, PROGRAMS, add_count, fingerprint, output_of, scratch

START = datetime(2024, 1, 1)

# Flink spells TEXT as STRING.
COLUMNS = {
    "person": "id BIGINT, name TEXT, email_address TEXT, credit_card TEXT, city TEXT, "
    "state TEXT, date_time TIMESTAMP(3), extra TEXT",
    "auction": "id BIGINT, item_name TEXT, description TEXT, initial_bid BIGINT, "
    "reserve BIGINT, date_time TIMESTAMP(3), expires TIMESTAMP(3), seller BIGINT, "
    "category BIGINT, extra TEXT",
    "bid": "auction BIGINT, bidder BIGINT, price BIGINT, channel TEXT, url TEXT, "
    "date_time TIMESTAMP(3), extra TEXT",
}
SIDE_COLUMNS = "id BIGINT, label TEXT"
WATERMARK = "WATERMARK FOR date_time AS date_time - INTERVAL '4' SECOND"


@dataclass(frozen=True)
class Events:
    count: int
    rate: int = 100_000  # to a second of event time

    def folder(self) -> Path:
        """It has person.csv, auction.csv, bid.csv and side.csv."""
        source = Path(__file__).with_name("generate.cpp").read_text()
        folder = CACHE / f"nexmark-{self.count}-{self.rate}-{fingerprint(source)}"
        if not folder.exists():
            print(f"writing {folder}", file=sys.stderr)
            with scratch() as parent:
                (made := parent / "events").mkdir()
                sizes = [str(self.count), str(self.rate)]
                output_of([PROGRAMS / "bench_nexmark", made, *sizes])
                made.rename(folder)
        return folder


def place_of(column: str, stream: str) -> int:
    return [each.split()[0] for each in COLUMNS[stream].split(", ")].index(column)


def add_event_flags(parser: argparse.ArgumentParser) -> None:
    add_count(parser, "--events", "of all three streams", 10_000_000)
    add_count(parser, "--commit-events", "that Freshet is sent at a time", 200_000)
