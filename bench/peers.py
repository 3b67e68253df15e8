"""The input, the queries, the ceiling and Flink, from the folder ../shared/peers."""

import importlib
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from pathlib import Path

from harness import CACHE, ROOT, BenchError, Server, lines_of, output_of, scratch

FOLDER = ROOT.parent / "shared" / "peers"
FLINK_VERSION = "2.1.0"
CHANGE = re.compile(r"(?:\d+> )?([+-])[IUD]\[(.*)\]$")

# Flink would take four minutes a run on 20 million.
MOST_ROWS = {"pattern": 5_000_000}
# Their results depend on the order of one auction's bids of equal time.
ORDERED = {"pattern"}


@cache
def parse_time(text: str) -> datetime:
    return datetime.fromisoformat(text.strip())


@dataclass
class Digest:
    """Of a bag of rows, in any order: hop gives too many to hold."""

    rows: int = 0
    total: int = 0

    def add(self, row: str, weight: int = 1) -> None:
        """`row` is integers and timestamps, separated by commas."""
        values = [parse_time(v) if ":" in v else v.strip() for v in row.split(",")]
        self.rows += weight
        self.total += weight * hash(tuple(values))

    def require_equal(self, server: Server, workload: str) -> None:
        """Compares Flink's result, which this is, with the server's view."""
        ours = Digest()
        copy = "COPY (SELECT * FROM result) TO STDOUT (FORMAT csv)"
        for line in lines_of([*server.psql(), "-c", copy]):
            ours.add(line)
        if ours != self:
            raise BenchError(
                f"{workload}: the results differ; "
                f"Freshet has {ours.rows:,} rows and Flink {self.rows:,}"
            )


def read_through(path: Path) -> None:
    """Brings a file into the page cache, so that no contestant waits for the disk."""
    with open(path, "rb") as file:
        while file.read(1 << 22):
            pass


class Workloads:
    def __init__(self, rows: int) -> None:
        if not FOLDER.is_dir():
            raise BenchError(f"the workloads are in {FOLDER}, which is missing")
        sys.dont_write_bytecode = True
        sys.path.append(str(FOLDER))
        self.most_rows = rows
        self.bids = importlib.import_module("bids")
        self.flink_peer = importlib.import_module("flink_peer")
        self.queries: dict[str, str] = self.flink_peer.QUERIES
        self.columns = f"{self.bids.COLUMNS}, {self.flink_peer.WATERMARK}"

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


class Flink:
    def __init__(self, workloads: Workloads, folder: Path) -> None:
        if not shutil.which("javac"):
            raise BenchError("Flink needs openjdk-17-jdk-headless; or pass --no-flink")
        self.workloads = workloads
        self.peer = workloads.flink_peer
        self.folder = folder
        os.environ["FLINK_HOME"] = os.environ.get("FLINK_HOME") or str(install_flink())
        self.jars = os.path.join(os.environ["FLINK_HOME"], "lib", "*")
        self.jvm: list[str] = list(self.peer.JVM)
        self.settings: dict[str, str] = dict(self.peer.SETTINGS)
        sources = (ROOT / "bench").glob("Flink*.java")
        output_of(["javac", "-proc:none", "-cp", self.jars, "-d", folder, *sources])

    def input(self, workload: str) -> Path:
        return halves_of(self.workloads.input(workload), workload in ORDERED)

    def measure(self, workload: str) -> tuple[float, int]:
        """The job's seconds, without start-up and planning, and the peak megabytes."""
        for half in self.input(workload).iterdir():
            read_through(half)
        try:
            seconds, megabytes = self.peer.run(workload, self.input(workload))
        except RuntimeError as error:
            raise BenchError(str(error)) from error
        return seconds, megabytes

    def result(self, workload: str) -> Digest:
        """Runs the query again with the same settings, and adds up its changes."""
        path = str(self.input(workload)).replace("'", "''")
        options = f"'connector' = 'filesystem', 'format' = 'csv', 'path' = '{path}'"
        return self.result_from(workload, options)

    def command(self, main: str, workload: str, options: str) -> list[str]:
        """`options` are those of the table of bids."""
        command = ["java", *self.jvm, f"-Djava.io.tmpdir={self.folder}"]
        command += ["-cp", f"{self.jars}:{self.folder}", main]
        command += [f"CREATE TABLE bids ({self.workloads.columns}) WITH ({options})"]
        command += [self.workloads.queries[workload]]
        return command + [f"{key}={value}" for key, value in self.settings.items()]

    def result_from(self, workload: str, options: str) -> Digest:
        digest = Digest()
        for line in lines_of(self.command("FlinkChanges", workload, options)):
            if change := CHANGE.match(line):
                digest.add(change[2], 1 if change[1] == "+" else -1)
        return digest


def install_flink() -> Path:
    prefix = CACHE / "flink"
    jar = f"lib/python3*/site-packages/pyflink/lib/flink-dist-{FLINK_VERSION}.jar"
    if not any(prefix.glob(jar)):
        if not shutil.which("micromamba"):
            raise BenchError(
                f"Flink {FLINK_VERSION} is missing: install micromamba, which fetches "
                "it, or set FLINK_HOME, or pass --no-flink"
            )
        command = ["micromamba", "create", "-y", "-p", str(prefix), "-c", "conda-forge"]
        command += [f"apache-flink={FLINK_VERSION}"]
        if subprocess.run(command, stdout=sys.stderr).returncode != 0:
            raise BenchError("micromamba could not install Flink")
    return next(prefix.glob(jar)).parent.parent


def halves_of(path: Path, by_auction: bool) -> Path:
    """A folder with the odd and the even lines of a file, since Flink reads a file in
    one task. Both span the same times, so neither holds the other's windows open.

    With the odd and the even auctions instead, each auction's bids keep their order."""
    halves = path.with_suffix(".auctions" if by_auction else ".halves")
    if halves.exists():
        return halves
    with scratch() as folder:
        parts = folder / "halves"
        parts.mkdir()
        if by_auction:
            with open(path, "rb") as lines:
                with open(parts / "even", "wb") as even, open(
                    parts / "odd", "wb"
                ) as odd:
                    for line in lines:
                        (odd if int(line[: line.index(b",")]) % 2 else even).write(line)
        else:
            output_of(["split", "--number=r/2", path, parts / "part-"])
        return parts.rename(halves)
