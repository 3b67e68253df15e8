"""asyncpg: a protocol of its own making, all binary, with every parameter inferred."""

import asyncio
import os
import ssl
from collections.abc import Awaitable, Callable
from typing import Any

import asyncpg  # type: ignore[import]

from ..transcript import expect, run_check


async def error_of(action: Awaitable[object]) -> Any:
    try:
        await action
    except Exception as error:
        return error
    raise AssertionError("no error came")


async def every_type(connection: Any) -> None:
    rows = await connection.fetch("SELECT * FROM samples ORDER BY id")
    print(*map(tuple, rows), sep="\n")
    marks = ", ".join(f"${n + 1}" for n in range(len(rows[0])))
    await connection.executemany(f"INSERT INTO echoes VALUES ({marks})", rows)
    expect(await connection.fetch("SELECT * FROM garbled"), [])
    await connection.execute("TRUNCATE echoes")
    print(await connection.copy_records_to_table("echoes", records=rows))
    expect(await connection.fetch("SELECT * FROM garbled"), [])


async def inference(connection: Any) -> None:
    for query in [
        "SELECT $1, $2::int + $3, $4 || 'x'",
        "SELECT * FROM spending WHERE account = $1 AND total > $2 LIMIT $3 OFFSET $4",
        "SELECT FROM accounts WHERE id = ANY($1) OR email LIKE $2 OR tier IN ($3, $4)",
        "SELECT 1 FROM accounts WHERE email = $1 AND profile @> $2 AND $3",
        "SELECT 1 FROM payments WHERE paid BETWEEN $1 AND now() - $2::interval",
        "SELECT coalesce($1, amount), CASE WHEN $2 THEN $3 ELSE paid END FROM payments",
        "SELECT date_trunc($1, paid), round(amount, $2), with_tax(1, $3) FROM payments",
        "SELECT account FROM payments GROUP BY 1 HAVING count(*) > $1",
        "SELECT id FROM accounts UNION SELECT $1",
        "SELECT (SELECT max(id) FROM accounts WHERE balance < $1)",
        "INSERT INTO payments VALUES ($1, $2, $3, $4), ($5, 1, '', $4)",
        "INSERT INTO payments SELECT * FROM unnest($1::int[], $2::numeric[])",
        "INSERT INTO accounts (id, email) VALUES ($1, $2)"
        " ON CONFLICT (id) DO UPDATE SET balance = accounts.balance + $3 RETURNING id",
        "UPDATE accounts SET email = $2, profile = $3 WHERE id = $1 RETURNING *",
        "DELETE FROM accounts WHERE ($1::text IS NULL OR tier = $1)",
        "SELECT $2::int",
        "SELECT $1 + $2",
    ]:
        try:
            statement = await connection.prepare(query)
        except asyncpg.PostgresError as error:
            print(query, error.sqlstate)
            continue
        parameters = [type.name for type in statement.get_parameters()]
        print(query, parameters, [c.type.name for c in statement.get_attributes()])


async def transactions_and_cursors(connection: Any) -> None:
    async def violate() -> None:
        async with connection.transaction():
            await connection.execute("UPDATE accounts SET balance = $1", -1)

    async with connection.transaction(isolation="repeatable_read"):
        cursor = await connection.cursor("SELECT generate_series(1, $1::int)", 4000)
        print(await cursor.fetch(2), await cursor.forward(3000))
        expect((await error_of(violate())).sqlstate, "23514")
        print(await cursor.fetchrow(), len(await cursor.fetch(5000)))


async def a_pool(_: Any) -> None:
    async with asyncpg.create_pool(min_size=1, max_size=4) as pool:
        insert = "INSERT INTO payments (account, amount) VALUES ($1, $2)"
        await asyncio.gather(*(pool.execute(insert, 8, n) for n in range(40)))
        print(await pool.fetchrow("SELECT * FROM spending WHERE account = $1", 8))
        await pool.execute("SET TIME ZONE 'Asia/Tokyo'")
        expect(await pool.fetchval("SHOW TimeZone"), "UTC")


async def a_timeout_cancels(connection: Any) -> None:
    error = await error_of(connection.fetch("SELECT endless()", timeout=0.3))
    expect(type(error), asyncio.TimeoutError)
    expect(await connection.fetchval("SELECT 1"), 1)


async def login(_: Any) -> None:
    tls = ssl.create_default_context(cafile=os.environ["CERTIFICATE"])
    analyst = await asyncpg.connect(user="analyst", ssl=tls)
    expect(analyst.get_server_version().major, 15)
    expect((await error_of(analyst.fetch("TABLE accounts"))).sqlstate, "42501")
    await analyst.close()
    refusal = await error_of(asyncpg.connect(password="wrong", ssl=tls))
    expect(refusal.sqlstate, "28P01")


async def connected(check: Callable[[Any], Awaitable[None]]) -> None:
    connection = await asyncpg.connect()
    try:
        await check(connection)
    finally:
        await connection.close()


if __name__ == "__main__":
    for check in [
        every_type,
        inference,
        transactions_and_cursors,
        a_pool,
        a_timeout_cancels,
        login,
    ]:
        name = check.__name__.replace("_", " ")
        run_check(name, lambda: asyncio.run(connected(check)))
