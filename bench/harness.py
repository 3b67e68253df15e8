"""Paths, a throwaway server, and the clients that the benchmarks talk to it with."""

import contextlib
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROGRAMS = ROOT / "build" / "bin"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "freshet"

# Flink and the ceiling run on two threads, so the server gets no more.
WORKERS = 2
START_SECONDS = 300


class BenchError(Exception):
    """A reason to stop that the user can act on."""


def output_of(command: Sequence[str | Path], stdin: str = "") -> str:
    done = subprocess.run(command, input=stdin, capture_output=True, text=True)
    if done.returncode != 0:
        raise BenchError(f"{Path(command[0]).name} failed:\n{done.stderr[-3000:]}")
    return done.stdout


def lines_of(command: Sequence[str | Path]) -> Iterator[str]:
    """For output that is too long to hold."""
    with tempfile.TemporaryFile("w+") as errors:
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=errors, text=True
        ) as process:
            yield from process.stdout or []
        if process.returncode != 0:
            errors.seek(0)
            name = Path(command[0]).name
            raise BenchError(f"{name} failed:\n{errors.read()[-3000:]}")


@contextlib.contextmanager
def scratch() -> Iterator[Path]:
    """A folder on a real disk: /tmp is often in memory, where a sync costs nothing."""
    CACHE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="bench-", dir=CACHE) as folder:
        yield Path(folder)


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
        """The first statement is the COPY. Gives the seconds and the last value."""
        command = [str(PROGRAMS / "bench_load"), self.conninfo(), str(path), settings]
        seconds, _, value = output_of([*command, *statements]).partition(" ")
        return float(seconds), value.strip()

    def cpu_seconds(self) -> float:
        """In user and system mode, of all threads that the server has had."""
        fields = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def megabytes(self, measure: str) -> int:
        """`measure` is VmRSS for the resident memory, or VmHWM for its peak."""
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(status.split(f"{measure}:")[1].split()[0]) // 1024


@contextlib.contextmanager
def running_server(folder: Path, *flags: str) -> Iterator[Server]:
    """It ends by SIGKILL, and another in the same folder recovers its data."""
    with open(folder / "output", "w") as output:
        command = [str(PROGRAMS / "freshet"), "serve", "--data", str(folder / "data")]
        command += ["--port", "0", "--workers", str(WORKERS), *flags]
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
