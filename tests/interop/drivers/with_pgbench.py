"""pgbench in each of its protocols: no write is lost or doubled."""

import subprocess
from functools import partial

import psycopg

from ..transcript import expect, run_check

CLIENTS = 4
TRANSACTIONS = 25
WORK = """
INSERT INTO payments (account, amount) VALUES (:account, 2);
SELECT total FROM spending WHERE account = :account;
"""
SCRIPTS = {
    "alone": WORK,
    "in a transaction": f"BEGIN;{WORK}END;",
    "in a pipeline": f"\\startpipeline{WORK}\\endpipeline",
}


def bench(protocol: str, script: str, account: int) -> None:
    command = ["pgbench", "--no-vacuum", "--file=-", f"--protocol={protocol}"]
    command += [f"--client={CLIENTS}", f"--transactions={TRANSACTIONS}"]
    command += [f"--define=account={account}"]
    done = subprocess.run(command, input=script, capture_output=True, text=True)
    expect((done.returncode, done.stderr), (0, ""))
    with psycopg.connect() as connection:
        query = "SELECT total FROM spending WHERE account = %s"
        total = connection.execute(query, [account]).fetchone()
    expect(total, (2 * CLIENTS * TRANSACTIONS,))


if __name__ == "__main__":
    account = 100
    for protocol in "simple", "extended", "prepared":
        for name, script in SCRIPTS.items():
            if protocol != "simple" or "pipeline" not in name:
                account += 1
                run_check(
                    f"{protocol}, {name}", partial(bench, protocol, script, account)
                )
