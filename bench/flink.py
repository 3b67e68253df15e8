"""Apache Flink from Maven Central, as a cluster in one JVM that runs jobs in turn."""

import contextlib
import json
import re
import shutil
import subprocess
import sys
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cache
from pathlib import Path

from digest import DIGESTER, Digest
from harness import CACHE, ROOT, WORKERS, BenchError, fingerprint, megabytes
from harness import output_of, scratch

sys.path.append(str(ROOT / "tests"))
from interop.kafka.broker import fetch_jars  # noqa: E402

POM = ROOT / "bench" / "pom.xml"
VERSION = re.findall(r"<flink.version>(.*)<", POM.read_text())[0]

ADDRESSES = [
    "rest.address",
    "rest.bind-address",
    "jobmanager.rpc.address",
    "jobmanager.bind-host",
    "taskmanager.host",
    "taskmanager.bind-host",
]
SETTINGS = {
    "parallelism.default": str(WORKERS),
    "execution.runtime-mode": "streaming",
    "state.backend.type": "hashmap",
    "pipeline.object-reuse": "true",
    "table.exec.mini-batch.enabled": "true",
    "table.exec.mini-batch.allow-latency": "2s",
    "table.exec.mini-batch.size": "50000",
    "taskmanager.memory.managed.size": "512mb",
    "restart-strategy.type": "none",
    # A full collection of a large heap is not a lost task manager.
    "heartbeat.timeout": "10min",
    "pekko.ask.timeout": "10min",
    "rest.bind-port": "0",
    **dict.fromkeys(ADDRESSES, "127.0.0.1"),
}
JVM = [
    "-XX:+UseParallelGC",
    "-XX:+UseTransparentHugePages",
    "-XX:+ExitOnOutOfMemoryError",
    "-XX:+DisplayVMOutputToStderr",
    "-Duser.timezone=UTC",
    "-Djava.net.preferIPv4Stack=true",
    "--add-opens=java.base/java.lang=ALL-UNNAMED",
    "--add-opens=java.base/java.util=ALL-UNNAMED",
]
HEAP_MEGABYTES = 2048


@dataclass
class Job:
    tables: Sequence[str]
    query: str
    settings: Mapping[str, str] = field(default_factory=dict)
    # The table that takes the result, which is otherwise discarded.
    sink: str | None = None


@dataclass
class Outcome:
    plan_seconds: float
    start_seconds: float  # from the submission until every task runs
    run_seconds: float  # from then to the end
    cpu_seconds: float  # from the submission to the end
    checkpoints: int
    digest: str


@dataclass
class Cluster:
    process: "subprocess.Popen[str]"
    folder: Path

    def run(self, job: Job, digester: str | None = None) -> Outcome:
        assert self.process.stdin and self.process.stdout
        request = json.dumps(asdict(job) | {"digester": digester})
        print(request, file=self.process.stdin, flush=True)
        if not (line := self.process.stdout.readline()):
            errors = (self.folder / "errors").read_text()
            raise BenchError(f"Flink's JVM ended:\n{errors[-3000:]}")
        answer = json.loads(line)
        if "error" in answer:
            causes = re.findall(r"^\S.*", answer["error"], re.M)
            raise BenchError("Flink failed: " + "\n".join(causes)[:3000])
        return Outcome(**answer)

    def result(self, job: Job) -> Digest:
        """The sum of the job's changes."""
        return Digest.parse(self.run(job, str(DIGESTER)).digest)

    def peak_megabytes(self) -> int:
        return megabytes(self.process.pid, "VmHWM")

    def kept_heap_megabytes(self) -> int:
        """The most that a collection has left, whatever the size of the heap."""
        log = (self.folder / "collections").read_text()
        return max(map(int, re.findall(r"M->(\d+)M", log)), default=0)


@cache
def class_path() -> str:
    if not shutil.which("javac"):
        raise BenchError("Flink needs openjdk-17-jdk-headless; or pass --no-flink")
    jars = f"{fetch_jars(POM)}/*"
    sources = sorted(POM.parent.glob("Flink*.java"))
    classes = CACHE / f"flink-{fingerprint(jars, *map(Path.read_text, sources))}"
    if not classes.exists():
        with scratch() as parent:
            built = parent / "classes"
            services = built / "META-INF" / "services"
            services.mkdir(parents=True)
            factories = services / "org.apache.flink.table.factories.Factory"
            factories.write_text("FlinkLookup\n")
            output_of(["javac", "-proc:none", "-cp", jars, "-d", built, *sources])
            built.rename(classes)
    return f"{jars}:{classes}"


@contextlib.contextmanager
def fresh_cluster(heap_megabytes: int = HEAP_MEGABYTES) -> Iterator[Cluster]:
    with scratch() as folder, open(folder / "errors", "w") as errors:
        command = ["java", *JVM, f"-Xms{heap_megabytes}m", f"-Xmx{heap_megabytes}m"]
        command += [f"-Djava.io.tmpdir={folder}", f"-Xlog:gc:file={folder}/collections"]
        command += ["-cp", class_path(), "FlinkJobs"]
        command += [f"{key}={value}" for key, value in SETTINGS.items()]
        pipe = subprocess.PIPE
        with subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=errors, text=True
        ) as process:
            try:
                yield Cluster(process, folder)
            finally:
                process.kill()


def table(name: str, columns: str, options: Mapping[str, object], by: str = "") -> str:
    """`by` names the columns that partition it."""
    quoted = {key: str(value).replace("'", "''") for key, value in options.items()}
    pairs = ", ".join(f"'{key}' = '{value}'" for key, value in quoted.items())
    partitions = f"PARTITIONED BY ({by})" if by else ""
    return f"CREATE TABLE {name} ({columns}) {partitions} WITH ({pairs})"


def csv_files(folder: Path) -> dict[str, object]:
    return {"connector": "filesystem", "format": "csv", "path": folder}


def halves_of(path: Path, key: int | None = None) -> Path:
    """A folder with the odd and the even lines of a file, since Flink reads a file in
    one task. Both span the same times, so neither holds the other's windows open.

    Given the number of a column, it is split by that, and each key keeps its order."""
    halves = path.with_suffix(".halves" if key is None else f".by-column-{key}")
    if halves.exists():
        return halves
    with scratch() as folder:
        parts = folder / "halves"
        parts.mkdir()
        if key is None:
            output_of(["split", "--number=r/2", path, parts / "part-"])
        else:
            with open(path, "rb") as lines:
                with open(parts / "a", "wb") as one, open(parts / "b", "wb") as other:
                    for line in lines:
                        odd = zlib.crc32(line.split(b",", key + 1)[key]) % 2
                        (one if odd else other).write(line)
        return parts.rename(halves)
