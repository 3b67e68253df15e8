"""SUBSCRIBE in each way that a Python driver has of reading rows as they come."""

import asyncio
import contextlib
from typing import Any

import asyncpg  # type: ignore[import]
import psycopg
import psycopg2

from ..transcript import error_of, expect, run_checks
from .cancelling import cancelling

Connection = psycopg.Connection[Any]
CHANGES = "SUBSCRIBE spending WITH (snapshot = false)"


def pay(writer: Connection, account: int) -> None:
    writer.execute("INSERT INTO payments (account, amount) VALUES (%s, 5)", [account])


def a_named_cursor_of_psycopg_2(writer: Connection) -> None:
    with contextlib.closing(psycopg2.connect("")) as connection:
        cursor = connection.cursor("changes")
        cursor.execute(CHANGES)
        for account in 10, 11:
            pay(writer, account)
            expect([row[1:] for row in cursor.fetchmany(100)], [(1, account, 1, 5)])


def a_held_binary_cursor_of_psycopg_3(writer: Connection) -> None:
    with writer.cursor("changes", binary=True, withhold=True) as cursor:
        cursor.execute(CHANGES)
        pay(writer, 20)
        expect([row[1:] for row in cursor.fetchmany(100)], [(1, 20, 1, 5)])
        with cancelling(writer.cancel):
            expect(error_of(cursor.fetchone).sqlstate, "57014")


def copy_in_psycopg_3(writer: Connection) -> None:
    def follow() -> None:
        with reader.cursor().copy("COPY (SUBSCRIBE tiers) TO STDOUT") as copy:
            rows = copy.rows()
            snapshot = sorted(next(rows)[1:] for _ in range(2))
            expect(snapshot, [("1", "free", "2"), ("1", "gold", "1")])
            writer.execute("INSERT INTO accounts VALUES (30, 'new', 'trial')")
            expect(next(rows)[1:], ("1", "trial", "1"))
            reader.cancel()
            next(rows)

    with psycopg.connect(autocommit=True) as reader:
        expect(type(error_of(follow)), psycopg.errors.QueryCanceled)
        expect(reader.execute("SELECT 1").fetchall(), [(1,)])


def a_portal_of_asyncpg(writer: Connection) -> None:
    async def follow() -> None:
        connection = await asyncpg.connect(user="analyst")
        async with connection.transaction():
            async for change in connection.cursor("SUBSCRIBE spending"):
                if change["account"] == 1:
                    pay(writer, 40)
                elif change["account"] == 40:
                    expect(tuple(change)[1:], (1, 40, 1, 5))
                    break
        await connection.close()

    asyncio.run(follow())


if __name__ == "__main__":
    run_checks(
        lambda: psycopg.connect(autocommit=True),
        a_named_cursor_of_psycopg_2,
        a_held_binary_cursor_of_psycopg_3,
        copy_in_psycopg_3,
        a_portal_of_asyncpg,
    )
