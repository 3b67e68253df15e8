#!/usr/bin/env python3
"""Runs a fuzz target that `cmake --build --preset fuzz` has built.

Seeds are made from the tests. What a run learns stays in build-fuzz for the next.
"""

import argparse
import json
import os
import re
import resource
import struct
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build-fuzz"
MAX_INPUT_BYTES = 4096
STACK_BYTES = 64 << 20  # Sanitizers make frames several times as large.
MOST_TYPES = 64
SSL_REQUEST = 80877103
CANCEL_REQUEST = 80877102


def sql_seeds() -> Iterator[bytes]:
    record = re.compile(rb"^(?:statement|query).*\n((?:(?!----).+\n)+)", re.MULTILINE)
    for path in sorted((ROOT / "sql-tests").rglob("*.slt")):
        yield from record.findall(path.read_bytes())


def packet(body: bytes) -> bytes:
    return struct.pack("!i", len(body) + 4) + body


def protocol_seeds() -> Iterator[bytes]:
    version = struct.pack("!hh", 3, 0)
    login = packet(version + b"user\0a\0database\0b\0options\0-c c=d\\ e --f=g\0\0")
    yield packet(struct.pack("!i", SSL_REQUEST)) + login
    yield packet(struct.pack("!iii", CANCEL_REQUEST, 1, 2))

    formats = struct.pack("!hhh", 2, 0, 1)
    values = struct.pack("!hi1si", 2, 1, b"7", -1)
    for sql in list(sql_seeds())[::100]:
        messages = {
            b"P": b"s\0" + sql + b"\0" + struct.pack("!hii", 2, 23, 0),
            b"B": b"p\0s\0" + formats + values + formats,
            b"D": b"Pp\0",
            b"E": b"p\0" + struct.pack("!i", 10),
            b"C": b"Ss\0",
            b"S": b"",
            b"Q": sql + b"\0",
            b"d": b"1\n",
            b"f": b"no\0",
        }
        for kind, body in messages.items():
            yield login + kind + packet(body)


def value_seeds() -> Iterator[bytes]:
    """One quoted literal of each shape, as the text of every type."""
    literals = re.findall(rb"'([^']{1,60})'", b"\n".join(sql_seeds()))
    shapes = {bytes(sorted(set(re.sub(rb"\w", b"", text)))): text for text in literals}
    for index in range(MOST_TYPES):
        yield from (bytes([index, 0]) + text for text in shapes.values())
        yield from (bytes([index, 1]) + bytes(size) for size in (1, 2, 4, 8, 12, 16))


def text_formats_seeds() -> Iterator[bytes]:
    """Each way of reading, with a few values for every type."""
    decimal = (
        b'{"fields":[{"field":"after","fields":[{"field":"v","parameters":'
        b'{"scale":"2"},"name":"org.apache.kafka.connect.data.Decimal"}]}]}'
    )
    scaled = b'{"scale":1,"value":"MDk="}'
    for value in (b"1.5", b'"MDk="', b'["\\u00e9"]', b'"2024-01-31T10:00:00Z"', scaled):
        row = b'{"id":1,"v":%s}' % value
        event = b'{"op":"u","before":{"id":2},"after":%s}' % row
        ways = [
            b"1\0%s\0[%s]" % (row, row),
            b'{"id":1}\0{"a":%s}' % row,
            b'"1"\0%s\0{"schema":%s,"payload":%s}' % (event, decimal, event),
            b"1\0" + b"1,%s\r\n2,\0" % value,
            b"1\0V,id\n%s,1" % value,
            b"%s\n[%s,\n%s]" % (row, row, row),
            b"V,id\n%s,1\n" % value,
        ]
        for way, data in enumerate(ways):
            yield from (bytes([way, index]) + data for index in range(MOST_TYPES))


def pgoutput_seeds() -> Iterator[bytes]:
    yield b"k" + bytes(17)
    table = struct.pack("!i", 7)
    row = struct.pack("!hci2scc", 3, b"t", 2, b"42", b"n", b"u")
    for message in (
        b"B" + bytes(20),
        b"C" + bytes(25),
        b"R" + table + b"public\0t\0d\0\1\1id\0" + bytes(8),
        b"I" + table + b"N" + row,
        b"U" + table + b"O" + row + b"N" + row,
        b"D" + table + b"K" + row,
        b"T" + struct.pack("!ib", 1, 0) + table,
    ):
        yield b"w" + bytes(24) + message


def schema_seeds(format_name: str) -> Iterator[bytes]:
    """Each recorded schema with its first record, for columns of every type."""
    cases = json.loads((ROOT / "formats/typed/testdata/cases.json").read_text())
    indexes = b"\0" if format_name == "protobuf" else b""
    for case in cases:
        if case["format"] == format_name:
            body = indexes + bytes.fromhex(case["records"][0]["bytes"])
            for index in range(MOST_TYPES):
                yield bytes([index]) + case["schema"].encode() + b"\0" + body


SEEDS: dict[str, Callable[[], Iterator[bytes]]] = {
    "pgoutput": pgoutput_seeds,
    "text_formats": text_formats_seeds,
    "sql": sql_seeds,
    "protocol": protocol_seeds,
    "value": value_seeds,
    "avro": partial(schema_seeds, "avro"),
    "protobuf": partial(schema_seeds, "protobuf"),
}


def main() -> NoReturn:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=SEEDS)
    parser.add_argument("--seconds", type=int, default=600)
    arguments = parser.parse_args()
    program = BUILD / "bin" / f"{arguments.target}_fuzzer"
    if not program.exists():
        parser.error("first run: cmake --preset fuzz && cmake --build --preset fuzz")

    folder = BUILD / "runs" / arguments.target
    for name in ("corpus", "seeds"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(sorted(set(SEEDS[arguments.target]()))):
        (folder / "seeds" / str(number)).write_bytes(seed)

    flags = [
        f"-max_total_time={arguments.seconds}",
        f"-max_len={MAX_INPUT_BYTES}",
        f"-artifact_prefix={folder}/",
        "-timeout=10",
        "-print_final_stats=1",
    ]
    if arguments.target == "sql":
        lexer = (ROOT / "grammar" / "SqlLexer.g4").read_text()
        words = sorted(set(re.findall(r"'([A-Z_]{2,})'", lexer)))
        (folder / "words").write_text("".join(f'" {word} "\n' for word in words))
        flags.append(f"-dict={folder / 'words'}")

    most = resource.getrlimit(resource.RLIMIT_STACK)[1]
    resource.setrlimit(resource.RLIMIT_STACK, (STACK_BYTES, most))
    os.execv(program, [program, *flags, folder / "corpus", folder / "seeds"])


if __name__ == "__main__":
    main()
