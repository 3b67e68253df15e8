"""Kills a server again and again, and compares it with one that never crashed."""

import argparse
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from pathlib import Path

from differential.servers import Failure

from .campaign import Campaign
from .disk import Disk
from .moments import MOMENTS
from .server import BUILD, PATIENCE_SECONDS, Broken
from .victim import Dead

KILLS_PER_CAMPAIGN = 25
# A run of 200 kills that has none of one of these has not done its job.
MUST_HAPPEN = [
    *(f"kills in a {kind}" for kind in ["commit", "definition", "checkpoint"]),
    *(f"kills in a {kind}" for kind in ["backfill", "backup", "recovery"]),
    "kills under a tiny --memory",
    "backfills that outlived a kill",
    "backups restored",
    "power cuts",
    "statements in doubt that were kept",
    "statements in doubt that were lost",
    "writes that met a full disk",
]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="kills", description=__doc__)
    option = parser.add_argument
    option("--kills", type=int, default=200, help="200 unless given")
    option("--seed", type=int, default=1)
    option("--campaign", type=int, default=0, help="the number of the first")
    names = sorted({moment.__name__ for moment in MOMENTS})
    option("--only", nargs="+", choices=names, default=names, help="of the moments")
    option("--lying-disk", action="store_true", help="ignore syncs: the test must fail")
    option("--program", type=Path, default=BUILD / "bin" / "freshet")
    option("--layer", type=Path, default=BUILD / "tests" / "libfault_layer.so")
    option("--control", type=Path, default=BUILD / "bin" / "disk_control")
    given = parser.parse_args()
    if given.kills < 1:
        parser.error("give at least one kill")
    for path in (given.program, given.layer, given.control):
        if not path.is_file():
            parser.error(f"{path} is missing")
    return given


def play(campaign: Campaign, kills: int, given: argparse.Namespace) -> None:
    def end_hang() -> None:
        print("A round hangs, so its servers are killed.", flush=True)
        campaign.close()

    def watched(action, *arguments) -> None:
        watchdog = threading.Timer(PATIENCE_SECONDS, end_hang)
        watchdog.start()
        try:
            action(*arguments)
        finally:
            watchdog.cancel()

    chosen = [moment for moment in MOMENTS if moment.__name__ in given.only]
    moments = []
    watched(campaign.begin)
    if given.lying_disk:
        campaign.disk.variables = {}  # Later syncs do not reach the durable image.
    while (left := kills - campaign.tally["kills"]) > 0:
        moments = moments or campaign.dice.sample(chosen, len(chosen))
        watched(campaign.round, moments.pop(), left > 1)
    watched(campaign.end)


def main() -> int:
    given = parse_arguments()
    tally: Counter[str] = Counter()
    start, number = time.monotonic(), given.campaign
    while (left := given.kills - tally["kills"]) > 0:
        folder = Path(tempfile.mkdtemp(prefix="freshet-kills-")).resolve()
        disk = Disk(folder / "disk", given.layer.resolve(), given.control)
        campaign = Campaign(given.program, disk, given.seed, number)
        try:
            play(campaign, min(left, KILLS_PER_CAMPAIGN), given)
        except (Broken, Failure, Dead, subprocess.TimeoutExpired) as error:
            place = f"--seed {given.seed} --campaign {number}, {campaign.stage}"
            print(f"{place}, after {campaign.tally['kills']} kills: {error}")
            if not given.lying_disk:
                campaign.write_script()
                print(f"Its logs, data and statements are in {folder}")
            return 1
        finally:
            campaign.close()
            if given.lying_disk or campaign.stage == "passed":
                shutil.rmtree(folder)
        tally += campaign.tally
        number += 1
        print(f"{tally['kills']} kills, {time.monotonic() - start:.0f} s", flush=True)
    for what, count in sorted(tally.items()):
        print(f"{count:>11,} {what}")
    missed = [what for what in MUST_HAPPEN if not tally[what]]
    if missed and given.kills >= 200 and {*given.only} >= {m.__name__ for m in MOMENTS}:
        print("There were no", ", and no ".join(missed))
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
