"""psycopg 2: the simple protocol, with values written into the text."""

import contextlib
import io
import os
from typing import Any

import psycopg2
import psycopg2.extras

from ..transcript import error_of, expect, run_checks
from .cancelling import cancelling

EXTRAS: Any = psycopg2.extras  # Its stubs leave the functions untyped.


def rows(connection: Any, query: str, *values: object) -> Any:
    with connection.cursor() as cursor:
        cursor.execute(query, values or None)
        return cursor.fetchall() if cursor.description else cursor.statusmessage


def every_type(connection: Any) -> None:
    EXTRAS.register_uuid()
    psycopg2.extensions.register_adapter(dict, EXTRAS.Json)
    cursor = connection.cursor()
    cursor.execute("SELECT * FROM samples ORDER BY id")
    print([tuple(column) for column in cursor.description])
    # The driver writes a list as ARRAY[...], which takes the type of its items.
    casts = {"varchars": "::varchar[]", "jsonbs": "::jsonb[]"}
    marks = ", ".join("%s" + casts.get(c.name, "") for c in cursor.description)
    cursor.executemany(f"INSERT INTO echoes VALUES ({marks})", cursor.fetchall())
    connection.commit()
    expect(rows(connection, "SELECT * FROM garbled"), [])


def command_tags(connection: Any) -> None:
    batch = [(n, f"{n}@example.com") for n in range(10, 260)]
    insert = "INSERT INTO accounts (id, email) VALUES %s RETURNING id"
    ids = EXTRAS.execute_values(connection.cursor(), insert, batch, fetch=True)
    expect(len(ids), 250)
    print(
        rows(connection, "UPDATE accounts SET tier = %s WHERE id IN %s", "x", (10, 11))
    )
    print(rows(connection, "DELETE FROM accounts WHERE id = ANY(%s)", [12, 13, 999]))


def errors(connection: Any) -> None:
    for query in [
        "SELECT 'é', missing FROM accounts",
        "SELECT * FROM missing",
        "SELECT 1 +",
        "SELECT 1 / 0",
        "INSERT INTO accounts (id, email) VALUES (1, 'again')",
        "INSERT INTO accounts (id) VALUES (9)",
        "UPDATE accounts SET balance = -1",
    ]:
        error = error_of(rows, connection, query)
        print(error.pgcode, error.diag.statement_position, error.diag.message_primary)
        expect(error_of(rows, connection, "SELECT 1").pgcode, "25P02")
        connection.rollback()


def sessions(connection: Any) -> None:
    connection.set_session(isolation_level="REPEATABLE READ", readonly=True)
    print(rows(connection, "SHOW transaction_isolation"))
    expect(error_of(rows, connection, "DELETE FROM accounts").pgcode, "25006")
    connection.reset()
    rows(connection, "SET TIME ZONE 'Asia/Kolkata'")
    print(connection.get_parameter_status("TimeZone"))
    connection.rollback()
    print(connection.get_parameter_status("TimeZone"), connection.encoding)
    expect(connection.server_version // 10000, 15)


def named_cursors(connection: Any) -> None:
    with connection.cursor("pages") as cursor:
        cursor.itersize = 300
        cursor.execute("SELECT n FROM generate_series(1, %s) AS n", [5000])
        expect(sum(n for n, in cursor), 5000 * 5001 // 2)
    with connection.cursor("held", withhold=True) as cursor:
        cursor.execute("SELECT id FROM accounts ORDER BY id")
        connection.commit()
        print(cursor.fetchmany(2), cursor.fetchall())


def copy(connection: Any) -> None:
    cursor = connection.cursor()
    lines = io.StringIO("7\t1.50\t\\N\n7\t2\ta\\tb\n")
    cursor.copy_from(lines, "payments", columns=["account", "amount", "note"])
    expect(cursor.rowcount, 2)
    connection.commit()
    output = io.StringIO()
    query = "SELECT * FROM spending ORDER BY account"
    cursor.copy_expert(f"COPY ({query}) TO STDOUT WITH CSV HEADER", output)
    print(output.getvalue())


def cancel(connection: Any) -> None:
    with cancelling(connection.cancel):
        expect(error_of(rows, connection, "SELECT endless()").pgcode, "57014")
    connection.rollback()
    expect(rows(connection, "SELECT 1"), [(1,)])


def terminate_as_superset_does(connection: Any) -> None:
    with contextlib.closing(psycopg2.connect("")) as victim:
        [(pid,)] = rows(victim, "SELECT pg_backend_pid()")
        expect(pid, victim.get_backend_pid())
        query = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE pid = %s"
        expect(rows(connection, query, str(pid)), [(True,)])
        error = error_of(rows, victim, "SELECT endless()")
        expect(isinstance(error, psycopg2.OperationalError), True)


def login(_: Any) -> None:
    options: Any = {"user": "analyst", "channel_binding": "require"}
    options |= {"sslmode": "verify-full", "sslrootcert": os.environ["CERTIFICATE"]}
    with contextlib.closing(psycopg2.connect(**options)) as analyst:
        print(
            rows(analyst, "SELECT current_user, total FROM spending WHERE account = 1")
        )
        expect(error_of(rows, analyst, "SELECT * FROM payments").pgcode, "42501")
    refusal = error_of(lambda: psycopg2.connect(password="wrong", **options))
    print(str(refusal).partition("FATAL:")[2])


if __name__ == "__main__":
    run_checks(
        lambda: contextlib.closing(psycopg2.connect("")),
        every_type,
        command_tags,
        errors,
        sessions,
        named_cursors,
        copy,
        cancel,
        terminate_as_superset_does,
        login,
    )
