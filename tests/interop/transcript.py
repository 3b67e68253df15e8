"""What a suite prints, in any language.

A line "== name" starts a check, and the lines after it are what the client saw. A line
that starts with "!!" says that the check failed.
"""

import traceback
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, TypeVar

Connection = TypeVar("Connection")
Transcript = dict[str, list[str]]


def run_check(name: str, body: Callable[[], object]) -> None:
    print("==", name, flush=True)
    try:
        body()
    except Exception:
        for line in traceback.format_exc(limit=4).splitlines():
            print("!!", line)


def run_checks(
    connect: Callable[[], AbstractContextManager[Connection]],
    *checks: Callable[[Connection], Any],
) -> None:
    """Each check has a connection of its own."""
    for check in checks:

        def body() -> None:
            with connect() as connection:
                check(connection)

        run_check(check.__name__.replace("_", " "), body)


def expect(actual: object, expected: object) -> None:
    if actual != expected:
        raise AssertionError(f"expected {expected!r}, but got {actual!r}")


def error_of(action: Callable[..., object], *arguments: object) -> Any:
    try:
        action(*arguments)
    except Exception as error:
        return error
    raise AssertionError(f"no error came of {arguments}")


def parse(output: str) -> Transcript:
    transcript: Transcript = {}
    lines: list[str] = []
    for line in output.splitlines():
        if line.startswith("== "):
            lines = transcript.setdefault(line[3:], [])
        else:
            lines.append(line)
    return transcript
