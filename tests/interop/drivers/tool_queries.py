"""Runs a file of tools/. Each paragraph is a check, named by its first line.

The queries are ours, written to use the relations, columns, functions and syntax that
the tool does. They leave out what differs between any two servers, such as OIDs.
"""

import sys
from functools import partial
from pathlib import Path
from typing import Any

import psycopg

from ..transcript import run_check


def show(connection: psycopg.Connection[Any], name: str, sql: str) -> None:
    if name.endswith("(may be refused)"):
        try:
            connection.execute(sql)
        except psycopg.errors.FeatureNotSupported:
            pass
        return
    # Only the simple protocol takes several statements at once.
    cursor = connection.execute(sql, prepare=";" not in sql)
    while True:
        print([(c.name, c.type_code) for c in cursor.description or []])
        for row in cursor.fetchall() if cursor.description else []:
            print(row)
        if not cursor.nextset():
            return


if __name__ == "__main__":
    with psycopg.connect(autocommit=True) as connection:
        for paragraph in Path(sys.argv[1]).read_text().split("\n\n"):
            name = paragraph.splitlines()[0].removeprefix("-- ")
            run_check(name, partial(show, connection, name, paragraph))
