"""Runs SQLite's corpus from ../shared, as plain SELECTs and through views."""

import argparse
import gzip
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CORPUS = ROOT.parent / "shared" / "sqllogictest"
SKIPPED = 77  # The exit status that ctest takes for a skipped test.

# The lines of the records that PostgreSQL 15 itself fails, with what it does instead.
POSTGRES_FAILS = {
    "random-expr-0.test": {
        46601: "divides a numeric average without truncating",
        77844: "fails with a division by zero",
        80573: "overflows an integer in a branch that is not taken",
    }
}

# These test wide joins, and run through views only when they are named.
SELECTS_ONLY = ("select4.test", "select5.test")


def sample(path: Path, every: int) -> Iterator[str]:
    """The text, with blank lines for the queries left out, to keep line numbers."""
    text = gzip.decompress(path.read_bytes()).decode().replace("\r\n", "\n")
    line, queries = 1, 0
    for record in re.split(r"(?<=\n\n)", text):
        lines = record.count("\n")
        if header := re.search(r"^query ", record, re.M):
            start = line + record.count("\n", 0, header.start())
            if queries % every != 0 or start in POSTGRES_FAILS.get(path.stem, {}):
                record = "\n" * lines
            queries += 1
        line += lines
        yield record


def run(given: argparse.Namespace, job: tuple[Path, str]) -> bool:
    path, way = job
    command = [given.program.resolve(), "test", "--workers", str(given.workers)]
    command += ["--as-views"] if way == "views" else []
    with tempfile.TemporaryDirectory(prefix="freshet-corpus-") as folder:
        (Path(folder) / path.stem).write_text("".join(sample(path, given.every)))
        done = subprocess.run([*command, path.stem], cwd=folder, stdout=subprocess.PIPE)
    print(f"{done.stdout.decode().rstrip()} (as {way})\n", end="", flush=True)
    return done.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev corpus", description=__doc__)
    option = parser.add_argument
    ways = ["selects", "views"]
    option("names", nargs="*", help="such as select1; all unless given")
    option("--ways", nargs="+", choices=ways, default=ways)
    option("--every", type=int, default=1, metavar="N", help="run every Nth query")
    option("--workers", type=int, default=2, help="of each server; 2 unless given")
    option("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    option("--program", type=Path, default=ROOT / "build" / "bin" / "freshet")
    given = parser.parse_args()
    if min(given.every, given.jobs) < 1:
        parser.error("--every and --jobs must be at least 1")
    if not CORPUS.is_dir():
        print(f"skipped: {CORPUS} is missing")
        return SKIPPED
    paths = [CORPUS / f"{name}.test.gz" for name in given.names]
    if missing := [path for path in paths if not path.exists()]:
        parser.error(f"there is no {missing[0]}")
    jobs = [
        (path, way)
        for way in reversed(given.ways)
        for path in paths or sorted(CORPUS.glob("*.test.gz"))
        if way == "selects" or paths or path.stem not in SELECTS_ONLY
    ]
    with ThreadPoolExecutor(given.jobs) as pool:
        passed = sum(pool.map(partial(run, given), jobs))
    print(f"{passed} of {len(jobs)} runs passed")
    return 0 if jobs and passed == len(jobs) else 1


if __name__ == "__main__":
    sys.exit(main())
