"""The input, the queries, the ceiling and Flink, from the folder ../shared/peers."""

import importlib
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from datetime import datetime
from pathlib import Path

from harness import CACHE, ROOT, BenchError, output_of, scratch

FOLDER = ROOT.parent / "shared" / "peers"
FLINK_VERSION = "2.1.0"
CHANGE = re.compile(r"(?:\d+> )?([+-])[IUD]\[(.*)\]$")


def canonical(row: str) -> str:
    """One spelling for a row of integers and timestamps, separated by commas."""
    values = map(str.strip, row.split(","))
    return ",".join(str(datetime.fromisoformat(v)) if ":" in v else v for v in values)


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
        bids = importlib.import_module("bids")
        self.flink_peer = importlib.import_module("flink_peer")
        self.queries: dict[str, str] = self.flink_peer.QUERIES
        self.columns = f"{bids.COLUMNS}, {self.flink_peer.WATERMARK}"
        self.input = CACHE / f"bids-{rows}.csv"
        if not self.input.exists():
            print(f"writing {self.input}", file=sys.stderr)
            with scratch() as folder:
                bids.write(folder / "bids.csv", rows)
                (folder / "bids.csv").rename(self.input)


class Ceiling:
    def __init__(self, workloads: Workloads, folder: Path) -> None:
        self.input = workloads.input
        self.program = folder / "limit"
        flags = ["-std=c++20", "-O3", "-march=native", "-pthread"]
        output_of(["clang++-19", *flags, FOLDER / "limit.cpp", "-o", self.program])

    def seconds(self, workload: str) -> float:
        read_through(self.input)
        return float(output_of([self.program, self.input, workload]).split()[-1])


class Flink:
    def __init__(self, workloads: Workloads, folder: Path) -> None:
        if not shutil.which("javac"):
            raise BenchError("Flink needs openjdk-17-jdk-headless; or pass --no-flink")
        self.workloads = workloads
        self.peer = workloads.flink_peer
        self.folder = folder
        os.environ["FLINK_HOME"] = os.environ.get("FLINK_HOME") or str(install_flink())
        self.jars = os.path.join(os.environ["FLINK_HOME"], "lib", "*")
        self.input = halves_of(workloads.input)
        source = ROOT / "bench" / "FlinkChanges.java"
        output_of(["javac", "-proc:none", "-cp", self.jars, "-d", folder, source])

    def measure(self, workload: str) -> tuple[float, int]:
        """The job's seconds, without start-up and planning, and the peak megabytes."""
        for half in self.input.iterdir():
            read_through(half)
        try:
            seconds, megabytes = self.peer.run(workload, self.input)
        except RuntimeError as error:
            raise BenchError(str(error)) from error
        return seconds, megabytes

    def result(self, workload: str) -> Counter[str]:
        """Runs the query again with the same settings, and adds up its changes."""
        path = str(self.input).replace("'", "''")
        table = (
            f"CREATE TABLE bids ({self.workloads.columns}) WITH "
            f"('connector' = 'filesystem', 'format' = 'csv', 'path' = '{path}')"
        )
        command = ["java", *self.peer.JVM, f"-Djava.io.tmpdir={self.folder}"]
        command += ["-cp", f"{self.jars}:{self.folder}", "FlinkChanges", table]
        command += [self.workloads.queries[workload]]
        command += [f"{key}={value}" for key, value in self.peer.SETTINGS.items()]
        rows: Counter[str] = Counter()
        for line in output_of(command).splitlines():
            if change := CHANGE.match(line):
                rows[canonical(change[2])] += 1 if change[1] == "+" else -1
        return Counter({row: count for row, count in rows.items() if count != 0})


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


def halves_of(path: Path) -> Path:
    """A folder with the odd and the even lines of a file, since Flink reads a file in
    one task. Both span the same times, so neither holds the other's windows open."""
    halves = path.with_suffix(".halves")
    if halves.exists():
        return halves
    with scratch() as folder:
        (folder / "halves").mkdir()
        output_of(["split", "--number=r/2", path, folder / "halves" / "part-"])
        return (folder / "halves").rename(halves)
