"""A throwaway PostgreSQL from Debian's package, on loopback."""

import contextlib
import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

PROGRAMS = Path("/usr/lib/postgresql/15/bin")
START_SECONDS = 60


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


@contextlib.contextmanager
def throwaway_postgres(
    settings: Mapping[str, str], parent: Path | None = None
) -> Iterator[str]:
    """Gives a connection string. Text sorts in the C collation, as in Freshet."""
    if not (PROGRAMS / "postgres").exists():
        raise OSError(f"{PROGRAMS} has no server: install the package postgresql-15")
    with tempfile.TemporaryDirectory(prefix="freshet-postgres-", dir=parent) as name:
        folder = Path(name)
        # A superuser can run programs, so other users of the machine are kept out.
        password = secrets.token_hex(16)
        (folder / "password").write_text(password)
        how: dict[str, Any] = {"cwd": folder, "stderr": subprocess.STDOUT}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            how |= {"user": "postgres", "group": "postgres", "extra_groups": []}
            shutil.chown(folder, "postgres")
            shutil.chown(folder / "password", "postgres")
        port = free_port()
        initdb = [f"{PROGRAMS}/initdb", "--no-sync", "--locale=C", "--encoding=UTF8"]
        initdb += ["--username=postgres", "--auth=scram-sha-256", "--pwfile=password"]
        serve = [f"{PROGRAMS}/postgres", "-D", "data", "-h", "127.0.0.1", "-k", ""]
        serve += [f"--{k}={v}" for k, v in {**settings, "port": str(port)}.items()]
        with open(folder / "log", "w") as log:
            if subprocess.run([*initdb, "data"], stdout=log, **how).returncode != 0:
                raise OSError(f"initdb failed:\n{(folder / 'log').read_text()}")
            with subprocess.Popen(serve, stdout=log, **how) as server:
                try:
                    wait_until_ready(server, folder / "log")
                    yield f"hostaddr=127.0.0.1 port={port} user=postgres {password=!s}"
                finally:
                    server.send_signal(signal.SIGQUIT)


def wait_until_ready(server: "subprocess.Popen[Any]", log: Path) -> None:
    deadline = time.monotonic() + START_SECONDS
    while "ready to accept connections" not in log.read_text():
        if server.poll() is not None or time.monotonic() > deadline:
            raise OSError(f"PostgreSQL did not start:\n{log.read_text()}")
        time.sleep(0.02)
