"""One data folder, from its creation through many kills to the end of its input."""

import contextlib
import random
import shutil
import time
from collections import Counter, deque
from collections.abc import Callable
from pathlib import Path

from .disk import Disk
from .kill_views import REPEATABLE, SUNK
from .kill_workload import Step, Workload
from .server import PATIENCE_SECONDS, Broken, Server
from .sink_files import create_sink, net_rows, require_no_repeats, unmounted
from .twin import Twin, require_same, rows_of
from .victim import CLOCK, Dead, Victim

SLOW = "SELECT definition FROM freshet.relations WHERE name = 'slow'"
REFUSING = "SELECT 1 FROM freshet.server WHERE writes_refused = 1"


def eventually(what: str, holds: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS / 2
    while not holds():
        if time.monotonic() > deadline:
            raise Broken(f"it never came true that {what}")
        time.sleep(0.01)


class Campaign:
    def __init__(self, program: Path, disk: Disk, seed: int, number: int) -> None:
        self.disk, self.folder = disk, disk.folder.parent
        self.dice = random.Random(f"{seed} {number} faults")
        self.workload = Workload(random.Random(f"{seed} {number}"), number)
        self.tally: Counter[str] = Counter()
        server = Server(program, disk.folder / "data", self.folder / "victim.log")
        self.victim = Victim(server, disk, self.dice, self.tally)
        self.reference = Server(program, self.folder / "twin", self.folder / "twin.log")
        self.backup = Server(program, disk.folder / "copy", self.folder / "copy.log")
        self.stage = "at the start"
        self.script: list[str] = []
        self.lost: deque[Step] = deque()
        # The statement of a second connection, and whether it was acknowledged.
        self.aside: Step | None = None
        self.aside_done = False

    def close(self) -> None:
        for server in (self.victim.server, self.reference, self.backup):
            server.kill()

    def write_script(self) -> None:
        (self.folder / "twin.sql").write_text("".join(self.script))

    def begin(self) -> None:
        self.victim.launch()
        self.reference.launch([*CLOCK, "--workers", "1"])
        self.victim.connect()
        self.twin = Twin(self.reference.connect(), self.script)
        for sql in self.workload.create():
            self.victim.send(Step("setup", sql))
        # This one shows how long a backfill takes.
        self.victim.send(Step("backfill", self.workload.backfill()))
        for view in SUNK:
            self.victim.client.run(create_sink(view, self.disk.folder / view))
        self.settle()

    def round(self, moment: Callable[["Campaign"], None], may_kill_twice: bool) -> None:
        self.stage = f"in a round of {moment.__name__}"
        self.repeat_lost()
        # Rounds are short, so few checkpoints would otherwise get to free anything.
        if self.dice.random() < 0.3:
            self.victim.execute(self.victim.client, Step("checkpoint", "CHECKPOINT"))
        for _ in range(self.dice.randint(2, 7)):
            defines = self.dice.random() < 0.15
            step = self.workload.definition() if defines else self.workload.write()
            self.victim.send(step)
        self.settle_acknowledged()
        with contextlib.suppress(Dead):
            moment(self)
        self.crash()
        if may_kill_twice and self.dice.random() < 0.2:
            self.victim.launch()
            self.victim.aim_at("recovery")
            self.crash()
            self.tally["kills in a recovery"] += not self.victim.server.port()
        self.victim.launch()
        self.settle_acknowledged()
        self.victim.connect()
        self.disk.free()
        # A write that was waiting for room takes a moment to notice.
        eventually("writes resume", lambda: not rows_of(self.victim.client, REFUSING))
        self.settle()
        self.twin.compare(self.victim.client)

    def repeat_lost(self) -> None:
        while self.lost:
            self.victim.send(self.lost.popleft())

    def crash(self) -> None:
        self.victim.await_death()
        backed_up = self.backup.data.exists()
        if backed_up or self.dice.random() < 0.6:
            self.disk.cut_power()
            self.tally["power cuts"] += 1
        for view in SUNK:
            require_no_repeats(self.disk.folder / view)
        if backed_up:
            with unmounted([self.disk.folder / view for view in SUNK]):
                self.restore()
            shutil.rmtree(self.backup.data, ignore_errors=True)
            self.disk.sync()

    def settle_acknowledged(self) -> None:
        self.twin.run(step.sql for step in self.victim.acknowledged)
        self.victim.acknowledged = []

    def settle(self) -> None:
        """Brings the twin to where the victim is, which must be an allowed place."""
        victim, client = self.victim, self.victim.client
        aside, self.aside = self.aside, None
        eventually(
            "backfills end", lambda: not rows_of(client, "TABLE freshet.backfills")
        )
        self.settle_acknowledged()
        if aside and aside.kind == "backfill":
            changed = rows_of(client, SLOW) != rows_of(self.twin.client, SLOW)
            if changed or self.aside_done:
                self.twin.run([aside.sql])
                self.tally["backfills that outlived a kill"] += not self.aside_done
        kept = self.twin.catch_up(client, [step.sql for step in victim.in_doubt])
        self.lost += victim.in_doubt[kept:]
        self.tally["statements in doubt that were kept"] += kept
        self.tally["statements in doubt that were lost"] += len(victim.in_doubt) - kept
        victim.in_doubt = []

    def restore(self) -> None:
        """A backup holds one moment of its run. One cut short may be refused."""
        victim = self.victim
        if not self.aside_done and not any(self.backup.data.glob("*")):
            return
        self.backup.launch(CLOCK)
        if not self.aside_done and not self.backup.await_recovery():
            return self.backup.require_exit(1)
        client = self.backup.connect()
        sent = victim.acknowledged + victim.in_doubt
        count = self.twin.catch_up(client, [step.sql for step in sent])
        self.twin.compare(client)
        self.backup.kill()
        # The victim must have whatever its backup has.
        victim.in_doubt = sent[max(count, len(victim.acknowledged)) :]
        victim.acknowledged = victim.acknowledged[count:]
        self.tally["backups restored"] += 1

    def end(self) -> None:
        self.stage = "at the end of the input"
        self.repeat_lost()
        for sql in self.workload.end():
            self.victim.send(Step("setup", sql))
        self.settle()
        client = self.victim.client
        self.twin.compare(client)
        queries = {
            f"case_{n}": c.sql for n, c in self.workload.cases.items() if c.repeatable
        }
        for name, sql in (queries | REPEATABLE).items():
            view, query = rows_of(client, f"TABLE {name}"), rows_of(client, sql)
            require_same("it differs from its query", {name: view}, {name: query})
        for name in SUNK:
            rows, folder = rows_of(client, f"TABLE {name}"), self.disk.folder / name
            eventually(f"the files equal {name}", lambda: net_rows(folder) == rows)
        self.victim.server.stop()
        self.tally["rows compared"] = self.twin.rows_compared
        self.stage = "passed"
