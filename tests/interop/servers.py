"""The two servers, made to look alike: a superuser and a database named freshet, SCRAM
logins and TLS. A client finds either through libpq's environment variables.
"""

import contextlib
import os
import re
import secrets
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from differential.postgres import throwaway_postgres

START_SECONDS = 60
Environment = dict[str, str]


def psql(environment: Environment, script: str) -> None:
    command = ["psql", "--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1"]
    done = subprocess.run(
        command, input=script, env=environment, text=True, capture_output=True
    )
    if done.returncode != 0:
        raise OSError(f"psql failed:\n{done.stderr}")


def client_environment(port: str, password: str) -> Environment:
    """The caller's own PG variables could lead a suite to a database that matters."""
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("PG")}
    return inherited | {
        "PGHOST": "127.0.0.1",
        "PGPORT": port,
        "PGUSER": "freshet",
        "PGDATABASE": "freshet",
        "PGPASSWORD": password,
        "TZ": "UTC",
        "LC_ALL": "C.UTF-8",
    }


@contextlib.contextmanager
def certificate() -> Iterator[Path]:
    """A folder with cert.pem and key.pem, self-signed for the loopback address."""
    with tempfile.TemporaryDirectory(prefix="freshet-tls-") as folder:
        command = "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=test"
        command += " -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem"
        subprocess.run(command.split(), cwd=folder, capture_output=True, check=True)
        if os.geteuid() == 0:  # PostgreSQL then runs as postgres, and must own its key.
            for path in [Path(folder), *Path(folder).iterdir()]:
                shutil.chown(path, "postgres")
        yield Path(folder)


@contextlib.contextmanager
def postgres(tls: Path) -> Iterator[Environment]:
    """Gives the administrator's environment, for `postgres_database`."""
    settings = {"fsync": "off", "TimeZone": "UTC", "jit": "off", "ssl": "on"}
    settings |= {"ssl_cert_file": f"{tls}/cert.pem", "ssl_key_file": f"{tls}/key.pem"}
    with throwaway_postgres(settings) as address:
        fields = dict(field.split("=") for field in address.split())
        client = client_environment(fields["port"], fields["password"])
        yield client | {"PGUSER": "postgres", "PGDATABASE": "postgres"}


@contextlib.contextmanager
def postgres_database(administrator: Environment) -> Iterator[Environment]:
    password = secrets.token_hex(16)
    psql(
        administrator,
        f"CREATE ROLE freshet SUPERUSER LOGIN PASSWORD '{password}';"
        "CREATE DATABASE freshet OWNER freshet;",
    )
    try:
        yield client_environment(administrator["PGPORT"], password)
    finally:
        psql(
            administrator,
            "DROP DATABASE freshet (FORCE); DROP ROLE IF EXISTS freshet, analyst;",
        )


@contextlib.contextmanager
def freshet(program: Path, tls: Path | None) -> Iterator[Environment]:
    password = secrets.token_hex(16)
    with tempfile.TemporaryDirectory(prefix="freshet-interop-") as folder:
        log = Path(folder) / "log"
        command = [str(program), "serve", "--data", f"{folder}/data", "--port", "0"]
        if tls:
            command += ["--tls-cert", f"{tls}/cert.pem", "--tls-key", f"{tls}/key.pem"]
        environment = os.environ | {"FRESHET_PASSWORD": password}
        with open(log, "w") as output, subprocess.Popen(
            command, stdout=output, stderr=output, env=environment
        ) as server:
            try:
                yield client_environment(wait_for_port(server, log), password)
            finally:
                status = server.poll()
                server.kill()
                if status is not None:
                    raise OSError(f"Freshet ended with {status}:\n{log.read_text()}")


def wait_for_port(server: "subprocess.Popen[bytes]", log: Path) -> str:
    deadline = time.monotonic() + START_SECONDS
    while not (found := re.search(r"listening on [\d.]+:(\d+)\n", log.read_text())):
        if server.poll() is not None or time.monotonic() > deadline:
            raise OSError(f"Freshet did not start:\n{log.read_text()}")
        time.sleep(0.01)
    return found[1]
