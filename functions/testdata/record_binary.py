"""Records PostgreSQL 15's binary formats, for binary/binary_form_test.cpp.

    python3 functions/testdata/record_binary.py > functions/testdata/binary.tsv

psql finds the server through the PG* variables. A line has tab-separated fields: `send`
or `receive`, the name in pg_type, the type modifier, bytes in hexadecimal, and `=text`
or `!SQLSTATE`. A `send` line has the bytes that the text gives. A `receive` line has
what binary COPY makes of the bytes, most of which are those of a `send` line, damaged.
"""

import random
import re
import struct
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

TIMESTAMPS = [
    "2000-01-01 00:00:00",
    "1999-12-31 23:59:59.999999",
    "2024-02-29 12:34:56.5",
    "4714-11-24 00:00:00 BC",
    "294246-12-31 23:59:59.999999",
    "infinity",
    "-infinity",
]
NUMERICS = """0 0.00 1 -1 9999 10000 10001 100000000 0.1 0.0001 0.00001 -12345.678 1.50
999.995 -0.005 0.004999 99.994 123456789.123456789 18446744073709551616 1e37 1e-38
99999999999999999999999999999999999999 0.99999999999999999999999999999999999999
9999999999999999999999999999999999999.9 1e38 1e-39 NaN Infinity -Infinity""".split()
TEXTS = ["", "a", "abc  ", "żółw €", "more than twelve bytes"]
DOCUMENTS = ["null", '"é"', '{"b": [1.50, true],  "a" : {}}']
REFERENCES = ["0", "4000000000"]
VALUES = {
    "bool": ["t", "f"],
    "int2": ["0", "-32768", "32767"],
    "int4": ["1", "-2147483648", "2147483647"],
    "int8": ["-1", "-9223372036854775808", "9223372036854775807"],
    "float4": ["1.5", "-0", "1e-45", "NaN", "-Infinity"],
    "float8": ["0.1", "-0", "1.7e308", "NaN", "Infinity"],
    "numeric": NUMERICS,
    "text": TEXTS,
    "varchar": TEXTS,
    "bpchar": TEXTS,
    "name": [*TEXTS, "n" * 63],
    "char": ["", "r", "\\303"],
    "date": ["2000-01-01", "1969-12-31", "4714-11-24 BC", "5874897-12-31", "-infinity"],
    "timestamp": TIMESTAMPS,
    "timestamptz": TIMESTAMPS,
    "time": ["00:00", "12:34:56.789", "24:00"],
    "interval": ["0", "1 year 2 mons -3 days 04:05:06.7", "-2147483648 days"],
    "bytea": ["\\x", "\\x00ff00", "more than twelve bytes"],
    "uuid": ["a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"],
    "json": DOCUMENTS,
    "jsonb": DOCUMENTS,
    "oid": ["0", "1259", "4294967295"],
    "int2vector": ["7", "1 -2 3"],
    "oidvector": ["7", "23 4294967295"],
    **{
        "reg" + kind: REFERENCES
        for kind in ["class", "type", "proc", "procedure", "namespace", "role"]
    },
}
MODIFIERS = {
    "numeric": ["(5,2)", "(38,0)", "(38,37)"],
    "varchar": ["(3)"],
    "bpchar": ["(3)", "(20)"],
    "timestamp": ["(0)"],
    "timestamptz": ["(3)"],
    "time": ["(1)"],
}


def run_psql(script: str) -> subprocess.CompletedProcess[str]:
    script = "set time zone 'UTC';\n" + script
    command = ["psql", "-XAtq", "--set", "VERBOSITY=sqlstate"]
    return subprocess.run(
        command, input=script, capture_output=True, text=True, check=True
    )


def psql(script: str) -> list[str]:
    return run_psql(script).stdout.splitlines()


def array_literal(values: list[str]) -> str:
    quoted = ('"' + v.replace("\\", "\\\\").replace('"', '\\"') + '"' for v in values)
    return "{" + ",".join(quoted) + ",NULL}"


def sent_bytes(name: str, texts: list[str]) -> list[bytes]:
    (send,) = psql(f"select typsend from pg_type where typname = '{name}'")
    calls = (f"select encode({send}($${t}$$::\"{name}\"), 'hex');" for t in texts)
    return [bytes.fromhex(line) for line in psql("\n".join(calls))]


def damaged(data: bytes, chance: random.Random) -> Iterator[bytes]:
    yield data[:-1]
    yield data + b"\0"
    for _ in range(3 if data else 0):
        at = chance.randrange(len(data))
        byte = chance.choice([0, 1, 2, 0x7F, 0x80, 0xFF, chance.randrange(256)])
        yield data[:at] + bytes([byte]) + data[at + 1 :]


def receive(name: str, modifier: str, inputs: list[bytes]) -> Iterator[str]:
    """Gives the type modifier, then an answer for each input."""
    script = f"""create temp table t (v "{name}"{modifier});
        select atttypmod from pg_attribute
        where attrelid = 't'::regclass and attnum = 1;
    """
    with tempfile.TemporaryDirectory() as folder:
        for number, data in enumerate(inputs):
            path = Path(folder, str(number))
            record = struct.pack("!hi", 1, len(data)) + data
            path.write_bytes(b"PGCOPY\n\xff\r\n\0" + bytes(8) + record)
            script += f"""\\copy t from '{path}' binary
                select coalesce(
                  (select '=' || encode(textsend(format('%s', v)), 'hex') from t), '!');
                delete from t;
            """
        done = run_psql(script)
    typmod, *answers = done.stdout.splitlines()
    errors = iter(re.findall(r"ERROR: +(\w{5})", done.stderr))
    yield typmod
    for answer in answers:
        if answer == "!":
            yield answer + next(errors)
        else:
            yield "=" + bytes.fromhex(answer[1:]).decode()


def is_comparable(name: str, answer: str) -> bool:
    """Leaves out what does not fit on a line, and names from PostgreSQL's catalog."""
    is_name = "reg" in name and answer[0] == "=" and answer.upper() != answer
    return answer.isprintable() and len(answer) < 400 and not is_name


def record(name: str, texts: list[str], modifiers: list[str]) -> None:
    chance = random.Random(name)
    sound = sent_bytes(name, texts)
    for text, data in zip(texts, sound, strict=True):
        print("send", name, -1, data.hex(), "=" + text, sep="\t")
    for modifier in ["", *modifiers]:
        broken = [] if modifier else [d for s in sound for d in damaged(s, chance)]
        inputs = list(dict.fromkeys(sound + broken))
        typmod, *answers = receive(name, modifier, inputs)
        for data, answer in zip(inputs, answers, strict=True):
            if is_comparable(name, answer):
                print("receive", name, typmod, data.hex(), answer, sep="\t")


def main() -> None:
    for name, texts in VALUES.items():
        modifiers = MODIFIERS.get(name, [])
        record(name, texts, modifiers)
        record("_" + name, ["{}", array_literal(texts[:3])], modifiers)


if __name__ == "__main__":
    main()
