"""The README's example, run with psql against an installed server."""

import contextlib
import json
import re
import socket
import subprocess
import sys
import urllib.request

PATIENCE = 120
CLEAN_ENVIRONMENT = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "LC_ALL": "C.UTF-8"}


def require(condition, complaint):
    if not condition:
        sys.exit(f"package test: {complaint}")


def run(*command, **options):
    options = {"env": CLEAN_ENVIRONMENT, "cwd": "/", "text": True} | options
    done = subprocess.run(command, capture_output=True, **options)
    require(done.returncode == 0, f"{command} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


class Server:
    def __init__(self, port, http_port):
        self.port, self.http_port = port, http_port

    def psql(self, script, *flags):
        target = f"host=127.0.0.1 port={self.port} user=freshet"
        quiet = ["--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1", "--pset=footer=off"]
        return run("psql", *quiet, *flags, target, input=script)

    def value(self, query):
        return self.psql(query, "--tuples-only", "--no-align").strip()

    def get(self, path):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"http://127.0.0.1:{self.http_port}{path}") as response:
            return response.read().decode()


@contextlib.contextmanager
def serving(command, scratch, root="/"):
    """Runs a server on free ports as systemd would: until READY=1, and to SIGTERM.

    `scratch` is a folder that the server, whose root folder is `root`, can reach.
    """
    address, log = scratch / "notify", scratch / "log"
    address.unlink(missing_ok=True)
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(str(address))
        address.chmod(0o666)
        manager.settimeout(1)
        environment = CLEAN_ENVIRONMENT | {
            "NOTIFY_SOCKET": f"/{address.relative_to(root)}",
            "FRESHET_PORT": "0",
            "FRESHET_LOG_FORMAT": "json",
        }
        with log.open("w") as errors:
            process = subprocess.Popen(
                command,
                env=environment,
                cwd=scratch,
                stdout=subprocess.DEVNULL,
                stderr=errors,
            )
        try:
            require(becomes_ready(manager, process), f"no READY=1:\n{log.read_text()}")
            events = map(json.loads, log.read_text().splitlines())
            ready = next(event for event in events if event["message"] == "ready")
            hosts, ports = zip(*(ready[key].split(":") for key in ("address", "http")))
            require(set(hosts) == {"127.0.0.1"}, f"it listens on {hosts}")
            yield Server(*ports)
            process.terminate()
            require(process.wait(PATIENCE) == 0, f"no clean stop:\n{log.read_text()}")
        finally:
            process.kill()
            process.wait()


def becomes_ready(manager, process):
    for _ in range(PATIENCE):
        with contextlib.suppress(TimeoutError):
            if b"READY=1" in manager.recv(4096).splitlines():
                return True
        if process.poll() is not None:
            break
    return False


def run_readme(server, documents):
    readme = (documents / "README.md").read_text()
    script, shown = re.search(
        r"```sql\n(.*?)```\s*```text\n(.*?)```", readme, re.S
    ).groups()
    printed = server.psql(script)
    require(printed.split() == shown.split(), f"the README's example gave:\n{printed}")


def check_what_needs_files(server, documents):
    """Time zones, the console and the manual could each be missing from a package."""
    zoned = server.value(
        "SELECT timestamptz '2024-07-01 12:00+00' AT TIME ZONE 'Europe/Berlin'"
    )
    require(zoned == "2024-07-01 14:00:00", f"noon UTC is {zoned} in Berlin")
    require("<html" in server.get("/"), "there is no console")
    require((documents / "LICENSE").is_file(), "there is no licence")
    for page in re.findall(r"\]\((docs/[^)#]+)", (documents / "README.md").read_text()):
        require((documents / page).is_file(), f"the README links to a missing {page}")
