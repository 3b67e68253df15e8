"""The two sides of the comparison."""

import contextlib
import math
import re
import shutil
import signal
import subprocess
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psycopg2
import psycopg2.extensions

PATIENCE_SECONDS = 60
LOST = "lost"

# Values are compared as the servers print them.
TYPE_OIDS = (16, 20, 21, 23, 700, 701, 1082, 1114, 1184, 1186, 1700)
EXTENSIONS: Any = psycopg2.extensions  # Its stubs leave these functions untyped.
AS_TEXT = EXTENSIONS.new_type(TYPE_OIDS, "AS_TEXT", lambda text, _: text)


@dataclass(frozen=True)
class Result:
    types: tuple[int, ...]
    rows: list[tuple[str | None, ...]]


class Failure(Exception):
    """`code` is a SQLSTATE, or LOST if the server died or hung."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code

    def __str__(self) -> str:
        return " ".join(self.args)


class Client:
    def __init__(self, address: str) -> None:
        try:
            self.connection = psycopg2.connect(
                address, client_encoding="UTF8", sslmode="disable", gssencmode="disable"
            )
        except psycopg2.Error as error:
            raise Failure(LOST, str(error)) from error
        self.connection.autocommit = True
        EXTENSIONS.register_type(AS_TEXT, self.connection)
        self.cursor = self.connection.cursor()

    def run(self, statement: str) -> Result:
        try:
            self.cursor.execute(statement)
        except psycopg2.Error as error:
            raise Failure(error.pgcode or LOST, str(error).split("\n")[0]) from error
        if self.cursor.description is None:
            return Result((), [])
        types = tuple(column.type_code for column in self.cursor.description)
        return Result(types, self.cursor.fetchall())

    def reset_postgres(self) -> None:
        self.run("DEALLOCATE ALL; DROP SCHEMA public CASCADE; CREATE SCHEMA public")


class Freshet:
    """A server with an empty data folder, to be started by `restart`."""

    has_streams = True
    # A view that set a failing row aside would otherwise look merely incomplete.
    view_options = " WITH (on_error = 'fail')"

    def __init__(self, program: Path) -> None:
        self.program = program
        self.folder = Path(tempfile.mkdtemp(prefix="freshet-differential-"))
        self.process: subprocess.Popen[bytes] | None = None
        self.deadline = math.inf
        self.closed = threading.Event()
        threading.Thread(target=self.end_hangs, daemon=True).start()

    def end_hangs(self) -> None:
        while not self.closed.wait(1):
            if self.process and time.monotonic() > self.deadline:
                self.process.kill()

    def close(self) -> None:
        self.closed.set()
        self.end(signal.SIGKILL)
        shutil.rmtree(self.folder)

    def log(self) -> str:
        return (self.folder / "log").read_text(errors="replace")

    def lost(self, what: str) -> Failure:
        return Failure(LOST, f"{what}. The end of its log:\n{self.log()[-1500:]}")

    def end(self, how: signal.Signals) -> int | None:
        if not self.process:
            return 0
        self.process.send_signal(how)
        with contextlib.suppress(subprocess.TimeoutExpired):
            return self.process.wait(PATIENCE_SECONDS)
        return None

    def restart(self, workers: int, kill: bool) -> None:
        status = self.end(signal.SIGKILL if kill else signal.SIGTERM)
        if not kill and status != 0:
            raise self.lost(f"the server stopped with status {status}")
        command = [str(self.program), "serve", "--data", str(self.folder / "data")]
        command += ["--port", "0", "--workers", str(workers)]
        with open(self.folder / "log", "w") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log)
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (port := re.search(r"listening on 127\.0\.0\.1:(\d+)\n", self.log())):
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise self.lost("the server did not start")
            time.sleep(0.005)
        self.client = Client(f"hostaddr=127.0.0.1 port={port[1]} user=freshet")

    def run(self, statement: str) -> Result:
        self.deadline = time.monotonic() + PATIENCE_SECONDS
        try:
            return self.client.run(statement)
        except Failure as failure:
            if failure.code != LOST:
                raise
            hung = time.monotonic() > self.deadline
            what = "hung" if hung else f"died with status {self.end(signal.SIGKILL)}"
            raise self.lost(f"the server {what}") from failure
        finally:
            self.deadline = math.inf

    def commit(self, statements: str) -> None:
        self.run(statements)


class ShuffledPostgres:
    """Stands in for Freshet, to show that no generated query has two right answers.

    It keeps rows in a random order, and is denied the plans that it likes best.
    """

    has_streams = False
    view_options = ""

    def __init__(self, address: str) -> None:
        self.client = Client(address)
        self.client.reset_postgres()
        self.run("SET enable_hashagg = off; SET enable_hashjoin = off")
        self.run("SET statement_timeout = 0")

    def close(self) -> None:
        self.client.connection.close()

    def restart(self, workers: int, kill: bool) -> None:
        """It has no state but its tables."""

    def run(self, statement: str) -> Result:
        return self.client.run(statement)

    def commit(self, statements: str) -> None:
        self.run(statements)
        tables = self.run("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
        for (table,) in tables.rows:
            self.run(
                f"WITH old AS (DELETE FROM {table} RETURNING *) "
                f"INSERT INTO {table} SELECT * FROM old ORDER BY random()"
            )


Subject = Freshet | ShuffledPostgres
