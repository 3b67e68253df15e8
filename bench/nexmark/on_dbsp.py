"""Nexmark's q4, q5 and q9 beside Feldera's engine, with the input already decoded."""

import argparse
import shutil
import sys
from pathlib import Path

from harness import CACHE, WORKERS, BenchError, output_of
from nexmark.events import Events, add_event_flags
from nexmark.rivals import Command, compare

MANIFEST = Path(__file__).with_name("dbsp") / "Cargo.toml"
BUILT = CACHE / "dbsp"
BID_SHARE = 46 / 50


def add_flags(parser: argparse.ArgumentParser) -> None:
    add_event_flags(parser)


def run(given: argparse.Namespace) -> None:
    if not shutil.which("cargo"):
        raise BenchError("dbsp needs Rust 1.93 or later, with cargo on the PATH")
    print("building dbsp's queries, which first takes ten minutes", file=sys.stderr)
    places = [f"--manifest-path={MANIFEST}", f"--target-dir={BUILT}"]
    output_of(["cargo", "build", "--release", "--locked", *places])

    def command_for(name: str, events: Events) -> Command:
        bids = max(1, round(given.commit_events * BID_SHARE))
        program = BUILT / "release" / "nexmark-dbsp"
        return [program, name, events.folder(), str(WORKERS), str(bids)]

    compare("dbsp", ["q4", "q5", "q9"], command_for, given)
