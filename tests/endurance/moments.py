"""The moments at which the victim is killed. Each sets its death going."""

import contextlib
from concurrent.futures import ThreadPoolExecutor

from differential.servers import Failure

from .campaign import Campaign, eventually
from .kill_workload import Step
from .server import Broken
from .victim import Dead

REFUSED, IN_DOUBT = "53100", "58030"
MOST_WRITES = 12


def write_on(campaign: Campaign, durable: bool = True) -> None:
    for _ in range(MOST_WRITES):
        campaign.victim.send(campaign.workload.write(), durable)


def kill_in(campaign: Campaign, step: Step) -> None:
    campaign.victim.aim_at(step.kind)
    campaign.victim.send(step)
    write_on(campaign)


def kill_beside_writes(campaign: Campaign, step: Step, wait: bool = False) -> None:
    """In a statement of a second connection, or with `wait` just after it."""
    victim = campaign.victim
    client = victim.server.connect()

    def aside() -> None:
        victim.execute(client, step)
        campaign.aside_done = True

    campaign.aside, campaign.aside_done = step, False
    with ThreadPoolExecutor(1) as pool:
        if not wait:
            victim.aim_at(step.kind)
        done = pool.submit(aside)
        with contextlib.suppress(Dead):
            write_on(campaign)
        done.result()


def commit(campaign: Campaign) -> None:
    kill_in(campaign, campaign.workload.write())


def large_commit(campaign: Campaign) -> None:
    kill_in(campaign, campaign.workload.large_write())


def unsynced_commits(campaign: Campaign) -> None:
    """Any number of these may be lost, but only from the end."""
    campaign.victim.client.run("SET synchronous_commit = off")
    write_on(campaign, durable=False)


def definition(campaign: Campaign) -> None:
    kill_in(campaign, campaign.workload.definition())


def checkpoint(campaign: Campaign) -> None:
    kill_beside_writes(campaign, Step("checkpoint", "CHECKPOINT"))


def backfill(campaign: Campaign) -> None:
    if campaign.dice.random() < 0.5:
        campaign.victim.send(Step("definition", "DROP VIEW IF EXISTS slow"))
    kill_beside_writes(campaign, Step("backfill", campaign.workload.backfill()))


def backup(campaign: Campaign) -> None:
    step = Step("backup", f"BACKUP TO '{campaign.backup.data}'")
    kill_beside_writes(campaign, step, wait=campaign.dice.random() < 0.5)


def accepts(campaign: Campaign, step: Step) -> bool:
    """A refusal leaves the step to be sent again, and doubt ends the round."""
    try:
        campaign.victim.send(step)
    except Failure as failure:
        if failure.code not in (REFUSED, IN_DOUBT):
            raise
        if failure.code == IN_DOUBT:
            campaign.tally["writes that met a full disk"] += 1
            campaign.victim.client.run("TABLE grouped")
            raise Dead from None
        campaign.victim.in_doubt.pop()
        return False
    return True


def full_disk(campaign: Campaign) -> None:
    dice, workload = campaign.dice, campaign.workload
    room = dice.choice([0, 3000, 30_000, 300_000])
    campaign.disk.fill(room + dice.choice([0, campaign.victim.reserve]))
    step = workload.large_write() if dice.random() < 0.3 else workload.write()
    for count in range(1, 10 * MOST_WRITES):
        if not accepts(campaign, step):
            break
        if count % MOST_WRITES == 0:
            campaign.disk.fill(0)
        step = workload.write()
    else:
        raise Broken("a full disk refused no write")
    campaign.tally["writes that met a full disk"] += 1
    campaign.settle()
    campaign.twin.compare(campaign.victim.client)
    if dice.random() < 0.5:
        campaign.lost.append(step)
    else:
        campaign.disk.free()
        eventually("writes resume", lambda: accepts(campaign, step))
        commit(campaign)


MOMENTS = [
    commit,
    commit,
    large_commit,
    unsynced_commits,
    definition,
    definition,
    checkpoint,
    backfill,
    backup,
    full_disk,
]
