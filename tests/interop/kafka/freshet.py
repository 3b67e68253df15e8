"""A Freshet that can be killed and started again on the same data."""

import contextlib
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import psycopg2

from ..servers import wait_for_port


def rows_of(dsn: str, statement: str) -> list[tuple[Any, ...]]:
    with contextlib.closing(psycopg2.connect(dsn)) as connection:
        connection.autocommit = True
        cursor = connection.cursor()
        cursor.execute(statement)
        return cursor.fetchall() if cursor.description else []


def options(**values: object) -> str:
    """For WITH. A name that starts with kafka_ is a property of librdkafka."""
    dotted = {
        name.replace("_", ".") if name.startswith("kafka_") else name: str(value)
        for name, value in values.items()
    }
    return ", ".join(f"\"{name}\" = '{value}'" for name, value in dotted.items())


class Freshet:
    def __init__(self, program: Path, folder: Path) -> None:
        self.command = [str(program), "serve", "--data", f"{folder}/data", "--port=0"]
        self.log = folder / "log"
        self.process: subprocess.Popen[bytes] | None = None
        self.dsn = ""

    def launch(self, *flags: str) -> None:
        with open(self.log, "w") as output:
            self.process = subprocess.Popen(
                [*self.command, *flags], stdout=output, stderr=output
            )

    def await_recovery(self) -> None:
        assert self.process
        port = wait_for_port(self.process, self.log)
        self.dsn = f"hostaddr=127.0.0.1 port={port} user=freshet dbname=freshet"

    def start(self, *flags: str) -> None:
        self.launch(*flags)
        self.await_recovery()

    def kill(self) -> None:
        process, self.process = self.process, None
        if process:
            status = process.poll()
            process.kill()
            process.wait()
            if status is not None:
                raise OSError(f"Freshet ended with {status}:\n{self.log.read_text()}")

    def run(self, *statements: str) -> list[tuple[Any, ...]]:
        """Each in a transaction of its own. Gives the rows of the last."""
        return [rows_of(self.dsn, statement) for statement in statements][-1]

    def column(self, query: str) -> list[Any]:
        return [row[0] for row in self.run(query)]


@contextlib.contextmanager
def throwaway_freshet(program: Path) -> Iterator[Freshet]:
    with tempfile.TemporaryDirectory(prefix="freshet-interop-") as folder:
        server = Freshet(program, Path(folder))
        try:
            server.start()
            yield server
        except Exception as error:
            error.add_note(f"Freshet's log ends:\n{server.log.read_text()[-2000:]}")
            raise
        finally:
            server.kill()
