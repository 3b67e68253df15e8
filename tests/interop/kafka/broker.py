"""A throwaway Apache Kafka broker in KRaft mode, on loopback.

The benchmark uses it too, so it needs only the standard library.
"""

import base64
import contextlib
import hashlib
import os
import secrets
import shutil
import subprocess
import tempfile
import time
import uuid
from collections.abc import Iterable, Iterator
from pathlib import Path

from differential.postgres import free_port

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "freshet"
POM = Path(__file__).with_name("pom.xml")
COPY_JARS = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies"
START_SECONDS = 180
USER = "freshet"

# Short-lived, and sharing few cores with what is tested.
JVM = [
    "-Xmx512m",
    "-XX:+UseSerialGC",
    "-XX:TieredStopAtLevel=1",
    "-Djava.net.preferIPv4Stack=true",
]

SETTINGS = {
    "process.roles": "broker,controller",
    "node.id": "1",
    "controller.listener.names": "CONTROLLER",
    "inter.broker.listener.name": "PLAINTEXT",
    "auto.create.topics.enable": "false",
    "offsets.topic.num.partitions": "1",
    "offsets.topic.replication.factor": "1",
    "transaction.state.log.num.partitions": "1",
    "transaction.state.log.replication.factor": "1",
    "transaction.state.log.min.isr": "1",
    # Tests give records times long past, which would otherwise have them deleted.
    "log.retention.ms": "-1",
    "log.cleaner.backoff.ms": "200",
    "log.cleaner.dedupe.buffer.size": str(2 << 20),
    # After a kill, the broker cannot register until its former session has expired.
    "broker.heartbeat.interval.ms": "500",
    "broker.session.timeout.ms": "4000",
}


def fetch_jars(pom: Path) -> Path:
    """A folder with all that a pom depends on. Maven runs once for each pom's text."""
    jars = CACHE / "jars" / hashlib.sha256(pom.read_bytes()).hexdigest()[:16]
    if jars.exists():
        return jars
    if not shutil.which("mvn"):
        raise OSError("there is no mvn: install the package maven")
    jars.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=jars.parent) as folder:
        command = ["mvn", "--batch-mode", "--quiet", "--file", str(pom), COPY_JARS]
        command += [f"-DoutputDirectory={folder}/jars"]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode != 0:
            raise OSError(f"Maven could not fetch the jars of {pom}:\n{done.stdout}")
        return (Path(folder) / "jars").rename(jars)


class Broker:
    """`tls` is a folder with cert.pem and key.pem. It adds the listeners SSL and
    SASL_SSL, where USER logs in with `password` by PLAIN or SCRAM-SHA-256."""

    def __init__(self, folder: Path, tls: Path | None) -> None:
        self.folder = folder
        self.java = ["java", *JVM, "-cp", f"{fetch_jars(POM)}/*"]
        self.password = secrets.token_hex(16)
        names = ["CONTROLLER", "PLAINTEXT", *(["SSL", "SASL_SSL"] if tls else [])]
        ports: set[int] = set()
        while len(ports) < len(names):
            ports.add(free_port())
        self.listeners = {n: f"127.0.0.1:{port}" for n, port in zip(names, ports)}
        self.address = self.listeners["PLAINTEXT"]
        self.process: subprocess.Popen[bytes] | None = None

        settings = SETTINGS | self._places() | (self._security(tls) if tls else {})
        self.properties = folder / "server.properties"
        self.properties.write_text("".join(f"{k}={v}\n" for k, v in settings.items()))
        cluster = base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")
        self._run(
            "kafka.tools.StorageTool",
            ["format", f"--config={self.properties}", f"--cluster-id={cluster}"]
            + [f"--add-scram=SCRAM-SHA-256=[name={USER},password={self.password}]"],
        )

    def _places(self) -> dict[str, str]:
        listeners = ",".join(f"{n}://{at}" for n, at in self.listeners.items())
        return {
            "log.dirs": str(self.folder / "data"),
            "listeners": listeners,
            "advertised.listeners": listeners,
            "controller.quorum.voters": f"1@{self.listeners['CONTROLLER']}",
            "listener.security.protocol.map": (
                "CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SSL:SSL,SASL_SSL:SASL_SSL"
            ),
        }

    def _security(self, tls: Path) -> dict[str, str]:
        store = self.folder / "keystore.pem"
        store.write_text((tls / "key.pem").read_text() + (tls / "cert.pem").read_text())
        modules = "org.apache.kafka.common.security"
        return {
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": str(store),
            "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-256",
            "listener.name.sasl_ssl.plain.sasl.jaas.config": (
                f"{modules}.plain.PlainLoginModule required "
                f'user_{USER}="{self.password}";'
            ),
            "listener.name.sasl_ssl.scram-sha-256.sasl.jaas.config": (
                f"{modules}.scram.ScramLoginModule required;"
            ),
        }

    def start(self) -> None:
        log = self.folder / "log"
        with open(log, "w") as output:
            command = [*self.java, "kafka.Kafka", str(self.properties)]
            self.process = subprocess.Popen(command, stdout=output, stderr=output)
        deadline = time.monotonic() + START_SECONDS
        while "Kafka Server started" not in log.read_text():
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise OSError(f"Kafka did not start:\n{log.read_text()[-3000:]}")
            time.sleep(0.1)

    def kill(self) -> None:
        if self.process:
            self.process.kill()
            self.process.wait()
            self.process = None

    def tool(self, name: str, *arguments: str, lines: Iterable[str] = ()) -> str:
        """Runs one of Kafka's own tools, and so its Java client, on `lines`."""
        flags = ["--bootstrap-server", self.address, *arguments]
        return self._run(f"org.apache.kafka.tools.{name}", flags, lines)

    def _run(self, main: str, arguments: list[str], lines: Iterable[str] = ()) -> str:
        quiet = "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"
        with tempfile.TemporaryFile("w+") as output:
            with subprocess.Popen(
                [*self.java, quiet, main, *arguments],
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                encoding="utf-8",
            ) as process:
                assert process.stdin
                with contextlib.suppress(BrokenPipeError), process.stdin:
                    process.stdin.writelines(lines)
            output.seek(0)
            if process.returncode != 0:
                raise OSError(f"{main} failed:\n{output.read()[-3000:]}")
            return output.read()


@contextlib.contextmanager
def throwaway_broker(
    tls: Path | None = None, parent: Path | None = None
) -> Iterator[Broker]:
    with tempfile.TemporaryDirectory(prefix="freshet-kafka-", dir=parent) as folder:
        broker = Broker(Path(folder), tls)
        try:
            broker.start()
            yield broker
        finally:
            broker.kill()


if __name__ == "__main__":
    fetch_jars(POM)
