"""Paths, a throwaway server, and the clients that the benchmarks talk to it with."""

import argparse
import contextlib
import hashlib
import math
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROGRAMS = ROOT / "build" / "bin"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "freshet"

# Flink and the ceiling run on two threads, so the server gets no more.
WORKERS = 2
START_SECONDS = 300


class BenchError(Exception):
    """A reason to stop that the user can act on."""


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is less than 1")
    return int(text)


def above_zero(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError(f"{text} is not a number above 0")
    return float(text)


def add_count(
    parser: argparse.ArgumentParser, flag: str, what: str, default: int
) -> None:
    about = f"{what}; {default:,} unless given"
    parser.add_argument(flag, type=positive, default=default, help=about)


def add_sizes(
    parser: argparse.ArgumentParser, flag: str, what: str, few: int, many: int
) -> None:
    parser.add_argument(
        flag,
        type=positive,
        nargs=2,
        default=[few, many],
        metavar=("FEW", "MANY"),
        help=f"{what}; {few:,} and {many:,} unless given",
    )


def add_skips(parser: argparse.ArgumentParser, parts: Mapping[str, str]) -> None:
    for name, what in parts.items():
        flag = f"--no-{name}"
        parser.add_argument(flag, dest=name, action="store_false", help=f"skip {what}")


def not_skipped(given: argparse.Namespace, among: Iterable[str]) -> list[str]:
    if not (names := [name for name in among if getattr(given, name)]):
        raise BenchError("nothing is left to run")
    return names


def fingerprint(*texts: str) -> str:
    """Names what is cached by all that it was made from."""
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:8]


def output_of(command: Sequence[str | Path], stdin: str = "") -> str:
    done = subprocess.run(command, input=stdin, capture_output=True, text=True)
    if done.returncode != 0:
        raise BenchError(f"{Path(command[0]).name} failed:\n{done.stderr[-3000:]}")
    return done.stdout


@contextlib.contextmanager
def scratch() -> Iterator[Path]:
    """A folder on a real disk: /tmp is often in memory, where a sync costs nothing."""
    CACHE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="bench-", dir=CACHE) as folder:
        yield Path(folder)


def read_through(path: Path) -> None:
    """Brings a file, or a folder's, into the page cache: no contestant is to wait."""
    for each in path.iterdir() if path.is_dir() else [path]:
        with open(each, "rb") as file:
            while file.read(1 << 22):
                pass


def megabytes(pid: int, measure: str) -> int:
    """`measure` is VmRSS for the resident memory, or VmHWM for its peak."""
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.split(f"{measure}:")[1].split()[0]) // 1024


@dataclass
class Copy:
    """A COPY FROM STDIN, and the bytes of a file that it is sent."""

    statement: str
    path: Path
    start: int
    end: int


@dataclass
class Server:
    pid: int
    port: int

    def conninfo(self) -> str:
        return f"hostaddr=127.0.0.1 port={self.port} user=freshet dbname=freshet"

    def psql(self) -> list[str]:
        return ["psql", "-XqAt", "-F,", "-v", "ON_ERROR_STOP=1", self.conninfo()]

    def run(self, script: str) -> str:
        return output_of(self.psql(), script)

    def timed(self, script: str, settings: str = "") -> list[float]:
        """The milliseconds of each statement."""
        output = self.run(f"{settings}\n\\timing on\n{script}")
        return [float(ms) for ms in re.findall(r"^Time: ([\d.]+) ms", output, re.M)]

    def number(self, query: str) -> int:
        return int(self.run(f"{query};"))

    def require_no_view_errors(self) -> None:
        """A view that has set rows aside would look fast and small."""
        if errors := self.run("SELECT * FROM freshet.view_errors LIMIT 3;"):
            raise BenchError(f"a view has errors:\n{errors}")

    def load(
        self, path: Path, settings: str, statements: Sequence[str]
    ) -> tuple[float, str]:
        """The first statement is the COPY of the whole file."""
        copy = Copy(statements[0], path, 0, path.stat().st_size)
        return self.time_steps(settings, [copy, *statements[1:]])

    def time_steps(
        self, settings: str, steps: Sequence[str | Copy]
    ) -> tuple[float, str]:
        """Gives their seconds and the last value."""
        command = [str(PROGRAMS / "bench_load"), self.conninfo(), settings]
        for step in steps:
            command += map(str, astuple(step)) if isinstance(step, Copy) else [step]
        seconds, _, value = output_of(command).partition(" ")
        return float(seconds), value.strip()

    def cpu_seconds(self) -> float:
        """In user and system mode, of all threads that the server has had."""
        fields = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def megabytes(self, measure: str) -> int:
        return megabytes(self.pid, measure)


@contextlib.contextmanager
def running_server(folder: Path, *flags: str) -> Iterator[Server]:
    """It ends by SIGKILL, and another in the same folder recovers its data."""
    with open(folder / "output", "w") as output:
        command = [str(PROGRAMS / "freshet"), "serve", "--data", str(folder / "data")]
        command += ["--port", "0", *flags]
        if "--workers" not in flags:
            command += ["--workers", str(WORKERS)]
        with subprocess.Popen(command, stdout=output, stderr=output) as process:
            try:
                yield Server(process.pid, wait_for_port(process, folder / "output"))
            finally:
                process.kill()


@contextlib.contextmanager
def fresh_server(*flags: str) -> Iterator[Server]:
    with scratch() as folder, running_server(folder, *flags) as server:
        yield server


def wait_for_port(process: subprocess.Popen[bytes], output: Path) -> int:
    deadline = time.monotonic() + START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        if found := re.search(r"listening on 127\.0\.0\.1:(\d+)\D", output.read_text()):
            return int(found[1])
        time.sleep(0.02)
    raise BenchError(f"the server did not start:\n{output.read_text()}")


def describe_machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    cores = len(os.sched_getaffinity(0))
    return f"{cores} cores ({model[1] if model else os.uname().machine})"


def print_table(rows: Sequence[Sequence[str]]) -> None:
    """As Markdown, with the first row as its head."""
    widths = [max(map(len, column)) for column in zip(*rows)]
    print()
    for row in [rows[0], ["-" * width for width in widths], *rows[1:]]:
        print("|", " | ".join(map(str.ljust, row, widths)), "|")
    print()
