"""A server process that may be killed at any moment, from any thread."""

import re
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from os import environ
from pathlib import Path

from differential.servers import Client

BUILD = Path(__file__).resolve().parents[2] / "build"
PATIENCE_SECONDS = 240


class Broken(Exception):
    """The server did not keep a promise."""


class Server:
    def __init__(self, program: Path, data: Path, log: Path) -> None:
        self.program, self.data, self.log = program, data, log
        self.process: subprocess.Popen[bytes] | None = None
        self.killed = False

    def launch(self, flags: Sequence[str], variables: Mapping[str, str] = {}) -> None:
        command = [str(self.program), "serve", "--data", str(self.data), "--port", "0"]
        self.killed = False
        with open(self.log, "a") as log:
            print("started with", *flags, file=log, flush=True)
            self.log_start = log.tell()
            self.process = subprocess.Popen(
                [*command, *flags], stdout=log, stderr=log, env={**environ, **variables}
            )

    def output(self) -> str:
        """Since the last launch."""
        return self.log.read_bytes()[self.log_start :].decode(errors="replace")

    def port(self, of: str = "listening") -> int | None:
        found = re.search(rf"{of} on 127\.0\.0\.1:(\d+)\n", self.output())
        return int(found[1]) if found else None

    def await_recovery(self) -> bool:
        """False if it exits instead."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not self.port():
            if not self.process or self.process.poll() is not None:
                return False
            if time.monotonic() > deadline:
                raise Broken(f"recovery hangs:\n{self.output()[-1500:]}")
            time.sleep(0.005)
        return True

    def connect(self) -> Client:
        if not self.await_recovery():
            raise Broken(f"the server did not start:\n{self.output()[-1500:]}")
        return Client(f"hostaddr=127.0.0.1 port={self.port()} user=freshet")

    def kill(self) -> None:
        if self.process:
            self.killed = True
            self.process.kill()
            self.process.wait()

    def require_exit(self, status: int) -> None:
        if self.process and self.process.wait(PATIENCE_SECONDS) != status:
            raise Broken(
                f"the server ended with status {self.process.returncode}:\n"
                f"{self.output()[-3000:]}"
            )

    def stop(self) -> None:
        if self.process:
            self.process.send_signal(signal.SIGTERM)
        self.require_exit(0)
