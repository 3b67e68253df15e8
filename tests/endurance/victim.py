"""The server that is killed, with a record of what it was sent and what it answered."""

import random
import signal
import threading
import time
from collections import Counter
from collections.abc import Callable

from differential.servers import LOST, Client, Failure

from .disk import Disk
from .kill_workload import CLOCK_START, Step
from .server import Broken, Server

CLOCK = ["--clock", f"manual={CLOCK_START}+00"]
TINY_MEMORY = "1MB"


class Dead(Exception):
    """The kill has come."""


class Victim:
    def __init__(
        self, server: Server, disk: Disk, dice: random.Random, tally: Counter[str]
    ) -> None:
        self.server, self.disk, self.dice, self.tally = server, disk, dice, tally
        self.acknowledged: list[Step] = []
        self.in_doubt: list[Step] = []
        # How long each kind of work takes on this machine, by which kills are aimed.
        self.seconds: dict[str, float] = {}
        # With no reserve there is no ballast either, and writes meet ENOSPC itself.
        self.reserve = dice.choice([0, 8 << 20])
        self.killer: threading.Timer | None = None

    def launch(self) -> None:
        dice = self.dice
        if not self.reserve:
            self.disk.free()
        self.memory = dice.choice([TINY_MEMORY, "1GB"])
        flags = [*CLOCK, "--workers", str(dice.randint(1, 4)), "--memory", self.memory]
        flags += ["--checkpoint-size", dice.choice(["16KB", "256KB", "4MB"])]
        flags += ["--disk-reserve", str(self.reserve)]
        self.server.launch(flags, self.disk.variables)

    def connect(self) -> None:
        self.client = self.timed("recovery", self.server.connect)

    def timed(self, kind: str, work: Callable):
        start = time.monotonic()
        try:
            return work()
        finally:
            # Work that was cut short only shows that it takes longer than that.
            known = self.seconds.get(kind, 0) * 1.2 if self.server.killed else 0
            self.seconds[kind] = max(time.monotonic() - start, known)

    def aim_at(self, kind: str) -> None:
        """Call it just before such work starts."""
        delay = self.dice.uniform(0, 1.1) * self.seconds.get(kind, 0.01)
        self.killer = threading.Timer(delay, self.server.kill)
        self.killer.start()

    def await_death(self) -> None:
        if self.killer:
            self.killer.join()
        self.killer = None
        self.server.kill()
        self.server.require_exit(-signal.SIGKILL)
        self.tally["kills"] += 1
        self.tally["kills under a tiny --memory"] += self.memory == TINY_MEMORY

    def execute(self, client: Client, step: Step) -> None:
        if self.server.killed:
            raise Dead
        try:
            self.timed(step.kind, lambda: client.run(step.sql))
        except Failure as failure:
            if failure.code != LOST:
                raise Failure(failure.code, f"{failure.args[1]}: {step.sql}") from None
            if not self.server.killed:
                raise Broken(f"the connection broke in {step.sql}") from failure
            self.tally[f"kills in a {step.kind}"] += 1
            raise Dead from None

    def send(self, step: Step, durable: bool = True) -> None:
        self.in_doubt.append(step)
        self.execute(self.client, step)
        if durable:
            self.acknowledged += self.in_doubt
            self.in_doubt = []
