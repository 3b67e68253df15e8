"""Digests of results, which are too large to hold and come in any order."""

import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from harness import PROGRAMS, BenchError, Server, output_of

DIGESTER = PROGRAMS / "bench_digest"


@dataclass(frozen=True)
class Digest:
    rows: int
    total: int

    @staticmethod
    def parse(line: str) -> "Digest":
        return Digest(*map(int, line.split()))

    @staticmethod
    def of_text(csv: str) -> "Digest":
        return Digest.parse(output_of([DIGESTER], csv))

    @staticmethod
    def of_output(command: Sequence[str | Path]) -> "Digest":
        with tempfile.TemporaryFile("w+") as errors:
            with subprocess.Popen(
                command, stdout=subprocess.PIPE, stderr=errors
            ) as rows:
                line = subprocess.check_output([DIGESTER], stdin=rows.stdout, text=True)
            if rows.returncode != 0:
                errors.seek(0)
                raise BenchError(f"{command[0]} failed:\n{errors.read()[-3000:]}")
        return Digest.parse(line)

    @staticmethod
    def of_query(server: Server, query: str = "SELECT * FROM result") -> "Digest":
        copy = f"COPY ({query}) TO STDOUT (FORMAT csv)"
        return Digest.of_output([*server.psql(), "-c", copy])

    def require_equal(self, ours: "Digest") -> None:
        """This is the expected one."""
        if ours != self:
            raise BenchError(
                f"the results differ: Freshet has {ours.rows:,} rows, "
                f"where {self.rows:,} are expected"
            )
