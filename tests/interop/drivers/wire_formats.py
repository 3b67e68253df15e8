"""Extreme values of every type, byte for byte in both formats, through libpq."""

from functools import partial
from typing import Any

import psycopg
from psycopg.pq import ExecStatus, Format

from ..transcript import expect, run_check

# As the server prints them.
VALUES = {
    "bool": ["t", "f"],
    "int2": ["-32768", "32767"],
    "int4": ["-2147483648", "2147483647"],
    "int8": ["-9223372036854775808", "9223372036854775807"],
    "oid": ["0", "4294967295"],
    "float4": ["-0", "1e-45", "3.4028235e+38", "NaN", "-Infinity"],
    "float8": ["-0", "5e-324", "1.7976931348623157e+308", "NaN", "Infinity"],
    "numeric": ["0", "0.000", "10000", "-0.00001230", "9" * 38, "-0." + "9" * 38],
    "text": ["", "NULL", ' {a,"b"}\\ ', "é€🌊", "x" * 100_000],
    "varchar": ["", "é"],
    "bpchar": ["a  "],
    "name": ["pg_class"],
    '"char"': ["r", ""],
    "date": ["4714-11-24 BC", "5874897-12-31", "2000-01-01", "infinity", "-infinity"],
    "time": ["00:00:00", "23:59:59.999999", "24:00:00"],
    "timestamp": ["0001-12-31 23:59:59.999999 BC", "294000-01-01 00:00:00", "infinity"],
    "timestamptz": ["1999-12-31 23:59:59.999999+00", "-infinity"],
    "interval": ["00:00:00", "-178000000 years", "1 mon -2 days +00:00:00.000003"],
    "bytea": ["\\x", "\\x" + bytes(range(256)).hex()],
    "uuid": ["ffffffff-0000-4000-8000-0123456789ab"],
    "json": ['{"b" :1,  "b": 2}', "null"],
    "jsonb": ['{"a": [1.50, null, true], "bb": {}}', '"\\n"', "null"],
}


def ask(
    connection: psycopg.Connection[Any],
    query: str,
    value: bytes,
    sent: Format,
    wanted: Format,
) -> bytes:
    result = connection.pgconn.exec_params(
        query.encode(), [value], param_formats=[sent], result_format=wanted
    )
    if result.status != ExecStatus.TUPLES_OK:
        raise AssertionError(f"{query}: {result.error_message.decode()}")
    data = result.get_value(0, 0) or b""
    print(query, result.ftype(0), result.fsize(0), data[:300].hex(), len(data))
    return data


def round_trips(connection: psycopg.Connection[Any], name: str) -> None:
    scalar, array = f"SELECT $1::{name}", f"SELECT $1::{name}[]"
    for text in map(str.encode, VALUES[name]):
        binary = ask(connection, scalar, text, Format.TEXT, Format.BINARY)
        expect(ask(connection, scalar, binary, Format.BINARY, Format.TEXT), text)
        wrap = f"SELECT ARRAY[$1::{name}, NULL]"
        binary_array = ask(connection, wrap, binary, Format.BINARY, Format.BINARY)
        text_array = ask(connection, array, binary_array, Format.BINARY, Format.TEXT)
        again = ask(connection, array, text_array, Format.TEXT, Format.BINARY)
        expect(again, binary_array)


if __name__ == "__main__":
    with psycopg.connect(autocommit=True) as connection:
        for name in VALUES:
            run_check(name, partial(round_trips, connection, name))
