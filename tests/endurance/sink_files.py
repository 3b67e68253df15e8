"""What a file sink has written, as the rows that its changes add up to."""

import contextlib
import csv
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from .server import Broken
from .twin import Rows


def create_sink(view: str, folder: Path) -> str:
    return (
        f"CREATE SINK {view}_files FROM {view} WITH (connector = 'file', "
        f"format = 'csv', path = '{folder}', roll_interval = '20 milliseconds')"
    )


def net_rows(folder: Path) -> Rows:
    rows: Rows = Counter()
    for path in sorted(folder.glob("*.csv")):
        with open(path, newline="") as file:
            for record in csv.DictReader(file):
                diff = int(record.pop("diff", 1))
                rows[tuple(value or None for value in record.values())] += diff
    return rows


def require_no_repeats(folder: Path) -> None:
    """Holds at any moment when nothing writes there, as no view repeats a row."""
    if wrong := {row: n for row, n in net_rows(folder).items() if n not in (0, 1)}:
        raise Broken(f"the files of {folder.name} add up to {wrong}")


@contextlib.contextmanager
def unmounted(folders: Sequence[Path]) -> Iterator[None]:
    """Hides them, so that the sinks of a restored backup do not write there too."""
    for folder in folders:
        folder.rename(folder.with_suffix(".hidden"))
    yield
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)
        folder.with_suffix(".hidden").rename(folder)
