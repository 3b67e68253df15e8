"""psql's commands, and its tab completion on a terminal."""

import os
import pty
import re
import select
import subprocess
from functools import partial

from ..transcript import run_check

PATIENCE_SECONDS = 30
COMMANDS = [
    r"\d",
    r"\dt",
    r"\dv",
    r"\dm",
    r"\di",
    r"\dv reports.*",
    r"\dn reports",
    r"\du analyst",
    r"\df",
    r"\l freshet",
    r"\dp spending",
    r"\d payments",
    r"\d+ samples",
    r"\d spending",
    r"\d tiers",
    r"\d accounts_by_tier",
    r"SELECT id, balance, email FROM accounts \gdesc",
    r"\copy (SELECT * FROM accounts ORDER BY id) TO STDOUT CSV HEADER",
    "\\set FETCH_COUNT 2\nSELECT id FROM accounts ORDER BY id;",
    "\\set ON_ERROR_ROLLBACK on\nBEGIN; SELECT nothing FROM tiers; SELECT 1; END;",
]
COMPLETIONS = {
    "SELECT * FROM spen": "ding",
    "SELECT * FROM rep": "orts.",
    "UPDATE accounts SET bal": "ance",
    "\\d paym": "ents",
    "\\df with_": "tax",
    "SET statement_t": "imeout",
    "ALTER ROLE anal": "yst",
}


def show(script: str) -> None:
    command = ["psql", "--no-psqlrc", "--no-align"]
    done = subprocess.run(command, input=script, capture_output=True, text=True)
    print(done.stdout, done.stderr)


def converse(*steps: tuple[str, str]) -> None:
    """Types the first text of each step, and waits for the pattern that follows it."""
    ours, theirs = pty.openpty()
    command = ["psql", "--no-psqlrc", "--pset=pager=off", "--set=HISTFILE=/dev/null"]
    environment = os.environ | {"TERM": "dumb"}
    with subprocess.Popen(
        command, stdin=theirs, stdout=theirs, stderr=theirs, env=environment
    ) as psql:
        try:
            for keys, awaited in [("", "=# "), *steps]:
                os.write(ours, keys.encode())
                screen = ""
                while not re.search(awaited, screen, re.DOTALL):
                    if not select.select([ours], [], [], PATIENCE_SECONDS)[0]:
                        raise AssertionError(f"{awaited!r} is not in {screen!r}")
                    screen += os.read(ours, 4096).decode()
        finally:
            psql.kill()
            os.close(ours)
            os.close(theirs)


if __name__ == "__main__":
    for script in COMMANDS:
        run_check(script.splitlines()[0], partial(show, script))
    for typed, rest in COMPLETIONS.items():
        step = (f"{typed}\t", re.escape(typed[-3:] + rest))
        run_check(f"{typed}<tab>", partial(converse, step))
    watch = "SELECT total FROM spending WHERE account = 2 \\watch 0.05\n"
    run_check(r"\watch", partial(converse, (watch, r"3\.25.*3\.25")))
