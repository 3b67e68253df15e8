"""psycopg 3: the extended protocol through libpq, with pipelines and binary COPY."""

import os
from typing import Any

import psycopg
from psycopg.types import TypeInfo
from psycopg.types.json import Jsonb

from ..transcript import error_of, expect, run_checks
from .cancelling import cancelling

Connection = psycopg.Connection[Any]
NEW_ACCOUNT = "INSERT INTO accounts (id, email) VALUES (%s, %s)"


def expect_echoes(connection: Connection) -> None:
    garbled = connection.execute("SELECT * FROM garbled").fetchall()
    connection.execute("DELETE FROM echoes")
    expect(garbled, [])


def ids_from(connection: Connection, first: int) -> list[int]:
    query = "SELECT id FROM accounts WHERE id BETWEEN %s AND %s ORDER BY id"
    return [id for id, in connection.execute(query, [first, first + 9])]


def as_parameter(value: object) -> object:
    if isinstance(value, list):
        return [as_parameter(item) for item in value]
    return Jsonb(value) if isinstance(value, dict) else value


def every_type(connection: Connection) -> None:
    for mark, binary in [("%t", False), ("%b", True)]:
        cursor = connection.execute("SELECT * FROM samples ORDER BY id", binary=binary)
        for row in cursor.fetchall():
            print(row)
            marks = ", ".join([mark] * len(row))
            values = [as_parameter(value) for value in row]
            connection.execute(f"INSERT INTO echoes VALUES ({marks})", values)
        expect_echoes(connection)


def small_and_untyped_parameters(connection: Connection) -> None:
    for query, values in [
        ("SELECT id FROM accounts WHERE id = ANY(%s) ORDER BY id", [[1, 3]]),
        ("SELECT id FROM accounts WHERE tier = ANY(%s)", [["gold"]]),
        ("SELECT id FROM accounts ORDER BY id LIMIT %s OFFSET %s", [1, 1]),
        ("SELECT count(*) FROM payments WHERE paid >= %s", ["2024-04-01"]),
        ("SELECT profile -> %s ->> %s FROM accounts WHERE id = 1", ["address", "city"]),
        ("SELECT %s, %s, %s, with_tax(%s, %s)", ["a", None, 2.5, 10, "0.2"]),
        ("SELECT total FROM spending WHERE account = %s", [1]),
    ]:
        cursor = connection.execute(query, values)  # type: ignore[arg-type]
        print([c.type_code for c in cursor.description or []], cursor.fetchall())


def prepared_statements(connection: Connection) -> None:
    with connection.transaction(force_rollback=True):
        for n in range(10, 18):
            connection.execute(NEW_ACCOUNT, [n, f"{n}@example.com"])
        print(
            connection.execute("SELECT count(*) FROM pg_prepared_statements").fetchall()
        )
    connection.execute("CREATE TABLE shifting AS SELECT 1 AS a")
    query = "SELECT * FROM shifting"
    print(connection.execute(query, prepare=True).fetchall())
    with psycopg.connect(autocommit=True) as other:
        other.execute("DROP TABLE shifting; CREATE TABLE shifting AS SELECT 2 AS a")
        print(connection.execute(query, prepare=True).fetchall())
        other.execute("DROP TABLE shifting; CREATE TABLE shifting AS SELECT 'x' AS a")
        print(error_of(connection.execute, query).sqlstate)


def nested_transactions(connection: Connection) -> None:
    def insert_twice() -> None:
        with connection.transaction():
            connection.execute(NEW_ACCOUNT, [21, "twice"])
            connection.execute(NEW_ACCOUNT, [22, "twice"])

    with connection.transaction():
        connection.execute(NEW_ACCOUNT, [20, "first"])
        expect(error_of(insert_twice).sqlstate, "23505")
        connection.execute(NEW_ACCOUNT, [23, "last"])
    expect(ids_from(connection, 20), [20, 23])


def a_pipeline_is_one_transaction(connection: Connection) -> None:
    batch = [(30, "a"), (31, "b"), (1, "taken"), (32, "c")]
    error = error_of(connection.cursor().executemany, NEW_ACCOUNT, batch)
    expect(error.sqlstate, "23505")
    expect(ids_from(connection, 30), [])


def a_pipeline_larger_than_the_sockets(connection: Connection) -> None:
    cursor = connection.cursor()
    texts = [[str(n) * 20_000] for n in range(300)]
    cursor.executemany("SELECT %s", texts, returning=True)
    for text in texts:
        expect(cursor.fetchall(), [tuple(text)])
        cursor.nextset()


def server_cursors(connection: Connection) -> None:
    for binary in False, True:
        with connection.transaction(), connection.cursor("c", binary=binary) as cursor:
            cursor.execute("SELECT n, n / 2.0 FROM generate_series(1, %s) n", [9000])
            print([column.name for column in cursor.description or []])
            print(cursor.fetchmany(2))
            cursor.scroll(5000)
            print(cursor.fetchone(), len(cursor.fetchall()))
    query = "SELECT n FROM generate_series(1, 3000) n"
    expect(len(list(connection.cursor().stream(query))), 3000)


def copy_in_every_format(connection: Connection) -> None:
    cursor = connection.cursor()
    for format in "text", "csv", "binary":
        query = "SELECT * FROM samples ORDER BY id"
        with cursor.copy(f"COPY ({query}) TO STDOUT (FORMAT {format})") as source:
            data = b"".join(source)
        print(data)
        with cursor.copy(f"COPY echoes FROM STDIN (FORMAT {format})") as target:
            for start in range(0, len(data), 7):
                target.write(data[start : start + 7])
        expect(cursor.rowcount, 3)
        expect_echoes(connection)


def an_abandoned_copy(connection: Connection) -> None:
    def abandon() -> None:
        with connection.cursor().copy("COPY accounts (id, email) FROM STDIN") as copy:
            copy.write_row([40, "lost"])
            raise KeyError

    error_of(abandon)
    expect(ids_from(connection, 40), [])


def notices_and_type_lookup(connection: Connection) -> None:
    connection.add_notice_handler(lambda n: print(n.severity, n.message_primary))
    connection.execute("DROP TABLE IF EXISTS missing")
    print(TypeInfo.fetch(connection, "uuid"), TypeInfo.fetch(connection, "hstore"))


def cancel_and_timeout(connection: Connection) -> None:
    with cancelling(connection.cancel):
        expect(error_of(connection.execute, "SELECT endless()").sqlstate, "57014")
    connection.execute("SELECT set_config(%s, %s, false)", ["statement_timeout", "50"])
    error = error_of(connection.execute, "SELECT endless()")
    print(error.sqlstate, error.diag.message_primary)


def login(_: Connection) -> None:
    with psycopg.connect(
        user="analyst",
        sslmode="verify-full",
        sslrootcert=os.environ["CERTIFICATE"],
        options="-c search_path=reports,public -c TimeZone=Europe/Oslo",
    ) as analyst:
        print(analyst.info.timezone, analyst.info.parameter_status("is_superuser"))
        print(analyst.execute("SELECT current_schemas(false)::text").fetchall())


if __name__ == "__main__":
    run_checks(
        lambda: psycopg.connect(autocommit=True),
        every_type,
        small_and_untyped_parameters,
        prepared_statements,
        nested_transactions,
        a_pipeline_is_one_transaction,
        a_pipeline_larger_than_the_sockets,
        server_cursors,
        copy_in_every_format,
        an_abandoned_copy,
        notices_and_type_lookup,
        cancel_and_timeout,
        login,
    )
