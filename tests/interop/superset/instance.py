"""A throwaway Superset on loopback, and its REST interface as the browser uses it."""

import contextlib
import os
import secrets
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PROGRAMS = Path(sys.executable).parent


@dataclass(frozen=True)
class Superset:
    url: str
    admin_password: str


@contextlib.contextmanager
def throwaway_superset() -> Iterator[Superset]:
    password = secrets.token_hex(16)
    with tempfile.TemporaryDirectory(prefix="freshet-superset-") as folder:
        environment = os.environ | {
            "SUPERSET_HOME": folder,
            "SUPERSET_SECRET_KEY": secrets.token_hex(32),
        }
        how: dict[str, Any] = {"cwd": folder, "env": environment, "text": True}
        admin = (
            "--username admin --firstname Superset --lastname Admin --email a@b.example"
        )
        admin += f" --password {password}"
        for step in "db upgrade", f"fab create-admin {admin}", "init":
            command = [f"{PROGRAMS}/superset", *step.split()]
            done = subprocess.run(command, capture_output=True, **how)
            if done.returncode != 0:
                raise OSError(f"Superset's setup failed:\n{done.stderr[-3000:]}")
        # Requests wait in this socket's queue while Superset starts.
        with socket.create_server(("127.0.0.1", 0)) as listener:
            command = [f"{PROGRAMS}/gunicorn", f"--bind=fd://{listener.fileno()}"]
            command += ["--threads=4", "--timeout=300", "superset.app:create_app()"]
            with open(f"{folder}/log", "w") as log, subprocess.Popen(
                command, stdout=log, stderr=log, pass_fds=[listener.fileno()], **how
            ) as server:
                try:
                    port = listener.getsockname()[1]
                    yield Superset(f"http://127.0.0.1:{port}", password)
                finally:
                    server.terminate()


class Api:
    """Shares the login of a Playwright page."""

    def __init__(self, page: Any) -> None:
        self.requests = page.request
        self.headers: dict[str, str] = {}
        self.headers["X-CSRFToken"] = self.call("security/csrf_token/")["result"]

    def call(self, path: str, body: object = None) -> Any:
        send = self.requests.get if body is None else self.requests.post
        response = send(f"/api/v1/{path}", data=body, headers=self.headers)
        if not response.ok:
            raise OSError(f"Superset answered {path} with {response.text()}")
        return response.json()
