"""The programs that print transcripts, and how to build them."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
BUILT = ROOT / "build" / "interop"
JDBC = "/usr/share/java/postgresql.jar"


@dataclass(frozen=True)
class Suite:
    command: Sequence[str]
    build: Sequence[str] = ()
    # Where both commands run.
    folder: Path = HERE.parent
    # Streams and subscriptions have no counterpart in PostgreSQL.
    freshet_only: bool = False
    patience_seconds: int = 120


def python(module: str, *arguments: str) -> list[str]:
    return [sys.executable, "-m", f"interop.drivers.{module}", *arguments]


def example(language: str, *command: str, build: Sequence[str] = ()) -> Suite:
    return Suite(
        [sys.executable, f"{HERE}/drivers/example_output.py", *command],
        build,
        ROOT / "clients" / language,
        freshet_only=True,
    )


def javac(folder: Path) -> list[str]:
    sources = map(str, folder.glob("*.java"))
    return ["javac", "-encoding", "UTF-8", "-cp", JDBC, "-d", str(BUILT), *sources]


def java(main: str) -> list[str]:
    return ["java", "-XX:TieredStopAtLevel=1", "-cp", f"{JDBC}:{BUILT}", main]


def go_build(name: str) -> list[str]:
    return ["go", "build", "-buildvcs=false", "-o", f"{BUILT}/{name}"]


SUITES = {
    "psql": Suite(python("with_psql")),
    "pgbench": Suite(python("with_pgbench")),
    "psycopg2": Suite(python("with_psycopg2")),
    "psycopg3": Suite(python("with_psycopg3")),
    "formats": Suite(python("wire_formats")),
    "asyncpg": Suite(python("with_asyncpg")),
    "sqlalchemy": Suite(python("with_sqlalchemy")),
    "odbc": Suite(python("with_odbc")),
    "jdbc": Suite(java("Checks"), javac(HERE / "java")),
    "pgx": Suite([f"{BUILT}/pgx"], go_build("pgx"), HERE / "go"),
    "node": Suite(["node", "checks.js"], folder=HERE / "node"),
    **{
        script.stem: Suite(python("tool_queries", str(script)))
        for script in sorted(HERE.glob("tools/*.sql"))
    },
    "subscribe": Suite(python("subscriptions"), freshet_only=True),
    "python-example": example("python", sys.executable, "example.py"),
    "java-example": example(
        "java", *java("Example"), build=javac(ROOT / "clients" / "java")
    ),
    "go-example": example("go", f"{BUILT}/example", build=go_build("example")),
    "node-example": example("node", "node", "example.js"),
    "kafka": Suite(
        [sys.executable, "-m", "interop.kafka"],
        [sys.executable, "-m", "interop.kafka.broker"],
        freshet_only=True,
        patience_seconds=900,
    ),
}
