"""Avro schemas for record_cases.py, with data and the rows that they must give."""

import struct
from datetime import date, datetime, time, timezone
from decimal import Decimal
from typing import Any

Json = dict[str, Any]


def record(name: str, /, **fields: Any) -> Json:
    listed = [{"name": field, "type": kind} for field, kind in fields.items()]
    return {"type": "record", "name": name, "fields": listed}


def logical(base: str, name: str, /, **more: Any) -> Json:
    return {"type": base, "logicalType": name} | more


def debezium(base: str, name: str) -> Json:
    return {"type": base, "connect.name": f"io.debezium.{name}"}


def array(items: Any) -> Json:
    return {"type": "array", "items": items}


def case(name: str, schema: Any, columns: str, *records: tuple[Any, Any]) -> Json:
    return {"name": name, "schema": schema, "columns": columns, "records": [*records]}


def table(name: str, *rows: tuple[str, Any, Any, str | None]) -> Json:
    """One record. Each row has a column, its Avro type, a datum and its text."""
    names = [row[0].split()[0] for row in rows]
    columns, types, data, texts = zip(*rows)
    schema = record("R", **dict(zip(names, types)))
    return case(name, schema, "; ".join(columns), (dict(zip(names, data)), texts))


WRITTEN: Json = record(
    "Value",
    id="long",
    name="string",
    flag=["null", "boolean"],
    small=["null", "int"],
    n=["null", "int"],
    f=["null", "float"],
    d="double",
    price=["null", logical("bytes", "decimal", precision=10, scale=2)],
    wide=["null", logical("bytes", "decimal", precision=38, scale=9)],
    free=["null", "string"],
    note=["null", "string"],
    raw=["null", "bytes"],
    day=["null", logical("int", "date")],
    clock=["null", logical("long", "time-micros")],
    local=["null", logical("long", "local-timestamp-micros")],
    at=logical("long", "timestamp-micros"),
    span=["null", "string"],
    tag=logical("string", "uuid"),
    doc=["null", debezium("string", "data.Json")],
    counts=["null", array(["null", "int"])],
    words=array(["null", "string"]),
) | {"namespace": "freshet.my_view"}

ENVELOPE: Json = record(
    "Envelope",
    before=["null", record("Value", id="int") | {"namespace": "freshet.my_view"}],
    after=["null", "Value"],
    source=record("Source", connector="string", table="string", ts_ms="long"),
    op="string",
    ts_ms=["null", "long"],
) | {"namespace": "freshet.my_view"}
for declared in WRITTEN["fields"] + ENVELOPE["fields"]:
    if isinstance(declared["type"], list):
        declared["default"] = None

MOMENT = datetime(2024, 2, 29, 12, 0, 1, 500_000, timezone.utc)
MILLIS = 1_709_208_001_500
TEXT = "2024-02-29 12:00:01.5"
SUIT = {"type": "enum", "name": "Suit", "symbols": ["CLUBS", "A_RATHER_LONG_SYMBOL"]}
FIXED = logical("fixed", "decimal", name="F", size=9, precision=20, scale=3)
HUGE = logical("bytes", "decimal", precision=76, scale=38)
SCALED = record("V", scale="int", value="bytes") | {
    "connect.name": "io.debezium.data.VariableScaleDecimal"
}
UUID = logical("fixed", "uuid", name="U", size=16)
DURATION = logical("fixed", "duration", name="D", size=12)
NESTED = record(
    "N",
    s=SUIT,
    m={"type": "map", "values": array("double")},
    b="bytes",
    t=logical("long", "timestamp-millis"),
    u=["null", "boolean", "float"],
)
NESTED_DATUM = {"s": "CLUBS", "m": {'"k"': [0.5]}, "b": b"\1", "t": MOMENT, "u": 1.5}
NESTED_TEXT = r"""{"s": "CLUBS", "m": {"\"k\"": [0.5]}, "b": "\\x01",
                   "t": "2024-02-29T12:00:01.5+00:00", "u": 1.5}"""
LINK = record("Link", n="int", next=["null", "Link"])
ROW = record("Row", id="int", name="string") | {"namespace": "a.b"}
RENAMED = record("R", ID="int", Name="string", name="string", total="int")
RENAMED["fields"][3]["aliases"] = ["amount"]

CASES = [
    table(
        "logical types",
        ("a date", logical("int", "date"), date(1969, 12, 31), "1969-12-31"),
        ("b time", logical("int", "time-millis"), time(1, 2, 3, 4000), "01:02:03.004"),
        ("c timestamptz", logical("long", "timestamp-millis"), MOMENT, TEXT),
        ("d timestamp", logical("long", "timestamp-micros"), MOMENT, TEXT),
        (
            "e timestamptz",
            logical("long", "timestamp-nanos"),
            MILLIS * 10**6 + 7,
            TEXT,
        ),
        ("f timestamp", logical("long", "local-timestamp-millis"), MILLIS, TEXT),
        ("g int8", logical("long", "timestamp-millis"), MOMENT, str(MILLIS)),
        (
            "h numeric",
            FIXED,
            Decimal("-12345678901234567.891"),
            "-12345678901234567.891",
        ),
        ("i numeric(5,2)", HUGE, Decimal("-12.34" + "4" * 36), "-12.34"),
        ("j uuid", UUID, bytes(range(16)), "00010203-0405-0607-0809-0a0b0c0d0e0f"),
        ("k interval", DURATION, struct.pack("<3I", 1, 2, 3), "1 mon 2 days 0.003 s"),
        ("l int4", logical("int", "unheard-of"), 7, "7"),
        ("m timestamp(0)", logical("long", "timestamp-millis"), MOMENT, TEXT),
    ),
    table(
        "Debezium's types",
        ("a date", debezium("int", "time.Date"), 19782, "2024-02-29"),
        ("b time", debezium("int", "time.Time"), 1500, "00:00:01.5"),
        ("c time", debezium("long", "time.MicroTime"), 1500, "00:00:00.0015"),
        ("d time", debezium("long", "time.NanoTime"), 15000, "00:00:00.000015"),
        ("e timestamp", debezium("long", "time.Timestamp"), MILLIS, TEXT),
        ("f timestamp", debezium("long", "time.MicroTimestamp"), MILLIS * 1000, TEXT),
        ("g timestamp", debezium("long", "time.NanoTimestamp"), MILLIS * 10**6, TEXT),
        (
            "h timestamp",
            debezium("string", "time.ZonedTimestamp"),
            "2024-02-29T14:00:01.5+02:00",
            TEXT,
        ),
        ("i interval", debezium("long", "time.MicroDuration"), -(10**6), "-1 s"),
        ("j numeric", SCALED, {"scale": 3, "value": b"\xcf\xc7"}, "-12.345"),
        ("k numeric", ["null", "V"], {"scale": -2, "value": b"\x07"}, "700"),
        ("l jsonb", debezium("string", "data.Json"), '{"a":1}', '{"a": 1}'),
        (
            "m timestamp",
            debezium("long", "time.MicroTimestamp"),
            9223372036825200000,
            "infinity",
        ),
    ),
    table(
        "promotions",
        ("a int8", "int", -(2**31), "-2147483648"),
        ("b float4", "int", 3, "3"),
        ("c float8", "long", 2**53, "9007199254740992"),
        ("d float8", "float", 0.1, "0.10000000149011612"),
        ("e bytea", "string", "\\x", "\\x5c78"),
        ("f text", "bytes", "é".encode(), "é"),
        ("g numeric(6,2)", "long", 12, "12.00"),
        ("h numeric", "double", 0.1, "0.1"),
        (
            "i int2",
            logical("bytes", "decimal", precision=4, scale=2),
            Decimal("3.00"),
            "3",
        ),
        ("j text", "long", 2**63 - 1, "9223372036854775807"),
        ("k date", "string", "2024-02-29", "2024-02-29"),
        ("l bpchar(3)", "string", "a", "a  "),
        ("m timestamp", logical("int", "date"), date(2024, 2, 29), "2024-02-29"),
    ),
    table(
        "nested values",
        ("a jsonb", NESTED, NESTED_DATUM, NESTED_TEXT),
        ("b text", "Suit", "A_RATHER_LONG_SYMBOL", "A_RATHER_LONG_SYMBOL"),
        ("c jsonb", "Suit", "CLUBS", '"CLUBS"'),
        ("d _int8", array(["int", "null"]), [1, None], "{1,NULL}"),
        ("e _jsonb", array(array("int")), [[1], []], '{"[1]","[]"}'),
        ("f jsonb", ["long", "string"], "12", '"12"'),
        ("g int4", ["string", "long"], 12, "12"),
        ("h text", LINK, {"n": 1, "next": None}, '{"n":1,"next":null}'),
        ("i _numeric(3,1)", array("double"), [0.26], "{0.3}"),
        ("j jsonb", ["null", "Link"], None, None),
    ),
    case(
        "fields of every kind are skipped",
        record("R", a=NESTED, b=LINK, c=FIXED, d="null", e=array("string"), z="int"),
        "absent text; z int4",
        (
            {"a": NESTED_DATUM, "b": {"n": 1, "next": {"n": 2, "next": None}}}
            | {"c": Decimal("1.000"), "d": None, "e": ["x", ""], "z": 9},
            [None, "9"],
        ),
    ),
    case(
        "names",
        RENAMED,
        "id int4; name text; amount int4",
        (
            {"ID": 1, "Name": "inexact", "name": "exact", "total": 3},
            ["1", "exact", "3"],
        ),
    ),
    case(
        "paths",
        record(
            "Envelope", before=["null", ROW], after=["null", "a.b.Row"], op="string"
        ),
        "before.id int4; after.name text; after jsonb; after.x.y int4; op text",
        (
            {"before": None, "after": {"id": 1, "name": "n"}, "op": "c"},
            [None, "n", '{"id": 1, "name": "n"}', None, "c"],
        ),
        (
            {"before": {"id": 2, "name": ""}, "after": None, "op": "d"},
            ["2", None, None, None, "d"],
        ),
    ),
    case(
        "envelope",
        ENVELOPE,
        "before.id int4; after.id int4; op text; source.ts_ms int8",
        *(
            (
                {"before": old and {"id": old}, "after": new and {"id": new}, "op": op}
                | {"source": {"connector": "freshet", "table": "my view", "ts_ms": 9}}
                | {"ts_ms": 9},
                [old and str(old), new and str(new), op, "9"],
            )
            for old, new, op in [(None, 1, "c"), (1, 2, "u"), (2, None, "d")]
        ),
    ),
    case("a bare key", "string", "id text", ("k", ["k"])),
    case(
        "a union of records",
        [record("A", x="int"), record("B", y="string", x="long")],
        "x int8; y text",
        ({"x": 1}, ["1", None]),
        ({"y": "b", "x": 2**40}, [str(2**40), "b"]),
    ),
]
