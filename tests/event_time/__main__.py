"""Feeds disordered events to views over event time, and checks them at each commit."""

import argparse
import contextlib
import random
import sys
from pathlib import Path

from differential.servers import Failure, Freshet

from .trial import Difference, Trial, all_cases

BUILD = Path(__file__).resolve().parents[2] / "build"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="event_time", description=__doc__)
    option = parser.add_argument
    option("--program", type=Path, default=BUILD / "bin" / "freshet")
    option("--seed", type=int, default=1)
    option("--round", type=int, default=0, help="the first round")
    option("--rounds", type=int, default=6, help="how many; 6 unless given")
    names = list(all_cases(random.Random(0)))
    option("--only", nargs="+", choices=names, default=[], metavar="CASE")
    option("--output", type=Path, default=BUILD / "differences")
    given = parser.parse_args()
    if given.rounds < 1:
        parser.error("give at least one round")
    if not given.program.is_file():
        parser.error(f"{given.program} is missing")
    return given


def main() -> int:
    given = parse_arguments()
    problems = rows = late = 0
    for round in range(given.round, given.round + given.rounds):
        with contextlib.closing(Freshet(given.program)) as server:
            trial = Trial(server, given.seed, round, given.only)
            try:
                trial.play()
            except (Difference, Failure) as error:
                trial.problems.append(f"after line {len(trial.script)}: {error}")
        problems += len(trial.problems)
        rows += trial.rows_compared
        late += len(trial.history.a.late) + len(trial.history.b.late)
        if trial.problems:
            given.output.mkdir(parents=True, exist_ok=True)
            script = given.output / f"event-time-{given.seed}-{round}.sql"
            script.write_text("\n".join(trial.script) + "\n")
            print(f"--seed {given.seed} --round {round}, written to {script}")
            print(*trial.problems, "", sep="\n", flush=True)
    print(
        f"{given.rounds} rounds, {late:,} late events, {rows:,} rows compared, "
        f"{problems} differences"
    )
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
