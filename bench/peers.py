"""The input, the queries and the ceiling of the folder ../shared/peers."""

import importlib
import sys
from collections.abc import Mapping
from pathlib import Path

import flink
from harness import CACHE, ROOT, BenchError, output_of, read_through, scratch

FOLDER = ROOT.parent / "shared" / "peers"

# Flink would take four minutes a run on 20 million.
MOST_ROWS = {"pattern": 5_000_000}
# Their results depend on the order of one auction's bids of equal time.
ORDERED = {"pattern"}


class Workloads:
    def __init__(self, rows: int) -> None:
        if not FOLDER.is_dir():
            raise BenchError(f"the workloads are in {FOLDER}, which is missing")
        sys.dont_write_bytecode = True
        sys.path.append(str(FOLDER))
        self.most_rows = rows
        self.bids = importlib.import_module("bids")
        flink_peer = importlib.import_module("flink_peer")
        self.queries: dict[str, str] = flink_peer.QUERIES
        self.columns = f"{self.bids.COLUMNS}, {flink_peer.WATERMARK}"

    def rows(self, workload: str) -> int:
        return min(self.most_rows, MOST_ROWS.get(workload, self.most_rows))

    def input(self, workload: str) -> Path:
        path = CACHE / f"bids-{self.rows(workload)}.csv"
        if not path.exists():
            print(f"writing {path}", file=sys.stderr)
            with scratch() as folder:
                self.bids.write(folder / "bids.csv", self.rows(workload))
                (folder / "bids.csv").rename(path)
        return path

    def flink_input(self, workload: str) -> Path:
        return flink.halves_of(self.input(workload), 0 if workload in ORDERED else None)

    def flink_job(self, workload: str, source: Mapping[str, object]) -> flink.Job:
        bids = flink.table("bids", self.columns, source)
        return flink.Job([bids], self.queries[workload])


class Ceiling:
    def __init__(self, workloads: Workloads, folder: Path) -> None:
        self.workloads = workloads
        self.program = folder / "limit"
        flags = ["-std=c++20", "-O3", "-march=native", "-pthread"]
        output_of(["clang++-19", *flags, FOLDER / "limit.cpp", "-o", self.program])

    def seconds(self, workload: str) -> float:
        path = self.workloads.input(workload)
        read_through(path)
        return float(output_of([self.program, path, workload]).split()[-1])
