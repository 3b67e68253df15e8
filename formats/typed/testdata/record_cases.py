"""Records the bytes of Apache Avro's library and of protoc, for recorded_test.cpp.

    cd formats/typed/testdata && /usr/bin/python3 record_cases.py > cases.json

It needs Debian's python3-avro and protobuf-compiler. A case has a schema, columns, and
for each record its bytes in hexadecimal and the text of the row that they stand for.
Where `written` is set, the schema and the bytes are also what a sink must write.
"""

import io
import json
import random
import subprocess
import tempfile
import uuid
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from decimal import Decimal
from pathlib import Path
from typing import Any

import avro.io  # type: ignore
import avro.schema  # type: ignore

import avro_cases
import protobuf_cases

EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
MICROSECOND = timedelta(microseconds=1)
ROWS = 24
rng = random.Random(1)


def avro_bytes(schema: str, datum: Any) -> bytes:
    out = io.BytesIO()
    writer = avro.io.DatumWriter(avro.schema.parse(schema))
    writer.write(datum, avro.io.BinaryEncoder(out))
    return out.getvalue()


def protobuf_bytes(schema: str, message: str, text: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "case.proto").write_text(schema)
        command = ["protoc", f"-I{folder}", f"--encode={message}", "case.proto"]
        return subprocess.check_output(command, input=text.encode())


@dataclass
class Sample:
    """One value, as each of the three takes it."""

    sql: str
    avro: Any
    protobuf: str


def quoted(content: bytes) -> str:
    return '"' + "".join(f"\\{byte:03o}" for byte in content) + '"'


def textual(text: str, for_avro: Any = None) -> Sample:
    return Sample(text, text if for_avro is None else for_avro, quoted(text.encode()))


def number(value: float) -> Sample:
    return Sample(repr(value), value, repr(value))


def whole(bits: int) -> Sample:
    limit = 2 ** (bits - 1)
    some = rng.randrange(-limit, limit) >> rng.randrange(bits)
    return number(rng.choice([0, -limit, limit - 1, some, some, some]))


def boolean() -> Sample:
    value = rng.random() < 0.5
    return Sample(str(value), value, str(value).lower())


def binary() -> Sample:
    content = rng.randbytes(rng.choice([0, 1, 20]))
    return Sample("\\x" + content.hex(), content, quoted(content))


def decimal(digits: int, scale: int) -> Sample:
    value = Decimal(f"{rng.randrange(1 - 10**digits, 10**digits)}e-{scale}")
    return textual(f"{value:f}", value)


def instant() -> datetime:
    days, micros = rng.randrange(-300_000, 900_000), rng.randrange(86_400 * 10**6)
    return EPOCH + timedelta(days=days, microseconds=rng.choice([0, micros, micros]))


def timestamp(zoned: bool) -> Sample:
    value = rng.choice([EPOCH, instant(), instant(), instant()])
    micros = (value - EPOCH) // MICROSECOND
    message = f"{{seconds: {micros // 10**6} nanos: {value.microsecond * 1000}}}"
    return Sample(str(value), value if zoned else micros, message)


def day() -> Sample:
    value = instant().date()
    return textual(str(value), value)


def time_of_day() -> Sample:
    value = instant().time()
    return textual(str(value).rstrip("0") if value.microsecond else str(value), value)


def array(make: Callable[[], Sample], wrapped: bool) -> Sample:
    items = [make() for _ in range(rng.choice([0, 1, 5]))]
    sql = "{" + ",".join(f'"{item.sql}"' for item in items) + "}"
    listed = "[" + ", ".join(item.protobuf for item in items) + "]"
    values = [item.avro for item in items]
    return Sample(sql, values, f"{{values: {listed}}}" if wrapped else listed)


def text() -> Sample:
    return textual(rng.choice(["", "a", "żółw €", "x" * 130]))


MAKERS: dict[str, Callable[[], Sample]] = {
    "id int8 !": lambda: whole(64),
    "name text !": text,
    "flag bool": boolean,
    "small int2": lambda: whole(16),
    "n int4": lambda: whole(32),
    "f float4": lambda: number(rng.randrange(-999, 999) / 8),
    "d float8 !": lambda: number(rng.choice([0.0, -0.0, 1e300, rng.random()])),
    "price numeric(10,2)": lambda: decimal(rng.randint(1, 10), 2),
    "wide numeric(38,9)": lambda: decimal(38, 9),
    "free numeric": lambda: textual(decimal(20, rng.randrange(9)).sql),
    "note varchar(200)": text,
    "raw bytea": binary,
    "day date": day,
    "clock time": time_of_day,
    "local timestamp": lambda: timestamp(False),
    "at timestamptz !": lambda: timestamp(True),
    "span interval": lambda: textual("1 mon 2 days 03:04:05.000006"),
    "tag uuid !": lambda: textual(str(uuid.UUID(bytes=rng.randbytes(16), version=4))),
    "doc jsonb": lambda: textual(rng.choice(['{"a": [1.50, null]}', '"s"', "null"])),
    "counts _int4": lambda: array(lambda: whole(32), wrapped=True),
    "words _text !": lambda: array(text, wrapped=False),
}


def written_cases() -> list[dict[str, Any]]:
    avro_records, protobuf_records = [], []
    for _ in range(ROWS):
        row = {
            column.split()[0]: make() if "!" in column or rng.random() < 0.8 else None
            for column, make in MAKERS.items()
        }
        sql = [value and value.sql for value in row.values()]
        datum = {name: value and value.avro for name, value in row.items()}
        avro_records.append((datum, sql))
        fields = [f"{name}: {value.protobuf}" for name, value in row.items() if value]
        protobuf_records.append((" ".join(fields), sql))
    common = {"name": "written", "written": True, "columns": "; ".join(MAKERS)}
    return [
        common
        | {"format": "avro", "schema": avro_cases.WRITTEN, "records": avro_records},
        common
        | {"format": "protobuf", "schema": protobuf_cases.WRITTEN}
        | {"message": "freshet.my_view.Value", "records": protobuf_records},
    ]


def main() -> None:
    warnings.simplefilter("ignore")  # The library passes over newer logical types.
    cases = written_cases()
    cases += [case | {"format": "avro"} for case in avro_cases.CASES]
    cases += [case | {"format": "protobuf"} for case in protobuf_cases.CASES]
    for case in cases:
        if case["format"] == "avro":
            case["schema"] = json.dumps(case["schema"], separators=(",", ":"))
        for index, (datum, row) in enumerate(case["records"]):
            if case["format"] == "avro":
                content = avro_bytes(case["schema"], datum)
            else:
                content = protobuf_bytes(case["schema"], case["message"], datum)
            case["records"][index] = {"bytes": content.hex(), "row": row}
    text = json.dumps(cases, ensure_ascii=False)
    print(text.replace('{"bytes"', '\n  {"bytes"').replace(', {"name"', ',\n{"name"'))


if __name__ == "__main__":
    main()
