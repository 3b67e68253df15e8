"""psqlODBC through pyodbc: untyped parameters, and a savepoint for each statement."""

import contextlib
import importlib
import os
from typing import Any

from ..transcript import error_of, expect, run_checks
from .cancelling import cancelling

pyodbc: Any = importlib.import_module("pyodbc")
NEW_ACCOUNT = "INSERT INTO accounts (id, email) VALUES (?, ?)"


def connect(**options: object) -> Any:
    names = {"server": "PGHOST", "port": "PGPORT", "database": "PGDATABASE"}
    names |= {"uid": "PGUSER", "pwd": "PGPASSWORD"}
    address = {key: os.environ[variable] for key, variable in names.items()}
    return contextlib.closing(
        pyodbc.connect(driver="{PostgreSQL Unicode}", **(address | options))
    )


def every_type(connection: Any) -> None:
    cursor = connection.execute("SELECT * FROM samples ORDER BY id")
    print(*cursor.description, sep="\n")
    for row in cursor.fetchall():
        print(row)
        cursor.execute(f"INSERT INTO echoes VALUES ({', '.join('?' * len(row))})", row)
    connection.commit()
    expect(cursor.execute("SELECT * FROM garbled").fetchall(), [])


def catalog(connection: Any) -> None:
    cursor = connection.cursor()
    print(*cursor.tables(schema="public"), *cursor.tables(schema="reports"), sep="\n")
    for relation in "accounts", "spending":
        # After ODBC's 18 columns come the driver's own, with OIDs.
        print(*(row[:18] for row in cursor.columns(relation)), sep="\n")
    print(*cursor.primaryKeys("accounts"), *cursor.statistics("accounts"), sep="\n")
    print(cursor.foreignKeys(foreignTable="accounts").fetchall())
    print(cursor.procedures(schema="public").fetchall())
    print(connection.getinfo(pyodbc.SQL_MAX_COLUMN_NAME_LEN))


def an_error_undoes_only_its_statement(connection: Any) -> None:
    connection.execute(NEW_ACCOUNT, 10, "first")
    expect(error_of(connection.execute, NEW_ACCOUNT, 1, "taken").args[0], "23505")
    connection.execute(NEW_ACCOUNT, 11, "second")
    connection.commit()
    connection.execute(NEW_ACCOUNT, 12, "undone")
    connection.rollback()
    query = "SELECT id FROM accounts WHERE id >= ? ORDER BY id"
    expect([id for id, in connection.execute(query, 10)], [10, 11])


def arrays_of_parameters(connection: Any) -> None:
    cursor = connection.cursor()
    cursor.fast_executemany = True
    batch = [(9, n) for n in range(250)]
    cursor.executemany("INSERT INTO payments (account, amount) VALUES (?, ?)", batch)
    connection.commit()
    print(cursor.execute("SELECT * FROM spending WHERE account = ?", 9).fetchall())


def escapes(connection: Any) -> None:
    query = "SELECT {fn ucase(note)}, {fn year(paid)} FROM payments"
    print(connection.execute(query + " WHERE paid > {d '2024-04-01'}").fetchall())


def fetching_by_cursor(_: Any) -> None:
    with connect(UseDeclareFetch=1, Fetch=100) as connection:
        rows = connection.execute("SELECT n FROM generate_series(1, 1050) n")
        expect([n for n, in rows], list(range(1, 1051)))


def cancel(connection: Any) -> None:
    cursor = connection.cursor()
    with cancelling(cursor.cancel):
        expect(error_of(cursor.execute, "SELECT endless()").args[0], "57014")
    expect(cursor.execute("SELECT 1").fetchval(), 1)


def login(_: Any) -> None:
    root = "{sslrootcert=" + os.environ["CERTIFICATE"] + "}"
    with connect(uid="analyst", sslmode="verify-full", pqopt=root) as analyst:
        expect(analyst.execute("SELECT current_user").fetchval(), "analyst")


if __name__ == "__main__":
    run_checks(
        connect,
        every_type,
        catalog,
        an_error_undoes_only_its_statement,
        arrays_of_parameters,
        escapes,
        fetching_by_cursor,
        cancel,
        login,
    )
