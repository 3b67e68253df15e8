"""Runs real clients against PostgreSQL and Freshet, and compares what they see."""

import argparse
import difflib
import os
import subprocess
import sys
from collections import Counter
from contextlib import AbstractContextManager
from pathlib import Path

from . import servers
from .servers import Environment
from .suites import BUILT, HERE, ROOT, SUITES, Suite
from .transcript import Transcript, parse


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev interop", description=__doc__)
    option = parser.add_argument
    option("suites", nargs="*", metavar="SUITE", help=f"of {', '.join(SUITES)}")
    option("--program", type=Path, default=ROOT / "build" / "bin" / "freshet")
    option("--postgres-only", action="store_true", help="to try a new check")
    option("--verbose", action="store_true", help="print what the clients saw")
    given = parser.parse_args()
    if unknown := [name for name in given.suites if name not in SUITES]:
        parser.error(f"there is no suite {unknown[0]}")
    return given


def fixture(password: str, has_streams: bool) -> str:
    script = (HERE / "fixture.sql").read_text()
    if not has_streams:
        script = script.replace("CREATE STREAM", "CREATE TABLE")
    return (
        f"{script}CREATE ROLE analyst LOGIN PASSWORD '{password}';"
        "GRANT SELECT ON spending TO analyst;"
    )


def run(
    suite: Suite,
    server: AbstractContextManager[Environment],
    tls: Path,
    has_streams: bool,
) -> Transcript:
    transcript: Transcript = {}
    try:
        with server as environment:
            servers.psql(environment, fixture(environment["PGPASSWORD"], has_streams))
            done = subprocess.run(
                ["timeout", str(suite.patience_seconds), *suite.command],
                cwd=suite.folder,
                env=environment | {"CERTIFICATE": f"{tls}/cert.pem"},
                capture_output=True,
                text=True,
            )
            transcript = parse(done.stdout)
            if done.returncode != 0 or not transcript:
                raise OSError(f"it ended with {done.returncode}:\n{done.stderr}")
    except OSError as error:
        transcript["the suite"] = [f"!! {line}" for line in str(error).splitlines()]
    return transcript


def faults(seen: list[str] | None, expected: list[str] | None) -> list[str]:
    if seen is None:
        return ["it did not run"]
    if failures := [line[3:] for line in seen if line.startswith("!!")]:
        return failures
    if expected is None:
        return []
    return list(
        difflib.unified_diff(expected, seen, "PostgreSQL", "Freshet", n=1, lineterm="")
    )


def judge(
    title: str, seen: Transcript, expected: Transcript, verbose: bool
) -> Counter[str]:
    tally: Counter[str] = Counter()
    for check in expected | seen:
        found = faults(seen.get(check), expected.get(check))
        tally["failed" if found else "passed"] += 1
        if found or verbose:
            print("FAILED" if found else "passed", f"{title}: {check}")
            for line in found or seen[check]:
                print("   ", line)
    print(f"{title}: {tally['passed']} of {tally.total()}", flush=True)
    return tally


def main() -> int:
    given = parse_arguments()
    tally: Counter[str] = Counter()
    # For suites that start and kill servers of their own.
    os.environ["FRESHET_TEST_PROGRAM"] = str(given.program.resolve())
    BUILT.mkdir(parents=True, exist_ok=True)
    with servers.certificate() as tls, servers.postgres(tls) as administrator:
        for name in given.suites or SUITES:
            suite = SUITES[name]
            if suite.build:
                subprocess.run(suite.build, cwd=suite.folder, check=True)
            expected: Transcript = {}
            if not suite.freshet_only:
                database = servers.postgres_database(administrator)
                expected = run(suite, database, tls, has_streams=False)
                tally += judge(f"{name} on PostgreSQL", expected, {}, given.verbose)
            if not given.postgres_only:
                server = servers.freshet(given.program, tls)
                seen = run(suite, server, tls, has_streams=True)
                tally += judge(f"{name} on Freshet", seen, expected, given.verbose)
    print(f"{tally['passed']} passed, {tally['failed']} failed")
    return 1 if tally["failed"] else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"interop: {error}")
